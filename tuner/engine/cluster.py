"""Workers on a Dask cluster. They only play games: the search and the database stay here."""

import asyncio
import logging
import pickle
import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

import distributed
import joblib
from joblib._dask import DaskDistributedBackend

from tuner.core.errors import InputError, RunError
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.engine import remote
from tuner.engine.blocks import Batch, WorkItem
from tuner.engine.workers import Workers

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 30
DISCONNECTS = (OSError, CancelledError, distributed.client.ClosedClientError)
"""The errors that mean that the connection to the scheduler was lost."""
DASK_LOGGERS = ("distributed.client", "tornado.application")


class _Backend(DaskDistributedBackend):
    """joblib's Dask backend, with two faults corrected.

    The original plays locally when the cluster has one thread, and hangs on a lost task.
    """

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, n_jobs)

    def submit(self, func: Any, callback: Any = None) -> Any:
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future


class ClusterWorkers(Workers):
    """Plays batches on all threads of a Dask cluster."""

    batch_seconds = (0.04, 0.5)

    def __init__(self, client: Any, game: Game, manifest: remote.Manifest) -> None:
        super().__init__(game, 1)
        self._client = client
        self._manifest = manifest
        self._backend = _Backend(client=client)
        self._count_threads()

    def run(self, batches: Iterable[Sequence[WorkItem]]) -> Generator[Batch, None, None]:
        try:
            self._count_threads()
            yield from super().run(batches)
        except distributed.KilledWorker as error:
            raise RunError(
                "The same games killed several workers in turn. See the workers' logs. "
                "The finished games are kept."
            ) from error
        except DISCONNECTS as error:
            raise RunError(
                "The connection to the cluster was lost. "
                "The finished games are kept, and the same command resumes."
            ) from error

    def _count_threads(self) -> None:
        self.count = max(1, sum(self._client.nthreads().values()))

    def _parallel(self) -> Any:
        """Queue three batches a thread, to hide the round trip and to feed workers that join."""
        return joblib.Parallel(
            self.count, self._backend, "generator_unordered", batch_size=1, pre_dispatch="3*n_jobs"
        )

    def _task(self, items: Sequence[WorkItem], stop: threading.Event) -> Any:
        # As bytes, which joblib never scatters: scattered data would die with its worker.
        return joblib.delayed(remote.play)(self._manifest, pickle.dumps((self.game, items)))

    def _abort(self) -> None:
        with suppress(*DISCONNECTS):
            if self._client.status == "running":
                keys = list(self._client.futures)
                self._client.cancel([distributed.Future(key, self._client) for key in keys])
                self._client.run(remote.abort, pickle.dumps(self.game), on_error="ignore")


@contextmanager
def connect(address: str, game: Game, players: Sequence[Player]) -> Iterator[Workers]:
    """Connect to a Dask scheduler, check and prepare its workers, and yield them."""
    paths = {*game.files(), *(path for player in players for path in player.bot.files())}
    files = tuple((path, remote.file_hash(path)) for path in sorted(map(str, paths)))
    manifest = (remote.release(), files)
    with _without_connection_tracebacks(), _client(address) as client:
        _prepare_workers(client, manifest, pickle.dumps((game, players)))
        yield ClusterWorkers(client, game, manifest)


@contextmanager
def _without_connection_tracebacks() -> Iterator[None]:
    """Hide Dask's traceback for each request to a lost scheduler. The run reports it once."""

    def is_about_something_else(record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        return not isinstance(error, (*DISCONNECTS, asyncio.CancelledError))

    loggers = [logging.getLogger(name) for name in DASK_LOGGERS]
    for logger in loggers:
        logger.addFilter(is_about_something_else)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_about_something_else)


def _client(address: str) -> Any:
    try:
        if not address.strip():
            raise ValueError("the address is empty")
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address!r}: {error}. "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from None


def _prepare_workers(client: Any, manifest: remote.Manifest, payload: bytes) -> None:
    """Wait for a first worker, then have each check its install and prepare the game."""
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The cluster has no worker. Start some with `dask worker {client.scheduler.address}`."
        ) from None
    for address, outcome in client.run(remote.release, on_error="return").items():
        if isinstance(outcome, ImportError):
            raise InputError(f"The worker {address} has no tuner ({outcome}). Install it there.")
    preparing = [
        client.submit(
            remote.prepare, manifest, payload, workers=address, allow_other_workers=True, pure=False
        )
        for address in client.nthreads()
    ]
    client.gather(preparing)
