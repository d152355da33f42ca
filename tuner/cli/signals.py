"""Stop at Ctrl+C, SIGTERM and SIGHUP: in order where possible, and else by force."""

import os
import signal
import threading
import time

INTERRUPTED = 130
STOP_SECONDS = 10.0
"""How long an orderly stop may take. The database is whole however the process ends."""


def stop_on_signals() -> None:
    """Make each of these signals raise KeyboardInterrupt, and exit soon after in any case.

    Python's handlers wait for compiled code, such as a strategy in an endless loop. The wake-up
    descriptor is written at once.
    """
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)

    def exit_if_stuck() -> None:
        while os.read(reading, 1)[0] not in numbers:
            pass
        time.sleep(STOP_SECONDS)
        os._exit(INTERRUPTED)

    threading.Thread(target=exit_if_stuck, name="tuner-signals", daemon=True).start()
