"""A game from start to end, and the loop that plays a batch of them."""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types

from tuner.games.compiled.kernels import inlined, kernel, with_signature
from tuner.games.compiled.streams import seed_stream
from tuner.games.greed.combat import add_fighter, advance_of, fight, march, settle_wounds
from tuner.games.greed.economy import add_collector, move_collectors, pick_up_coins, spawn_coins
from tuner.games.greed.rules import Unit
from tuner.games.greed.state import (
    MAX_PARAMS,
    MEMORY_SLOTS,
    NOTHING,
    SEATS,
    SIDE,
    UNIT_KINDS,
    WORLD,
    Side,
    World,
)

# One game of a batch: what to play, then how it went.
FIXTURE = np.dtype(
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
def start_game(world: World, seed: int) -> None:
    settings = world["settings"]
    seed_stream(world, seed, 0)
    world["turn"] = world["coins"] = 0
    spawn_coins(world, settings["starting_coins"])
    for seat in range(SEATS):
        side = world["sides"][seat]
        seed_stream(side, seed, 1 + seat)
        side["base_health"] = settings["base_health"]
        side["gold"] = settings["starting_gold"]
        side["purchase"] = NOTHING
        side["spent"] = side["collected"] = side["collectors"] = 0
        side["army_size"] = side["army_worth"] = 0
        for kind in range(UNIT_KINDS):
            side["alive"][kind] = side["built"][kind] = 0
        for slot in range(MEMORY_SLOTS):
            side["memory"][slot] = 0.0


@kernel
def step(world: World) -> None:
    """Carry out both sides' orders: one turn."""
    sides = world["sides"]
    for seat in range(SEATS):
        _purchase(world, sides[seat])
        move_collectors(world, sides[seat])
        sides[seat]["gold"] += world["settings"]["income"]
    if sides[0]["army_size"] or sides[1]["army_size"]:
        _battle(world)
    pick_up_coins(world)
    spawn_coins(world, world["settings"]["coins_per_turn"])
    world["turn"] += 1


@inlined
def _purchase(world: World, side: Side) -> None:
    kind = side["purchase"]
    side["purchase"] = NOTHING
    if kind == NOTHING or side["gold"] < world["settings"]["cost"][kind]:
        return
    side["gold"] -= world["settings"]["cost"][kind]
    side["spent"] += world["settings"]["cost"][kind]
    side["built"][kind] += 1
    if kind == Unit.COLLECTOR:
        add_collector(side)
    else:
        add_fighter(world, side, kind)


@inlined
def _battle(world: World) -> None:
    sides = world["sides"]
    fronts = advance_of(sides[0], 0), advance_of(sides[1], 0)
    for seat in range(SEATS):
        march(world, sides[seat], fronts[1 - seat])
    for seat in range(SEATS):
        fight(world, sides[seat], sides[1 - seat])
    for seat in range(SEATS):
        settle_wounds(world, sides[seat], sides[1 - seat])


@inlined
def _is_over(world: World) -> bool:
    weakest = min(world["sides"][0]["base_health"], world["sides"][1]["base_health"])
    return weakest <= 0 or world["turn"] >= world["settings"]["turns"]


@kernel
def _play(world: World, first: Any, second: Any, fixtures: Any, values: Any, turns: int) -> None:
    sides = world["sides"]
    for fixture in fixtures:
        if fixture["turns"] == 0:
            start_game(world, fixture["seed"])
            for seat in range(SEATS):
                for index in range(MAX_PARAMS):
                    sides[seat]["values"][index] = values[fixture["players"][seat], index]
        for _ in range(turns):
            world["acting"] = 0
            first(world, sides[0]["values"])
            world["acting"] = 1
            second(world, sides[1]["values"])
            step(world)
            if _is_over(world):
                fixture["is_over"] = True
                break
        fixture["turns"] = world["turn"]
        for seat in range(SEATS):
            fixture["fallen"][seat] = sides[seat]["base_health"] <= 0
            fixture["collected"][seat] = sides[seat]["collected"]


@cache
def compiled_loop() -> Any:
    """`play(world, first, second, fixtures, values, turns)`: play each fixture for up to `turns`.

    Called again with one unfinished fixture, it goes on from there, which is how games are
    recorded. What a strategy raises comes through, with `world["acting"]` naming its seat.
    """
    strategy = types.FunctionType(STRATEGY_SIGNATURE)
    fixtures, values = numba.from_dtype(FIXTURE)[::1], types.float64[:, ::1]
    signature = types.none(_WORLD, strategy, strategy, fixtures, values, types.int64)
    return with_signature(_play, signature)
