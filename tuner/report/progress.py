"""The progress bar, on standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from importlib.util import find_spec
from operator import truediv

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TextColumn
from rich.text import Text

from tuner.report.wording import elo_with_interval, llr_text, results_text
from tuner.study.runs.context import Forecast, MatchStanding, Monitor

LINE_SECONDS = 15.0
"""The time between lines of progress, where standard error is a file or a pipe."""
REFRESHES = 4
"""How often a second the live display is drawn."""
GAUGE_WIDTH = 31


class _Display(Progress):
    """The bar, with lines of text below it."""

    lines: tuple[str, ...] = ()

    def get_renderables(self) -> Iterable[RenderableType]:
        yield from super().get_renderables()
        yield from map(Text, self.lines)


class _ProgressBar(Monitor):
    """Shows progress: as a live bar in a terminal or a notebook, and elsewhere as lines."""

    is_shown = True

    def __init__(self, console: Console) -> None:
        self._console = console
        self._is_live = console.is_terminal or console.is_jupyter
        self._bar = _Display(
            TextColumn("{task.description}"),
            BarColumn(),
            TextColumn("{task.fields[status]}"),
            console=console,
            refresh_per_second=REFRESHES,
            redirect_stdout=False,
            disable=not self._is_live,
        )
        self._task = self._bar.add_task("", total=None, status="")
        self._label = ""
        self._measure: Callable[[], MatchStanding] | None = None
        self._standing: MatchStanding | None = None
        self._forecast: Forecast = truediv
        self._measured = 0.0
        self._total: int | None = 0
        self._before = self._played = self._played_at_last_line = 0
        self._started = self._printed = time.monotonic()

    def begin(self, total: int | None, done: int) -> None:
        self._total, self._before = total, done
        self._started = self._printed = time.monotonic()
        if total is None or done < total:
            if done:
                self._console.print(f"Resuming after {done:,} of {total:,} games.")
            self._bar.start()

    def resize(self, total: int) -> None:
        self._total = total

    def phase(self, label: str) -> None:
        self._label = label
        self.advance(0)

    def follow(self, standing: Callable[[], MatchStanding]) -> None:
        self._measure = standing
        self._bar.live.transient = True  # The match's result takes its place.

    def foresee(self, forecast: Forecast) -> None:
        self._forecast = forecast
        if not self._played:  # The games that were timed for it are no part of the pace.
            self._started = time.monotonic()

    def advance(self, games: int) -> None:
        self._played += games
        if self._is_live:
            if time.monotonic() - self._measured >= 1 / REFRESHES:
                self._bar.lines = self._standing_lines()
            done = self._before + self._played
            self._bar.update(
                self._task,
                total=self._total,
                completed=done,
                description=self._label,
                status=self._status(),
            )
        elif time.monotonic() - self._printed >= LINE_SECONDS:
            self._print_line()

    def close(self) -> None:
        if self._is_live:
            self._bar.stop()
        elif self._played > self._played_at_last_line:
            self._print_line()

    def _print_line(self) -> None:
        self._printed, self._played_at_last_line = time.monotonic(), self._played
        standing = self._standing_lines()
        self._console.print(f"{self._label}: {self._status()}", *standing, sep="; ", soft_wrap=True)

    def _standing_lines(self) -> tuple[str, ...]:
        """Measure how the match stands, and word it."""
        if self._measure is None or not self._before + self._played:
            return ()
        self._standing = now = self._measure()
        self._measured = time.monotonic()
        line = f"{results_text(now.wins, now.draws, now.losses)}: {elo_with_interval(now)}"
        return (line, _gauge(*now.sprt, self._is_live)) if now.sprt else (line,)

    def _status(self) -> str:
        rate = self._played / max(time.monotonic() - self._started, 1e-9)
        speed = f"{rate:,.{0 if rate >= 100 else 1}f} games/s"
        if self._total is None:
            return f"{self._played:,} games, {speed}, until Ctrl+C"
        done = min(self._before + self._played, self._total)
        status = f"{done:,}/{self._total:,} games"
        if not self._played:
            return status
        games: float = self._total - done
        likely = self._standing.games_left if self._standing else None
        about = "at most " if self._standing and self._standing.sprt else ""
        if likely is not None and likely < games:
            games, about = likely, "about "
        left = timedelta(seconds=round(self._forecast(games, rate)))
        return f"{status}, {speed}, {about}{left} left"


def _gauge(lower: float, llr: float, upper: float, is_drawn: bool) -> str:
    """Show a test's log-likelihood ratio between its bounds."""
    if not is_drawn:
        return llr_text(lower, llr, upper)
    share = min(max((llr - lower) / (upper - lower), 0.0), 1.0)
    before = round(share * (GAUGE_WIDTH - 1))
    track = "-" * before + "#" + "-" * (GAUGE_WIDTH - 1 - before)
    return f"LLR {llr:+z.2f}   H0 {lower:+.2f} [{track}] {upper:+.2f} H1"


@contextmanager
def progress_monitor(progress: bool | None) -> Iterator[Monitor]:
    """Yield a monitor that shows progress if asked. None means only in a terminal or a notebook."""
    literal = partial(Console, stderr=True, markup=False, highlight=False, emoji=False)
    console = literal()
    if not (console.is_terminal or console.is_jupyter if progress is None else progress):
        yield Monitor()
        return
    if console.is_jupyter and find_spec("ipywidgets") is None:  # Rich's bar needs it there.
        console = literal(force_jupyter=False, force_terminal=False)
    if console.is_terminal:  # Stay on it while a game's output is sent to a file.
        console.file = sys.stderr
    bar = _ProgressBar(console)
    try:
        yield bar
    finally:
        bar.close()
