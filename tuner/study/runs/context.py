"""What a run plays with: its database, its workers, its stopwatch and its monitor."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tuner.engine.worker_options import WorkerOptions
from tuner.store.database import Database

Forecast = Callable[[float, float], float]
"""Returns the seconds left, given the games left and the games a second so far."""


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

    is_shown = False
    """Whether anyone sees it, so that a forecast is worth some games."""

    def begin(self, total: int | None, done: int) -> None:
        """Report the run's total of games, if it has one, and how many were played before."""

    def resize(self, total: int) -> None:
        """Report that the run's total of games has changed."""

    def phase(self, label: str) -> None:
        """Report what the next games are for."""

    def follow(self, standing: Callable[[], MatchStanding]) -> None:
        """Take a function that says how the match stands. It may be called within `advance`."""

    def foresee(self, forecast: Forecast) -> None:
        """Take a better forecast than that all games keep the pace so far."""

    def advance(self, games: int) -> None:
        """Report that this many more games are over."""


class Stopwatch:
    """Measures the time that a command takes."""

    def __init__(self) -> None:
        self._began = self._last = time.monotonic()

    def total(self) -> float:
        """Return the seconds since the command began."""
        return time.monotonic() - self._began

    def lap(self) -> float:
        """Return the seconds since the last lap, or else since the command began."""
        before, self._last = self._last, time.monotonic()
        return self._last - before


@dataclass(frozen=True)
class RunContext:
    """A run's database, workers and progress monitor. None of them can change a result."""

    database: Database
    worker_options: WorkerOptions
    monitor: Monitor
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    """It starts before the bot is frozen or built, so that a time limit covers that too."""
