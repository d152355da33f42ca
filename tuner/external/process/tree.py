"""Starting a program, and ending it together with everything that it started."""

import atexit
import itertools
import os
import secrets
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tuner.core.errors import RunError

MARK = "TUNER_PROCESS_TREE"
"""Inherited through the environment, it finds a descendant that left its process group."""
SWEEP_SECONDS = 2.0
"""A sweep walks the process table, so programs that end well share one."""
REAP_SECONDS = 5.0

_OWNER = secrets.token_hex(8)
_numbers = itertools.count()
_live: dict[str, "ProcessTree"] = {}
_last_sweep = 0.0
_sweeping = threading.RLock()


class Launch(NamedTuple):
    argv: tuple[str, ...]
    env: Mapping[str, str]
    """Added to our own environment."""
    cwd: Path

    @property
    def command_line(self) -> str:
        """What to paste into a shell to do the same."""
        settings = [f"{name}={value}" for name, value in self.env.items()]
        words = ["env", *settings, *self.argv] if settings else self.argv
        return f"cd {shlex.quote(str(self.cwd))} && {shlex.join(words)}"


class Interrupted(RunError):
    """`end_all` ended the program. That is nobody's failure."""

    def __init__(self) -> None:
        super().__init__("The games in flight were ended.")


class ProcessTree:
    """A program in a session of its own, so that Ctrl+C reaches us and never looks like a crash.

    With `spare_daemons`, what detaches itself lives on: builds share compile servers.
    """

    def __init__(self, launch: Launch, *, stdin: int, spare_daemons: bool = False) -> None:
        self.interrupted = False
        self._mark = f"{_OWNER}.{os.getpid()}.{next(_numbers)}"
        self._process: subprocess.Popen[bytes] | None = None
        env = {**os.environ, **launch.env, "PWD": str(launch.cwd)}
        if not spare_daemons:
            env[MARK] = self._mark
        _live[self._mark] = self  # Before it starts, or a sweep would take it for a stray.
        try:
            self._process = subprocess.Popen(
                launch.argv,
                bufsize=0,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=launch.cwd,
                env=env,
                start_new_session=True,
            )
        except BaseException:
            del _live[self._mark]
            raise
        if self.interrupted:
            self.kill()

    @property
    def process(self) -> "subprocess.Popen[bytes]":
        assert self._process is not None
        return self._process

    def kill(self) -> None:
        if self._process is None:
            return
        descendants = []
        if self._process.poll() is None:
            with suppress(psutil.Error):
                descendants = psutil.Process(self._process.pid).children(recursive=True)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()

    def close(self, *, sweep: bool) -> None:
        """End what is left of it. `sweep` asks to look for strays now rather than soon."""
        self.kill()
        _live.pop(self._mark, None)
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            if pipe is not None:
                pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(REAP_SECONDS)
        if sweep or time.monotonic() > _last_sweep + SWEEP_SECONDS:
            _end_strays()


@atexit.register
def end_all() -> None:
    """End every program that this process is running. Later ones start as usual."""
    for tree in list(_live.values()):
        tree.interrupted = True
        tree.kill()
    if _last_sweep or _live:
        _end_strays()


def _end_strays() -> None:
    """End the processes that bear the mark of a tree of ours that has ended."""
    global _last_sweep
    with _sweeping:
        _last_sweep = time.monotonic()
        ours, born = f"{_OWNER}.{os.getpid()}.", psutil.Process().create_time()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.create_time() < born:
                    continue
                mark = process.environ().get(MARK, "")
                tree = _live.get(mark)
                if mark.startswith(ours) and (tree is None or tree.interrupted):
                    process.kill()
