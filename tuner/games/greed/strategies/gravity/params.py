"""The champion's constants. Each default is the value with which it won."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from tuner.core.params import Choice, Tune
from tuner.games.greed.strategies.common import COUNTS, METRES, SECONDS

MAX_HISTORY = 400

POWERS = (0, 8)
WEIGHTS = (0, 1000)
SHARES = (0, 1)
GOLD = (-10_000, 10_000)


class Army(IntEnum):
    SHARES = 0
    LIST = 1


class GravityParams(NamedTuple):
    falloff: Annotated[
        float,
        Tune(1, 4, "Power of distance by which a coin's pull fades", limits=POWERS, usual=True),
    ] = 2.0
    enemy_cutoff: Annotated[
        float,
        Tune(
            1.5,
            3,
            "1 + our distance / theirs, past which a coin is conceded",
            limits=(1, 1000),
            usual=True,
        ),
    ] = 2.2222222222
    conceded_pull: Annotated[
        float, Tune(0, 1.5, "Multiplier of a conceded coin", limits=WEIGHTS, usual=True)
    ] = 0.5
    friend_repulsion: Annotated[
        float, Tune(0, 15, "Push between our own collectors", limits=WEIGHTS, usual=True)
    ] = 5.0
    wall_repulsion: Annotated[
        float, Tune(0, 4, "Push from each wall", limits=WEIGHTS, usual=True)
    ] = 1.0
    friend_falloff: Annotated[
        float, Tune(1, 4, "Power by which a friend's push fades", limits=POWERS, usual=True)
    ] = 2.0
    wall_falloff: Annotated[
        float, Tune(1, 4, "Power by which a wall's push fades", limits=POWERS, usual=True)
    ] = 2.0
    enemy_attraction: Annotated[
        float, Tune(-1, 0.1, "Pull of an enemy collector; below 0, a push", limits=(-1000, 1000))
    ] = 0.0
    enemy_falloff: Annotated[
        float, Tune(1, 4, "Power by which an enemy's pull fades", limits=POWERS)
    ] = 2.0
    reference_distance: Annotated[
        float, Tune(5, 30, "Metres at which a force is the same for any falloff", limits=(1, 100))
    ] = 10.0
    wall_margin: Annotated[
        float, Tune(0, 5, "Metres outside the arena from which walls push", limits=(0, 100))
    ] = 0.1
    cast_ahead: Annotated[
        float, Tune(2.5, 12, "Metres ahead at which a collector aims", limits=METRES)
    ] = 6.0

    coins_per_collector: Annotated[
        float,
        Tune(
            1,
            6,
            "Coins on the field for each collector that justify another",
            limits=WEIGHTS,
            usual=True,
        ),
    ] = 2.0
    catch_up_collectors: Annotated[
        int, Tune(2, 8, "Most collectors bought to match the enemy", limits=COUNTS, usual=True)
    ] = 6
    catch_up_gold: Annotated[
        float, Tune(0, 200, "Most enemy gold at which we match its collectors", limits=GOLD)
    ] = 70.0
    poke: Annotated[bool, Choice("Send one early soldier, to provoke an attack")] = True
    stockpile_ratio: Annotated[
        float, Tune(0.5, 2.5, "Save up to this multiple of the enemy's army", limits=WEIGHTS)
    ] = 1.2
    defend_ratio: Annotated[
        float, Tune(0.5, 2.5, "Defend with this multiple of the near enemies", limits=WEIGHTS)
    ] = 1.2
    defend_distance: Annotated[
        float, Tune(10, 70, "Metres from our base at which an enemy alarms us", limits=METRES)
    ] = 40.0
    threat_distance: Annotated[
        float, Tune(20, 85, "Metres from our base within which enemies count", limits=METRES)
    ] = 55.0
    attack_margin: Annotated[
        float, Tune(-50, 150, "Gold ahead of the forecast that starts an attack", limits=GOLD)
    ] = 20.0
    retreat_margin: Annotated[
        float, Tune(-100, 50, "Gold ahead of the forecast that keeps an attack going", limits=GOLD)
    ] = 0.0
    last_attack: Annotated[
        float, Tune(100, 170, "Second from which we attack regardless", limits=SECONDS, usual=True)
    ] = 140.0

    army: Annotated[Army, Choice("Keep to the shares, or repeat a fixed list")] = Army.SHARES
    soldier_share: Annotated[
        float, Tune(0.1, 0.9, "Share of soldiers in the army", limits=SHARES, usual=True)
    ] = 0.45
    caster_share: Annotated[
        float, Tune(0, 0.6, "Share of casters in the army", limits=SHARES, usual=True)
    ] = 0.33
    griffin_share: Annotated[
        float, Tune(0, 0.4, "Share of griffins in the army", limits=SHARES, usual=True)
    ] = 0.125
    knight_share: Annotated[
        float, Tune(0, 0.4, "Share of knights in the army", limits=SHARES, usual=True)
    ] = 0.1
    min_soldiers: Annotated[int, Tune(0, 8, "Soldiers before all else", limits=COUNTS)] = 3
    min_casters: Annotated[int, Tune(0, 5, "Casters before other support", limits=COUNTS)] = 2

    lookahead: Annotated[
        float,
        Tune(0, 40, "Seconds ahead that the enemy's gold is forecast", limits=SECONDS, usual=True),
    ] = 17.0
    history_length: Annotated[
        int, Tune(5, 60, "Samples in the forecast's regression", limits=(3, MAX_HISTORY))
    ] = 25
    sample_interval: Annotated[int, Tune(1, 12, "Turns between samples", limits=(1, 1000))] = 4
    bound_deviations: Annotated[
        float, Tune(0, 4, "Standard deviations that tilt the forecast's bounds", limits=(0, 100))
    ] = 2.0
