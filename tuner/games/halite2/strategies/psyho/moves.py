"""The third phase: from orders to moves."""

import math
from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.streams import uniform
from tuner.games.halite2.geometry import length
from tuner.games.halite2.state import MAX_SPEED, NOBODY, Status
from tuner.games.halite2.strategies.psyho.mind import US, Task, apart, edge_distance, within
from tuner.games.halite2.strategies.psyho.orders import hiding_place
from tuner.games.halite2.strategies.psyho.steering import FRIEND_REACH, Goal, steer

FAR = 1000.0  # How far off a target is put when only its direction matters.
FEW_CHASERS = 2


@kernel
def plan_moves(state: Any, me: Any, mind: Any) -> None:
    """A later pass can only help a ship that was in someone's way, and whose friends have moved."""
    queue, free = mind["queue"][: mind["queue_length"]], mind["sides"][US]["free"]
    for number in queue:
        unit = mind["units"][number]
        if unit["task"] == Task.ATTACK and not mind["units"][unit["target"]]["predicted"]:
            enemy = mind["units"][unit["target"]]
            victim = _victim(mind, enemy)
            if victim != NOBODY:
                x, y = mind["units"][victim]["x"], mind["units"][victim]["y"]
                steer(state, mind, enemy, Goal(x, y, float(MAX_SPEED), 0.0, True, False, NOBODY))
                enemy["predicted"] = True
        _choose_goal(state, mind, unit)
        unit["settled"], unit["stale"] = unit["docks"], True
        if mind["turn"] == 1:
            unit["goal_x"] += mind["params"]["opening_scatter"] * (2 * uniform(me) - 1)
            unit["goal_y"] += mind["params"]["opening_scatter"] * (2 * uniform(me) - 1)
    for _ in range(int(mind["params"]["move_passes"])):
        for number in queue:
            unit = mind["units"][number]
            if unit["settled"] or not unit["stale"]:
                continue
            x, y = unit["goal_x"], unit["goal_y"]
            goal = Goal(x, y, unit["top_speed"], unit["ring"], unit["dodges"], False, NOBODY)
            if steer(state, mind, unit, goal):
                for friend in within(free, unit["x"], unit["y"], FRIEND_REACH, mind["found"]):
                    mind["units"][friend]["stale"] = True
            unit["settled"] = mind["search"]["hindrance"] > mind["search"]["cost"]
            unit["stale"] = False


@kernel
def _choose_goal(state: Any, mind: Any, unit: Any) -> None:
    params = mind["params"]
    unit["top_speed"], unit["ring"], unit["dodges"] = MAX_SPEED, 0.0, False
    if unit["task"] == Task.COLONISE:
        planet = state["planets"][unit["target"]]
        x, y = planet["x"], planet["y"]
    elif unit["task"] == Task.HIDE:
        x, y = hiding_place(state, params, unit["target"])
        unit["top_speed"], unit["dodges"] = length(x - unit["x"], y - unit["y"]), True
    else:
        enemy = mind["units"][unit["target"]]
        if enemy["status"] == Status.UNDOCKED:
            x, y = _chase_point(state, mind, unit, enemy)
        else:
            x, y, unit["ring"] = enemy["x"], enemy["y"], params["attack_ring"]
            unit["dodges"] = params["hit_and_run"] != 0 and _is_alone(mind, unit)
        unit["may_retreat"] = not unit["dodges"]
        if params["formation"] and enemy["cap"] > FEW_CHASERS and not unit["dodges"]:
            unit["top_speed"] = _formation_speed(mind, unit)
    unit["goal_x"], unit["goal_y"] = x, y


@inlined
def _is_alone(mind: Any, unit: Any) -> bool:
    radius = mind["params"]["hit_and_run_radius"]
    return len(within(mind["sides"][US]["all"], unit["x"], unit["y"], radius, mind["found"])) <= 1


@inlined
def _chase_point(state: Any, mind: Any, unit: Any, enemy: Any) -> tuple[float, float]:
    params = mind["params"]
    if enemy["predicted"]:
        return enemy["x"] + enemy["vx"], enemy["y"] + enemy["vy"]
    distance = max(apart(unit, enemy), 1e-9)
    along_x, along_y = (enemy["x"] - unit["x"]) / distance, (enemy["y"] - unit["y"]) / distance
    reach = max(params["overshoot"], distance)
    x, y = unit["x"] + reach * along_x, unit["y"] + reach * along_y
    if edge_distance(state, x, y) < params["edge_margin"]:
        return unit["x"] + FAR * along_x, unit["y"] + FAR * along_y
    return x, y


@inlined
def _victim(mind: Any, enemy: Any) -> int:
    """The busy ship of ours that a lone enemy is taken to go for, or NOBODY."""
    if not (mind["params"]["prediction"] and enemy["lone"] and enemy["status"] == Status.UNDOCKED):
        return NOBODY
    busy, radius = mind["sides"][US]["busy"], mind["params"]["prediction_radius"]
    victim, least = NOBODY, math.inf
    for number in within(busy, enemy["x"], enemy["y"], radius, mind["found"]):
        if apart(enemy, mind["units"][number]) < least:
            victim, least = number, apart(enemy, mind["units"][number])
    return victim


@inlined
def _formation_speed(mind: Any, unit: Any) -> float:
    """A ship that is nearer the enemy than all its neighbours waits for them."""
    params, free = mind["params"], mind["sides"][US]["free"]
    if unit["nearest"] >= params["formation_front"]:
        return MAX_SPEED
    behind = math.inf
    for number in within(free, unit["x"], unit["y"], params["formation_radius"], mind["found"]):
        if number != unit["number"]:
            behind = min(behind, mind["units"][number]["nearest"])
    if not unit["nearest"] < behind < params["formation_back"]:
        return MAX_SPEED
    lead = behind - unit["nearest"]
    return max(params["formation_speed"], MAX_SPEED - lead / params["formation_lag"])
