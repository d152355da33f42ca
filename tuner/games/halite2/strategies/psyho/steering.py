"""Sets up the move search for one ship, from what is around it."""

import math
from typing import Any, NamedTuple

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.geometry import COSINES, SINES, bearing, length
from tuner.games.halite2.state import MAX_SPEED, NOBODY, SHIP_RADIUS, WEAPON_DAMAGE, WEAPON_RANGE
from tuner.games.halite2.strategies.psyho.mind import THEM, US, add_body, within
from tuner.games.halite2.strategies.psyho.search import best_move

CLEARANCE = SHIP_RADIUS + 0.0001  # From a ship's centre to another body's surface.
ON_MAP_MARGIN = 0.001
FRIEND_REACH = 2 * MAX_SPEED + 2 * CLEARANCE
STILL_REACH = MAX_SPEED + 2 * CLEARANCE
ALMOST = 1 - 1e-6


class Goal(NamedTuple):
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
def set_plan(unit: Any, speed: int, angle: int) -> bool:
    """Returns whether that is a change."""
    changed = speed != unit["speed"] or angle != unit["angle"]
    unit["speed"], unit["angle"] = speed, angle
    unit["vx"], unit["vy"] = speed * COSINES[angle], speed * SINES[angle]
    return changed


@inlined
def charge(enemy: Any, unit: Any, speed: float) -> tuple[float, float]:
    """The velocity of an enemy that flies at the unit, as straight as whole degrees allow."""
    angle = bearing(unit["x"] - enemy["x"], unit["y"] - enemy["y"])
    return speed * COSINES[angle], speed * SINES[angle]


@kernel
def steer(state: Any, mind: Any, unit: Any, goal: Goal) -> bool:
    """Give a ship, ours or not, its best plan, if any is allowed. Returns whether it changed."""
    search = mind["search"]
    describe(state, mind, unit, goal)
    best_move(search, mind["params"])
    return search["cost"] < math.inf and set_plan(unit, search["speed"], search["angle"])


@kernel
def describe(state: Any, mind: Any, unit: Any, goal: Goal) -> None:
    search, params = mind["search"], mind["params"]
    x, y, ours = unit["x"], unit["y"], unit["owner"] == mind["player"]
    target = search["target"]
    target["x"], target["y"], target["room"] = (
        goal.x - x,
        goal.y - y,
        length(goal.x - x, goal.y - y),
    )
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
    if ours and not mind["duel"] and not mind["has_docked"]:
        search["home_sign"] = 1.0 if mind["starts_left"] else -1.0
        search["home"] = (x if mind["starts_left"] else state["width"] - x) - params["home_zone"]
    search["obstacles"]["count"] = search["planets"]["count"] = search["prey"]["count"] = 0
    search["threats"]["count"] = search["spawns"]["count"] = 0
    search["shelters"]["count"] = search["mates"]["count"] = 0

    _add_planets(state, mind, unit)
    _add_busy_opponents(mind, unit, ours, goal.avoid or goal.ring > 0)
    if ours:
        _add_friends(mind, unit, goal)
    if goal.avoid:
        _add_threats(mind, unit, ours, goal.bait)


@inlined
def _add_obstacle(search: Any, x: float, y: float, vx: float, vy: float, room: float) -> None:
    """A ship that rounding has left a hair too near must still be able to leave."""
    if x * x + y * y < (room + 1) * (room + 1):
        room = min(room, ALMOST * length(x, y))
    add_body(search["obstacles"], x, y, vx, vy, room)


@inlined
def _add_planets(state: Any, mind: Any, unit: Any) -> None:
    search, margin = mind["search"], mind["params"]["planet_margin"]
    for index in range(state["planet_count"]):
        planet = state["planets"][index]
        x, y = planet["x"] - unit["x"], planet["y"] - unit["y"]
        reach = planet["radius"] + max(margin, CLEARANCE) + MAX_SPEED
        if x * x + y * y < reach * reach and planet["health"] > 0:
            add_body(search["planets"], x, y, 0.0, 0.0, planet["radius"] + margin)
            _add_obstacle(search, x, y, 0.0, 0.0, planet["radius"] + CLEARANCE)


@inlined
def _add_busy_opponents(mind: Any, unit: Any, ours: bool, as_prey: bool) -> None:
    search, busy = mind["search"], mind["sides"][THEM if ours else US]["busy"]
    reach = MAX_SPEED + WEAPON_RANGE if as_prey else STILL_REACH
    for number in within(busy, unit["x"], unit["y"], reach, mind["found"]):
        x, y = mind["units"][number]["x"] - unit["x"], mind["units"][number]["y"] - unit["y"]
        if x * x + y * y < STILL_REACH**2:
            _add_obstacle(search, x, y, 0.0, 0.0, SHIP_RADIUS + CLEARANCE)
        if as_prey:
            add_body(search["prey"], x, y, 0.0, 0.0, 0.0)


@inlined
def _add_friends(mind: Any, unit: Any, goal: Goal) -> None:
    search, params = mind["search"], mind["params"]
    mate_reach = params["cluster_radius"] if goal.cluster else 0.0
    shelter_reach = params["shelter_search"] if goal.avoid else 0.0
    reach = max(FRIEND_REACH, mate_reach, shelter_reach)
    for number in within(mind["sides"][US]["all"], unit["x"], unit["y"], reach, mind["found"]):
        friend = mind["units"][number]
        x, y, vx, vy = friend["x"] - unit["x"], friend["y"] - unit["y"], friend["vx"], friend["vy"]
        # The friend stays within half its speed of the middle of its path.
        middle_x, middle_y, touch = x + vx / 2, y + vy / 2, STILL_REACH + friend["speed"] / 2
        if middle_x * middle_x + middle_y * middle_y < touch * touch and number != unit["number"]:
            _add_obstacle(search, x, y, vx, vy, SHIP_RADIUS + CLEARANCE)
        if x * x + y * y < mate_reach * mate_reach:
            add_body(search["mates"], x + vx, y + vy, 0.0, 0.0, 0.0)
        if friend["busy"] and x * x + y * y < shelter_reach * shelter_reach:
            add_body(search["shelters"], x, y, 0.0, 0.0, 0.0)


@inlined
def _add_threats(mind: Any, unit: Any, ours: bool, bait: int) -> None:
    search, reach = mind["search"], mind["params"]["threat_radius"]
    free = mind["sides"][THEM if ours else US]["free"]
    for number in within(free, unit["x"], unit["y"], reach, mind["found"]):
        if number != bait:
            enemy = mind["units"][number]
            vx, vy = charge(enemy, unit, float(MAX_SPEED))
            add_body(search["threats"], enemy["x"] - unit["x"], enemy["y"] - unit["y"], vx, vy, 0.0)
    if bait != NOBODY:
        enemy, body = mind["units"][bait], search["bait"]
        body["x"], body["y"] = enemy["x"] - unit["x"], enemy["y"] - unit["y"]
        body["vx"], body["vy"] = charge(enemy, unit, float(MAX_SPEED))
        search["has_bait"] = True
    for index in range(mind["imminent_count"]):
        spawn = mind["spawns"][index]
        x, y = spawn["x"] - unit["x"], spawn["y"] - unit["y"]
        if spawn["ours"] != ours and x * x + y * y < reach * reach:
            add_body(search["spawns"], x, y, 0.0, 0.0, 0.0)
