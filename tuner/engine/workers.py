"""The workers on this machine: threads, which may each drive a process, or the calling thread."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager

from tuner.core.game import Game
from tuner.core.players import Player
from tuner.engine.blocks import Batch, WorkItem, play_batch
from tuner.engine.isolation import WorkerProcesses
from tuner.external.process.shortages import PROCESSES, machine_failure
from tuner.project.checkout import original_paths_in_errors

ABORT_SECONDS = 5.0
QUEUED_BATCHES = 3
"""How many batches of fast games a worker has been sent, so that it never waits for us."""

Send = Callable[[Sequence[WorkItem]], Future[Batch]]
"""A function that hands a batch to the next free worker."""


class Workers:
    """Plays batches on this machine."""

    batch_seconds = (0.01, 0.2)
    """A batch's shortest and longest time: worth sending, yet cheap to lose at Ctrl+C."""

    may_block = True
    """Whether a lone worker plays on the caller's thread, which then cannot end a game."""

    def __init__(self, game: Game, count: int, processes: WorkerProcesses | None = None) -> None:
        """With `processes`, the games are played in those."""
        self.game = game
        self.count = count
        self._processes = processes

    def prepare(self, players: Sequence[Player]) -> None:
        """Build or look up what further players need. Raises InputError if that fails."""
        with original_paths_in_errors():
            if self._processes:
                self._processes.prepare(self.game, players)
            else:
                self.game.prepare(players)

    def capacity(self, is_slow: bool) -> int:
        """Return how many batches to keep sent.

        A short queue of slow games lets a run stop sooner.
        """
        if is_slow or self.count == 1:
            return self.count + self.count // 4
        return self.count * QUEUED_BATCHES

    def open(self) -> AbstractContextManager[Send]:
        """Yield the function that sends batches. An exception ends the running games."""
        return self._this_thread() if self.count == 1 and self.may_block else self._threads()

    def _play(self, items: Sequence[WorkItem]) -> Batch:
        return (self._processes.play_batch if self._processes else play_batch)(self.game, items)

    def _abort(self) -> None:
        (self._processes or self.game).abort()

    @contextmanager
    def _this_thread(self) -> Iterator[Send]:
        def send(items: Sequence[WorkItem]) -> Future[Batch]:
            future: Future[Batch] = Future()
            future.set_result(self._play(items))
            return future

        try:
            yield send
        except BaseException:
            self._abort()
            raise

    @contextmanager
    def _threads(self) -> Iterator[Send]:
        pool = ThreadPoolExecutor(self.count, "tuner-worker")
        unfinished: set[Future[Batch]] = set()

        def send(items: Sequence[WorkItem]) -> Future[Batch]:
            try:
                future = pool.submit(self._play, items)
            except RuntimeError as error:  # Its thread could not start.
                raise machine_failure(PROCESSES, str(error)) from error
            unfinished.add(future)
            future.add_done_callback(unfinished.discard)
            return future

        try:
            yield send
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            # Threads cannot be killed, so their games' programs are, until all have returned.
            deadline = time.monotonic() + ABORT_SECONDS
            self._abort()
            while wait(unfinished.copy(), 0.01).not_done and time.monotonic() < deadline:
                self._abort()
            raise
        pool.shutdown()
