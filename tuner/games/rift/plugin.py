"""All that a strategy for Platinum Rift needs. These names are stable; the record's fields are not.

    @rift.strategy(MyParams)
    def mine(view, values):
        params = rift.unpack(MyParams, values)
        ...

It is called once a turn, and gives its orders with `move` and `buy`. It sees what the protocol
sends to a bot. Reading a zone, side or player that does not exist raises IndexError, and a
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
from tuner.games.rift.state import MEMORY_SLOTS, NEUTRAL, POD_PRICE, ZONES, whole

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
    return view["me"]


@inlined
def player_count(view: View) -> int:
    return view["players"]


@inlined
def turn(view: View) -> int:
    """From 1."""
    return view["turn"]


@inlined
def stock(view: View) -> int:
    """Our platinum at the start of the turn."""
    return view["stock"][view["me"]]


@inlined
def affordable(view: View) -> int:
    """The PODs that we can still buy this turn."""
    return view["unspent"][view["me"]] // POD_PRICE


@inlined
def income(view: View, player: int) -> int:
    return view["income"][_below(player, view["players"])]


@inlined
def platinum(view: View, zone: int) -> int:
    return view["platinum"][_below(zone, ZONES)]


@inlined
def owner(view: View, zone: int) -> int:
    """A player, or NEUTRAL."""
    return view["owner"][_below(zone, ZONES)]


@inlined
def continent(view: View, zone: int) -> int:
    """A number that connected zones share, from 0."""
    return whole(view["continent"][_below(zone, ZONES)])


@inlined
def degree(view: View, zone: int) -> int:
    """The number of neighbours."""
    return whole(view["degree"][_below(zone, ZONES)])


@inlined
def neighbour(view: View, zone: int, side: int) -> int:
    """For `side` in `range(degree(view, zone))`."""
    return whole(view["neighbours"][_below(zone, ZONES), _below(side, degree(view, zone))])


@inlined
def pods(view: View, player: int, zone: int) -> int:
    """At the start of the turn."""
    return view["pods"][_below(player, view["players"]), _below(zone, ZONES)]


@inlined
def enemy_pods(view: View, zone: int) -> int:
    """The largest stack of any one enemy, which is what a fight there must overcome."""
    largest = 0
    for player in range(view["players"]):
        if player != view["me"]:
            largest = max(largest, pods(view, player, zone))
    return largest


@inlined
def unmoved(view: View, zone: int) -> int:
    """Our PODs that can still be ordered out of the zone."""
    return view["unmoved"][view["me"], _below(zone, ZONES)]


@inlined
def planned(view: View, zone: int) -> int:
    """Our PODs on the zone once the orders given so far are obeyed."""
    return view["planned"][view["me"], _below(zone, ZONES)]


@inlined
def may_buy(view: View, zone: int) -> bool:
    return orders.may_buy(view, view["me"], _below(zone, ZONES))


@kernel
def move(view: View, count: int, source: int, target: int) -> bool:
    """Order a move, and say whether it is legal. An illegal one is skipped."""
    if not (1 <= count < 2**31 and 0 <= source < ZONES and 0 <= target < ZONES):  # Or NaN.
        return False
    return orders.order_move(view, view["me"], whole(count), whole(source), whole(target))


@kernel
def buy(view: View, count: int, zone: int) -> int:
    """Order a purchase, and say how many PODs it gets: 0 if it is illegal."""
    if not (count >= 1 and 0 <= zone < ZONES):  # Or NaN.
        return 0
    return orders.order_purchase(view, view["me"], whole(min(count, 2**31)), whole(zone))


@inlined
def random(view: View) -> float:
    """The next number in [0, 1) from this seat's own stream."""
    return streams.uniform(view)


@inlined
def remember(view: View, slot: int, number: float) -> None:
    """Keep a number for later turns. Every slot starts a game at 0."""
    view["memory"][view["me"], _below(slot, MEMORY_SLOTS)] = number


@inlined
def recall(view: View, slot: int) -> float:
    return view["memory"][view["me"], _below(slot, MEMORY_SLOTS)]


@inlined
def _below(number: Any, limit: int) -> Any:
    if not 0 <= number < limit:
        raise IndexError("no such zone, side, player or memory slot")
    return whole(number)
