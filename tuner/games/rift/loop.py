"""The compiled loop, which plays a batch of whole games between compiled strategies."""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types

from tuner.core.players import Bot
from tuner.games.compiled.kernels import kernel, with_signature
from tuner.games.compiled.strategy import kernel_of
from tuner.games.compiled.streams import seed_stream
from tuner.games.rift.platinum import place_platinum
from tuner.games.rift.rules import resolve_turn, retire_if_broke, score, start_game
from tuner.games.rift.state import GAME, MAX_PLAYERS, MEMORY_SLOTS, ZONES, Ending, as_int64

OUTCOME = np.dtype([("scores", np.int64, MAX_PLAYERS), ("layout", np.int64), ("turns", np.int64)])
"""`turns` is 0 until the game is over."""

_GAME = numba.from_dtype(GAME)
_DECIDE = types.void(_GAME, types.float64[::1])
_HASH_FACTOR = 31
_HASH_MASK = 2**55 - 1


def compile_strategy(bot: Bot) -> Any:
    """Compile a bot's kernel for the loop, or raise InputError."""
    return kernel_of(bot, "rift", _DECIDE)


@cache
def compiled_loop() -> Any:
    """Return `_play_games`, compiled so that Numba can cache it for any strategies."""
    strategies = [types.FunctionType(_DECIDE)] * MAX_PLAYERS
    outcomes = numba.from_dtype(OUTCOME)[::1]
    batch = (types.int64, types.int64[::1], types.float64[:, :, ::1], outcomes)
    return with_signature(_play_games, types.void(_GAME, *batch, *strategies))


@kernel
def start_matchup(game: Any, players: int, seed: int) -> None:
    """Set up the matchup of this seed. It is mixed first: small seeds bias the referee's draws."""
    seed_stream(game, seed, as_int64(0))
    place_platinum(game, game["random"])
    start_game(game, players)
    reset_strategies(game)


@kernel
def reset_strategies(game: Any) -> None:
    """Clear the strategies' memories, and seed their random streams from the layout.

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
def set_acting_seat(game: Any, seat: int) -> None:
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
    """Play a game for each seed, and fill `outcomes`. `values` is by game, seat and parameter."""
    for number in range(len(seeds)):
        start_matchup(game, players, seeds[number])
        while game["ending"] == Ending.NOT_YET.value:
            for seat in range(players):
                if not game["out"][seat]:
                    set_acting_seat(game, seat)
                    decide = (first, second, third, fourth)[seat]
                    decide(game, values[number, seat])
                    retire_if_broke(game, seat)
            resolve_turn(game)
        outcome = outcomes[number]
        for seat in range(players):
            outcome["scores"][seat] = score(game, seat)
        outcome["layout"] = game["layout"]
        outcome["turns"] = game["turn"] - 1
