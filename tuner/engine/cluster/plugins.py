"""The parts of a run that live on Dask's workers and on its scheduler."""

import asyncio
from contextlib import suppress
from typing import Any

import distributed

from tuner.engine import remote
from tuner.engine.cluster.shipping import Shipment

SILENT_SECONDS = 20
"""Workers report every few seconds at most. Dask itself gives up on one after five minutes."""


class Delivery(distributed.WorkerPlugin):
    """Gives the frozen code to each worker, also to a later one, and cleans up after the run."""

    def __init__(self, shipment: Shipment) -> None:
        self._shipment = shipment

    async def setup(self, worker: object) -> None:
        await asyncio.to_thread(self._shipment.receive)

    async def teardown(self, worker: object) -> None:
        await asyncio.to_thread(remote.finish, self._shipment.name)
        self._shipment.release()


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
