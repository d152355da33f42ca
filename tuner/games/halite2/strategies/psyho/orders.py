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
from tuner.games.halite2.strategies.psyho.features import nearest, safety
from tuner.games.halite2.strategies.psyho.mind import (
    CORNERS,
    THEM,
    US,
    Task,
    apart,
    lowest,
    squared_distances,
)


@kernel
def assign_orders(state: Any, mind: Any) -> None:
    free, costs = mind["sides"][US]["free"], mind["order_cost"]
    begin_orders(state, mind)
    while free["count"]:
        place = lowest(costs, free["count"])
        if not costs[place] < 0:
            return
        unit = mind["units"][free["members"][place]]
        if unit["other_cost"] < unit["planet_cost"] and not _is_open(mind, unit["best_other"]):
            find_other(state, mind, unit)
            costs[place] = min(unit["planet_cost"], unit["other_cost"])
            continue
        costs[place] = math.inf
        give_order(state, mind, unit)
        if unit["task"] == Task.COLONISE:
            _review_planet(state, mind, unit["target"])


@kernel
def begin_orders(state: Any, mind: Any) -> None:
    params, free = mind["params"], mind["sides"][US]["free"]
    behind = mind["sides"][US]["all"]["count"] < params["hide_share"] * state["ship_count"]
    late = mind["turn"] > params["hide_turn"]
    mind["may_hide"] = params["hiding"] != 0 and not mind["duel"] and late and behind
    mind["corner_taken"][:] = 0
    mind["docked_now"] = mind["queue_length"] = 0
    for place in range(free["count"]):
        if place % LANES == 0:
            store(mind["order_cost"], place, spread(math.inf))
        unit = mind["units"][free["members"][place]]
        unit["nearest"] = nearest(mind, mind["sides"][THEM]["all"], unit["x"], unit["y"])
        find_planet(state, mind, unit)
        find_other(state, mind, unit)
        mind["order_cost"][place] = min(unit["planet_cost"], unit["other_cost"])


@kernel
def give_order(state: Any, mind: Any, unit: Any) -> None:
    """The unit takes the better of its two orders."""
    mind["queue"][mind["queue_length"]] = unit["number"]
    mind["queue_length"] += 1
    if unit["planet_cost"] <= unit["other_cost"]:
        unit["task"], unit["target"] = Task.COLONISE, unit["best_planet"]
        unit["docks"] = in_docking_range(state["planets"][unit["target"]], unit["x"], unit["y"])
        mind["worlds"][unit["target"]]["claimed"] += 1
        mind["docked_now"] += unit["docks"]
    elif unit["best_other"] < CORNERS:
        unit["task"], unit["target"] = Task.HIDE, unit["best_other"]
        mind["corner_taken"][unit["target"]] = not mind["params"]["shared_corners"]
    else:
        place = unit["best_other"] - CORNERS
        unit["task"], unit["target"] = Task.ATTACK, mind["sides"][THEM]["all"]["members"][place]
        enemy = mind["units"][unit["target"]]
        enemy["places"] -= 1
        if enemy["places"] == 0:
            mind["enemy_cost"][place] = math.inf


@inlined
def _is_open(mind: Any, other: int) -> bool:
    """The other orders are numbered: first the corners, then the enemies."""
    if other < CORNERS:
        return not mind["corner_taken"][other]
    return mind["enemy_cost"][other - CORNERS] < math.inf


@kernel
def _review_planet(state: Any, mind: Any, index: int) -> None:
    """One more ship is bound for this planet, and if it docks, all ships are less safe."""
    free = mind["sides"][US]["free"]
    for place in range(free["count"]):
        unit = mind["units"][free["members"][place]]
        if unit["task"] != Task.NONE:
            continue
        if unit["best_planet"] == index or unit["has_safety"]:
            find_planet(state, mind, unit)
        else:
            _offer_planet(state, mind, unit, index)
        mind["order_cost"][place] = min(unit["planet_cost"], unit["other_cost"])


@kernel
def find_planet(state: Any, mind: Any, unit: Any) -> None:
    unit["best_planet"], unit["planet_cost"] = NOBODY, math.inf
    for index in range(state["planet_count"]):
        _offer_planet(state, mind, unit, index)


@inlined
def _offer_planet(state: Any, mind: Any, unit: Any, index: int) -> None:
    planet, world = state["planets"][index], mind["worlds"][index]
    if world["open"] and world["claimed"] < planet["spots"]:
        cost = np.float32(-_colonising_value(mind, unit, planet, world))
        if cost < unit["planet_cost"] or (
            cost == unit["planet_cost"] and index < unit["best_planet"]
        ):
            unit["best_planet"], unit["planet_cost"] = index, cost


@inlined
def _colonising_value(mind: Any, unit: Any, planet: Any, world: Any) -> float:
    params, gap = mind["params"], apart(unit, planet) - planet["radius"]
    spawn_is_first = world["next_spawn"] < (gap - DOCK_RADIUS) / MAX_SPEED
    if world["claimed"] + spawn_is_first >= planet["spots"]:
        return -math.inf
    if not in_docking_range(planet, unit["x"], unit["y"]):
        company = params["company_bonus"] if mind["turn"] < params["company_turns"] else 0.0
        return params["travel_value"] - gap + world["worth"] + company * world["claimed"]
    if not mind["may_dock"]:
        return -math.inf
    if not unit["has_safety"]:
        unit["safety"], unit["has_safety"] = safety(mind, unit), True
    needed = params["safe_margin_2p"] if mind["duel"] else params["safe_margin_4p"]
    safe = unit["safety"] - mind["docked_now"] >= needed or not params["safe_docking"]
    return (
        params["dock_value"]
        + params["dock_distance_weight"] * unit["nearest"]
        + params["dock_company_bonus"] * world["claimed"]
        + params["safe_dock_bonus"] * safe
    )


@kernel
def find_other(state: Any, mind: Any, unit: Any) -> None:
    """The best enemy to attack, or corner to hide in."""
    params, enemies, costs = mind["params"], mind["sides"][THEM]["all"], mind["scratch"]
    unit["best_other"], unit["other_cost"] = NOBODY, math.inf
    if enemies["count"]:
        for start in range(0, enemies["count"], LANES):
            distance = root(squared_distances(enemies, start, unit["x"], unit["y"]))
            near = distance < load(mind["enemy_reach"], start)
            bonus = where(near, params["near_attack_bonus"], 0.0)
            store(costs, start, load(mind["enemy_cost"], start) + distance - bonus)
        place = lowest(costs, enemies["count"])
        unit["best_other"], unit["other_cost"] = CORNERS + place, costs[place]
    if mind["may_hide"] and unit["nearest"] < params["hide_radius"]:
        for corner in range(CORNERS):
            x, y = hiding_place(state, params, corner)
            cost = np.float32(length(x - unit["x"], y - unit["y"]) - params["hide_value"])
            if cost < unit["other_cost"] and not mind["corner_taken"][corner]:
                unit["best_other"], unit["other_cost"] = corner, cost


@inlined
def hiding_place(state: Any, params: Any, corner: int) -> tuple[float, float]:
    inset = params["hide_inset"]
    return (
        state["width"] - inset if corner % 2 else inset,
        state["height"] - inset if corner // 2 else inset,
    )
