"""Finds the constants that do nothing, for a bot whose games repeat.

A seed is played again with a whole group of constants changed. If the game ends exactly as before,
none of them acted in it. Otherwise the group is split, until the constants that acted are found.
The search, `tuner check` and `tuner mark` all use this test, and each plays the games its own way.
"""

import math
import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tuner.core.params import Value

SMALL_GROUP = 12
"""The largest group that is split into singles. A larger one is split by its square root."""


class Replay(NamedTuple):
    """A request to play a game again with some constants changed."""

    game: int
    """The game's number, which must always stand for the same seed, seats and other values."""
    changes: dict[str, Value]


class Screen:
    """Asks for replays in rounds, until each constant has acted or has sat through all the games.

    Its state follows from the calls to `tell` alone, and it may be abandoned after any round.

    Args:
        trials: The values to try for each constant, by name. They take turns, game by game.
        games: How many games a constant must leave unchanged to count as inert.
    """

    def __init__(self, trials: Mapping[str, Sequence[Value]], games: int) -> None:
        self.acting: list[str] = []
        """The constants that changed a game, alone or else only together."""
        self.unseen = [name for name in trials if trials[name]]
        """The constants that have changed no game so far. When `is_done`, they are inert."""
        self.unchanged_games = 0
        """How many games all the `unseen` constants are known to leave unchanged."""
        self._trials = trials
        self._open_games = list(range(games))
        self._suspects: list[Replay] = []
        """Replays of one game that ended otherwise, and have yet to be split."""

    @property
    def is_done(self) -> bool:
        """Whether there is nothing left to ask."""
        return not self._suspects and not (self.unseen and self._open_games)

    def ask(self) -> list[Replay]:
        """Return the next round of replays, which can be played side by side."""
        if self._suspects:
            return [part for suspect in self._suspects for part in _split(suspect)]
        games = self._open_games[: max(1, 3 * self.unchanged_games)] if self.unseen else []
        return [Replay(game, {n: self._value(n, game) for n in self.unseen}) for game in games]

    def tell(self, differs: Sequence[bool | None]) -> None:
        """Learn whether each replay of `ask` ended otherwise than its game.

        None says that the two cannot be compared, as when the game itself has no result.
        """
        results = list(zip(self.ask(), differs, strict=True))
        was_splitting = bool(self._suspects)
        if was_splitting:
            changed = [replay for replay, result in results if result is not False]
            found = {name for replay in changed for name in replay.changes}
            for suspect in self._suspects:
                if found.isdisjoint(suspect.changes):
                    self._note_acting(suspect)
        else:
            # One game is enough to split on. The others are asked again without what it finds.
            changed = [replay for replay, result in results if result][:1]
            settled = {replay.game for replay, result in results if not result or replay in changed}
            self._open_games = [game for game in self._open_games if game not in settled]
            self.unchanged_games += sum(result is False for _, result in results)
        self._suspects = [replay for replay in changed if len(replay.changes) > 1]
        for replay in changed:
            if len(replay.changes) == 1:
                self._note_acting(replay)
        if was_splitting and not self._suspects:
            self.unchanged_games += 1

    def _note_acting(self, replay: Replay) -> None:
        self.acting += replay.changes
        self.unseen = [name for name in self.unseen if name not in replay.changes]

    def _value(self, name: str, game: int) -> Value:
        """Return a constant's value in a game. Each cycle begins elsewhere, to vary the mixture."""
        values = self._trials[name]
        cycle, place = divmod(game, len(values))
        first = random.Random(f"{name} {cycle}").randrange(len(values))
        return values[(first + place) % len(values)]


def _split(replay: Replay) -> list[Replay]:
    """Split a replay's changes into runs of neighbours, which are often dead or alive together."""
    items = list(replay.changes.items())
    parts = len(items) if len(items) <= SMALL_GROUP else math.isqrt(len(items))
    ends = [len(items) * part // parts for part in range(parts + 1)]
    return [Replay(replay.game, dict(items[ends[i] : ends[i + 1]])) for i in range(parts)]
