"""The fourth phase: a ship that would fight without an advantage backs out, toward its friends."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.geometry import closest_approach, length
from tuner.games.halite2.state import MAX_SPEED, NOBODY, WEAPON_DAMAGE, WEAPON_RANGE
from tuner.games.halite2.strategies.psyho.moves import FAR
from tuner.games.halite2.strategies.psyho.steering import charge_velocity, dodging_goal, steer
from tuner.games.halite2.strategies.psyho.workspace import (
    THEM,
    US,
    add_body,
    distance_between,
    offset,
    ships_near,
)


@kernel
def plan_retreats(state: Any, workspace: Any) -> None:
    """Replan outnumbered ships, in passes: one ship's retreat may leave its friends outnumbered."""
    params, queue = workspace["params"], workspace["queue"][: workspace["queue_length"]]
    free, cluster = workspace["sides"][US]["free"], params["clustering"] != 0
    for number in queue:
        workspace["units"][number]["review_until"] = 0
    for sweep in range(int(params["retreat_passes"])):
        changed = False
        for place in range(len(queue) - 1, -1, -1):
            unit = workspace["units"][queue[place]]
            if not unit["may_retreat"] or unit["review_until"] < sweep:
                continue
            if not _is_outnumbered(state, workspace, unit) and not unit["retreats"]:
                continue
            unit["retreats"] = True
            goal = dodging_goal(unit["goal_x"], unit["goal_y"], cluster, NOBODY)
            if steer(state, workspace, unit, goal):
                changed = True
                radius = params["support_radius"]
                for friend in ships_near(workspace, free, unit, radius):
                    workspace["units"][friend]["review_until"] = sweep + 1
        if not changed:
            return


@kernel
def _is_outnumbered(state: Any, workspace: Any, unit: Any) -> bool:
    """Return whether the ship would fight with no advantage.

    If so, set its goal away from the enemies.
    """
    params, expected = workspace["params"], workspace["expected"]
    expected["count"] = 0
    sum_x = sum_y = 0.0
    free, radius = workspace["sides"][THEM]["free"], params["threat_radius"]
    around = ships_near(workspace, free, unit, radius)
    if len(around) == 1 and _wins_last_duel(state, workspace, unit, workspace["units"][around[0]]):
        return False
    for number in around:
        enemy = workspace["units"][number]
        x, y = offset(unit, enemy)
        distance = length(x, y)
        speed = min(MAX_SPEED, distance)
        vx, vy = charge_velocity(enemy, unit, speed)
        gap = closest_approach(x, y, vx - unit["vx"], vy - unit["vy"])
        if min(gap, distance - speed) < params["expected_gap"]:
            add_body(expected, x, y, vx, vy, 0.0)
            sum_x, sum_y = sum_x + x, sum_y + y
    enemies, friends = expected["count"], 0
    for index in range(workspace["imminent_count"]):
        spawn = workspace["spawns"][index]
        x, y = offset(unit, spawn)
        if length(x - unit["vx"], y - unit["vy"]) < WEAPON_RANGE:
            if spawn["ours"]:
                friends += 1
            else:
                enemies, sum_x, sum_y = enemies + 1, sum_x + x, sum_y + y
    if enemies == 0 or _has_support(workspace, unit, enemies - friends - int(params["courage"])):
        return False
    scale = FAR / max(length(sum_x, sum_y), 1e-9)
    unit["goal_x"], unit["goal_y"] = unit["x"] - scale * sum_x, unit["y"] - scale * sum_y
    return True


@inlined
def _wins_last_duel(state: Any, workspace: Any, unit: Any, enemy: Any) -> bool:
    """Return whether these are their players' last ships, and ours can take more shots."""
    fleets = state["players"]
    last = fleets[workspace["player"]]["ships"] == fleets[enemy["owner"]]["ships"] == 1
    return last and (unit["health"] - 1) // WEAPON_DAMAGE > (enemy["health"] - 1) // WEAPON_DAMAGE


@inlined
def _has_support(workspace: Any, unit: Any, needed: int) -> bool:
    """Return whether that many other ships of ours would join the fight, or draw fire in it."""
    params = workspace["params"]
    reach = max(params["support_radius"], params["docked_support_radius"])
    for number in ships_near(workspace, workspace["sides"][US]["all"], unit, reach):
        if needed <= 0:
            break
        friend = workspace["units"][number]
        radius = params["docked_support_radius"] if friend["busy"] else params["support_radius"]
        if number != unit["number"] and distance_between(unit, friend) < radius:
            needed -= _supports(workspace, unit, friend)
    return needed <= 0


@inlined
def _supports(workspace: Any, unit: Any, friend: Any) -> bool:
    """Return whether a friend would draw fire while docked, or meet one of the expected enemies."""
    params = workspace["params"]
    x, y = offset(unit, friend)
    if friend["busy"] and length(x - unit["vx"], y - unit["vy"]) < params["docked_support_gap"]:
        return True
    for index in range(workspace["expected"]["count"]):
        enemy = workspace["expected"]["bodies"][index]
        vx, vy = enemy["vx"] - friend["vx"], enemy["vy"] - friend["vy"]
        if closest_approach(enemy["x"] - x, enemy["y"] - y, vx, vy) < params["support_gap"]:
            return True
    return False
