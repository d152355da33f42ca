"""The second phase: global greedy assignment of an order to each free ship.

Each ship keeps its best planet and its best other order. Enemies and corners only ever close, so
those are checked when the ship's turn comes. A planet can also gain in value, so each change of its
count is passed on at once. The outcome is that of rating every pair again after every assignment.
"""

import math
from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.lanes import LANES, load, root, spread, store, where
from tuner.games.halite2.docking import in_docking_range
from tuner.games.halite2.geometry import length
from tuner.games.halite2.state import DOCK_RADIUS, MAX_SPEED, NOBODY
from tuner.games.halite2.strategies.psyho.features import distance_to_nearest, safety
from tuner.games.halite2.strategies.psyho.workspace import (
    CORNERS,
    THEM,
    US,
    Task,
    argmin,
    distance_between,
    squared_distances,
)


@kernel
def assign_orders(state: Any, workspace: Any) -> None:
    """Give the cheapest remaining pair of a free ship and an order, until none is worthwhile."""
    free, costs = workspace["sides"][US]["free"], workspace["order_cost"]
    begin_orders(state, workspace)
    while free["count"]:
        place = argmin(costs, free["count"])
        if not costs[place] < 0:
            return
        unit = workspace["units"][free["members"][place]]
        if unit["other_cost"] < unit["planet_cost"] and not _is_open(workspace, unit["best_other"]):
            find_attack_or_hide(state, workspace, unit)
            costs[place] = min(unit["planet_cost"], unit["other_cost"])
            continue
        costs[place] = math.inf
        give_order(state, workspace, unit)
        if unit["task"] == Task.COLONISE:
            _review_planet(state, workspace, unit["target"])


@kernel
def begin_orders(state: Any, workspace: Any) -> None:
    """Find each free ship's best planet and best other order, before any is given."""
    params, free = workspace["params"], workspace["sides"][US]["free"]
    behind = workspace["sides"][US]["all"]["count"] < params["hide_share"] * state["ship_count"]
    late = workspace["turn"] > params["hide_turn"]
    workspace["may_hide"] = params["hiding"] != 0 and not workspace["duel"] and late and behind
    workspace["corner_taken"][:] = 0
    workspace["docked_now"] = workspace["queue_length"] = 0
    for place in range(free["count"]):
        if place % LANES == 0:
            store(workspace["order_cost"], place, spread(math.inf))
        unit = workspace["units"][free["members"][place]]
        unit["nearest"] = distance_to_nearest(workspace, workspace["sides"][THEM]["all"], unit)
        find_planet(state, workspace, unit)
        find_attack_or_hide(state, workspace, unit)
        workspace["order_cost"][place] = min(unit["planet_cost"], unit["other_cost"])


@kernel
def give_order(state: Any, workspace: Any, unit: Any) -> None:
    """Give a ship the better of its two best orders, and take up a place at the target."""
    workspace["queue"][workspace["queue_length"]] = unit["number"]
    workspace["queue_length"] += 1
    if unit["planet_cost"] <= unit["other_cost"]:
        unit["task"], unit["target"] = Task.COLONISE, unit["best_planet"]
        unit["docks"] = in_docking_range(state["planets"][unit["target"]], unit["x"], unit["y"])
        workspace["planets"][unit["target"]]["claimed"] += 1
        workspace["docked_now"] += unit["docks"]
    elif unit["best_other"] < CORNERS:
        unit["task"], unit["target"] = Task.HIDE, unit["best_other"]
        workspace["corner_taken"][unit["target"]] = not workspace["params"]["shared_corners"]
    else:
        place = unit["best_other"] - CORNERS
        enemies = workspace["sides"][THEM]["all"]
        unit["task"], unit["target"] = Task.ATTACK, enemies["members"][place]
        enemy = workspace["units"][unit["target"]]
        enemy["places"] -= 1
        if enemy["places"] == 0:
            workspace["enemy_cost"][place] = math.inf


@inlined
def _is_open(workspace: Any, other: int) -> bool:
    """Return whether a corner or an enemy can take another ship. Corners are numbered first."""
    if other < CORNERS:
        return not workspace["corner_taken"][other]
    return workspace["enemy_cost"][other - CORNERS] < math.inf


@kernel
def _review_planet(state: Any, workspace: Any, index: int) -> None:
    """Update the waiting ships' best planets, now that one more ship is bound for this one.

    If that ship docks, all ships are less safe too.
    """
    free = workspace["sides"][US]["free"]
    for place in range(free["count"]):
        unit = workspace["units"][free["members"][place]]
        if unit["task"] != Task.NONE:
            continue
        if unit["best_planet"] == index or unit["has_safety"]:
            find_planet(state, workspace, unit)
        else:
            _offer_planet(state, workspace, unit, index)
        workspace["order_cost"][place] = min(unit["planet_cost"], unit["other_cost"])


@kernel
def find_planet(state: Any, workspace: Any, unit: Any) -> None:
    """Find and store the ship's best planet to colonise."""
    unit["best_planet"], unit["planet_cost"] = NOBODY, math.inf
    for index in range(state["planet_count"]):
        _offer_planet(state, workspace, unit, index)


@inlined
def _offer_planet(state: Any, workspace: Any, unit: Any, index: int) -> None:
    """Make this the ship's best planet, if it beats the one so far. Ties go to the lower id."""
    planet, info = state["planets"][index], workspace["planets"][index]
    if info["open"] and info["claimed"] < planet["spots"]:
        cost = np.float32(-_colonising_value(workspace, unit, planet, info))
        if (cost, index) < (unit["planet_cost"], unit["best_planet"]):
            unit["best_planet"], unit["planet_cost"] = index, cost


@inlined
def _colonising_value(workspace: Any, unit: Any, planet: Any, info: Any) -> float:
    """Return the value of sending a ship to a planet or docking it; minus infinity if barred."""
    params, gap = workspace["params"], distance_between(unit, planet) - planet["radius"]
    spawn_is_first = info["next_spawn"] < (gap - DOCK_RADIUS) / MAX_SPEED
    if info["claimed"] + spawn_is_first >= planet["spots"]:
        return -math.inf
    if not in_docking_range(planet, unit["x"], unit["y"]):
        company = params["company_bonus"] if workspace["turn"] < params["company_turns"] else 0.0
        return params["travel_value"] - gap + info["worth"] + company * info["claimed"]
    if not workspace["may_dock"]:
        return -math.inf
    if not unit["has_safety"]:
        unit["safety"], unit["has_safety"] = safety(workspace, unit), True
    needed = params["safe_margin_2p"] if workspace["duel"] else params["safe_margin_4p"]
    safe = unit["safety"] - workspace["docked_now"] >= needed or not params["safe_docking"]
    return (
        params["dock_value"]
        + params["dock_distance_weight"] * unit["nearest"]
        + params["dock_company_bonus"] * info["claimed"]
        + params["safe_dock_bonus"] * safe
    )


@kernel
def find_attack_or_hide(state: Any, workspace: Any, unit: Any) -> None:
    """Find and store the ship's best enemy to attack, or corner to hide in."""
    params, costs = workspace["params"], workspace["scratch"]
    enemies = workspace["sides"][THEM]["all"]
    unit["best_other"], unit["other_cost"] = NOBODY, math.inf
    if enemies["count"]:
        for start in range(0, enemies["count"], LANES):
            distance = root(squared_distances(enemies, start, unit["x"], unit["y"]))
            near = distance < load(workspace["enemy_reach"], start)
            bonus = where(near, params["near_attack_bonus"], 0.0)
            store(costs, start, load(workspace["enemy_cost"], start) + distance - bonus)
        place = argmin(costs, enemies["count"])
        unit["best_other"], unit["other_cost"] = CORNERS + place, costs[place]
    if workspace["may_hide"] and unit["nearest"] < params["hide_radius"]:
        for corner in range(CORNERS):
            x, y = hiding_place(state, params, corner)
            cost = np.float32(length(x - unit["x"], y - unit["y"]) - params["hide_value"])
            if cost < unit["other_cost"] and not workspace["corner_taken"][corner]:
                unit["best_other"], unit["other_cost"] = corner, cost


@inlined
def hiding_place(state: Any, params: Any, corner: int) -> tuple[float, float]:
    """Return the point at which a ship hides in one of the map's four corners."""
    inset = params["hide_inset"]
    return (
        state["width"] - inset if corner % 2 else inset,
        state["height"] - inset if corner // 2 else inset,
    )
