"""Notice when this process was suspended: by Ctrl+Z, a paused container or a sleeping machine."""

import os
import threading
import time

TICK_SECONDS = 0.25
MIN_PAUSE_SECONDS = 1.0
"""A shorter gap between two ticks may come from a busy machine."""


class _Ticker:
    """Reads the time of day on a thread of its own, and counts the gaps.

    That clock runs on while the machine sleeps, and some referees time their bots by it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._time, self._cpu_time = time.time(), time.process_time()
        threading.Thread(target=self._run, name="tuner-pauses", daemon=True).start()

    def tick(self) -> int:
        with self._lock:
            now = time.time()
            if abs(gap := now - self._time) >= TICK_SECONDS:
                cpu_time = time.process_time()
                # Compiled code that holds the interpreter's lock makes a gap too, but a busy one.
                was_idle = cpu_time - self._cpu_time < max(gap / 10, 2 * TICK_SECONDS)
                self._pauses += gap >= MIN_PAUSE_SECONDS + TICK_SECONDS and was_idle
                self._time, self._cpu_time = now, cpu_time
            return self._pauses

    def _run(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            self.tick()


_tickers: dict[int, _Ticker] = {}
"""By process id, since a fork has no threads but the one that called it."""


def pauses() -> int:
    """Return the number of pauses since the first call, counting one that has just ended."""
    pid = os.getpid()
    return (_tickers.get(pid) or _tickers.setdefault(pid, _Ticker())).tick()
