"""The compiled loop, which plays a batch of games between two strategies."""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types

from tuner.games.compiled.kernels import kernel, with_signature
from tuner.games.greed.rules import is_over, start_game, step
from tuner.games.greed.state import MAX_PARAMS, SEATS, SIDE, WORLD, World

# One game of a batch: what to play, then how it went.
BATCH_ENTRY = np.dtype(
    [
        ("seed", "i8"),
        ("players", "i8", SEATS),  # Rows of the batch's table of values.
        ("turns", "i8"),
        ("is_over", "?"),
        ("fallen", "u1", SEATS),
        ("collected", "i8", SEATS),
    ],
    align=True,
)

_WORLD = numba.from_dtype(WORLD)
STRATEGY_SIGNATURE = types.none(_WORLD, numba.from_dtype(SIDE["values"]))


@kernel
def _play_games(
    world: World, first: Any, second: Any, entries: Any, values: Any, turns: int
) -> None:
    sides = world["sides"]
    for entry in entries:
        if entry["turns"] == 0:
            start_game(world, entry["seed"])
            for seat in range(SEATS):
                for index in range(MAX_PARAMS):
                    sides[seat]["values"][index] = values[entry["players"][seat], index]
        for _ in range(turns):
            world["acting"] = 0
            first(world, sides[0]["values"])
            world["acting"] = 1
            second(world, sides[1]["values"])
            step(world)
            if is_over(world):
                entry["is_over"] = True
                break
        entry["turns"] = world["turn"]
        for seat in range(SEATS):
            entry["fallen"][seat] = sides[seat]["base_health"] <= 0
            entry["collected"][seat] = sides[seat]["collected"]


@cache
def compiled_loop() -> Any:
    """Return `play(world, first, second, entries, values, turns)`, which plays each entry.

    Called again with one unfinished entry, it goes on from there, which is how games are
    recorded. What a strategy raises comes through, with `world["acting"]` naming its seat.
    """
    strategy = types.FunctionType(STRATEGY_SIGNATURE)
    entries, values = numba.from_dtype(BATCH_ENTRY)[::1], types.float64[:, ::1]
    signature = types.none(_WORLD, strategy, strategy, entries, values, types.int64)
    return with_signature(_play_games, signature)
