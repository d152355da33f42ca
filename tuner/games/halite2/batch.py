"""The simulator, which takes a matchup, runs the compiled loop on it and gives its result."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuner.core.matchups import BotFailure, GameResult, Matchup
from tuner.core.players import Player
from tuner.games.compiled.kernels import with_signature
from tuner.games.compiled.strategy import Strategy, kernel_of, packed_values
from tuner.games.halite2 import loop
from tuner.games.halite2.maps import map_size
from tuner.games.halite2.opening import opening_of
from tuner.games.halite2.rules import open_game, ranks
from tuner.games.halite2.state import MAX_PLAYERS, MAX_TURNS, SEAT, STATE, Fault, View

ILLEGAL_THRUST = "gave a thrust that is not a whole speed from 0 to 7 with a whole angle"


class Simulator:
    """Plays one game at a time, in buffers that it reuses. Not to be shared between threads."""

    def __init__(self) -> None:
        self.state: Any = np.zeros(1, STATE)[0]
        self.seats: Any = np.zeros(MAX_PLAYERS, SEAT)
        self.failures: list[BotFailure] = []
        self._opening = ""
        self._kernels: list[Any] = []
        self._values: tuple[Any, ...] = ()

    def new_game(
        self, seed: int, count: int, max_turns: int = MAX_TURNS, size: Sequence[int] = ()
    ) -> None:
        """Set up the seed's map with `count` empty seats. `size` overrides the seed's own size."""
        width, height = size or map_size(seed)
        open_game(self.state, seed, count, width, height, max_turns)
        self.failures, self._opening = [], opening_of(self.state)
        self.seat_players([None] * count)

    def start_matchup(self, matchup: Matchup, max_turns: int) -> None:
        """Set up the matchup's map, and seat its players."""
        self.new_game(matchup.seed, len(matchup.players), max_turns)
        self.seat_players(matchup.players)

    def seat_players(self, players: Sequence[Player | None]) -> None:
        """Seat these players on the present map. Only strategies are asked for orders."""
        self._kernels = [with_signature(loop.keep_orders, loop.DECIDE)] * MAX_PLAYERS
        values = [np.zeros(0)] * MAX_PLAYERS
        for index, player in enumerate(players):
            loop.take_seat(self.state, self.seats[index], index)
            if player is not None and isinstance(player.bot, Strategy):
                self._kernels[index] = strategy_kernel(player.bot)
                values[index] = packed_values(player).copy()
                self.seats[index]["memory"].fill(0.0)
        self._values = tuple(values)

    def play(self, turns: int = MAX_TURNS) -> None:
        """Play that many turns, or to the end. A strategy that raises is ejected."""
        play_turns: Any = with_signature(loop.play_turns, loop.PLAY_TURNS)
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
        loop.clear_orders(self.state, self.seats[index])
        self._kernels[index](View(self.state, self.seats[index]), self._values[index])

    def eject(self, failure: BotFailure) -> None:
        """Count a failure, and destroy all of that seat's ships in the coming turn."""
        self.seats[failure.seat]["fault"] = Fault.CRASH
        self.failures.append(failure)

    def is_playing(self, index: int) -> bool:
        return bool(loop.is_playing(self.state, self.seats[index]))

    def result(self) -> GameResult:
        """Return the game's ranks, ships spawned, failures and tags, as it stands."""
        state = self.state
        count = int(state["player_count"])
        illegal = np.flatnonzero(self.seats["fault"][:count] == Fault.ILLEGAL_ORDER)
        return GameResult(
            ranks(state),
            tuple(state["players"]["spawned"][:count].tolist()),
            (*self.failures, *(BotFailure(int(seat), ILLEGAL_THRUST) for seat in illegal)),
            (
                ("map_size", f"{state['width']}x{state['height']}"),
                ("players", str(count)),
                ("opening", self._opening),
            ),
        )


def strategy_kernel(strategy: Strategy) -> Any:
    """Return the strategy's function, compiled for the game loop or loaded from the cache."""
    return kernel_of(strategy, "halite2", loop.DECIDE)
