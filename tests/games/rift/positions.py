"""Hand-built positions."""

import numpy as np

from tuner.games.compiled.strategy import packed_values
from tuner.games.rift.loop import compile_strategy, reset_strategies, set_acting_seat
from tuner.games.rift.orders import clear_orders
from tuner.games.rift.protocol import moves_of, purchases_of
from tuner.games.rift.rules import start_game, update_totals
from tuner.games.rift.state import Rules, new_game

# On the finale board. Zone 108 and all six zones around it have six neighbours.
CENTRE = 108
RING = (100, 101, 107, 109, 116, 117)
JAPAN = (143, 149, 150)
ANTARCTICA = (57, 67, 78, 89, 97, 104, 113)
NORTH_AMERICA, AFRICA, EURASIA = 8, 62, 108


def position(players=2, *, land=None, owners=(), platinum=(), pods=(), stock=0, turn=10):
    """`land` owns the zones that `owners` leaves out. `pods` has each zone's counts by player."""
    game = new_game(Rules())
    start_game(game, players)
    if land is not None:
        game["owner"][:154] = land
    for zone, owner in dict(owners).items():
        game["owner"][zone] = owner
    for zone, amount in dict(platinum).items():
        game["platinum"][zone] = amount
    for zone, counts in dict(pods).items():
        game["pods"][: len(counts), zone] = counts
    game["stock"][:players] = stock
    game["turn"] = turn
    update_totals(game)
    clear_orders(game)
    reset_strategies(game)
    return game


def orders(game, strategy, **values):
    """The first seat's moves as {(source, target): count}, and its purchases as {zone: count}."""
    clear_orders(game)
    set_acting_seat(game, 0)
    compile_strategy(strategy)(game, packed_values(strategy.player(values)))
    moves = {(source, target): count for count, source, target in moves_of(game, 0)}
    return moves, {zone: count for count, zone in purchases_of(game, 0)}


def zones_with(game, zone):
    """The zones of its continent."""
    return set(np.flatnonzero(game["continent"][:154] == game["continent"][zone]).tolist())
