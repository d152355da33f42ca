"""Worker processes that start in a millisecond, as forks of one that has done their imports."""

import atexit
import gc
import io
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from tuner.external.functions.worker import WorkerDied, WorkerProcess, serve
from tuner.external.process.tree import Interrupted


class ForkServer:
    """A process that only imports and forks.

    We do not fork ourselves: the threads of a game, such as JAX's, would leave locks held there.
    """

    def __init__(self, env: Mapping[str, str]) -> None:
        self._lock = threading.RLock()
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._their_fd = theirs.fileno()
            on_mac = {"OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES"}
            self._process = WorkerProcess({**on_mac, **env}, pass_fds=[self._their_fd])

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call a function in the server, whose state later forks inherit. Raises WorkerDied."""
        with self._lock:
            try:
                return self._process.call(function, *arguments)
            except KeyboardInterrupt:
                self._process.kill()  # Its answer would be taken for that of the next call.
                raise

    def fork(self, env: Mapping[str, str], cwd: Path) -> WorkerProcess:
        """Return a copy of the server, with these further variables and this working folder."""
        return WorkerProcess(env, cwd=cwd, popen=self._popen)

    def close(self) -> None:
        self._socket.close()
        self._process.kill()
        self._process.close()

    def _popen(
        self, argv: object, *, env: Mapping[str, str], cwd: Path, pass_fds: Sequence[int], **_: Any
    ) -> "_Fork":
        with self._lock:
            socket.send_fds(self._socket, [b"."], pass_fds)
            return _Fork(self, self.call(_fork, self._their_fd, env, cwd))


class _Fork:
    """Stands in for a `subprocess.Popen`. Only the server, its parent, can learn how it ended."""

    stdin = stdout = stderr = None

    def __init__(self, server: ForkServer, pid: int) -> None:
        self._server, self.pid = server, pid
        self._status: int | None = None

    def poll(self, seconds: float = 0) -> int | None:
        if self._status is None:
            try:
                self._status = self._server.call(_exit_status, self.pid, seconds)
            except (WorkerDied, Interrupted):
                self._status = -signal.SIGKILL
        return self._status

    def wait(self, seconds: float) -> int:
        if (status := self.poll(seconds)) is None:
            raise subprocess.TimeoutExpired("fork", seconds)
        return status


def _exit_status(pid: int, seconds: float) -> int | None:
    try:
        return int(psutil.Process(pid).wait(seconds))
    except psutil.TimeoutExpired:
        return None


def _fork(socket_fd: int, env: Mapping[str, str], cwd: Path) -> int:
    """Fork a worker in a session of its own, and return its id. This runs in the server."""
    with socket.socket(fileno=os.dup(socket_fd)) as incoming:
        channel, report = socket.recv_fds(incoming, 1, 2)[1]
    gc.freeze()  # Or each fork's collections would copy all of our memory.
    try:
        if pid := os.fork():
            return pid
        try:
            os.setsid()
            set_variables(env)
            os.chdir(cwd)
            serve(channel, report)
            _wind_up()
        finally:
            os._exit(0)
    finally:
        os.close(channel)
        os.close(report)


def set_variables(env: Mapping[str, str]) -> None:
    """Make these the only environment variables of this process."""
    for name in os.environ.keys() - env.keys():
        del os.environ[name]
    os.environ.update(env.items() - os.environ.items())


def _wind_up() -> None:
    """Run exit handlers and flush files. A full exit of Python would take longer than a game."""
    for child in multiprocessing.active_children():
        if not child.daemon:  # An exit handler would wait for it.
            child.kill()
    atexit._run_exitfuncs()
    for value in (*gc.get_objects(), sys.__stdout__, sys.__stderr__):
        if type(value) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                value.flush()  # type: ignore[union-attr]
