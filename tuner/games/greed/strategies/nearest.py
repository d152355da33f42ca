"""A bot that takes the nearest coins, after github.com/Scorpio750/Code-Combat-Greed-Challenge."""

from typing import Annotated, NamedTuple

from tuner.games.greed.plugin import (
    ME,
    Numbers,
    Tune,
    Unit,
    View,
    buy,
    coin,
    collector,
    count,
    move,
    strategy,
    unpack,
)
from tuner.games.greed.strategies.common import (
    COUNTS,
    METRES,
    NO_COIN,
    collectors,
    enemies_within,
    nearest_coin,
)


class NearestParams(NamedTuple):
    collectors: Annotated[int, Tune(1, 8, "Collectors to keep", limits=COUNTS)] = 4
    alarm_distance: Annotated[
        float, Tune(10, 85, "Metres within which an enemy stops collector purchases", limits=METRES)
    ] = 50.0
    knights: Annotated[int, Tune(0, 8, "Knights to keep", limits=COUNTS)] = 2
    casters: Annotated[int, Tune(0, 8, "Casters to keep", limits=COUNTS)] = 3
    soldiers: Annotated[int, Tune(0, 12, "Soldiers to keep", limits=COUNTS)] = 3
    griffins: Annotated[int, Tune(0, 8, "Griffins to keep", limits=COUNTS)] = 2


@strategy(NearestParams, author="Scorpio750")
def nearest(view: View, values: Numbers) -> None:
    """Each collector takes its nearest coin, and a fixed army is topped up."""
    params = unpack(NearestParams, values)
    for index in range(collectors(view, ME)):
        target = nearest_coin(view, collector(view, ME, index))
        if target != NO_COIN:
            move(view, index, coin(view, target))

    if collectors(view, ME) < params.collectors and not enemies_within(view, params.alarm_distance):
        buy(view, Unit.COLLECTOR)
        return
    for unit, wanted in (
        (Unit.KNIGHT, params.knights),
        (Unit.CASTER, params.casters),
        (Unit.SOLDIER, params.soldiers),
        (Unit.GRIFFIN, params.griffins),
    ):
        if count(view, ME, unit) < wanted:
            buy(view, unit)
            return
