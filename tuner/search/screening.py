"""Finds the constants that do nothing, for a bot whose games repeat.

A seed is played again with a whole group of constants changed. If the game ends exactly as before,
none of them acted in it. Otherwise the group is split, until the constants that acted are found.
The search, `tuner check` and `tuner mark` all use this test, and each plays the games its own way.
"""

import math
import random
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from tuner.core.params import Value

SMALL_GROUP = 12
"""The largest group that is split into singles. A larger one is split by its square root."""


class Replay(NamedTuple):
    """A request to play a game again with some constants changed."""

    game: int
    """The game's number, which must always stand for the same seed, seats and other values."""
    changes: dict[str, Value]


@dataclass(frozen=True)
class _Suspect:
    """A group of constants that decides whether a replay ends otherwise than its game.

    To toggle a constant is to change it, or to take its change back.
    """

    game: int
    group: tuple[str, ...]
    changed: frozenset[str] = frozenset()
    """The constants changed in the replay from which the group's parts are toggled."""
    differs: bool = False
    """Whether that replay ends otherwise than the game. Toggling the whole group reverses this."""
    is_second_try: bool = False

    @property
    def parts(self) -> list[tuple[str, ...]]:
        """Runs of neighbours, which are often dead or alive together."""
        size = len(self.group)
        count = size if size <= SMALL_GROUP else math.isqrt(size)
        return [self.group[size * i // count : size * (i + 1) // count] for i in range(count)]

    def narrowed(self, results: Sequence[bool | None]) -> list["_Suspect"]:
        """Return the suspects that follow from whether each part's replay ended otherwise."""
        parts = self.parts
        deciding = [p for p, result in zip(parts, results, strict=True) if result != self.differs]
        if deciding:
            return [replace(self, group=part, is_second_try=False) for part in deciding]
        if self.is_second_try:  # Several sets of parts would do, so one part can be spared.
            rest, changed = self.group[len(parts[0]) :], self.changed ^ set(parts[0])
            return [replace(self, group=rest, changed=changed)]
        # The parts act only together. From the other end, the result needs each of those that do.
        changed = self.changed ^ set(self.group)
        return [replace(self, changed=changed, differs=not self.differs, is_second_try=True)]


class Screen:
    """Asks for replays in rounds, until each constant has acted or has sat through all the games.

    Its state follows from the calls to `tell` alone, and it may be abandoned after any round.

    Args:
        trials: The values to try for each constant, by name. They take turns, game by game.
        games: How many games a constant must leave unchanged to count as inert.
        is_quick: Whether to save rounds. A group that acts only together then passes whole, and a
            game counts even if a constant that acts was changed in it. That errs where changes
            can cancel, as they do in wins and losses.
    """

    def __init__(
        self, trials: Mapping[str, Sequence[Value]], games: int, *, is_quick: bool = False
    ) -> None:
        self.acting: list[str] = []
        """The constants that changed a game, alone or together with others."""
        self.unseen = [name for name in trials if trials[name]]
        """The constants that have changed no game so far. When `is_done`, they are inert."""
        self.unchanged_games = 0
        """How many games all the `unseen` constants are known to leave unchanged."""
        self._trials, self._is_quick = trials, is_quick
        self._games = range(games)
        self._open_games = list(self._games)
        self._suspects: list[_Suspect] = []
        """The groups that have yet to be split, all in one game."""

    @property
    def is_done(self) -> bool:
        """Whether there is nothing left to ask."""
        return not self._suspects and not (self.unseen and self._open_games)

    def ask(self) -> list[Replay]:
        """Return the next round of replays, which can be played side by side."""
        if self._suspects:
            return [
                self._replay(suspect.game, suspect.changed ^ set(part))
                for suspect in self._suspects
                for part in suspect.parts
            ]
        games = self._open_games[: max(1, 3 * self.unchanged_games)] if self.unseen else []
        return [self._replay(game, set(self.unseen)) for game in games]

    def tell(self, differs: Sequence[bool | None]) -> None:
        """Learn whether each replay of `ask` ended otherwise than its game.

        None says that the two cannot be compared, as when the game itself has no result.
        """
        results = list(zip(self.ask(), differs, strict=True))
        was_splitting = bool(self._suspects)
        suspects = self._narrowed(differs) if was_splitting else self._first_suspects(results)
        self._suspects = []
        for suspect in suspects:
            if len(suspect.group) == 1 or (self._is_quick and suspect.is_second_try):
                self.acting += suspect.group
                self.unseen = [name for name in self.unseen if name not in suspect.group]
            else:
                self._suspects.append(suspect)
        if self._is_quick:
            self.unchanged_games += was_splitting and not self._suspects
        elif suspects and self.unseen:
            # What acts here may have cancelled the changes of others in an earlier game.
            self._open_games += [game for game in self._games if game not in self._open_games]
            self.unchanged_games = 0

    def _first_suspects(self, results: Sequence[tuple[Replay, bool | None]]) -> list[_Suspect]:
        """Close the games that are settled, and return the group of one that has changed.

        One is enough to split on. The others are asked again without what it finds.
        """
        changed = [replay for replay, result in results if result][:1]
        closed = {replay.game for replay, result in results if not result or replay in changed}
        self._open_games = [game for game in self._open_games if game not in closed]
        self.unchanged_games += sum(result is False for _, result in results)
        return [_Suspect(replay.game, tuple(replay.changes)) for replay in changed]

    def _narrowed(self, differs: Sequence[bool | None]) -> list[_Suspect]:
        answers = iter(differs)
        return [
            narrower
            for suspect in self._suspects
            for narrower in suspect.narrowed([next(answers) for _ in suspect.parts])
        ]

    def _replay(self, game: int, names: Set[str]) -> Replay:
        return Replay(game, {n: self._value(n, game) for n in self._trials if n in names})

    def _value(self, name: str, game: int) -> Value:
        """Return a constant's value in a game. Each cycle begins elsewhere, to vary the mixture."""
        values = self._trials[name]
        cycle, place = divmod(game, len(values))
        first = random.Random(f"{name} {cycle}").randrange(len(values))
        return values[(first + place) % len(values)]
