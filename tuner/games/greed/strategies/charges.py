"""A bot steered by electric charges, after best_gravity.js in github.com/justinstimatze/greed."""

import math
from typing import Annotated, Any, NamedTuple

from tuner.games.greed.plugin import (
    ENEMY,
    ME,
    Numbers,
    Point,
    Tune,
    Unit,
    View,
    army_size,
    base_damage,
    buy,
    coin,
    coin_count,
    collector,
    distance,
    kernel,
    move,
    now,
    random,
    strategy,
    unpack,
)
from tuner.games.greed.strategies.common import (
    COUNTS,
    METRES,
    MIN_DISTANCE,
    SECONDS,
    clamp_to_arena,
    collectors,
)

CHARGES = (-1e6, 1e6)
STRIDE = 10.0
"""Metres ahead at which a collector aims (assumed)."""
FIGHTERS = (Unit.SOLDIER, Unit.KNIGHT, Unit.CASTER, Unit.GRIFFIN)


class ChargesParams(NamedTuple):
    coin_charge: Annotated[float, Tune(500, 10_000, "Pull of one gold", limits=CHARGES)] = 2450.0
    enemy_charge: Annotated[
        float, Tune(-5000, 0, "Pull of an enemy collector", limits=CHARGES)
    ] = -2100.0
    enemy_charge_step: Annotated[
        float, Tune(0, 1000, "Added to it for each enemy collector", limits=CHARGES)
    ] = 455.0
    friend_charge: Annotated[
        float, Tune(-2000, 0, "Pull of a friend, never above 0", limits=CHARGES)
    ] = -800.0
    friend_charge_step: Annotated[
        float, Tune(0, 300, "Added to it for each of our collectors", limits=CHARGES)
    ] = 106.49
    blind_radius: Annotated[
        float, Tune(0, 8, "Metres within which all is ignored", limits=METRES)
    ] = 5.3
    edge_margin: Annotated[float, Tune(0, 5, "Metres kept from the edges")] = 5.0
    alarm_fighters: Annotated[
        int, Tune(0, 12, "Enemy fighters above which we arm", limits=COUNTS)
    ] = 5
    attack_time: Annotated[float, Tune(60, 170, "Second from which we arm", limits=SECONDS)] = 110.0


@strategy(ChargesParams, author="justinstimatze")
def charges(view: View, values: Numbers) -> None:
    """Coins, friends and enemies are electric charges; hoards, then buys at random."""
    params = unpack(ChargesParams, values)
    for index in range(collectors(view, ME)):
        place = collector(view, ME, index)
        x, y = _force(view, place, params)
        stride = STRIDE / max(math.sqrt(x * x + y * y), 1e-12)
        move(
            view,
            index,
            clamp_to_arena(view, place.x + x * stride, place.y + y * stride, params.edge_margin),
        )

    is_threatened = army_size(view, ENEMY) > params.alarm_fighters or base_damage(view, ME) > 0
    if is_threatened or now(view) >= params.attack_time:
        buy(view, FIGHTERS[int(random(view) * len(FIGHTERS))])
    elif collectors(view, ME) <= collectors(view, ENEMY):
        buy(view, Unit.COLLECTOR)


@kernel
def _force(view: View, place: Point, params: Any) -> tuple[float, float]:
    """Return the total force at a place.

    Friends fade with the distance, the rest with its square.
    """
    friends, enemies = collectors(view, ME), collectors(view, ENEMY)
    friend_charge = min(params.friend_charge + params.friend_charge_step * friends, 0.0)
    enemy_charge = params.enemy_charge + params.enemy_charge_step * enemies
    force, blind = (0.0, 0.0), params.blind_radius
    for index in range(coin_count(view)):
        source = coin(view, index)
        charge = params.coin_charge * source.value
        force = _add_charge(force, place, Point(source.x, source.y), charge, blind)
    for index in range(enemies):
        force = _add_charge(force, place, collector(view, ENEMY, index), enemy_charge, blind)
    for index in range(friends):
        friend = collector(view, ME, index)
        force = _add_charge(force, place, friend, friend_charge * distance(place, friend), blind)
    return force


@kernel
def _add_charge(
    force: tuple[float, float], place: Point, source: Point, charge: float, blind: float
) -> tuple[float, float]:
    """Add one source's pull to `force`, unless the source is within `blind` metres."""
    away = distance(place, source)
    if away <= max(blind, MIN_DISTANCE):
        return force
    pull = charge / (away * away * away)
    return force[0] + (source.x - place.x) * pull, force[1] + (source.y - place.y) * pull
