"""A bot that claims coins and attacks in waves, after github.com/tjclement/codecombat-greed."""

import math
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from tuner.games.greed.plugin import (
    ENEMY,
    ME,
    Coin,
    Numbers,
    Tune,
    Unit,
    View,
    army_size,
    buy,
    coin,
    coin_count,
    collector,
    count,
    damage,
    destination,
    distance,
    fighter,
    gold,
    kernel,
    move,
    price,
    recall,
    remember,
    strategy,
    unpack,
)
from tuner.games.greed.strategies.common import (
    COUNTS,
    METRES,
    NO_COIN,
    collectors,
    enemies_within,
    value_per_metre,
)

NOBODY = -1
SAME_SPOT = 0.5
"""Metres between a destination and the coin that it is taken to mean (assumed)."""


class BumpParams(NamedTuple):
    collectors: Annotated[int, Tune(1, 6, "Collectors to keep", limits=COUNTS)] = 3
    catch_up_collectors: Annotated[
        int, Tune(3, 8, "Most collectors bought to match the enemy", limits=COUNTS)
    ] = 5
    rush: Annotated[int, Tune(0, 8, "Soldiers in the one early rush", limits=COUNTS)] = 3
    wave_soldiers: Annotated[int, Tune(0, 12, "Soldiers in a wave", limits=COUNTS)] = 4
    wave_casters: Annotated[int, Tune(0, 6, "Casters in a wave", limits=COUNTS)] = 2
    wave_griffins: Annotated[int, Tune(0, 4, "Griffins in a wave", limits=COUNTS)] = 1
    defend_distance: Annotated[
        float, Tune(10, 70, "Metres from our base at which we defend", limits=METRES)
    ] = 40.0
    damage_per_defender: Annotated[
        float, Tune(5, 30, "Enemy damage a second that one soldier answers", limits=(1, 1e6))
    ] = 10.0


class Slot(IntEnum):
    RUSHED = 0
    LEFT_IN_WAVE = 1


@strategy(BumpParams, author="tjclement")
def bump(view: View, values: Numbers) -> None:
    """Like claim, but a nearer friend takes a claim over; attacks in waves."""
    params = unpack(BumpParams, values)
    _claim_coins(view)
    wanted = max(params.collectors, min(collectors(view, ENEMY), params.catch_up_collectors))
    if enemies_within(view, params.defend_distance):
        _defend(view, params)
    elif collectors(view, ME) < wanted:
        buy(view, Unit.COLLECTOR)
    elif recall(view, Slot.RUSHED) < params.rush:
        remember(view, Slot.RUSHED, recall(view, Slot.RUSHED) + buy(view, Unit.SOLDIER))
    else:
        _send_waves(view, params)


@kernel
def _claim_coins(view: View) -> None:
    """Send each collector to its best coin. One that loses its claim chooses again."""
    claimant = np.full(coin_count(view), NOBODY)
    to_beat = np.empty(coin_count(view))  # The distance of whoever is heading for each coin.
    for index in range(coin_count(view)):
        to_beat[index] = _distance_of_enemy_heading_for(view, coin(view, index))
    for first in range(collectors(view, ME)):
        chooser = first
        while chooser != NOBODY:  # Each round shortens a claim's distance, so this ends.
            place = collector(view, ME, chooser)
            best, best_score = NO_COIN, 0.0
            for index in range(coin_count(view)):
                score = value_per_metre(place, coin(view, index))
                if score > best_score and distance(place, coin(view, index)) < to_beat[index]:
                    best, best_score = index, score
            if best == NO_COIN:
                break
            move(view, chooser, coin(view, best))
            to_beat[best] = distance(place, coin(view, best))
            claimant[best], chooser = chooser, claimant[best]


@kernel
def _distance_of_enemy_heading_for(view: View, target: Coin) -> float:
    least = math.inf
    for index in range(collectors(view, ENEMY)):
        if distance(destination(view, ENEMY, index), target) <= SAME_SPOT:
            least = min(least, distance(collector(view, ENEMY, index), target))
    return least


@kernel
def _defend(view: View, params: Any) -> None:
    threat = 0.0
    for index in range(army_size(view, ENEMY)):
        threat += damage(view, fighter(view, ENEMY, index).kind)
    soldiers = int(threat / params.damage_per_defender) + 1
    if count(view, ME, Unit.SOLDIER) < soldiers:
        buy(view, Unit.SOLDIER)
    elif count(view, ME, Unit.CASTER) < soldiers // 2:
        buy(view, Unit.CASTER)


@kernel
def _send_waves(view: View, params: Any) -> None:
    """Save until a whole wave is affordable, then buy it, soldiers first."""
    soldiers, casters, griffins = params.wave_soldiers, params.wave_casters, params.wave_griffins
    cost = soldiers * price(view, Unit.SOLDIER) + casters * price(view, Unit.CASTER)
    cost += griffins * price(view, Unit.GRIFFIN)
    left = recall(view, Slot.LEFT_IN_WAVE)
    if left == 0 and gold(view, ME) >= cost:
        left = soldiers + casters + griffins
    if left > casters + griffins:
        left -= buy(view, Unit.SOLDIER)
    elif left > 0:
        left -= buy(view, Unit.CASTER if left > griffins else Unit.GRIFFIN)
    remember(view, Slot.LEFT_IN_WAVE, left)
