"""The compiled game loop: ask each seat's strategy for its orders, then play the turn."""

from typing import Any

import numba
from numba import types

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.streams import seed_stream
from tuner.games.halite2.rules import STILL_IN, step
from tuner.games.halite2.state import MAX_PLAYERS, SEAT, STATE, Action, Fault, View

_STATE, _SEAT, _VALUES = numba.from_dtype(STATE), numba.from_dtype(SEAT), types.float64[::1]
DECIDE = types.none(types.NamedTuple((_STATE, _SEAT), View), _VALUES)
PLAY_TURNS = types.none(
    _STATE,
    _SEAT[::1],
    types.int64,
    *[types.FunctionType(DECIDE)] * MAX_PLAYERS,
    types.UniTuple(_VALUES, MAX_PLAYERS),
)


@kernel
def take_seat(state: Any, seat: Any, index: int) -> None:
    """Reset a seat for a new game, and seed its random stream.

    The seed comes from the map, which a bot also knows when it runs as a program.
    """
    seat["player"], seat["fault"], seat["answered"] = index, Fault.NONE, 0
    seed_stream(seat, int(state["planets"][0]["radius"] * 2.0**40), 1 + index)


@inlined
def clear_orders(state: Any, seat: Any) -> None:
    """Clear a seat's orders, and mark the seat as having answered for the coming turn."""
    seat["answered"] = state["turn"] + 1
    for index in range(state["ship_count"]):
        seat["orders"][index]["action"], seat["orders"][index]["early"] = Action.NONE, False


@kernel
def keep_orders(view: View, values: Any) -> None:
    """Do nothing, as the strategy of a seat whose orders come from a program or a replay."""


@inlined
def is_playing(state: Any, seat: Any) -> bool:
    """Return whether the seat's player is neither out of the game nor about to be ejected."""
    return state["players"][seat["player"]]["out_in_turn"] == STILL_IN and not seat["fault"]


@inlined
def _ask_for_orders(state: Any, seat: Any, decide: Any, values: Any) -> None:
    """Run a seat's strategy, unless it is out or has already answered for this turn."""
    if is_playing(state, seat) and seat["answered"] <= state["turn"]:
        clear_orders(state, seat)
        seat["deciding"] = True
        decide(View(state, seat), values)
        seat["deciding"] = False


@kernel
def play_turns(
    state: Any, seats: Any, until: int, first: Any, second: Any, third: Any, last: Any, values: Any
) -> None:
    """Play up to turn `until`, or to the end. `first` to `last` are the seats' strategies."""
    while not state["over"] and state["turn"] < until:
        _ask_for_orders(state, seats[0], first, values[0])
        _ask_for_orders(state, seats[1], second, values[1])
        if state["player_count"] == MAX_PLAYERS:
            _ask_for_orders(state, seats[2], third, values[2])
            _ask_for_orders(state, seats[3], last, values[3])
        step(state, seats)
