"""Starting a program, and ending it together with everything that it started."""

import atexit
import itertools
import os
import secrets
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

import psutil

from tuner.core.errors import RunError
from tuner.external.process.leftovers import (
    FOLDER_PREFIX,
    TREE_ID_VARIABLE,
    Watcher,
    kill_by_tree_id,
    kill_group,
    kill_session,
)
from tuner.external.process.shortages import stop_if_shortage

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
_watcher: Watcher | None = None
_watcher_lock = threading.RLock()


class Launch(NamedTuple):
    """How to start a program: its arguments, extra environment and working folder."""

    argv: tuple[str, ...]
    env: Mapping[str, str]
    """Added to our own environment."""
    cwd: Path
    needs_cwd: bool = False
    """Whether it must start in `cwd` even where a referee chooses another folder for its bots."""

    @property
    def command_line(self) -> str:
        """The shell command that does the same. It shows `env`, so it is not for a bot."""
        settings = [f"{name}={shlex.quote(value)} " for name, value in self.env.items()]
        return f"cd {shlex.quote(str(self.cwd))} && {''.join(settings)}{shlex.join(self.argv)}"


class Interrupted(RunError):
    """Raised where `end_all` ended a program. It counts as no failure of a bot or referee."""

    def __init__(self) -> None:
        super().__init__("The games in flight were ended.")


class Process(Protocol):
    """The part of `subprocess.Popen` that it takes to talk to a program and see it exit."""

    stdin: IO[bytes] | None
    stdout: IO[bytes] | None
    stderr: IO[bytes] | None

    def poll(self) -> int | None: ...

    def wait(self, timeout: float) -> int: ...


class Running(Protocol):
    """A program that has started: a `ProcessTree`, or a game in a referee's warm host."""

    @property
    def process(self) -> Process: ...

    @property
    def interrupted(self) -> bool: ...

    def exit_fds(self) -> list[int]:
        """Open descriptors that turn readable at the exit, if there can be any."""

    def close(self, *, sweep: bool) -> None:
        """Kill what is left of it. `sweep` searches for leftovers at once."""


class Start(Protocol):
    """A way to start a program. The usual one is `ProcessTree`."""

    def __call__(self, launch: Launch, *, stdin: int) -> Running: ...


class ProcessTree:
    """A running program and all of its descendants, which can be ended together.

    It has a session of its own, so that Ctrl+C reaches only us and never looks like a crash. With
    `spare_daemons`, processes that detach themselves live on: builds share compile servers.
    """

    def __init__(
        self,
        launch: Launch,
        *,
        stdin: int | None,
        output: int | None = subprocess.PIPE,
        pass_fds: Sequence[int] = (),
        spare_daemons: bool = False,
        popen: Callable[..., Any] = subprocess.Popen,
    ) -> None:
        """Raises MachineFailure if the machine has no room for it, and else OSError."""
        self.interrupted = False
        self._id = f"{_id_prefix()}{next(_tree_numbers)}"
        self._process: subprocess.Popen[bytes] | None = None
        self._last_sweep = time.monotonic()
        env = {**os.environ, **launch.env, "PWD": str(launch.cwd)}
        if not spare_daemons:
            env[TREE_ID_VARIABLE] = self._id
        _running_trees[self._id] = self  # Before it starts, or a sweep would take it for a stray.
        try:
            if _watcher is None:
                _tell_watcher()
            self._process = popen(
                launch.argv,
                bufsize=0,
                stdin=stdin,
                stdout=output,
                stderr=output,
                pass_fds=pass_fds,
                cwd=launch.cwd,
                env=env,
                start_new_session=True,
            )
        except BaseException as error:
            del _running_trees[self._id]
            stop_if_shortage(error)
            raise
        _tell_watcher()
        if self.interrupted:
            self.kill()

    @property
    def has_started(self) -> bool:
        return self._process is not None

    @property
    def process(self) -> "subprocess.Popen[bytes]":
        assert self._process is not None
        return self._process

    def kill(self) -> None:
        """Kill the program's process group and its descendants."""
        if self._process is not None:
            kill_group(self._process.pid, is_running=self._process.poll() is None)

    def kill_offspring(self) -> None:
        """Kill what the program has started, and let the program itself live on."""
        leader = self.process.pid
        kill_session(leader)
        if time.monotonic() > self._last_sweep + SWEEP_SECONDS:
            self._last_sweep = time.monotonic()
            kill_by_tree_id(self._id.__eq__, psutil.Process().create_time(), spared=leader)

    def exit_fds(self) -> list[int]:
        """Open a descriptor that turns readable at the exit, where the system has them (Linux)."""
        try:
            return [os.pidfd_open(self.process.pid)]
        except (AttributeError, OSError):
            return []

    def close(self, *, sweep: bool) -> None:
        """Kill what is left, and close the pipes. `sweep` searches for leftovers at once."""
        self.kill()
        _running_trees.pop(self._id, None)
        _tell_watcher()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            if pipe is not None:
                pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(REAP_SECONDS)
        if sweep or time.monotonic() > _last_sweep + SWEEP_SECONDS:
            _end_strays()


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Yield an empty folder for a game's programs. It is removed afterwards, also after kill -9."""
    prefix = FOLDER_PREFIX + _id_prefix()
    with tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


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
    ours = _id_prefix()

    def is_stray(tree_id: str) -> bool:
        tree = _running_trees.get(tree_id)
        return tree_id.startswith(ours) and (tree is None or tree.interrupted)

    with _sweep_lock, suppress(OSError):  # With no file left to open, a later sweep finds them.
        _last_sweep = time.monotonic()
        kill_by_tree_id(is_stray, psutil.Process().create_time())


def _id_prefix() -> str:
    return f"{_ID_PREFIX}.{os.getpid()}."


def _tell_watcher() -> None:
    """Give the watcher the process groups that are running. The first call starts it."""
    global _watcher
    with _watcher_lock:
        _watcher = _watcher or Watcher(_id_prefix())
        trees = list(_running_trees.values())
        _watcher.watch(tree.process.pid for tree in trees if tree.has_started)


@atexit.register
def _end_at_exit() -> None:
    global _watcher
    end_all()
    with _watcher_lock:
        if _watcher is not None:
            _watcher.dismiss()
            _watcher = None


def _disown_after_fork() -> None:
    """Leave the programs to the parent. A pipe held open here would hide its end."""
    global _watcher, _watcher_lock
    if _watcher is not None:
        _watcher.pipe.close()
    _watcher, _watcher_lock = None, threading.RLock()
    _running_trees.clear()


os.register_at_fork(after_in_child=_disown_after_fork)
