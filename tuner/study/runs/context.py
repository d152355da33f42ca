"""What a run plays with: its database, its workers and the monitor of its progress."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tuner.engine.worker_options import WorkerOptions
from tuner.store.database import Database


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
