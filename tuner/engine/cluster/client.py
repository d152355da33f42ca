"""Workers on a Dask cluster. They only play games: the search and the database stay here."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import distributed
from distributed.comm import CommClosedError

from tuner.core.errors import InputError, RunError
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.engine import remote
from tuner.engine.blocks import WorkItem
from tuner.engine.cluster.plugins import Delivery, SchedulerWatch
from tuner.engine.cluster.shipping import Payload, Shipment
from tuner.engine.workers import ABORT_SECONDS, QUEUED_BATCHES, Send, Workers
from tuner.project.digests import digest_of_file
from tuner.project.rules import is_code

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 30
RECOUNT_SECONDS = 2.0
SURE_DISCONNECTS = (CommClosedError, CancelledError, distributed.client.ClosedClientError)
DISCONNECTS = (OSError, *SURE_DISCONNECTS)
"""What a lost connection to the scheduler raises. An OSError may also be a task's own, or ours."""
DASK_LOGGERS = ("distributed", "tornado")


class ClusterWorkers(Workers):
    """Plays batches on all threads of a Dask cluster."""

    batch_seconds = (0.04, 0.5)

    def __init__(
        self, client: Any, game: Game, requirements: remote.Requirements, shipment: Shipment
    ) -> None:
        super().__init__(game, 1)
        self._client = client
        self._requirements = requirements
        self._name, self._pack = shipment.name, shipment.pack
        self._count_threads()

    def capacity(self, is_slow: bool) -> int:
        """Count the threads again now and then, as workers may have joined or left."""
        if time.monotonic() - self._counted >= RECOUNT_SECONDS:
            self._count_threads()
        return self.count * (1 if is_slow else QUEUED_BATCHES)

    @contextmanager
    def open(self) -> Iterator[Send]:
        executor = self._client.get_executor(pure=False)

        def send(items: Sequence[WorkItem]) -> Any:
            return executor.submit(remote.play, self._requirements, self._pack((self.game, items)))

        try:
            try:
                yield send
            except BaseException:
                self._abort()
                raise
        except distributed.KilledWorker as error:
            raise RunError(
                "The same games killed several workers in turn. See the workers' logs. "
                "The finished games are kept."
            ) from error
        except DISCONNECTS as error:
            if self._client.status == "running" and not isinstance(error, SURE_DISCONNECTS):
                raise
            raise RunError(
                "The connection to the cluster was lost. "
                "The finished games are kept, and the same command resumes."
            ) from error

    def _count_threads(self) -> None:
        self.count = max(1, sum(self._client.nthreads().values()))
        self._counted = time.monotonic()

    def _abort(self) -> None:
        with suppress(*DISCONNECTS):
            if self._client.status == "running":
                keys = list(self._client.futures)
                self._client.cancel([distributed.Future(key, self._client) for key in keys])
                _wait_briefly(self._client.run, remote.abort, self._name, on_error="ignore")


@contextmanager
def connect(address: str, game: Game, players: Sequence[Player]) -> Iterator[Workers]:
    """Connect to a Dask scheduler, check and prepare its workers, and yield them."""
    live = [player.bot for player in players if not (player.bot.code and player.bot.code.copy)]
    paths = {*game.files(), *(path for bot in live for path in bot.files())}
    # A pinned file that is no code may be a log, which changes once games have begun.
    requirements = _requirements(
        game, {*paths, *(p for p in game.pinned.values() if is_code(str(p)))}
    )
    with _without_connection_tracebacks(), _client(address) as client:
        shipment = Shipment(game, players)
        _watch(client, shipment.name)
        _check_workers(client, _requirements(game, {*paths, *game.pinned.values()}))
        try:
            with suppress(CommClosedError):  # A frozen worker was removed meanwhile.
                client.register_plugin(Delivery(shipment, client.nthreads()), name=shipment.name)
            _prepare_workers(client, requirements, shipment.pack((game, players)))
            yield ClusterWorkers(client, game, requirements, shipment)
        finally:
            if client.status == "running":
                _wait_briefly(client.unregister_worker_plugin, shipment.name)


def _requirements(game: Game, paths: Iterable[Path]) -> remote.Requirements:
    """Return what a worker must have to play this game with these files."""
    files = tuple((path, digest_of_file(path)) for path in sorted(map(str, paths)))
    return remote.release(), files, tuple(game.installed().items())


def _watch(client: Any, name: str) -> None:
    """Have the scheduler remove frozen workers, and show each note from the cluster once."""
    show_once = cache(log.warning)
    client.subscribe_topic(name, lambda event: show_once(event[1]))
    try:
        client.register_plugin(SchedulerWatch(name, client.id), name=name)
    except ImportError as error:
        raise InputError(f"The scheduler lacks this tuner ({error}). Install it there.") from None


def _wait_briefly(request: Callable[..., object], *arguments: object, **options: object) -> None:
    """Make a request of all workers, without waiting long for one that may be frozen."""

    def ask() -> None:
        with suppress(*DISCONNECTS, ValueError, RuntimeError):
            request(*arguments, **options)

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(ABORT_SECONDS)


@contextmanager
def _without_connection_tracebacks() -> Iterator[None]:
    """Hide Dask's traceback for each request to a lost scheduler. The run reports it once."""

    def is_about_something_else(record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        return not isinstance(error, (*DISCONNECTS, asyncio.CancelledError))

    names = [
        name for name in list(logging.root.manager.loggerDict) if name.startswith(DASK_LOGGERS)
    ]
    loggers = list(map(logging.getLogger, names))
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


def _check_workers(client: Any, requirements: remote.Requirements) -> None:
    """Wait for a first worker, then have each check its install and the files that it shares."""
    if not client.nthreads():
        log.warning(f"Waiting up to {FIRST_WORKER_SECONDS} s for the cluster's first worker.")
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The cluster has no worker. Start some with `dask worker {client.scheduler.address}`."
        ) from None
    for address, outcome in client.run(remote.release, on_error="return").items():
        if isinstance(outcome, ImportError):
            raise InputError(f"The worker {address} has no tuner ({outcome}). Install it there.")
    for outcome in client.run(remote.check, requirements, on_error="return").values():
        if isinstance(outcome, Exception) and not isinstance(outcome, DISCONNECTS):
            raise outcome


def _prepare_workers(client: Any, requirements: remote.Requirements, payload: Payload) -> None:
    preparing = [
        client.submit(
            remote.prepare,
            requirements,
            payload,
            workers=address,
            allow_other_workers=True,
            pure=False,
        )
        for address in client.nthreads()
    ]
    client.gather(preparing)
