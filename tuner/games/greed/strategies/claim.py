"""A bot whose collectors claim coins in turn, as the champion's first version did.

Its purchases follow github.com/JordanRobinson/code-combat.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np

from tuner.games.greed.plugin import (
    ENEMY,
    ME,
    Choice,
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
    kernel,
    move,
    strategy,
    unpack,
)
from tuner.games.greed.strategies.common import COUNTS, NO_COIN, collectors, value_per_metre


class ClaimParams(NamedTuple):
    collectors: Annotated[int, Tune(1, 8, "Collectors to keep", limits=COUNTS)] = 3
    casters: Annotated[int, Tune(0, 6, "Casters to keep before soldiers", limits=COUNTS)] = 2
    counters: Annotated[bool, Choice("Answer the enemy's kinds of fighter")] = True


@strategy(ClaimParams, author="Michael Heasell and Jordan Robinson")
def claim(view: View, values: Numbers) -> None:
    """Collectors in turn claim the coin with the best value for its distance."""
    is_claimed = np.zeros(coin_count(view), np.bool_)
    for index in range(collectors(view, ME)):
        place = collector(view, ME, index)
        best, best_score = NO_COIN, 0.0
        for candidate in range(coin_count(view)):
            score = value_per_metre(place, coin(view, candidate))
            if score > best_score and not is_claimed[candidate]:
                best, best_score = candidate, score
        if best != NO_COIN:
            is_claimed[best] = True
            move(view, index, coin(view, best))
    buy(view, _next_unit(view, unpack(ClaimParams, values)))


@kernel
def _next_unit(view: View, params: Any) -> Unit:
    is_behind = collectors(view, ME) < collectors(view, ENEMY) and army_size(view, ENEMY) == 0
    if collectors(view, ME) < params.collectors or is_behind:
        return Unit.COLLECTOR
    if params.counters and count(view, ENEMY, Unit.GRIFFIN):
        return Unit.SOLDIER
    if params.counters and count(view, ENEMY, Unit.KNIGHT) and count(view, ENEMY, Unit.CASTER):
        return Unit.CASTER if count(view, ME, Unit.KNIGHT) else Unit.KNIGHT
    return Unit.CASTER if count(view, ME, Unit.CASTER) < params.casters else Unit.SOLDIER
