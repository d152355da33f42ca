"""The third phase: turns each ship's order into a move."""

import math
from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.streams import uniform
from tuner.games.halite2.geometry import length
from tuner.games.halite2.state import MAX_SPEED, NOBODY, Status
from tuner.games.halite2.strategies.psyho.orders import hiding_place
from tuner.games.halite2.strategies.psyho.steering import FRIEND_REACH, Goal, dodging_goal, steer
from tuner.games.halite2.strategies.psyho.workspace import (
    US,
    Task,
    distance_between,
    edge_distance,
    ships_near,
)

FAR = 1000.0  # How far off a target is put when only its direction matters.
FEW_CHASERS = 2


@kernel
def plan_moves(state: Any, seat: Any, workspace: Any) -> None:
    """Choose each ship's goal, then search for its move, in several passes.

    A later pass skips a ship unless something was in its way and its friends have moved.
    """
    queue, free = workspace["queue"][: workspace["queue_length"]], workspace["sides"][US]["free"]
    for number in queue:
        unit = workspace["units"][number]
        if unit["task"] == Task.ATTACK and not workspace["units"][unit["target"]]["predicted"]:
            enemy = workspace["units"][unit["target"]]
            victim = _victim(workspace, enemy)
            if victim != NOBODY:
                x, y = workspace["units"][victim]["x"], workspace["units"][victim]["y"]
                steer(state, workspace, enemy, dodging_goal(x, y, False, NOBODY))
                enemy["predicted"] = True
        _choose_goal(state, workspace, unit)
        unit["settled"], unit["stale"] = unit["docks"], True
        if workspace["turn"] == 1:
            unit["goal_x"] += workspace["params"]["opening_scatter"] * (2 * uniform(seat) - 1)
            unit["goal_y"] += workspace["params"]["opening_scatter"] * (2 * uniform(seat) - 1)
    for _ in range(int(workspace["params"]["move_passes"])):
        for number in queue:
            unit = workspace["units"][number]
            if unit["settled"] or not unit["stale"]:
                continue
            x, y = unit["goal_x"], unit["goal_y"]
            goal = Goal(x, y, unit["top_speed"], unit["ring"], unit["dodges"], False, NOBODY)
            if steer(state, workspace, unit, goal):
                for friend in ships_near(workspace, free, unit, FRIEND_REACH):
                    workspace["units"][friend]["stale"] = True
            unit["settled"] = workspace["search"]["blocked_cost"] > workspace["search"]["cost"]
            unit["stale"] = False


@kernel
def _choose_goal(state: Any, workspace: Any, unit: Any) -> None:
    """Set the point that a ship aims for, its top speed, and whether it dodges or may retreat."""
    params = workspace["params"]
    unit["top_speed"], unit["ring"], unit["dodges"] = MAX_SPEED, 0.0, False
    if unit["task"] == Task.COLONISE:
        planet = state["planets"][unit["target"]]
        x, y = planet["x"], planet["y"]
    elif unit["task"] == Task.HIDE:
        x, y = hiding_place(state, params, unit["target"])
        unit["top_speed"], unit["dodges"] = length(x - unit["x"], y - unit["y"]), True
    else:
        enemy = workspace["units"][unit["target"]]
        if enemy["status"] == Status.UNDOCKED:
            x, y = _chase_point(state, workspace, unit, enemy)
        else:
            x, y, unit["ring"] = enemy["x"], enemy["y"], params["attack_ring"]
            unit["dodges"] = params["hit_and_run"] != 0 and _is_alone(workspace, unit)
        unit["may_retreat"] = not unit["dodges"]
        if params["formation"] and enemy["cap"] > FEW_CHASERS and not unit["dodges"]:
            unit["top_speed"] = _formation_speed(workspace, unit)
    unit["goal_x"], unit["goal_y"] = x, y


@inlined
def _is_alone(workspace: Any, unit: Any) -> bool:
    radius = workspace["params"]["hit_and_run_radius"]
    return len(ships_near(workspace, workspace["sides"][US]["all"], unit, radius)) <= 1


@inlined
def _chase_point(state: Any, workspace: Any, unit: Any, enemy: Any) -> tuple[float, float]:
    """Return where to aim at an undocked enemy: its predicted place, or a point at or past it."""
    params = workspace["params"]
    if enemy["predicted"]:
        return enemy["x"] + enemy["vx"], enemy["y"] + enemy["vy"]
    distance = max(distance_between(unit, enemy), 1e-9)
    along_x, along_y = (enemy["x"] - unit["x"]) / distance, (enemy["y"] - unit["y"]) / distance
    reach = max(params["overshoot"], distance)
    x, y = unit["x"] + reach * along_x, unit["y"] + reach * along_y
    if edge_distance(state, x, y) < params["edge_margin"]:
        return unit["x"] + FAR * along_x, unit["y"] + FAR * along_y
    return x, y


@inlined
def _victim(workspace: Any, enemy: Any) -> int:
    """Return the busy ship of ours that a lone enemy is taken to go for, or NOBODY."""
    params = workspace["params"]
    if not (params["prediction"] and enemy["lone"] and enemy["status"] == Status.UNDOCKED):
        return NOBODY
    busy, radius = workspace["sides"][US]["busy"], params["prediction_radius"]
    victim, least = NOBODY, math.inf
    for number in ships_near(workspace, busy, enemy, radius):
        distance = distance_between(enemy, workspace["units"][number])
        if distance < least:
            victim, least = number, distance
    return victim


@inlined
def _formation_speed(workspace: Any, unit: Any) -> float:
    """Return a ship's top speed. One that is nearer the enemy than its neighbours waits."""
    params, free = workspace["params"], workspace["sides"][US]["free"]
    if unit["nearest"] >= params["formation_front"]:
        return MAX_SPEED
    behind = math.inf
    for number in ships_near(workspace, free, unit, params["formation_radius"]):
        if number != unit["number"]:
            behind = min(behind, workspace["units"][number]["nearest"])
    if not unit["nearest"] < behind < params["formation_back"]:
        return MAX_SPEED
    lead = behind - unit["nearest"]
    return max(params["formation_speed"], MAX_SPEED - lead / params["formation_lag"])
