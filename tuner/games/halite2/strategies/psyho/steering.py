"""Sets up the move search for one ship, from what is around it."""

import math
from typing import Any, NamedTuple

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.geometry import COSINES, SINES, bearing, length
from tuner.games.halite2.state import MAX_SPEED, NOBODY, SHIP_RADIUS, WEAPON_DAMAGE, WEAPON_RANGE
from tuner.games.halite2.strategies.psyho.search import best_move
from tuner.games.halite2.strategies.psyho.workspace import THEM, US, add_body, offset, ships_near

CLEARANCE = SHIP_RADIUS + 0.0001  # From a ship's centre to another body's surface.
ON_MAP_MARGIN = 0.001
FRIEND_REACH = 2 * MAX_SPEED + 2 * CLEARANCE
STILL_REACH = MAX_SPEED + 2 * CLEARANCE
ALMOST = 1 - 1e-6


class Goal(NamedTuple):
    """What a move search aims for: a point, and whether to avoid threats and stay near friends."""

    x: float
    y: float
    top_speed: float
    ring: float
    """Park just inside this distance of the point; 0 to go to the point itself."""
    avoid: bool
    cluster: bool
    bait: int
    """An enemy's number, or NOBODY."""


@inlined
def dodging_goal(x: float, y: float, cluster: bool, bait: int) -> Goal:
    """Return the goal of a ship that flies to a point at up to full speed, and avoids threats."""
    return Goal(x, y, float(MAX_SPEED), 0.0, True, cluster, bait)


@inlined
def set_plan(unit: Any, speed: int, angle: int) -> bool:
    """Set a ship's planned move. Returns whether that is a change."""
    changed = speed != unit["speed"] or angle != unit["angle"]
    unit["speed"], unit["angle"] = speed, angle
    unit["vx"], unit["vy"] = speed * COSINES[angle], speed * SINES[angle]
    return changed


@inlined
def charge_velocity(enemy: Any, unit: Any, speed: float) -> tuple[float, float]:
    """Return the velocity of an enemy that flies straight at the unit, to a whole degree."""
    angle = bearing(unit["x"] - enemy["x"], unit["y"] - enemy["y"])
    return speed * COSINES[angle], speed * SINES[angle]


@kernel
def steer(state: Any, workspace: Any, unit: Any, goal: Goal) -> bool:
    """Give a ship, ours or not, its best plan, if any is allowed. Returns whether it changed."""
    search = workspace["search"]
    set_up_search(state, workspace, unit, goal)
    best_move(search, workspace["params"])
    return search["cost"] < math.inf and set_plan(unit, search["speed"], search["angle"])


@kernel
def set_up_search(state: Any, workspace: Any, unit: Any, goal: Goal) -> None:
    """Fill the search record with a ship's goal and the bodies around it, relative to the ship."""
    search, params = workspace["search"], workspace["params"]
    x, y, ours = unit["x"], unit["y"], unit["owner"] == workspace["player"]
    target = search["target"]
    target["x"], target["y"] = goal.x - x, goal.y - y
    target["room"] = length(goal.x - x, goal.y - y)
    search["ring"] = goal.ring
    search["bearing"] = bearing(goal.x - x, goal.y - y)
    search["top_speed"] = int(min(goal.top_speed, MAX_SPEED))
    search["avoid"], search["cluster"], search["has_bait"] = goal.avoid, goal.cluster, False
    search["left"], search["right"] = -x, state["width"] - x
    search["top"], search["bottom"] = -y, state["height"] - y
    search["margin"] = max(ON_MAP_MARGIN, 0.0 if goal.avoid else params["edge_margin"])
    search["gap_wanted"] = (
        params["gap_wanted"] - params["gap_per_shot"] * unit["health"] / WEAPON_DAMAGE
    )
    search["home"] = search["home_sign"] = 0.0
    if ours and not workspace["duel"] and not workspace["has_docked"]:
        search["home_sign"] = 1.0 if workspace["starts_left"] else -1.0
        from_edge = x if workspace["starts_left"] else state["width"] - x
        search["home"] = from_edge - params["home_zone"]
    search["obstacles"]["count"] = search["planets"]["count"] = search["prey"]["count"] = 0
    search["threats"]["count"] = search["spawns"]["count"] = 0
    search["shelters"]["count"] = search["mates"]["count"] = 0

    _add_planets(state, workspace, unit)
    _add_busy_opponents(workspace, unit, ours, goal.avoid or goal.ring > 0)
    if ours:
        _add_friends(workspace, unit, goal)
    if goal.avoid:
        _add_threats(workspace, unit, ours, goal.bait)


@inlined
def _add_obstacle(search: Any, x: float, y: float, vx: float, vy: float, room: float) -> None:
    """Add a body to avoid, shrunk if rounding has left the ship a hair inside, so it can leave."""
    if x * x + y * y < (room + 1) * (room + 1):
        room = min(room, ALMOST * length(x, y))
    add_body(search["obstacles"], x, y, vx, vy, room)


@inlined
def _add_planets(state: Any, workspace: Any, unit: Any) -> None:
    search, margin = workspace["search"], workspace["params"]["planet_margin"]
    for index in range(state["planet_count"]):
        planet = state["planets"][index]
        x, y = offset(unit, planet)
        reach = planet["radius"] + max(margin, CLEARANCE) + MAX_SPEED
        if x * x + y * y < reach * reach and planet["health"] > 0:
            add_body(search["planets"], x, y, 0.0, 0.0, planet["radius"] + margin)
            _add_obstacle(search, x, y, 0.0, 0.0, planet["radius"] + CLEARANCE)


@inlined
def _add_busy_opponents(workspace: Any, unit: Any, ours: bool, as_prey: bool) -> None:
    """Add the other side's attached ships as obstacles and, if `as_prey`, as targets to hit."""
    search, busy = workspace["search"], workspace["sides"][THEM if ours else US]["busy"]
    reach = MAX_SPEED + WEAPON_RANGE if as_prey else STILL_REACH
    for number in ships_near(workspace, busy, unit, reach):
        x, y = offset(unit, workspace["units"][number])
        if x * x + y * y < STILL_REACH**2:
            _add_obstacle(search, x, y, 0.0, 0.0, SHIP_RADIUS + CLEARANCE)
        if as_prey:
            add_body(search["prey"], x, y, 0.0, 0.0, 0.0)


@inlined
def _add_friends(workspace: Any, unit: Any, goal: Goal) -> None:
    """Add our other ships as obstacles, as mates to stay near and, if attached, as shelters."""
    search, params = workspace["search"], workspace["params"]
    mate_reach = params["cluster_radius"] if goal.cluster else 0.0
    shelter_reach = params["shelter_search"] if goal.avoid else 0.0
    reach = max(FRIEND_REACH, mate_reach, shelter_reach)
    for number in ships_near(workspace, workspace["sides"][US]["all"], unit, reach):
        friend = workspace["units"][number]
        (x, y), vx, vy = offset(unit, friend), friend["vx"], friend["vy"]
        # The friend stays within half its speed of the middle of its path.
        middle_x, middle_y, touch = x + vx / 2, y + vy / 2, STILL_REACH + friend["speed"] / 2
        if middle_x * middle_x + middle_y * middle_y < touch * touch and number != unit["number"]:
            _add_obstacle(search, x, y, vx, vy, SHIP_RADIUS + CLEARANCE)
        if x * x + y * y < mate_reach * mate_reach:
            add_body(search["mates"], x + vx, y + vy, 0.0, 0.0, 0.0)
        if friend["busy"] and x * x + y * y < shelter_reach * shelter_reach:
            add_body(search["shelters"], x, y, 0.0, 0.0, 0.0)


@inlined
def _add_threats(workspace: Any, unit: Any, ours: bool, bait: int) -> None:
    """Add the other side's free ships and imminent spawns as threats, all but the one to lure."""
    search, reach = workspace["search"], workspace["params"]["threat_radius"]
    free = workspace["sides"][THEM if ours else US]["free"]
    for number in ships_near(workspace, free, unit, reach):
        if number != bait:
            enemy = workspace["units"][number]
            vx, vy = charge_velocity(enemy, unit, float(MAX_SPEED))
            add_body(search["threats"], enemy["x"] - unit["x"], enemy["y"] - unit["y"], vx, vy, 0.0)
    if bait != NOBODY:
        enemy, body = workspace["units"][bait], search["bait"]
        body["x"], body["y"] = offset(unit, enemy)
        body["vx"], body["vy"] = charge_velocity(enemy, unit, float(MAX_SPEED))
        search["has_bait"] = True
    for index in range(workspace["imminent_count"]):
        spawn = workspace["spawns"][index]
        x, y = offset(unit, spawn)
        if spawn["ours"] != ours and x * x + y * y < reach * reach:
            add_body(search["spawns"], x, y, 0.0, 0.0, 0.0)
