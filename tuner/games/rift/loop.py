"""Whole games between compiled strategies."""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types

from tuner.games.compiled.kernels import kernel, with_signature
from tuner.games.compiled.strategy import Strategy, kernel_of
from tuner.games.compiled.streams import seed_stream
from tuner.games.rift.platinum import lay_platinum
from tuner.games.rift.rules import accept_answer, resolve_turn, score, start_game
from tuner.games.rift.state import GAME, MAX_PLAYERS, MEMORY_SLOTS, ZONES, Ending, whole

OUTCOME = np.dtype([("scores", np.int64, MAX_PLAYERS), ("layout", np.int64), ("turns", np.int64)])
"""`turns` is 0 until the game is over."""

_GAME = numba.from_dtype(GAME)
_DECIDE = types.void(_GAME, types.float64[::1])
_HASH_FACTOR = 31
_HASH_MASK = 2**55 - 1


def compiled(strategy: Strategy) -> Any:
    """A strategy's kernel, ready to be called."""
    return kernel_of(strategy, "rift", _DECIDE)


@cache
def game_loop() -> Any:
    strategies = [types.FunctionType(_DECIDE)] * MAX_PLAYERS
    outcomes = numba.from_dtype(OUTCOME)[::1]
    batch = (types.int64, types.int64[::1], types.float64[:, :, ::1], outcomes)
    return with_signature(_play_games, types.void(_GAME, *batch, *strategies))


@kernel
def deal(game: Any, players: int, seed: int) -> None:
    """Set up the match of this seed. It is mixed first: small seeds bias the referee's draws."""
    seed_stream(game, seed, whole(0))
    lay_platinum(game, game["random"])
    start_game(game, players)
    wake_strategies(game)


@kernel
def wake_strategies(game: Any) -> None:
    """Clear their memories, and seed their streams from the layout.

    A bot is sent the layout but not the seed, so a strategy plays the same over the protocol.
    """
    digest = 0
    for zone in range(ZONES):
        digest = (digest * _HASH_FACTOR + game["platinum"][zone]) & _HASH_MASK
    for seat in range(MAX_PLAYERS):
        seed_stream(game, digest, 1 + seat)
        game["streams"][seat] = game["random"]
        for slot in range(MEMORY_SLOTS):
            game["memory"][seat, slot] = 0.0
    game["me"] = MAX_PLAYERS - 1


@kernel
def hand_to(game: Any, seat: int) -> None:
    """Make this the seat whose strategy decides, with its own random stream."""
    game["streams"][game["me"]] = game["random"]
    game["random"] = game["streams"][seat]
    game["me"] = seat


@kernel
def _play_games(
    game: Any,
    players: int,
    seeds: Any,
    values: Any,
    outcomes: Any,
    first: Any,
    second: Any,
    third: Any,
    fourth: Any,
) -> None:
    """`values` is by game, seat and parameter."""
    for number in range(len(seeds)):
        deal(game, players, seeds[number])
        while game["ending"] == Ending.NOT_YET.value:
            for seat in range(players):
                if not game["out"][seat]:
                    hand_to(game, seat)
                    decide = (first, second, third, fourth)[seat]
                    decide(game, values[number, seat])
                    accept_answer(game, seat)
            resolve_turn(game)
        outcome = outcomes[number]
        for seat in range(players):
            outcome["scores"][seat] = score(game, seat)
        outcome["layout"] = game["layout"]
        outcome["turns"] = game["turn"] - 1
