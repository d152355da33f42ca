"""All that a strategy for Platinum Rift needs. These names are stable; the record's fields are not.

    @rift.strategy(MyParams)
    def mine(game, values):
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
from tuner.games.compiled.packing import unpack
from tuner.games.compiled.strategy import declare_strategy
from tuner.games.rift import orders
from tuner.games.rift.state import MEMORY, NEUTRAL, POD_PRICE, ZONES, whole

__all__ = [
    "MEMORY",
    "NEUTRAL",
    "POD_PRICE",
    "ZONES",
    "Choice",
    "Tune",
    "affordable",
    "buy",
    "continent",
    "degree",
    "enemy_pods",
    "income",
    "kernel",
    "may_buy",
    "me",
    "move",
    "neighbour",
    "owner",
    "planned",
    "platinum",
    "players",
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


@inlined
def me(game: Any) -> int:
    return game["me"]


@inlined
def players(game: Any) -> int:
    return game["players"]


@inlined
def turn(game: Any) -> int:
    """From 1."""
    return game["turn"]


@inlined
def stock(game: Any) -> int:
    """Our platinum at the start of the turn."""
    return game["stock"][game["me"]]


@inlined
def affordable(game: Any) -> int:
    """The PODs that we can still buy this turn."""
    return game["unspent"][game["me"]] // POD_PRICE


@inlined
def income(game: Any, player: int) -> int:
    return game["income"][_below(player, game["players"])]


@inlined
def platinum(game: Any, zone: int) -> int:
    return game["platinum"][_below(zone, ZONES)]


@inlined
def owner(game: Any, zone: int) -> int:
    """A player, or NEUTRAL."""
    return game["owner"][_below(zone, ZONES)]


@inlined
def continent(game: Any, zone: int) -> int:
    """A number that connected zones share, from 0."""
    return whole(game["continent"][_below(zone, ZONES)])


@inlined
def degree(game: Any, zone: int) -> int:
    """The number of neighbours."""
    return whole(game["degree"][_below(zone, ZONES)])


@inlined
def neighbour(game: Any, zone: int, side: int) -> int:
    """For `side` in `range(degree(game, zone))`."""
    return whole(game["neighbours"][_below(zone, ZONES), _below(side, degree(game, zone))])


@inlined
def pods(game: Any, player: int, zone: int) -> int:
    """At the start of the turn."""
    return game["pods"][_below(player, game["players"]), _below(zone, ZONES)]


@inlined
def enemy_pods(game: Any, zone: int) -> int:
    """The largest stack of any one enemy, which is what a fight there must overcome."""
    largest = 0
    for player in range(game["players"]):
        if player != game["me"]:
            largest = max(largest, pods(game, player, zone))
    return largest


@inlined
def unmoved(game: Any, zone: int) -> int:
    """Our PODs that can still be ordered out of the zone."""
    return game["unmoved"][game["me"], _below(zone, ZONES)]


@inlined
def planned(game: Any, zone: int) -> int:
    """Our PODs on the zone once the orders given so far are obeyed."""
    return game["planned"][game["me"], _below(zone, ZONES)]


@inlined
def may_buy(game: Any, zone: int) -> bool:
    return orders.may_buy(game, game["me"], _below(zone, ZONES))


@kernel
def move(game: Any, count: int, source: int, target: int) -> bool:
    """Order a move, and say whether it is legal. An illegal one is skipped."""
    if not (1 <= count < 2**31 and 0 <= source < ZONES and 0 <= target < ZONES):  # Or NaN.
        return False
    return orders.order_move(game, game["me"], whole(count), whole(source), whole(target))


@kernel
def buy(game: Any, count: int, zone: int) -> int:
    """Order a purchase, and say how many PODs it gets: 0 if it is illegal."""
    if not (count >= 1 and 0 <= zone < ZONES):  # Or NaN.
        return 0
    return orders.order_purchase(game, game["me"], whole(min(count, 2**31)), whole(zone))


@inlined
def random(game: Any) -> float:
    """The next number in [0, 1) from this seat's own stream."""
    return streams.uniform(game)


@inlined
def remember(game: Any, slot: int, number: float) -> None:
    """Keep a number for later turns. There are MEMORY slots, which start at 0."""
    game["memory"][game["me"], _below(slot, MEMORY)] = number


@inlined
def recall(game: Any, slot: int) -> float:
    return game["memory"][game["me"], _below(slot, MEMORY)]


@inlined
def _below(number: Any, limit: int) -> Any:
    if not 0 <= number < limit:
        raise IndexError("no such zone, side, player or memory slot")
    return whole(number)
