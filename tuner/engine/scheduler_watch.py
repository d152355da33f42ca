"""What a Dask scheduler does for a run: remove frozen workers, and clean up if it is killed."""

import asyncio
from contextlib import suppress
from typing import Any

import distributed

SILENT_SECONDS = 20
"""Workers report every few seconds at most. Dask itself gives up on one after five minutes."""


class SchedulerWatch(distributed.SchedulerPlugin):
    """Lives on the scheduler for as long as one run's client is connected."""

    def __init__(self, name: str, client: str) -> None:
        """`name` is that of this plugin, of the run's plugin on the workers, and of its notes."""
        self.name, self._client, self._silent_seconds = name, client, SILENT_SECONDS

    async def start(self, scheduler: Any) -> None:
        self._task = asyncio.create_task(self._watch(scheduler))

    async def _watch(self, scheduler: Any) -> None:
        """Count silence in looks, not by the clock: the scheduler may have been suspended too."""
        silences: dict[tuple[str, float], int] = {}
        while self._client in scheduler.clients:
            reports = [(address, own.last_seen) for address, own in scheduler.workers.items()]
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
