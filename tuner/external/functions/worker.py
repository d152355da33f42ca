"""A Python process that runs users' code for us, so that its crash or its hang is not ours."""

import faulthandler
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, TypeVar

from tuner.external.functions.alarm import exit_when_stuck
from tuner.external.functions.loader import MAX_TRACEBACK, PACKAGE_FOLDER, plain_import_path
from tuner.external.process.run import describe_exit
from tuner.external.process.tree import Interrupted, Launch, ProcessTree

POLL_SECONDS = 0.2
"""How soon a death is noticed while a process that it forked keeps the connection open."""
EXIT_SECONDS = 5.0
"""How long it may take to flush its files and run its exit handlers."""
TELL_AND_END = signal.SIGUSR2
"""The signal at which it reports where it is, and ends."""

_START = (
    f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; "
    "serve(*map(int, sys.argv[1:3]))"
)
_Returned = TypeVar("_Returned")


class WorkerDied(Exception):
    """The process ended in the middle of a call."""

    def __init__(self, status: int, report: str) -> None:
        """`report` is what faulthandler wrote, if anything."""
        super().__init__(status, report)
        self.timed_out = report.startswith("Timeout")
        self.reason = (
            "hung in compiled code beyond its time-out, and was ended"
            if self.timed_out
            else f"died: its process {describe_exit(status)}"
        )
        ours = (str(PACKAGE_FOLDER), '"<string>"', "Extension modules")
        lines = [line for line in report.splitlines() if not any(text in line for text in ours)]
        self.detail = "\n".join(filter(None, lines))[:MAX_TRACEBACK]


class WorkerProcess:
    """Calls functions in the main thread of another process, until `close`.

    It shares our standard streams, so prints show and `breakpoint()` works.
    """

    def __init__(
        self,
        env: Mapping[str, str],
        *,
        cwd: Path | None = None,
        pass_fds: Sequence[int] = (),
        popen: Callable[..., Any] = subprocess.Popen,
    ) -> None:
        self._report = tempfile.TemporaryFile()  # noqa: SIM115
        self._connection, theirs = Pipe()
        with theirs:
            fds = [theirs.fileno(), self._report.fileno()]
            argv = (sys.executable, "-c", _START, *map(str, [*fds, *plain_import_path()]))
            launch, fds = Launch(argv, env, cwd or Path.cwd()), [*fds, *pass_fds]
            self._tree = ProcessTree(launch, stdin=None, output=None, pass_fds=fds, popen=popen)

    @property
    def is_alive(self) -> bool:
        return self._tree.process.poll() is None and not self._tree.interrupted

    def call(
        self, function: Callable[..., _Returned], *arguments: object, seconds: float = math.inf
    ) -> _Returned:
        """Return or raise what the function does. After `seconds`, the process is ended.

        Raises WorkerDied, or Interrupted by `kill`.
        """
        deadline = time.monotonic() + seconds
        try:
            self._connection.send((function, arguments))
            while not self._connection.poll(min(POLL_SECONDS, deadline - time.monotonic())):
                if not self.is_alive:
                    raise EOFError
                if time.monotonic() > deadline:
                    os.kill(self._tree.process.pid, TELL_AND_END)
                    raise EOFError
            returned, error = self._connection.recv()
        except (EOFError, OSError):
            raise self._death() from None
        if error is not None:
            raise error
        return returned

    def kill(self) -> None:
        """End it at once, from any thread."""
        self._tree.interrupted = True
        self._tree.kill()

    def dismiss(self) -> None:
        """Have it exit as a program does, without waiting for that."""
        self._connection.close()

    def close(self, *, sweep: bool = True) -> None:
        """Wait briefly for its exit, then end it with all that it started.

        Without `sweep`, processes that left its group are found a moment later.
        """
        self.dismiss()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._tree.process.wait(EXIT_SECONDS)
        finally:
            self._tree.close(sweep=sweep)
            self._report.close()

    def _death(self) -> Exception:
        status = -signal.SIGKILL.value
        with suppress(subprocess.TimeoutExpired):
            status = self._tree.process.wait(EXIT_SECONDS)
        self._tree.kill()
        if self._tree.interrupted:
            return Interrupted()
        self._report.seek(0)
        return WorkerDied(status, self._report.read().decode(errors="replace"))


def serve(channel: int, report: int) -> None:
    """Answer calls until the connection closes. This runs in the worker process."""
    del sys.argv[1:]
    for fd in (channel, report):
        os.set_inheritable(fd, False)
    faulthandler.enable(report, all_threads=False)
    faulthandler.register(TELL_AND_END, report, all_threads=False, chain=True)
    exit_when_stuck(report)
    with Connection(channel) as connection, suppress(EOFError, ConnectionError):
        while True:
            connection.send(_answer(*connection.recv()))


def _answer(function: Callable[..., object], arguments: tuple[object, ...]) -> tuple[Any, Any]:
    try:
        return function(*arguments), None
    except BaseException as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error
