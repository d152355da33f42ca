"""The functions with which a Greed strategy reads the game and acts (docs/games/strategies.md).

A strategy is called once a turn as `decide(view, values)`. It reads the game through the functions
here, which take that `view` first, and never through `view` itself, whose layout may change. `who`
is ME or ENEMY. An index or slot that does not exist raises IndexError, and a strategy that raises
loses that game. Only the names in `__all__` are stable.
"""

import math
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tuner.core.params import Choice, Tune
from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.packing import Numbers, unpack
from tuner.games.compiled.strategy import declare_strategy
from tuner.games.compiled.streams import uniform
from tuner.games.greed.constants import Unit
from tuner.games.greed.state import MEMORY_SLOTS, UNIT_KINDS, Side

__all__ = [
    "ENEMY", "ME", "MEMORY_SLOTS", "Behaviour", "Choice", "Coin", "Fighter", "Numbers", "Point",
    "Tune", "Unit", "View", "arena", "army_size", "army_worth", "base", "base_damage", "built",
    "buy", "coin", "coin_count", "collector", "count", "damage", "destination", "distance",
    "fighter", "gold", "kernel", "move", "now", "price", "random", "recall", "remember",
    "report_behaviour", "report_forecast", "spent", "strategy", "turn", "unpack",
]  # fmt: skip

strategy = partial(declare_strategy, "greed")

View = Any

MAX_COORDINATE = 1e9
"""Metres. Its square must fit a float32."""


class Who(IntEnum):
    """A side, as the deciding strategy sees it."""

    ME = 0
    ENEMY = 1


ME, ENEMY = Who.ME, Who.ENEMY


class Behaviour(IntEnum):
    """What a strategy can say that it is doing."""

    WAIT = 1
    POKE = 2
    COLLECT = 3
    STOCKPILE = 4
    DEFEND = 5
    ATTACK = 6


class Point(NamedTuple):
    """A place in metres, from the bottom left corner of the arena."""

    x: float
    y: float


class Coin(NamedTuple):
    """A coin's place, and its value in gold."""

    x: float
    y: float
    value: float


class Fighter(NamedTuple):
    """A living fighter, as `fighter` returns it."""

    kind: int
    """A Unit."""
    health: float
    distance: float
    """To the base that it marches on."""


@inlined
def side_of(view: View, who: int) -> Side:
    """Return the raw state, for built-in strategies that work on lanes. Not for plug-ins."""
    return view["sides"][(view["acting"] ^ np.int64(who)) & 1]


@inlined
def _kind(unit: int) -> int:
    if not 0 <= np.int64(unit) < UNIT_KINDS:
        raise ValueError("There is no such unit. Use a member of Unit.")
    return int(np.int64(unit))


@inlined
def turn(view: View) -> int:
    """Return the number of the turn being decided, from 1."""
    return view["turn"] + 1


@inlined
def now(view: View) -> float:
    """Return the seconds since the start of the game."""
    return view["turn"] * view["settings"]["turn_seconds"]


@inlined
def arena(view: View) -> Point:
    """Return the arena's top right corner, in metres. The bottom left one is (0, 0)."""
    return Point(view["settings"]["width"], view["settings"]["height"])


@inlined
def price(view: View, unit: int) -> int:
    """Return the gold that one `unit` (a Unit) costs."""
    return view["settings"]["cost"][_kind(unit)]


@inlined
def damage(view: View, unit: int) -> float:
    """Return the damage that one `unit` (a Unit) deals in a second."""
    return view["settings"]["damage"][_kind(unit)]


@inlined
def gold(view: View, who: int) -> int:
    """Return the unspent gold of `who` (ME or ENEMY)."""
    return side_of(view, who)["gold"]


@inlined
def spent(view: View, who: int) -> int:
    """Return the price of every unit that `who` (ME or ENEMY) has bought, dead or alive."""
    return side_of(view, who)["spent"]


@inlined
def count(view: View, who: int, unit: int) -> int:
    """Return how many living units of the kind `unit` belong to `who` (ME or ENEMY)."""
    side = side_of(view, who)
    return side["collectors"] if unit == Unit.COLLECTOR else side["alive"][_kind(unit)]


@inlined
def built(view: View, who: int, unit: int) -> int:
    """Return how many units of the kind `unit` were bought by `who`, dead or alive."""
    return side_of(view, who)["built"][_kind(unit)]


@inlined
def army_size(view: View, who: int) -> int:
    """Return the number of living fighters of `who` (ME or ENEMY)."""
    return side_of(view, who)["army_size"]


@inlined
def army_worth(view: View, who: int) -> int:
    """Return the price of the living fighters of `who` (ME or ENEMY), however hurt they are."""
    return side_of(view, who)["army_worth"]


@inlined
def base(view: View, who: int) -> Point:
    """Return the place of the base of `who` (ME or ENEMY)."""
    side = side_of(view, who)
    return Point(side["base_x"], side["base_y"])


@inlined
def base_damage(view: View, who: int) -> float:
    """Return the health that the base of `who` (ME or ENEMY) has lost."""
    return view["settings"]["base_health"] - side_of(view, who)["base_health"]


@inlined
def coin_count(view: View) -> int:
    """Return the number of coins on the field."""
    return view["coins"]


@inlined
def coin(view: View, index: int) -> Coin:
    """Return the coin at `index`, from 0 to `coin_count` - 1. An index holds for one turn."""
    if not 0 <= index < view["coins"]:
        raise IndexError("There is no coin with that index.")
    x, y, value = view["coin_x"][index], view["coin_y"][index], view["coin_value"][index]
    return Coin(np.float64(x), np.float64(y), np.float64(value))


@inlined
def _owner(view: View, who: int, index: int) -> Side:
    """Return the side of `who`, or raise IndexError if it has no collector at `index`."""
    side = side_of(view, who)
    if not 0 <= index < side["collectors"]:
        raise IndexError("There is no collector with that index.")
    return side


@inlined
def collector(view: View, who: int, index: int) -> Point:
    """Return the place of collector `index` of `who` (ME or ENEMY). The oldest is 0."""
    side = _owner(view, who, index)
    return Point(np.float64(side["x"][index]), np.float64(side["y"][index]))


@inlined
def destination(view: View, who: int, index: int) -> Point:
    """Return where collector `index` of `who` (ME or ENEMY) was heading as the turn began."""
    side = _owner(view, who, index)
    return Point(np.float64(side["goal_x"][index]), np.float64(side["goal_y"][index]))


@inlined
def fighter(view: View, who: int, index: int) -> Fighter:
    """Return fighter `index` of `who` (ME or ENEMY). The most advanced is 0."""
    side = side_of(view, who)
    if not 0 <= index < side["army_size"]:
        raise IndexError("There is no fighter with that index.")
    found = side["army"][index]
    to_go = view["settings"]["road"] - found["advance"]
    return Fighter(int(np.int64(found["kind"])), found["health"], to_go)


@inlined
def distance(a: Point | Coin, b: Point | Coin) -> float:
    """Return the metres between `a` and `b`, each a point or a coin."""
    across, up = a.x - b.x, a.y - b.y
    return math.sqrt(across * across + up * up)


@inlined
def move(view: View, index: int, goal: Point | Coin) -> None:
    """Send your collector `index` to `goal`, a point or a coin, until you replace the order."""
    side = _owner(view, ME, index)
    if not (abs(goal.x) <= MAX_COORDINATE and abs(goal.y) <= MAX_COORDINATE):
        raise ValueError("A collector's destination is NaN, or over 1e9 metres away.")
    side["order_x"][index], side["order_y"][index] = goal.x, goal.y


@inlined
def buy(view: View, unit: int) -> bool:
    """Order one `unit` (a Unit), and return whether you can afford it.

    A turn has one purchase: the last call counts.
    """
    side_of(view, ME)["purchase"] = _kind(unit)
    return gold(view, ME) >= price(view, unit)


@inlined
def _slot(slot: int) -> int:
    if not 0 <= np.int64(slot) < MEMORY_SLOTS:
        raise IndexError("Memory slots are numbered from 0 to 511.")
    return int(np.int64(slot))


@inlined
def recall(view: View, slot: int) -> float:
    """Return the number last remembered in `slot`. Every slot starts a game at 0."""
    return side_of(view, ME)["memory"][_slot(slot)]


@inlined
def remember(view: View, slot: int, number: float) -> None:
    """Keep `number` for later turns in `slot`, from 0 to MEMORY_SLOTS - 1."""
    side_of(view, ME)["memory"][_slot(slot)] = number


@inlined
def random(view: View) -> float:
    """Return the next number in [0, 1) of your own stream, which the game's seed decides."""
    return uniform(side_of(view, ME))


@inlined
def report_behaviour(view: View, behaviour: Behaviour) -> None:
    """Caption your side in a replay with `behaviour`. It has no effect on the game."""
    side_of(view, ME)["report"]["behaviour"] = np.int64(behaviour)


@inlined
def report_forecast(view: View, time: float, low: float, high: float) -> None:
    """Draw in a replay your forecast of the enemy's `gold` plus `spent`.

    `low` and `high` are its bounds in gold, and `time` is the second of the game that it predicts.
    """
    report = side_of(view, ME)["report"]
    report["forecast_time"], report["forecast_low"], report["forecast_high"] = time, low, high
