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

TREE_ID_VARIABLE = "TUNER_PROCESS_TREE"
"""The environment variable that identifies a tree's processes, even outside its group."""
SWEEP_SECONDS = 2.0
"""The least time between searches for leftover processes, while programs end cleanly.

Each search (a sweep) walks the whole process table.
"""
REAP_SECONDS = 5.0
"""How long to wait for a killed program to exit."""

_ID_PREFIX = secrets.token_hex(8)
_tree_numbers = itertools.count()
_running_trees: dict[str, "ProcessTree"] = {}
_last_sweep = 0.0
_sweep_lock = threading.RLock()


class Launch(NamedTuple):
    """How to start a program: its arguments, extra environment and working folder."""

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
    """Raised where `end_all` ended a program. It counts as no failure of a bot or referee."""

    def __init__(self) -> None:
        super().__init__("The games in flight were ended.")


class ProcessTree:
    """A running program and all of its descendants, which can be ended together.

    It has a session of its own, so that Ctrl+C reaches only us and never looks like a crash. With
    `spare_daemons`, processes that detach themselves live on: builds share compile servers.
    """

    def __init__(self, launch: Launch, *, stdin: int, spare_daemons: bool = False) -> None:
        self.interrupted = False
        self._id = f"{_ID_PREFIX}.{os.getpid()}.{next(_tree_numbers)}"
        self._process: subprocess.Popen[bytes] | None = None
        env = {**os.environ, **launch.env, "PWD": str(launch.cwd)}
        if not spare_daemons:
            env[TREE_ID_VARIABLE] = self._id
        _running_trees[self._id] = self  # Before it starts, or a sweep would take it for a stray.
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
            del _running_trees[self._id]
            raise
        if self.interrupted:
            self.kill()

    @property
    def process(self) -> "subprocess.Popen[bytes]":
        assert self._process is not None
        return self._process

    def kill(self) -> None:
        """Kill the program's process group and its descendants."""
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
        """Kill what is left, and close the pipes. `sweep` searches for leftovers at once."""
        self.kill()
        _running_trees.pop(self._id, None)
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
    for tree in list(_running_trees.values()):
        tree.interrupted = True
        tree.kill()
    if _last_sweep or _running_trees:
        _end_strays()


def _end_strays() -> None:
    """Kill leftover processes: those that carry the id of a tree of ours that has ended."""
    global _last_sweep
    with _sweep_lock:
        _last_sweep = time.monotonic()
        ours, our_start = f"{_ID_PREFIX}.{os.getpid()}.", psutil.Process().create_time()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.create_time() < our_start:
                    continue
                tree_id = process.environ().get(TREE_ID_VARIABLE, "")
                tree = _running_trees.get(tree_id)
                if tree_id.startswith(ours) and (tree is None or tree.interrupted):
                    process.kill()
