"""All that a strategy for Platinum Rift needs. These names are stable; the record's fields are not.

    @rift.strategy(MyParams)
    def mine(view, values):
        params = rift.unpack(MyParams, values)
        ...

It is called once a turn, and gives its orders with `move` and `buy`. It sees what the protocol
sends to a bot. Each function here takes that `view` first, and a zone is a number from 0 to
ZONES - 1. Reading a zone, side or player that does not exist raises IndexError, and a
strategy that raises loses that game.
"""

from functools import partial
from typing import Any

from tuner.core.params import Choice, Tune
from tuner.games.compiled import streams
from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.packing import Numbers, unpack
from tuner.games.compiled.strategy import declare_strategy
from tuner.games.rift import orders
from tuner.games.rift.state import MEMORY_SLOTS, NEUTRAL, POD_PRICE, ZONES, as_int64

__all__ = [
    "MEMORY_SLOTS",
    "NEUTRAL",
    "POD_PRICE",
    "ZONES",
    "Choice",
    "Numbers",
    "Tune",
    "View",
    "affordable",
    "buy",
    "continent",
    "degree",
    "enemy_pods",
    "income",
    "kernel",
    "may_buy",
    "move",
    "my_player",
    "neighbour",
    "owner",
    "planned",
    "platinum",
    "player_count",
    "pods",
    "random",
    "recall",
    "remember",
    "stock",
    "strategy",
    "turn",
    "unmoved",
    "unpack",
]

strategy = partial(declare_strategy, "rift")

View = Any


@inlined
def my_player(view: View) -> int:
    """Return our player number, from 0."""
    return view["me"]


@inlined
def player_count(view: View) -> int:
    """Return the number of players, with those that are out."""
    return view["players"]


@inlined
def turn(view: View) -> int:
    """Return the number of the turn being decided, from 1."""
    return view["turn"]


@inlined
def stock(view: View) -> int:
    """Return our platinum at the start of the turn."""
    return view["stock"][view["me"]]


@inlined
def affordable(view: View) -> int:
    """Return how many PODs we can still buy this turn."""
    return view["unspent"][view["me"]] // POD_PRICE


@inlined
def income(view: View, player: int) -> int:
    """Return the platinum that the zones of `player` (a number from 0) yield each turn."""
    return view["income"][_checked_index(player, view["players"])]


@inlined
def platinum(view: View, zone: int) -> int:
    """Return the platinum that `zone` yields each turn, from 0 to 6."""
    return view["platinum"][_checked_index(zone, ZONES)]


@inlined
def owner(view: View, zone: int) -> int:
    """Return the player that owns `zone`, or NEUTRAL."""
    return view["owner"][_checked_index(zone, ZONES)]


@inlined
def continent(view: View, zone: int) -> int:
    """Return the number of the continent of `zone`, from 0. Connected zones share it."""
    return as_int64(view["continent"][_checked_index(zone, ZONES)])


@inlined
def degree(view: View, zone: int) -> int:
    """Return how many neighbours `zone` has."""
    return as_int64(view["degree"][_checked_index(zone, ZONES)])


@inlined
def neighbour(view: View, zone: int, side: int) -> int:
    """Return the zone next to `zone` on `side`, for `side` in `range(degree(view, zone))`."""
    return as_int64(
        view["neighbours"][_checked_index(zone, ZONES), _checked_index(side, degree(view, zone))]
    )


@inlined
def pods(view: View, player: int, zone: int) -> int:
    """Return how many PODs `player` has on `zone` at the start of the turn."""
    return view["pods"][_checked_index(player, view["players"]), _checked_index(zone, ZONES)]


@inlined
def enemy_pods(view: View, zone: int) -> int:
    """Return the largest stack of any one enemy on `zone`: what a fight there must overcome."""
    largest = 0
    for player in range(view["players"]):
        if player != view["me"]:
            largest = max(largest, pods(view, player, zone))
    return largest


@inlined
def unmoved(view: View, zone: int) -> int:
    """Return how many of our PODs can still be ordered out of `zone`."""
    return view["unmoved"][view["me"], _checked_index(zone, ZONES)]


@inlined
def planned(view: View, zone: int) -> int:
    """Return how many PODs we will have on `zone` after the orders given so far."""
    return view["planned"][view["me"], _checked_index(zone, ZONES)]


@inlined
def may_buy(view: View, zone: int) -> bool:
    """Return whether we may place a purchase on `zone`, whatever our stock."""
    return orders.may_buy(view, view["me"], _checked_index(zone, ZONES))


@kernel
def move(view: View, count: int, source: int, target: int) -> bool:
    """Order `count` PODs from the zone `source` to its neighbour `target`.

    Return whether the move is legal. An illegal one is skipped.
    """
    if not (1 <= count < 2**31 and 0 <= source < ZONES and 0 <= target < ZONES):  # Or NaN.
        return False
    return orders.order_move(view, view["me"], as_int64(count), as_int64(source), as_int64(target))


@kernel
def buy(view: View, count: int, zone: int) -> int:
    """Order `count` new PODs on `zone`. Return how many the stock pays for: 0 if it is illegal."""
    if not (count >= 1 and 0 <= zone < ZONES):  # Or NaN.
        return 0
    return orders.order_purchase(view, view["me"], as_int64(min(count, 2**31)), as_int64(zone))


@inlined
def random(view: View) -> float:
    """Return the next number in [0, 1) from this seat's own stream."""
    return streams.uniform(view)


@inlined
def remember(view: View, slot: int, number: float) -> None:
    """Keep `number` for later turns in `slot`, from 0 to MEMORY_SLOTS - 1."""
    view["memory"][view["me"], _checked_index(slot, MEMORY_SLOTS)] = number


@inlined
def recall(view: View, slot: int) -> float:
    """Return the number last remembered in `slot`. Every slot starts a game at 0."""
    return view["memory"][view["me"], _checked_index(slot, MEMORY_SLOTS)]


@inlined
def _checked_index(number: Any, limit: int) -> Any:
    if not 0 <= number < limit:
        raise IndexError("no such zone, side, player or memory slot")
    return as_int64(number)
