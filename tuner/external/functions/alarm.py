"""A timer that interrupts a user's Python code when its time is up."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

REPEAT_SECONDS = 1.0
"""How often the time-out is raised again, in case the code catches it."""

SetAlarm = Callable[[float], object]
"""Starts the timer anew with this many seconds, or stops it with 0."""


class OutOfTime(BaseException):
    """Raised inside the user's code at its time-out.

    It is not an Exception, since games catch those to survive their bots.
    """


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
        if rings > 1:
            sys.settrace(usual_trace)
        rings = 0

    previous = signal.signal(signal.SIGALRM, on_alarm)
    try:
        yield set_alarm
    finally:
        set_alarm(0)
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
