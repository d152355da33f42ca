"""The time limit of `tuner check`, and its lines of progress."""

import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Self

from tuner.core.game import Game
from tuner.core.wording import counted
from tuner.external.process.tree import end_all

TICK_SECONDS = 0.1
FIRST_LINE_SECONDS = 2.0
LINE_SECONDS = 10.0


class CheckClock:
    """Shares the time among the check's steps, for the length of a `with` block.

    Its own thread reports progress, and ends the game's programs and builds at the limit. So
    neither waits for a slow game.
    """

    def __init__(self, game: Game, seconds: float, report: Callable[[str], object]) -> None:
        self.limit = str(timedelta(seconds=round(seconds)))
        self.games = 0
        """The games played so far."""
        self.is_counting = True
        """Whether the step adds its games to those."""
        self.cut_short = False
        """A step had to leave games unplayed."""
        self._game, self._seconds, self._report = game, seconds, report
        self._label, self._share = "Preparing the game and the bots", 1.0
        self._started = time.monotonic()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        self._thread.join()

    def step(self, label: str, until: float) -> None:
        """Begin a step, which starts no game once the share `until` of the time has passed."""
        self._label, self._share = label, until

    @property
    def step_is_over(self) -> bool:
        return self._elapsed() >= self._share * self._seconds

    @property
    def is_over(self) -> bool:
        return not self.seconds_left

    @property
    def seconds_left(self) -> float:
        return max(0, self._seconds - self._elapsed())

    def _elapsed(self) -> float:
        return time.monotonic() - self._started

    def _watch(self) -> None:
        next_line = FIRST_LINE_SECONDS
        while not self._stop.wait(TICK_SECONDS):
            if self.is_over:
                self._game.abort()
                end_all()  # Worker processes too, which belong to no game.
            if self._elapsed() >= next_line:
                next_line = self._elapsed() + LINE_SECONDS
                spent = timedelta(seconds=round(self._elapsed()))
                played = f"{counted(self.games, 'game')} in " if self.is_counting else ""
                self._report(f"{self._label}: {played}{spent} of {self.limit}")
