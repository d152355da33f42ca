"""One game in progress: its state, its seats, and the loop that asks strategies for orders."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from numba import types

from tuner.core.matches import BotFailure, Result
from tuner.core.players import Player
from tuner.games.compiled.kernels import inlined, kernel, with_signature
from tuner.games.compiled.strategy import Strategy, kernel_of, packed_values
from tuner.games.compiled.streams import seed_stream
from tuner.games.halite2.maps import map_size
from tuner.games.halite2.rules import STILL_IN, open_game, ranks, step
from tuner.games.halite2.state import MAX_PLAYERS, MAX_TURNS, SEAT, STATE, Action, Fault, View

_STATE, _SEAT, _VALUES = numba.from_dtype(STATE), numba.from_dtype(SEAT), types.float64[::1]
DECIDE = types.none(types.NamedTuple((_STATE, _SEAT), View), _VALUES)
_PLAY_TURNS = types.none(
    _STATE,
    _SEAT[::1],
    types.int64,
    *[types.FunctionType(DECIDE)] * MAX_PLAYERS,
    types.UniTuple(_VALUES, MAX_PLAYERS),
)
ILLEGAL_THRUST = "gave a thrust that is not a whole speed from 0 to 7 with a whole angle"


class Table:
    """The buffers of one game at a time. Not to be shared between threads."""

    def __init__(self) -> None:
        self.state: Any = np.zeros(1, STATE)[0]
        self.seats: Any = np.zeros(MAX_PLAYERS, SEAT)
        self.failures: list[BotFailure] = []
        self._kernels: list[Any] = []
        self._values: tuple[Any, ...] = ()

    def open(
        self, seed: int, count: int, max_turns: int = MAX_TURNS, size: Sequence[int] = ()
    ) -> None:
        """Set up the seed's map, in the seed's own size unless one is given."""
        width, height = size or map_size(seed)
        open_game(self.state, seed, count, width, height, max_turns)
        self.failures = []

    def seat(self, players: Sequence[Player | None]) -> None:
        """Seat these players at the map as it stands. Only strategies are asked for orders."""
        self._kernels = [with_signature(_keep_orders, DECIDE)] * MAX_PLAYERS
        values = [np.zeros(0)] * MAX_PLAYERS
        for index, player in enumerate(players):
            _take_seat(self.state, self.seats[index], index)
            if player is not None and isinstance(player.bot, Strategy):
                self._kernels[index] = compiled(player.bot)
                values[index] = packed_values(player).copy()
                self.seats[index]["memory"].fill(0.0)
        self._values = tuple(values)

    def play(self, turns: int = MAX_TURNS) -> None:
        """Play that many turns, or to the end. A strategy that raises is ejected."""
        play_turns: Any = with_signature(_play_turns, _PLAY_TURNS)
        until = int(self.state["turn"]) + turns
        while True:
            try:
                play_turns(self.state, self.seats, until, *self._kernels, self._values)
                return
            except Exception as error:
                deciding = np.flatnonzero(self.seats["deciding"])
                if not len(deciding):
                    raise
                self.seats["deciding"] = False
                reason = f"raised {type(error).__name__}: {error}"
                self.eject(BotFailure(int(deciding[0]), reason))

    def decide(self, index: int) -> None:
        """Have one seat's strategy give its orders, without playing the turn."""
        clear_orders(self.state, self.seats[index])
        self._kernels[index](View(self.state, self.seats[index]), self._values[index])

    def eject(self, failure: BotFailure) -> None:
        """The seat loses all its ships in the coming turn."""
        self.seats[failure.seat]["fault"] = Fault.CRASH
        self.failures.append(failure)

    def is_in(self, index: int) -> bool:
        return bool(_is_in(self.state, self.seats[index]))

    def result(self) -> Result:
        state = self.state
        count = int(state["player_count"])
        illegal = np.flatnonzero(self.seats["fault"][:count] == Fault.ILLEGAL_ORDER)
        return Result(
            ranks(state),
            tuple(state["players"]["spawned"][:count].tolist()),
            (*self.failures, *(BotFailure(int(seat), ILLEGAL_THRUST) for seat in illegal)),
            (("map_size", f"{state['width']}x{state['height']}"), ("players", str(count))),
        )


def compiled(strategy: Strategy) -> Any:
    """The strategy's kernel, ready to be called."""
    return kernel_of(strategy, "halite2", DECIDE)


@kernel
def _take_seat(state: Any, seat: Any, index: int) -> None:
    """A seat's stream is seeded from the map, which a bot also knows when it runs as a program."""
    seat["player"], seat["fault"], seat["answered"] = index, Fault.NONE, 0
    seed_stream(seat, int(state["planets"][0]["radius"] * 2.0**40), 1 + index)


@inlined
def clear_orders(state: Any, seat: Any) -> None:
    """Begin a seat's orders for the coming turn."""
    seat["answered"] = state["turn"] + 1
    for index in range(state["ship_count"]):
        seat["orders"][index]["action"], seat["orders"][index]["early"] = Action.NONE, False


@kernel
def _keep_orders(view: View, values: Any) -> None:
    """Stands in for a seat whose orders come from outside."""


@inlined
def _is_in(state: Any, seat: Any) -> bool:
    return state["players"][seat["player"]]["out_in_turn"] == STILL_IN and not seat["fault"]


@inlined
def _ask(state: Any, seat: Any, decide: Any, values: Any) -> None:
    if _is_in(state, seat) and seat["answered"] <= state["turn"]:
        clear_orders(state, seat)
        seat["deciding"] = True
        decide(View(state, seat), values)
        seat["deciding"] = False


@kernel
def _play_turns(
    state: Any, seats: Any, until: int, first: Any, second: Any, third: Any, last: Any, values: Any
) -> None:
    while not state["over"] and state["turn"] < until:
        _ask(state, seats[0], first, values[0])
        _ask(state, seats[1], second, values[1])
        if state["player_count"] == MAX_PLAYERS:
            _ask(state, seats[2], third, values[2])
            _ask(state, seats[3], last, values[3])
        step(state, seats)
