"""The workers on this machine: threads, joblib's processes, or the calling thread alone."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from functools import partial

import joblib

from tuner.core.errors import RunError
from tuner.core.game import Game
from tuner.engine.blocks import Batch, WorkItem, play_batch

ABORT_SECONDS = 5.0
SETTLE_SECONDS = 0.05
"""The pause before processes are killed: joblib prints a traceback if a batch was just sent."""
QUEUED_BATCHES = 3
"""How many batches of fast games a worker has been sent, so that it never waits for us."""

Send = Callable[[Sequence[WorkItem]], Future[Batch]]
"""A function that hands a batch to the next free worker."""


class Workers:
    """Plays batches on this machine."""

    batch_seconds = (0.01, 0.2)
    """A batch's shortest and longest time: worth sending, yet cheap to lose at Ctrl+C."""

    def __init__(self, game: Game, count: int) -> None:
        self.game = game
        self.count = count

    def capacity(self, is_slow: bool) -> int:
        """How many batches to keep sent. A short queue of slow games lets a run stop sooner."""
        if is_slow or self.count == 1:
            return self.count + self.count // 4
        return self.count * QUEUED_BATCHES

    def open(self) -> AbstractContextManager[Send]:
        """Yield the function that sends batches. An exception ends the running games."""
        if self.count == 1:
            return self._this_thread()
        return self._threads() if self.game.workers == "threads" else self._processes()

    @contextmanager
    def _this_thread(self) -> Iterator[Send]:
        def send(items: Sequence[WorkItem]) -> Future[Batch]:
            future: Future[Batch] = Future()
            future.set_result(play_batch(self.game, items))
            return future

        try:
            yield send
        except BaseException:
            self.game.abort()
            raise

    @contextmanager
    def _threads(self) -> Iterator[Send]:
        pool = ThreadPoolExecutor(self.count, "tuner-worker")
        unfinished: set[Future[Batch]] = set()

        def send(items: Sequence[WorkItem]) -> Future[Batch]:
            future = pool.submit(play_batch, self.game, items)
            unfinished.add(future)
            future.add_done_callback(unfinished.discard)
            return future

        try:
            yield send
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            # Threads cannot be killed, so their games' programs are, until all have returned.
            deadline = time.monotonic() + ABORT_SECONDS
            self.game.abort()
            while wait(unfinished.copy(), 0.01).not_done and time.monotonic() < deadline:
                self.game.abort()
            raise
        pool.shutdown()

    @contextmanager
    def _processes(self) -> Iterator[Send]:
        """Send straight to joblib's backend: `Parallel` takes no work that is planned later."""
        backend = joblib.parallel.LokyBackend(nesting_level=0)
        if backend.effective_n_jobs(self.count) == 1:  # A daemon process may start no others.
            self.count = 1
            with self._this_thread() as send:
                yield send
            return
        with joblib.Parallel(self.count, backend):
            try:
                yield lambda items: backend.submit(partial(play_batch, self.game, items))
            except BaseException as error:
                self.game.abort()
                time.sleep(SETTLE_SECONDS)
                backend.abort_everything(ensure_ready=False)
                if isinstance(error, BrokenExecutor):
                    raise RunError(
                        "A worker process died, through a crash or a lack of memory in the game's "
                        "code. The finished games are kept."
                    ) from error
                raise
