"""Run users' programs without a shell, with a deadline and bounded output, then clean up."""

import errno
import os
import select
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NamedTuple, Self

from tuner.external.process.tree import Interrupted, Launch, ProcessTree

CHUNK_BYTES = 1 << 16
STDOUT_HEAD = 1 << 18
"""Bytes kept from the start of long output. The next two are kept from its end."""
STDOUT_TAIL = 1 << 21
STDERR_TAIL = 4000
MAX_LINE = 1 << 20
MAX_LOG_BYTES = 1 << 26
"""The most of a stream that is copied to its log file."""
GAP = b"\n[output left out]\n"
POLL_SECONDS = 0.05
"""How soon an exit is noticed where the system cannot announce it and a pipe stays open."""
MAX_DRAIN_READS = 32
"""Reads that empty the largest pipe. The limit is for a leftover process that keeps writing."""


class Finished(NamedTuple):
    """The exit status and output of a program that has ended."""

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

    def __init__(
        self, pipe: IO[bytes] | None, head: int, tail: int, log: IO[bytes] | None = None
    ) -> None:
        assert pipe is not None
        self._log = log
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
            chunk = os.read(self.fd, CHUNK_BYTES)
        except BlockingIOError:
            return False
        self.open = bool(chunk)
        self.kept += chunk
        if self._log is not None and (room := MAX_LOG_BYTES - self._log.tell()) > 0:
            self._log.write(chunk if len(chunk) < room else chunk[:room] + GAP)
        if len(self.kept) > self._head + 2 * self._tail:
            del self.kept[self._head : -self._tail]
            self._cut = True
        return self.open

    def drain(self) -> None:
        """Read what is waiting in the pipe, without blocking."""
        for _ in range(MAX_DRAIN_READS):
            if not self.read():
                return

    def whole_lines(self) -> bytes:
        """The kept output, without the lines that were cut: half of one could pass for a score."""
        if not self._cut:
            return bytes(self.kept)
        head, tail = self.kept[: self._head], self.kept[self._head :]
        return bytes(head.rpartition(b"\n")[0] + GAP + tail.partition(b"\n")[2])

    def tail_text(self) -> str:
        return self.kept[-self._tail :].decode(errors="replace")


def run_program(
    launch: Launch, timeout: float, *, spare_daemons: bool = False, logs: Path | None = None
) -> Finished:
    """Run to the end or the deadline. Raises OSError if it cannot start, and Interrupted.

    The folder `logs` gets a copy of its output, as stdout.txt and stderr.txt.
    """
    deadline = time.monotonic() + timeout
    tree = ProcessTree(launch, stdin=subprocess.DEVNULL, spare_daemons=spare_daemons)
    ended_cleanly = False
    try:
        with ExitStack() as files:
            out_log, error_log = (
                files.enter_context((logs / name).open("wb")) if logs else None
                for name in ("stdout.txt", "stderr.txt")
            )
            stdout = _Capture(tree.process.stdout, STDOUT_HEAD, STDOUT_TAIL, out_log)
            stderr = _Capture(tree.process.stderr, 0, STDERR_TAIL, error_log)
            status = _read_until_exit(tree.process, (stdout, stderr), deadline)
            stdout.drain()
            stderr.drain()
        ended_cleanly = status == 0 and not (stdout.open or stderr.open)
    finally:
        tree.close(sweep=not ended_cleanly)
    if tree.interrupted:
        raise Interrupted
    return Finished(status, stdout.whole_lines(), stderr.tail_text())


def _read_until_exit(
    process: "subprocess.Popen[bytes]", captures: tuple[_Capture, ...], deadline: float
) -> int | None:
    """Capture output until the exit, and return the status, or None at the deadline.

    It does not wait for the pipes to close: a leftover bot may hold them open.
    """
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
    """A running bot that reads and writes lines, for the length of a `with` block.

    A bot that cannot start raises BotFault at its first `send` or `read_line`.
    """

    def __init__(self, launch: Launch, error_log: Path | None = None) -> None:
        """The file `error_log` gets a copy of its standard error."""
        self._error_log = error_log
        self._log_file: IO[bytes] | None = None
        self.command_line = launch.command_line
        self._launch = launch
        self._tree: ProcessTree | None = None
        self._start_error = "is not running"
        self._stderr: _Capture | None = None
        self._faulted = False

    def __enter__(self) -> Self:
        self._log_file = self._error_log.open("wb") if self._error_log else None
        try:
            self._tree = ProcessTree(self._launch, stdin=subprocess.PIPE)
        except OSError as error:
            self._start_error = describe_start_error(self._launch, error)
            return self
        process = self._tree.process
        assert process.stdin is not None
        self._stdin = process.stdin.fileno()
        os.set_blocking(self._stdin, False)
        # Never cut: a fault is raised long before it holds this much.
        self._stdout = _Capture(process.stdout, 0, MAX_LINE + MAX_DRAIN_READS * CHUNK_BYTES)
        self._stderr = _Capture(process.stderr, 0, STDERR_TAIL, self._log_file)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._tree is not None:
            assert self._stderr is not None
            self._stderr.drain()
            self._stderr.open = False
            self._tree.close(sweep=self._faulted)
            self._tree = None
        if self._log_file is not None:
            self._log_file.close()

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
                raise self._exit_fault(process, "closed its input") from None
            if not unsent:
                return
            if process.poll() is not None:
                raise self._exit_fault(process, "closed its input")
            if len(self._stdout.kept) > MAX_LINE:
                raise self._fault("flooded its output without reading its input")
            if time.monotonic() >= deadline:
                raise self._fault(f"timed out: it did not read its input in {timeout:.3g} s")
            self._wait_and_read([self._stdin], deadline)

    def close_input(self) -> None:
        """Let the program see the end of its input. Nothing can be sent afterwards."""
        if pipe := self._running().stdin:
            pipe.close()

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
                raise self._exit_fault(process, "closed its output")
            if time.monotonic() >= deadline:
                raise self._fault(f"timed out: no answer in {max(timeout, 0):.3g} s")
            self._wait_and_read([], deadline)
        line = pending[:end].decode(errors="replace").rstrip("\r")
        del pending[: end + 1]
        return line

    def _running(self) -> "subprocess.Popen[bytes]":
        if self._tree is None:
            raise BotFault(self._start_error)
        return self._tree.process

    def _wait_and_read(self, writable: list[int], deadline: float) -> None:
        captures = [capture for capture in (self._stdout, self._stderr) if capture and capture.open]
        seconds = min(deadline - time.monotonic(), POLL_SECONDS)
        _wait_for([capture.fd for capture in captures], writable, seconds)
        for capture in captures:
            capture.read()

    def _exit_fault(self, process: "subprocess.Popen[bytes]", otherwise: str) -> Exception:
        """The fault for a closed pipe: how the bot exited, or `otherwise` if it still runs."""
        try:
            return self._fault(describe_exit(process.wait(POLL_SECONDS)))
        except subprocess.TimeoutExpired:
            return self._fault(otherwise)

    def _fault(self, reason: str) -> Exception:
        self._faulted = True
        return Interrupted() if self._tree and self._tree.interrupted else BotFault(reason)
