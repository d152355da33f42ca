"""A bot that shadows enemy collectors, after stalk.js in github.com/justinstimatze/greed."""

from typing import Annotated, NamedTuple

from tuner.games.greed.plugin import (
    ENEMY,
    ME,
    Numbers,
    Tune,
    Unit,
    View,
    base_damage,
    buy,
    collector,
    move,
    now,
    strategy,
    unpack,
)
from tuner.games.greed.strategies.common import SECONDS, clamp_to_arena, collectors, seat_sign


class StalkerParams(NamedTuple):
    offset: Annotated[
        float, Tune(-10, 10, "Metres to the right of the enemy", limits=(-100, 100))
    ] = 5.0
    attack_time: Annotated[
        float, Tune(60, 170, "Second from which soldiers are bought", limits=SECONDS)
    ] = 120.0


@strategy(StalkerParams, author="justinstimatze")
def stalker(view: View, values: Numbers) -> None:
    """Each collector shadows an enemy collector, to pick up its coins first."""
    params = unpack(StalkerParams, values)
    if collectors(view, ENEMY):
        for index in range(collectors(view, ME)):
            prey = collector(view, ENEMY, index % collectors(view, ENEMY))
            move(
                view,
                index,
                clamp_to_arena(view, prey.x + params.offset * seat_sign(view), prey.y, 0.0),
            )
    is_arming = base_damage(view, ME) > 0 or now(view) >= params.attack_time
    buy(view, Unit.SOLDIER if is_arming else Unit.COLLECTOR)
