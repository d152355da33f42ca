"""Play a stored run's contests and log their blocks, skipping those that the log holds."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from tuner.core.players import Player
from tuner.engine.blocks import Contest
from tuner.engine.drops import RefereeDown
from tuner.engine.runner import Runner
from tuner.engine.worker_options import WorkerOptions
from tuner.store.database import Database
from tuner.store.log import Log, LoggedContest
from tuner.study.runs.controls import seeds_matter


class MatchStanding(NamedTuple):
    """How a match stands for its first player, while it plays."""

    wins: int
    draws: int
    losses: int
    elo: float
    elo_low: float | None
    elo_high: float | None
    sprt: tuple[float, float, float] | None = None
    """The test's lower bound, its log-likelihood ratio and its upper bound."""
    games_left: float | None = None
    """How many more games the test is likely to need, once that can be told."""


class Monitor:
    """Receives a run's progress. This base class ignores it."""

    def begin(self, total: int, done: int) -> None:
        """Report the run's total of games, and how many were played before."""

    def resize(self, total: int) -> None:
        """Report that the run's total of games has changed."""

    def phase(self, label: str) -> None:
        """Report what the next games are for."""

    def follow(self, standing: Callable[[], MatchStanding]) -> None:
        """Take a function that says how the match stands. It may be called within `advance`."""

    def advance(self, games: int) -> None:
        """Report that this many more games are over."""


@dataclass(frozen=True)
class RunContext:
    """A run's database, workers and progress monitor. None of them can change a result."""

    database: Database
    worker_options: WorkerOptions
    monitor: Monitor


@dataclass(frozen=True)
class LoggedPlay:
    """Plays contests of one open run, writing each finished block to its log."""

    log: Log
    runner: Runner
    monitor: Monitor

    def play(self, entries: Sequence[LoggedContest], players: Sequence[tuple[Player, ...]]) -> None:
        """Play and log the blocks that these contests still lack."""
        contests = [
            Contest(own, entry.seatings, entry.start, entry.blocks)
            for entry, own in zip(entries, players, strict=True)
        ]
        done = [self.log.done(entry) for entry in entries]
        try:
            with closing(self.runner.play(contests, done)) as batches:
                for blocks in batches:
                    self.log.add_blocks(entries, blocks)
                    self.monitor.advance(sum(len(entries[b.contest].seatings) for b in blocks))
        except RefereeDown as down:
            self.log.add_failures(entries, down.blocks)
            raise

    def mark_copies(
        self, entries: Sequence[LoggedContest], players: Sequence[tuple[Player, ...]]
    ) -> None:
        """Mark in the log each finished contest whose blocks all repeat one block."""
        if self.runner.game.known_to_vary:
            return
        for entry, own in zip(entries, players, strict=True):
            is_suspect = not entry.copies and self.log.all_alike(entry)
            if is_suspect and not seeds_matter(self.runner, own):
                self.log.mark_copies(entry)
