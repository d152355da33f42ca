"""The code that every entrant started from."""

from typing import Annotated, NamedTuple

from tuner.games.greed.plugin import (
    ME,
    Choice,
    Numbers,
    Tune,
    Unit,
    View,
    base,
    built,
    buy,
    coin,
    move,
    strategy,
    unpack,
)
from tuner.games.greed.strategies.common import COUNTS, NO_COIN, collectors, nearest_coin


class StarterParams(NamedTuple):
    collectors: Annotated[int, Tune(1, 6, "Collectors to buy first", limits=COUNTS)] = 1
    unit: Annotated[Unit, Choice("What to buy from then on")] = Unit.KNIGHT


@strategy(StarterParams, author="CodeCombat")
def starter(view: View, values: Numbers) -> None:
    """Sends every collector to the coin nearest the base, and buys knights."""
    params = unpack(StarterParams, values)
    target = nearest_coin(view, base(view, ME))
    if target != NO_COIN:
        for index in range(collectors(view, ME)):
            move(view, index, coin(view, target))
    if built(view, ME, Unit.COLLECTOR) < params.collectors:
        buy(view, Unit.COLLECTOR)
    else:
        buy(view, params.unit)
