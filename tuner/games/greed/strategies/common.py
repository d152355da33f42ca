"""Helpers and parameter limits that several strategies share."""

import math

from tuner.games.greed.plugin import (
    ENEMY,
    ME,
    Coin,
    Point,
    Unit,
    View,
    arena,
    army_size,
    base,
    coin,
    coin_count,
    collector,
    count,
    distance,
    fighter,
    kernel,
)

NO_COIN = -1
MIN_DISTANCE = 0.01
"""Metres. A floor under distances that divide."""

# The limits of parameters, by their unit.
COUNTS = (0, 10_000)
METRES = (0, 2000)
SECONDS = (0, 600)
WEIGHTS = (0, 1e6)


@kernel
def collectors(view: View, who: int) -> int:
    return count(view, who, Unit.COLLECTOR)


@kernel
def nearest_coin(view: View, place: Point) -> int:
    """Return the index of the coin nearest to a place, or NO_COIN."""
    best, least = NO_COIN, math.inf
    for index in range(coin_count(view)):
        away = distance(place, coin(view, index))
        if away < least:
            best, least = index, away
    return best


@kernel
def value_per_metre(place: Point, target: Coin) -> float:
    return target.value / max(distance(place, target), MIN_DISTANCE)


@kernel
def nearest_enemy_collector(view: View, place: Point | Coin) -> tuple[int, float]:
    """Return the index and distance of the nearest enemy collector.

    With none, it is infinitely far.
    """
    best, least = 0, math.inf
    for index in range(collectors(view, ENEMY)):
        away = distance(place, collector(view, ENEMY, index))
        if away < least:
            best, least = index, away
    return best, least


@kernel
def enemies_within(view: View, metres: float) -> int:
    """Return how many enemy fighters are that near our base. They are the first so many."""
    near = 0
    while near < army_size(view, ENEMY) and fighter(view, ENEMY, near).distance <= metres:
        near += 1
    return near


@kernel
def clamp_to_arena(view: View, x: float, y: float, margin: float) -> Point:
    """Return the nearest point that is so far inside the arena."""
    corner = arena(view)
    return Point(min(max(x, margin), corner.x - margin), min(max(y, margin), corner.y - margin))


@kernel
def seat_sign(view: View) -> float:
    """Return 1 or -1 by seat: a factor on directions, so that both seats play alike."""
    mine, theirs = base(view, ME), base(view, ENEMY)
    return 1.0 if (mine.x, mine.y) < (theirs.x, theirs.y) else -1.0
