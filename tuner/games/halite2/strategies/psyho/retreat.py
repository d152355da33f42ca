"""The fourth phase: a ship that would fight without an advantage backs out, toward its friends."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.geometry import closest_approach, length
from tuner.games.halite2.state import MAX_SPEED, NOBODY, WEAPON_DAMAGE, WEAPON_RANGE
from tuner.games.halite2.strategies.psyho.mind import THEM, US, add_body, apart, within
from tuner.games.halite2.strategies.psyho.moves import FAR
from tuner.games.halite2.strategies.psyho.steering import Goal, charge, steer


@kernel
def plan_retreats(state: Any, mind: Any) -> None:
    params, queue = mind["params"], mind["queue"][: mind["queue_length"]]
    free, cluster = mind["sides"][US]["free"], params["clustering"] != 0
    for number in queue:
        mind["units"][number]["review_until"] = 0
    for sweep in range(int(params["retreat_passes"])):
        changed = False
        for place in range(len(queue) - 1, -1, -1):
            unit = mind["units"][queue[place]]
            if not unit["may_retreat"] or unit["review_until"] < sweep:
                continue
            if not _is_outnumbered(state, mind, unit) and not unit["retreats"]:
                continue
            unit["retreats"] = True
            goal = Goal(
                unit["goal_x"], unit["goal_y"], float(MAX_SPEED), 0.0, True, cluster, NOBODY
            )
            if steer(state, mind, unit, goal):
                changed = True
                radius = params["support_radius"]
                for friend in within(free, unit["x"], unit["y"], radius, mind["found"]):
                    mind["units"][friend]["review_until"] = sweep + 1
        if not changed:
            return


@kernel
def _is_outnumbered(state: Any, mind: Any, unit: Any) -> bool:
    """If so, its goal becomes a point far off, away from the enemies that it expects."""
    params, expected = mind["params"], mind["expected"]
    expected["count"] = 0
    sum_x = sum_y = 0.0
    free, radius = mind["sides"][THEM]["free"], params["threat_radius"]
    around = within(free, unit["x"], unit["y"], radius, mind["found"])
    if len(around) == 1 and _wins_last_duel(state, mind, unit, mind["units"][around[0]]):
        return False
    for number in around:
        enemy = mind["units"][number]
        x, y = enemy["x"] - unit["x"], enemy["y"] - unit["y"]
        distance = length(x, y)
        speed = min(MAX_SPEED, distance)
        vx, vy = charge(enemy, unit, speed)
        gap = closest_approach(x, y, vx - unit["vx"], vy - unit["vy"])
        if min(gap, distance - speed) < params["expected_gap"]:
            add_body(expected, x, y, vx, vy, 0.0)
            sum_x, sum_y = sum_x + x, sum_y + y
    enemies, friends = expected["count"], 0
    for index in range(mind["imminent_count"]):
        spawn = mind["spawns"][index]
        x, y = spawn["x"] - unit["x"], spawn["y"] - unit["y"]
        if length(x - unit["vx"], y - unit["vy"]) < WEAPON_RANGE:
            if spawn["ours"]:
                friends += 1
            else:
                enemies, sum_x, sum_y = enemies + 1, sum_x + x, sum_y + y
    if enemies == 0 or _has_support(mind, unit, enemies - friends - int(params["courage"])):
        return False
    scale = FAR / max(length(sum_x, sum_y), 1e-9)
    unit["goal_x"], unit["goal_y"] = unit["x"] - scale * sum_x, unit["y"] - scale * sum_y
    return True


@inlined
def _wins_last_duel(state: Any, mind: Any, unit: Any, enemy: Any) -> bool:
    """Our last ship fights their last if it can take more shots."""
    last = (
        state["players"][mind["player"]]["ships"] == state["players"][enemy["owner"]]["ships"] == 1
    )
    return last and (unit["health"] - 1) // WEAPON_DAMAGE > (enemy["health"] - 1) // WEAPON_DAMAGE


@inlined
def _has_support(mind: Any, unit: Any, needed: int) -> bool:
    """Whether that many other ships of ours would join the fight, or draw fire in it."""
    params = mind["params"]
    reach = max(params["support_radius"], params["docked_support_radius"])
    for number in within(mind["sides"][US]["all"], unit["x"], unit["y"], reach, mind["found"]):
        if needed <= 0:
            break
        friend = mind["units"][number]
        radius = params["docked_support_radius"] if friend["busy"] else params["support_radius"]
        if number != unit["number"] and apart(unit, friend) < radius:
            needed -= _supports(mind, unit, friend)
    return needed <= 0


@inlined
def _supports(mind: Any, unit: Any, friend: Any) -> bool:
    params = mind["params"]
    x, y = friend["x"] - unit["x"], friend["y"] - unit["y"]
    if friend["busy"] and length(x - unit["vx"], y - unit["vy"]) < params["docked_support_gap"]:
        return True
    for index in range(mind["expected"]["count"]):
        enemy = mind["expected"]["bodies"][index]
        vx, vy = enemy["vx"] - friend["vx"], enemy["vy"] - friend["vy"]
        if closest_approach(enemy["x"] - x, enemy["y"] - y, vx, vy) < params["support_gap"]:
            return True
    return False
