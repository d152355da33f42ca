"""Which runs are playing now, told by locks that a reader can test without taking them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tuner.store.database import Database
from tuner.store.runs import Run

SUFFIX = ".playing"


@contextmanager
def marked_as_playing(run: Run) -> Iterator[None]:
    """Show other processes that this one plays the run. The system ends that however it exits."""
    with ExitStack() as stack:
        if run.database.path:
            mark = Path(f"{run.database.path}.locks", f"{run.id}{SUFFIX}")
            with suppress(OSError):  # The run matters more than its mark.
                file = stack.enter_context(mark.open("wb"))
                stack.callback(mark.unlink, missing_ok=True)
                os.lockf(file.fileno(), os.F_TLOCK, 0)
        yield


def playing_ids(database: Database) -> frozenset[int]:
    """Return the ids of the runs that other processes are playing."""
    ids = set()
    for mark in Path(f"{database.path}.locks").glob(f"*{SUFFIX}"):
        with suppress(OSError), mark.open("rb") as file:
            try:
                os.lockf(file.fileno(), os.F_TEST, 0)
            except (PermissionError, BlockingIOError):
                ids.add(int(mark.stem))
    return frozenset(ids)
