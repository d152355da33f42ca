"""The progress bar, on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from importlib.util import find_spec

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from tuner.study.runs.logged_play import Monitor

LINE_SECONDS = 15.0
"""The time between lines of progress, where standard error is a file or a pipe."""


class _ProgressBar(Monitor):
    """Shows progress: as a live bar in a terminal or a notebook, and elsewhere as lines."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._is_live = console.is_terminal or console.is_jupyter
        self._bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            TextColumn("{task.fields[status]}"),
            console=console,
            refresh_per_second=4,
            redirect_stdout=False,
            disable=not self._is_live,
        )
        self._task = self._bar.add_task("", status="")
        self._label = ""
        self._total = self._before = self._played = 0
        self._started = self._printed = time.monotonic()

    def begin(self, total: int, done: int) -> None:
        self._total, self._before = total, done
        self._started = self._printed = time.monotonic()
        if done < total:
            if done:
                self._console.print(f"Resuming after {done:,} of {total:,} games.")
            self._bar.start()

    def phase(self, label: str) -> None:
        self._label = label
        self.advance(0)

    def advance(self, games: int) -> None:
        self._played += games
        if self._is_live:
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
        elif self._played:
            self._print_line()

    def _print_line(self) -> None:
        self._printed = time.monotonic()
        self._console.print(f"{self._label}: {self._status()}", soft_wrap=True)

    def _status(self) -> str:
        done = min(self._before + self._played, self._total)
        status = f"{done:,}/{self._total:,} games"
        if not self._played:
            return status
        rate = self._played / (time.monotonic() - self._started)
        left = timedelta(seconds=round((self._total - done) / rate))
        return f"{status}, {rate:,.{0 if rate >= 100 else 1}f} games/s, {left} left"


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
    bar = _ProgressBar(console)
    try:
        yield bar
    finally:
        bar.close()
