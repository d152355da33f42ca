"""The parts of a run that live on Dask's workers and on its scheduler."""

import asyncio
import logging
import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import distributed
from distributed.comm import get_address_host

from tuner.engine import remote, usable_cores
from tuner.engine.cluster.shipping import Shipment

SILENT_SECONDS = 20
"""Workers report every few seconds at most. Dask itself gives up on one after five minutes."""
DASK_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MALLOC_TRIM_THRESHOLD_",
    "PYTHONHASHSEED",
)
"""What Dask sets for its workers. Bots would inherit it, so a run brings its own values."""


class Delivery(distributed.WorkerPlugin):
    """Gives the frozen code to each worker, also to a later one, and cleans up after the run."""

    def __init__(self, shipment: Shipment, threads: Mapping[str, int]) -> None:
        """`threads` has the number of threads of each worker, by its address."""
        self._shipment, self._threads = shipment, dict(threads)
        self._variables = {name: os.environ.get(name) for name in DASK_VARIABLES}

    async def setup(self, worker: Any) -> None:
        host = get_address_host(worker.address)
        here = [n for address, n in self._threads.items() if get_address_host(address) == host]
        remote.jobs[self._shipment.name] = sum(here) or usable_cores()
        self._usual = _swap_variables(self._variables)
        self._notes = _NotesToClient(worker, self._shipment.name)
        logging.getLogger("tuner").addHandler(self._notes)
        await asyncio.to_thread(self._shipment.receive)

    async def teardown(self, worker: object) -> None:
        await asyncio.to_thread(remote.finish, self._shipment.name)
        logging.getLogger("tuner").removeHandler(self._notes)
        self._shipment.release()
        if not remote.jobs:
            _swap_variables(self._usual)


class _NotesToClient(logging.Handler):
    """Sends the warnings of a run's games to its user, who does not see a worker's log."""

    def __init__(self, worker: Any, shipment: str) -> None:
        super().__init__(logging.WARNING)
        self._worker, self._shipment = worker, shipment

    def emit(self, record: logging.LogRecord) -> None:
        if remote.is_at_work(self._shipment, record.thread):
            host = socket.gethostname()
            self._worker.log_event(self._shipment, f"On {host}: {record.getMessage()}")


def _swap_variables(variables: Mapping[str, str | None]) -> dict[str, str | None]:
    """Set these environment variables, or remove them for None, and return what they were."""
    usual = {name: os.environ.pop(name, None) for name in variables}
    os.environ.update({name: value for name, value in variables.items() if value is not None})
    return usual


class SchedulerWatch(distributed.SchedulerPlugin):
    """Removes frozen workers during a run, and cleans up after a run that was killed."""

    def __init__(self, name: str, client: str) -> None:
        """`name` is that of this plugin, of the run's plugin on the workers, and of its notes."""
        self.name, self._client, self._silent_seconds = name, client, SILENT_SECONDS

    async def start(self, scheduler: Any) -> None:
        self._task = asyncio.create_task(self._watch(scheduler))

    async def _watch(self, scheduler: Any) -> None:
        """Count silence in looks, not by the clock: the scheduler may have been suspended too."""
        silences: dict[tuple[str, float], int] = {}
        while self._client in scheduler.clients:
            reports = [(address, worker.last_seen) for address, worker in scheduler.workers.items()]
            silences = {report: silences.get(report, -1) + 1 for report in reports}
            for (address, _), seconds in silences.items():
                if seconds >= self._silent_seconds:
                    note = f"The worker {address} was silent for {seconds} s, and is left out."
                    scheduler.log_event(self.name, f"{note} Its games are played elsewhere.")
                    await scheduler.remove_worker(address, stimulus_id=self.name, expected=True)
            await asyncio.sleep(1)
        scheduler.remove_plugin(self.name)
        with suppress(ValueError, OSError):  # A run that ends in order has done this itself.
            await scheduler.unregister_worker_plugin(None, self.name)
