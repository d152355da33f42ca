"""Two simple opponents, written with the plug-in accessors alone."""

import math
from typing import Annotated, Any, NamedTuple

from tuner.core.params import Tune
from tuner.games.halite2 import plugin as game
from tuner.games.halite2.geometry import COSINES, SINES, closest_approach, length
from tuner.games.halite2.plugin import MAX_SPEED, NOBODY, Status, kernel, strategy, unpack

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


@strategy(SettlerParams)
def settler(state: Any, me: Any, values: Any) -> None:
    """Docks at the nearest planet with a free spot, and attacks only when there is none."""
    params = unpack(SettlerParams, values)
    _forget_plans(state, me)
    for ship in range(game.ship_count(state)):
        if not _is_ours_and_free(state, me, ship):
            continue
        planet = _nearest_open_planet(state, me, ship)
        if planet == NOBODY:
            _attack(state, me, ship, params.attack_gap, 0.0)
        elif game.can_dock(state, ship, planet):
            game.dock(me, ship, planet)
        else:
            x, y = game.planet_position(state, planet)
            _fly(state, me, ship, x, y, game.planet_radius(state, planet) + params.docking_gap)


@strategy(RusherParams)
def rusher(state: Any, me: Any, values: Any) -> None:
    """Never docks: flies at the nearest enemy, and prefers one that is docked."""
    params = unpack(RusherParams, values)
    _forget_plans(state, me)
    for ship in range(game.ship_count(state)):
        if _is_ours_and_free(state, me, ship):
            _attack(state, me, ship, params.attack_gap, params.docked_bonus)


@kernel
def _forget_plans(state: Any, me: Any) -> None:
    """The memory holds each ship's velocity for this turn, x and then y."""
    for place in range(2 * game.ship_count(state)):
        game.memory(me)[place] = 0.0


@kernel
def _is_ours_and_free(state: Any, me: Any, ship: int) -> bool:
    ours = game.ship_owner(state, ship) == game.my_player(me)
    return ours and game.ship_status(state, ship) == Status.UNDOCKED


@kernel
def _nearest_open_planet(state: Any, me: Any, ship: int) -> int:
    x, y = game.ship_position(state, ship)
    best, least = NOBODY, math.inf
    for planet in range(game.planet_count(state)):
        owner = game.planet_owner(state, planet)
        has_room = game.planet_attached(state, planet) < game.planet_spots(state, planet)
        if game.planet_health(state, planet) and has_room and owner in (NOBODY, game.my_player(me)):
            planet_x, planet_y = game.planet_position(state, planet)
            distance = length(planet_x - x, planet_y - y) - game.planet_radius(state, planet)
            if distance < least:
                best, least = planet, distance
    return best


@kernel
def _attack(state: Any, me: Any, ship: int, gap: float, docked_bonus: float) -> None:
    x, y = game.ship_position(state, ship)
    target_x, target_y, least = x, y, math.inf
    for enemy in range(game.ship_count(state)):
        if game.ship_owner(state, enemy) != game.my_player(me):
            enemy_x, enemy_y = game.ship_position(state, enemy)
            distance = length(enemy_x - x, enemy_y - y)
            if game.ship_status(state, enemy) != Status.UNDOCKED:
                distance -= docked_bonus
            if distance < least:
                target_x, target_y, least = enemy_x, enemy_y, distance
    _fly(state, me, ship, target_x, target_y, gap)


@kernel
def _fly(state: Any, me: Any, ship: int, target_x: float, target_y: float, gap: float) -> None:
    """Toward a point, to stop `gap` short of it, swerving as little as will avoid a collision."""
    x, y = game.ship_position(state, ship)
    speed = min(MAX_SPEED, math.ceil(length(target_x - x, target_y - y) - gap))
    if speed <= 0:
        return
    straight = game.bearing(target_x - x, target_y - y)
    for attempt in range(1, 2 * WIDEST_SWERVE // SWERVE_STEP + 2):
        angle = (straight + (attempt // 2) * (SWERVE_STEP if attempt % 2 else -SWERVE_STEP)) % 360
        vx, vy = speed * COSINES[angle], speed * SINES[angle]
        if _is_clear(state, me, ship, vx, vy):
            game.memory(me)[2 * ship], game.memory(me)[2 * ship + 1] = vx, vy
            game.thrust(me, ship, speed, angle)
            return


@kernel
def _is_clear(state: Any, me: Any, ship: int, vx: float, vy: float) -> bool:
    x, y = game.ship_position(state, ship)
    width, height = game.map_size(state)
    if not (0 <= x + vx < width and 0 <= y + vy < height):
        return False
    for planet in range(game.planet_count(state)):
        planet_x, planet_y = game.planet_position(state, planet)
        room = game.planet_radius(state, planet) + PLANET_CLEARANCE
        near = abs(x - planet_x) < room + MAX_SPEED and game.planet_health(state, planet) > 0
        if near and closest_approach(x - planet_x, y - planet_y, vx, vy) < room:
            return False
    plans = game.memory(me)
    for other in range(game.ship_count(state)):
        other_x, other_y = game.ship_position(state, other)
        dx, dy = x - other_x, y - other_y
        if max(abs(dx), abs(dy)) < SHIP_REACH and other != ship:
            gap = closest_approach(dx, dy, vx - plans[2 * other], vy - plans[2 * other + 1])
            if gap < min(SHIP_CLEARANCE, length(dx, dy)):
                return False
    return True
