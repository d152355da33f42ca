"""A bot that takes the coins its enemy wants: one of two by the level's designer."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

from tuner.games.greed.plugin import (
    ENEMY,
    ME,
    Choice,
    Numbers,
    Point,
    Tune,
    Unit,
    View,
    buy,
    coin,
    coin_count,
    collector,
    distance,
    kernel,
    move,
    recall,
    remember,
    strategy,
    unpack,
)
from tuner.games.greed.strategies.common import (
    COUNTS,
    NO_COIN,
    collectors,
    nearest_enemy_collector,
    value_per_metre,
)

# The source has a mix of casters, soldiers and knights after the first three: its order is assumed.
CYCLE = (
    Unit.COLLECTOR, Unit.SOLDIER, Unit.COLLECTOR,
    Unit.CASTER, Unit.SOLDIER, Unit.KNIGHT, Unit.SOLDIER, Unit.CASTER, Unit.KNIGHT,
)  # fmt: skip


class ThiefParams(NamedTuple):
    steal: Annotated[bool, Choice("Take the coin that the nearest enemy should want")] = True
    plenty: Annotated[
        int, Tune(0, 40, "Coins on the field above which small ones are ignored", limits=COUNTS)
    ] = 15
    small_value: Annotated[int, Tune(0, 3, "Most gold in a small coin", limits=COUNTS)] = 1


class Slot(IntEnum):
    PURCHASES = 0


@strategy(ThiefParams, author="the level's designer at CodeCombat")
def thief(view: View, values: Numbers) -> None:
    """Takes the coin that the nearest enemy wants, if it can get there first."""
    params = unpack(ThiefParams, values)
    for index in range(collectors(view, ME)):
        place = collector(view, ME, index)
        target = _coin_to_steal(view, place) if params.steal else NO_COIN
        if target == NO_COIN:
            target = _best_safe_coin(view, place, params)
        if target != NO_COIN:
            move(view, index, coin(view, target))
    purchases = int(recall(view, Slot.PURCHASES))
    remember(view, Slot.PURCHASES, purchases + buy(view, CYCLE[purchases % len(CYCLE)]))


@kernel
def _coin_to_steal(view: View, place: Point) -> int:
    if collectors(view, ENEMY) == 0 or coin_count(view) == 0:
        return NO_COIN
    victim = collector(view, ENEMY, nearest_enemy_collector(view, place)[0])
    wanted, best_score = 0, 0.0
    for index in range(coin_count(view)):
        score = value_per_metre(victim, coin(view, index))
        if score > best_score:
            wanted, best_score = index, score
    target = coin(view, wanted)
    return wanted if distance(place, target) < distance(victim, target) else NO_COIN


@kernel
def _best_safe_coin(view: View, place: Point, params: Any) -> int:
    """Return the best coin that this collector reaches before any enemy."""
    best, best_score = NO_COIN, 0.0
    for index in range(coin_count(view)):
        target = coin(view, index)
        score = value_per_metre(place, target)
        is_ignored = coin_count(view) > params.plenty and target.value <= params.small_value
        if score <= best_score or is_ignored:
            continue
        if distance(place, target) < nearest_enemy_collector(view, target)[1]:
            best, best_score = index, score
    return best
