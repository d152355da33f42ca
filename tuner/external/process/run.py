"""Running users' programs: no shell, a deadline, bounded output, and nothing left behind."""

import errno
import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from typing import IO, NamedTuple, Self

from tuner.external.process.tree import Interrupted, Launch, ProcessTree, end_all

__all__ = [
    "BotFault",
    "BotProcess",
    "Finished",
    "Interrupted",
    "Launch",
    "describe_exit",
    "describe_start_error",
    "end_all",
    "run_program",
]

CHUNK = 1 << 16
STDOUT_HEAD = 1 << 18
STDOUT_TAIL = 1 << 21
STDERR_TAIL = 4000
MAX_LINE = 1 << 20
GAP = b"\n[output left out]\n"
POLL_SECONDS = 0.05
"""How soon an exit is noticed where the system cannot announce it and a pipe stays open."""
LAST_READS = 32
"""Chunks that empty the largest pipe. The limit is for a leftover that keeps writing."""


class Finished(NamedTuple):
    status: int | None
    """None after a time-out, and negative for a signal."""
    stdout: bytes
    """All of it, or whole lines from its start and its end."""
    stderr_tail: str


class BotFault(Exception):
    """The bot exited, ran out of time or flooded its output."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class _Capture:
    """The first and the last bytes that came through a pipe."""

    def __init__(self, pipe: IO[bytes] | None, head: int, tail: int) -> None:
        assert pipe is not None
        self.fd = pipe.fileno()
        os.set_blocking(self.fd, False)
        self.open = True
        self.kept = bytearray()
        self._head, self._tail = head, tail
        self._cut = False

    def read(self) -> bool:
        """Take one chunk, if there is one."""
        if not self.open:
            return False
        try:
            chunk = os.read(self.fd, CHUNK)
        except BlockingIOError:
            return False
        self.open = bool(chunk)
        self.kept += chunk
        if len(self.kept) > self._head + 2 * self._tail:
            del self.kept[self._head : -self._tail]
            self._cut = True
        return self.open

    def drain(self) -> None:
        for _ in range(LAST_READS):
            if not self.read():
                return

    def whole_lines(self) -> bytes:
        """Half of a line could pass for a score."""
        if not self._cut:
            return bytes(self.kept)
        head, tail = self.kept[: self._head], self.kept[self._head :]
        return bytes(head.rpartition(b"\n")[0] + GAP + tail.partition(b"\n")[2])

    def tail_text(self) -> str:
        return self.kept[-self._tail :].decode(errors="replace")


def run_program(launch: Launch, timeout: float, *, spare_daemons: bool = False) -> Finished:
    """Run to the end or the deadline. Raises OSError if it cannot start, and Interrupted."""
    deadline = time.monotonic() + timeout
    tree = ProcessTree(launch, stdin=subprocess.DEVNULL, spare_daemons=spare_daemons)
    tidy = False
    try:
        stdout = _Capture(tree.process.stdout, STDOUT_HEAD, STDOUT_TAIL)
        stderr = _Capture(tree.process.stderr, 0, STDERR_TAIL)
        status = _read_until_exit(tree.process, (stdout, stderr), deadline)
        stdout.drain()
        stderr.drain()
        tidy = status == 0 and not (stdout.open or stderr.open)
    finally:
        tree.close(sweep=not tidy)
    if tree.interrupted:
        raise Interrupted
    return Finished(status, stdout.whole_lines(), stderr.tail_text())


def _read_until_exit(
    process: "subprocess.Popen[bytes]", captures: tuple[_Capture, ...], deadline: float
) -> int | None:
    """The exit ends the wait, not the pipes: a leftover bot may hold them open."""
    exit_fds = _exit_fds(process.pid)
    try:
        while process.poll() is None and (left := deadline - time.monotonic()) > 0:
            fds = [capture.fd for capture in captures if capture.open] + exit_fds
            if not fds:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(left)
                continue
            _wait_for(fds, [], left if exit_fds else min(left, POLL_SECONDS))
            for capture in captures:
                capture.read()
        return process.poll()
    finally:
        for fd in exit_fds:
            os.close(fd)


def _exit_fds(pid: int) -> list[int]:
    """A descriptor that turns readable at the exit, where the system has them (Linux)."""
    try:
        return [os.pidfd_open(pid)]
    except (AttributeError, OSError):
        return []


def _wait_for(readable: list[int], writable: list[int], seconds: float) -> None:
    poller = select.poll()  # Unlike select, it takes descriptors above 1023.
    for fd in readable:
        poller.register(fd, select.POLLIN)
    for fd in writable:
        poller.register(fd, select.POLLOUT)
    poller.poll(1000 * min(max(seconds, 0), 3600))


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


def describe_start_error(launch: Launch, error: OSError) -> str:
    hint = " (a script needs a first line such as #!/bin/sh)" * (error.errno == errno.ENOEXEC)
    return f"could not start {launch.argv[0]}: {error.strerror}{hint}"


class BotProcess:
    """A bot that speaks in lines. A bot that cannot start fails at its first `send` or read."""

    def __init__(self, launch: Launch) -> None:
        self.command_line = launch.command_line
        self._launch = launch
        self._tree: ProcessTree | None = None
        self._why_absent = "is not running"
        self._stderr: _Capture | None = None
        self._faulted = False

    def __enter__(self) -> Self:
        try:
            self._tree = ProcessTree(self._launch, stdin=subprocess.PIPE)
        except OSError as error:
            self._why_absent = describe_start_error(self._launch, error)
            return self
        process = self._tree.process
        assert process.stdin is not None
        self._stdin = process.stdin.fileno()
        os.set_blocking(self._stdin, False)
        # Never cut: a fault is raised long before it holds this much.
        self._stdout = _Capture(process.stdout, 0, MAX_LINE + LAST_READS * CHUNK)
        self._stderr = _Capture(process.stderr, 0, STDERR_TAIL)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._tree is not None:
            assert self._stderr is not None
            self._stderr.drain()
            self._stderr.open = False
            self._tree.close(sweep=self._faulted)
            self._tree = None

    @property
    def stderr_tail(self) -> str:
        if self._stderr is None:
            return ""
        self._stderr.drain()
        return self._stderr.tail_text()

    def send(self, text: str, timeout: float) -> None:
        """Write the text as it is: the caller ends its lines."""
        deadline = time.monotonic() + timeout
        process = self._running()
        unsent = memoryview(text.encode())
        while True:
            try:
                unsent = unsent[os.write(self._stdin, unsent) :]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                raise self._gone(process, "closed its input") from None
            if not unsent:
                return
            if process.poll() is not None:
                raise self._gone(process, "closed its input")
            if len(self._stdout.kept) > MAX_LINE:
                raise self._fault("flooded its output without reading its input")
            if time.monotonic() >= deadline:
                raise self._fault(f"timed out: it did not read its input in {timeout:.3g} s")
            self._pump([self._stdin], deadline)

    def read_line(self, timeout: float) -> str:
        """The next line, without its ending. One that is already waiting is never late."""
        deadline = time.monotonic() + timeout
        process = self._running()
        pending = self._stdout.kept
        while (end := pending.find(b"\n", 0, MAX_LINE + 1)) < 0:
            if len(pending) > MAX_LINE:
                raise self._fault(f"wrote a line of over {MAX_LINE:,} bytes")
            exited = process.poll() is not None
            if self._stdout.read():
                continue
            if exited or not self._stdout.open:
                raise self._gone(process, "closed its output")
            if time.monotonic() >= deadline:
                raise self._fault(f"timed out: no answer in {max(timeout, 0):.3g} s")
            self._pump([], deadline)
        line = pending[:end].decode(errors="replace").rstrip("\r")
        del pending[: end + 1]
        return line

    def _running(self) -> "subprocess.Popen[bytes]":
        if self._tree is None:
            raise BotFault(self._why_absent)
        return self._tree.process

    def _pump(self, writable: list[int], deadline: float) -> None:
        assert self._stderr is not None
        captures = [capture for capture in (self._stdout, self._stderr) if capture.open]
        seconds = min(deadline - time.monotonic(), POLL_SECONDS)
        _wait_for([capture.fd for capture in captures], writable, seconds)
        for capture in captures:
            capture.read()

    def _gone(self, process: "subprocess.Popen[bytes]", otherwise: str) -> Exception:
        try:
            return self._fault(describe_exit(process.wait(POLL_SECONDS)))
        except subprocess.TimeoutExpired:
            return self._fault(otherwise)

    def _fault(self, reason: str) -> Exception:
        self._faulted = True
        return Interrupted() if self._tree and self._tree.interrupted else BotFault(reason)
