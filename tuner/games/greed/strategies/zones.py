"""A bot that keeps each collector near a home point: one of two by the level's designer."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from tuner.games.greed.plugin import (
    ENEMY,
    ME,
    Numbers,
    Point,
    Tune,
    Unit,
    View,
    arena,
    army_size,
    army_worth,
    buy,
    coin,
    coin_count,
    collector,
    count,
    distance,
    fighter,
    kernel,
    move,
    now,
    price,
    strategy,
    unpack,
)
from tuner.games.greed.strategies.common import (
    COUNTS,
    METRES,
    MIN_DISTANCE,
    NO_COIN,
    SECONDS,
    WEIGHTS,
    collectors,
    enemies_within,
    seat_sign,
)

# Homes as offsets from the centre in arena sizes, for one to four collectors. Those for two and
# three are assumed.
HOMES = np.array(
    [
        [(0, 0), (0, 0), (0, 0), (0, 0)],
        [(-0.25, 0), (0.25, 0), (0, 0), (0, 0)],
        [(-0.25, -0.25), (0.25, -0.25), (0, 0.25), (0, 0)],
        [(-0.25, -0.25), (0.25, -0.25), (-0.25, 0.25), (0.25, 0.25)],
    ]
)
DEAREST_FIRST = (Unit.CAPTAIN, Unit.GRIFFIN, Unit.CASTER, Unit.KNIGHT, Unit.SOLDIER)


class ZonesParams(NamedTuple):
    collectors: Annotated[int, Tune(1, 8, "Collectors to keep", limits=COUNTS)] = 4
    home_weight: Annotated[
        float, Tune(0, 1, "Weight of the squared distance from home", limits=WEIGHTS)
    ] = 0.2
    friend_penalty: Annotated[
        float, Tune(0, 1000, "Square metres added for each nearer friend", limits=WEIGHTS)
    ] = 40.0
    enemy_penalty: Annotated[
        float, Tune(0, 100, "Square metres added for each enemy collector", limits=WEIGHTS)
    ] = 10.0
    defend_distance: Annotated[
        float, Tune(10, 70, "Metres from our base within which enemies count", limits=METRES)
    ] = 32.0
    attack_time: Annotated[
        float, Tune(60, 170, "Second from which all gold buys fighters", limits=SECONDS)
    ] = 120.0


@strategy(ZonesParams, author="the level's designer at CodeCombat")
def zones(view: View, values: Numbers) -> None:
    """Each collector has a home point, and takes near coins that no friend is nearer to."""
    params = unpack(ZonesParams, values)
    for index in range(collectors(view, ME)):
        _collect(view, index, params)

    threat = 0
    for index in range(enemies_within(view, params.defend_distance)):
        threat += price(view, fighter(view, ENEMY, index).kind)
    if threat > army_worth(view, ME) or now(view) >= params.attack_time:
        _buy_dearest(view)
    elif collectors(view, ME) < params.collectors:
        buy(view, Unit.COLLECTOR)


@kernel
def _collect(view: View, index: int, params: Any) -> None:
    place, home = collector(view, ME, index), _home(view, index)
    handicap = params.home_weight * distance(place, home) ** 2
    handicap += params.enemy_penalty * collectors(view, ENEMY)
    best, best_score = NO_COIN, 0.0
    for candidate in range(coin_count(view)):
        target = coin(view, candidate)
        away = distance(place, target)
        cost = max(away, MIN_DISTANCE) ** 2 + handicap
        if target.value / cost <= best_score:
            continue  # Friends could only make it worse.
        for friend in range(collectors(view, ME)):
            cost += params.friend_penalty * (distance(collector(view, ME, friend), target) < away)
        if target.value / cost > best_score:
            best, best_score = candidate, target.value / cost
    if best == NO_COIN:
        move(view, index, home)
    else:
        move(view, index, coin(view, best))


@kernel
def _home(view: View, index: int) -> Point:
    layout, place = min(collectors(view, ME), len(HOMES)) - 1, index % len(HOMES)
    across, up = (
        HOMES[layout, place, 0] * seat_sign(view),
        HOMES[layout, place, 1] * seat_sign(view),
    )
    return Point(arena(view).x * (0.5 + across), arena(view).y * (0.5 + up))


@kernel
def _buy_dearest(view: View) -> None:
    ranged = count(view, ME, Unit.CASTER) + count(view, ME, Unit.GRIFFIN)
    has_front_line = army_size(view, ME) > ranged
    for unit in DEAREST_FIRST:
        if (unit != Unit.CASTER or has_front_line) and buy(view, unit):
            return
