"""The workers: joblib's threads or processes."""

import threading
import time
import warnings
from collections.abc import Generator, Iterable, Sequence
from typing import Any

import joblib

from tuner.core.errors import RunError
from tuner.core.game import Game
from tuner.engine.blocks import Batch, WorkItem, play_batch

ABORT_SECONDS = 5.0


class Workers:
    """Plays batches on this machine, and hands them back as they finish."""

    batch_seconds = (0.01, 0.2)
    """A batch's shortest and longest time: worth sending, yet cheap to lose at Ctrl+C."""

    def __init__(self, game: Game, count: int) -> None:
        self.game = game
        self.count = count
        self._busy_threads: set[int] = set()

    def run(self, batches: Iterable[Sequence[WorkItem]]) -> Generator[Batch, None, None]:
        """Yield each batch as it finishes. Leaving the loop early ends the running games."""
        stop = threading.Event()
        finished = self._parallel()(self._task(items, stop) for items in batches)
        try:
            # Not `yield from`: the workers must be told to stop before joblib's own clean-up.
            for batch in finished:  # noqa: UP028
                yield batch
        except BaseException as error:
            stop.set()
            self._abort()
            if isinstance(error, joblib.externals.loky.BrokenProcessPool):
                raise RunError(
                    "A worker process died, through a crash or a lack of memory in the game's "
                    "code. The finished games are kept."
                ) from error
            raise
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib regrets the unread batches.
                finished.close()

    def _parallel(self) -> Any:
        backend = "threading" if self.game.workers == "threads" else "loky"
        return joblib.Parallel(self.count, backend, "generator_unordered", batch_size=1)

    def _task(self, items: Sequence[WorkItem], stop: threading.Event) -> Any:
        if self.game.workers == "threads":
            return joblib.delayed(self._play_on_thread)(items, stop)
        return joblib.delayed(play_batch)(self.game, items)

    def _play_on_thread(self, items: Sequence[WorkItem], stop: threading.Event) -> Batch:
        self._busy_threads.add(threading.get_ident())
        try:
            return Batch([], 0.0) if stop.is_set() else play_batch(self.game, items)
        finally:
            self._busy_threads.discard(threading.get_ident())

    def _abort(self) -> None:
        """End the games' programs until every thread has returned: threads cannot be killed."""
        deadline = time.monotonic() + ABORT_SECONDS
        self.game.abort()
        while self._busy_threads and time.monotonic() < deadline:
            time.sleep(0.01)
            self.game.abort()
