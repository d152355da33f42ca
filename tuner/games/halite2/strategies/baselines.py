"""Two simple opponents, written with the plug-in accessors alone."""

import math
from typing import Annotated, NamedTuple

from tuner.core.params import Tune
from tuner.games.halite2 import plugin as game
from tuner.games.halite2.geometry import COSINES, SINES, closest_approach, length
from tuner.games.halite2.plugin import MAX_SPEED, NOBODY, Numbers, Status, View, kernel

SHIP_CLEARANCE = 1.05  # Between centres.
PLANET_CLEARANCE = 0.6  # From the surface.
SHIP_REACH = 2 * MAX_SPEED + SHIP_CLEARANCE
SWERVE_STEP = 6  # Degrees.
WIDEST_SWERVE = 120


class SettlerParams(NamedTuple):
    docking_gap: Annotated[float, Tune(1, 3.5, "How far from a planet's surface it stops")] = 3.0
    attack_gap: Annotated[float, Tune(1.5, 5, "How far from an enemy it stops")] = 3.0


class RusherParams(NamedTuple):
    attack_gap: Annotated[float, Tune(1.5, 5, "How far from an enemy it stops")] = 3.0
    docked_bonus: Annotated[
        float, Tune(0, 100, "How much further it flies for an enemy that cannot shoot back")
    ] = 20.0


@game.strategy(SettlerParams)
def settler(view: View, values: Numbers) -> None:
    """Docks at the nearest planet with a free spot, and attacks only when there is none."""
    params = game.unpack(SettlerParams, values)
    _forget_plans(view)
    for ship in range(game.ship_count(view)):
        if not _is_ours_and_free(view, ship):
            continue
        planet = _nearest_open_planet(view, ship)
        if planet == NOBODY:
            _attack(view, ship, params.attack_gap, 0.0)
        elif game.can_dock(view, ship, planet):
            game.dock(view, ship, planet)
        else:
            x, y = game.planet_position(view, planet)
            _fly(view, ship, x, y, game.planet_radius(view, planet) + params.docking_gap)


@game.strategy(RusherParams)
def rusher(view: View, values: Numbers) -> None:
    """Never docks: flies at the nearest enemy, and prefers one that is docked."""
    params = game.unpack(RusherParams, values)
    _forget_plans(view)
    for ship in range(game.ship_count(view)):
        if _is_ours_and_free(view, ship):
            _attack(view, ship, params.attack_gap, params.docked_bonus)


@kernel
def _forget_plans(view: View) -> None:
    """Zero the memory slots that hold each ship's planned velocity, x and then y."""
    for place in range(2 * game.ship_count(view)):
        game.remember(view, place, 0.0)


@kernel
def _is_ours_and_free(view: View, ship: int) -> bool:
    ours = game.ship_owner(view, ship) == game.my_player(view)
    return ours and game.ship_status(view, ship) == Status.UNDOCKED


@kernel
def _nearest_open_planet(view: View, ship: int) -> int:
    """Return the nearest living planet at which we could take a spot, or NOBODY."""
    x, y = game.ship_position(view, ship)
    best, least = NOBODY, math.inf
    for planet in range(game.planet_count(view)):
        owner = game.planet_owner(view, planet)
        has_room = game.planet_attached(view, planet) < game.planet_spots(view, planet)
        may_dock = has_room and owner in (NOBODY, game.my_player(view))
        if may_dock and game.planet_health(view, planet):
            planet_x, planet_y = game.planet_position(view, planet)
            distance = length(planet_x - x, planet_y - y) - game.planet_radius(view, planet)
            if distance < least:
                best, least = planet, distance
    return best


@kernel
def _attack(view: View, ship: int, gap: float, docked_bonus: float) -> None:
    """Fly at the nearest enemy, counting attached ones as `docked_bonus` nearer."""
    x, y = game.ship_position(view, ship)
    target_x, target_y, least = x, y, math.inf
    for enemy in range(game.ship_count(view)):
        if game.ship_owner(view, enemy) != game.my_player(view):
            enemy_x, enemy_y = game.ship_position(view, enemy)
            distance = length(enemy_x - x, enemy_y - y)
            if game.ship_status(view, enemy) != Status.UNDOCKED:
                distance -= docked_bonus
            if distance < least:
                target_x, target_y, least = enemy_x, enemy_y, distance
    _fly(view, ship, target_x, target_y, gap)


@kernel
def _fly(view: View, ship: int, target_x: float, target_y: float, gap: float) -> None:
    """Thrust toward a point, to stop `gap` short, swerving as little as avoids a collision."""
    x, y = game.ship_position(view, ship)
    speed = min(MAX_SPEED, math.ceil(length(target_x - x, target_y - y) - gap))
    if speed <= 0:
        return
    straight = game.bearing(target_x - x, target_y - y)
    for attempt in range(1, 2 * WIDEST_SWERVE // SWERVE_STEP + 2):
        angle = (straight + (attempt // 2) * (SWERVE_STEP if attempt % 2 else -SWERVE_STEP)) % 360
        vx, vy = speed * COSINES[angle], speed * SINES[angle]
        if _is_clear(view, ship, vx, vy):
            game.remember(view, 2 * ship, vx)
            game.remember(view, 2 * ship + 1, vy)
            game.thrust(view, ship, speed, angle)
            return


@kernel
def _is_clear(view: View, ship: int, vx: float, vy: float) -> bool:
    """Return whether a move stays on the map, and misses planets and other ships' planned paths."""
    x, y = game.ship_position(view, ship)
    width, height = game.map_size(view)
    if not (0 <= x + vx < width and 0 <= y + vy < height):
        return False
    for planet in range(game.planet_count(view)):
        planet_x, planet_y = game.planet_position(view, planet)
        room = game.planet_radius(view, planet) + PLANET_CLEARANCE
        near = abs(x - planet_x) < room + MAX_SPEED and game.planet_health(view, planet) > 0
        if near and closest_approach(x - planet_x, y - planet_y, vx, vy) < room:
            return False
    for other in range(game.ship_count(view)):
        other_x, other_y = game.ship_position(view, other)
        dx, dy = x - other_x, y - other_y
        if max(abs(dx), abs(dy)) < SHIP_REACH and other != ship:
            other_vx, other_vy = game.recall(view, 2 * other), game.recall(view, 2 * other + 1)
            gap = closest_approach(dx, dy, vx - other_vx, vy - other_vy)
            if gap < min(SHIP_CLEARANCE, length(dx, dy)):
                return False
    return True
