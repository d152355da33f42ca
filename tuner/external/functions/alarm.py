"""A timer that interrupts a user's Python code when its time is up."""

import faulthandler
import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

REPEAT_SECONDS = 1.0
"""How often the time-out is raised again, in case the code catches it."""
GRACE_SECONDS = 3.0
"""How long after its time-out a worker process ends itself, if the code cannot be interrupted."""

SetAlarm = Callable[[float], object]
"""Starts the timer anew with this many seconds, or stops it with 0."""


class OutOfTime(BaseException):
    """Raised inside the user's code at its time-out.

    It is not an Exception, since games catch those to survive their bots.
    """


class _LastResort:
    """Ends the process at a time-out that has no effect, since signals wait for compiled code.

    faulthandler's timer needs no running interpreter. Each start of it costs a thread, so one that
    is right within a second is left as it is.
    """

    def __init__(self) -> None:
        self.report: int | None = None
        self._due = math.inf

    def set(self, seconds: float) -> None:
        due = time.monotonic() + seconds
        if self.report is not None and abs(due - self._due) > 1:
            self._due = due
            faulthandler.dump_traceback_later(seconds + GRACE_SECONDS, exit=True, file=self.report)

    def cancel(self) -> None:
        if self._due < math.inf:
            self._due = math.inf
            faulthandler.cancel_dump_traceback_later()


_last_resort = _LastResort()


def exit_when_stuck(report: int) -> None:
    """Have this process exit at a time-out that has no effect, with a traceback in that file."""
    _last_resort.report = report


@contextmanager
def alarm() -> Iterator[SetAlarm]:
    """Yield a function that sets a timer to raise OutOfTime.

    It does nothing outside the main thread, which alone takes signals, or if a timer is in use.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield lambda seconds: None
        return
    rings, usual_trace = 0, sys.gettrace()

    def on_alarm(signal_number: int, frame: FrameType | None) -> None:
        nonlocal rings
        rings += 1
        if rings > 1:
            _raise_in_handlers(frame)
        raise OutOfTime

    def set_alarm(seconds: float) -> None:
        nonlocal rings
        signal.setitimer(signal.ITIMER_REAL, seconds, REPEAT_SECONDS)
        if seconds:
            _last_resort.set(seconds)
        if rings > 1:
            sys.settrace(usual_trace)
        rings = 0

    previous = signal.signal(signal.SIGALRM, on_alarm)
    try:
        yield set_alarm
    finally:
        set_alarm(0)
        _last_resort.cancel()
        signal.signal(signal.SIGALRM, signal.SIG_DFL if previous is None else previous)


def _raise_in_handlers(frame: FrameType | None) -> None:
    """Raise again at the user's next line, so that a loop round a bare `except:` ends too."""

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise OutOfTime
        return trace

    sys.settrace(lambda *call: None)
    while frame and not str(frame.f_globals.get("__name__")).startswith("tuner."):
        frame.f_trace = trace
        frame = frame.f_back
