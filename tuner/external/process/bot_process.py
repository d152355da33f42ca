"""Talk to a running program line by line, with a deadline for each exchange."""

import os
import select
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from tuner.external.process.pipes import (
    CHUNK_BYTES,
    MAX_DRAIN_READS,
    POLL_SECONDS,
    STDERR_TAIL,
    Capture,
    Listener,
    wait_for,
)
from tuner.external.process.run import describe_exit, describe_start_error
from tuner.external.process.tree import Interrupted, Launch, Process, ProcessTree, Running, Start

MAX_LINE = 1 << 20


class BotFault(Exception):
    """The bot exited, ran out of time or flooded its output."""

    def __init__(self, reason: str, *, timed_out: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.timed_out = reason, timed_out


class BotProcess:
    """A running bot that reads and writes lines, for the length of a `with` block.

    A bot that cannot start raises BotFault at its first `send` or `read_line`.
    """

    def __init__(
        self,
        launch: Launch,
        error_log: Path | None = None,
        start: Start = ProcessTree,
        on_stderr: Listener | None = None,
    ) -> None:
        """Start the bot. The file `error_log` gets a copy of its standard error."""
        self._error_log, self._on_stderr = error_log, on_stderr
        self._log_file: IO[bytes] | None = None
        self._launch, self._start = launch, start
        self._tree: Running | None = None
        self._start_error = "is not running"
        self._stderr: Capture | None = None
        self._faulted = False

    def __enter__(self) -> Self:
        self._log_file = self._error_log.open("wb") if self._error_log else None
        try:
            self._tree = self._start(self._launch, stdin=subprocess.PIPE)
        except OSError as error:
            self._start_error = describe_start_error(self._launch, error)
            return self
        process = self._tree.process
        assert process.stdin is not None
        self._stdin = process.stdin.fileno()
        os.set_blocking(self._stdin, False)
        # Never cut: a fault is raised long before it holds this much.
        self._stdout = Capture(process.stdout, 0, MAX_LINE + MAX_DRAIN_READS * CHUNK_BYTES)
        self._stderr = Capture(process.stderr, 0, STDERR_TAIL, self._log_file, self._on_stderr)
        self._poller = select.poll()
        for capture in (self._stdout, self._stderr):
            self._poller.register(capture.fd, select.POLLIN)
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
                reason = f"timed out: it did not read its input in {timeout:.3g} s"
                raise self._fault(reason, timed_out=True)
            self._wait_and_read([self._stdin], deadline)

    def close_input(self) -> None:
        """Let the program see the end of its input. Nothing can be sent afterwards."""
        if pipe := self._running().stdin:
            pipe.close()

    def wait_for_exit(self, timeout: float) -> None:
        """Wait until the program has ended by itself, or the time is up."""
        if tree := self._tree:
            with suppress(subprocess.TimeoutExpired):
                tree.process.wait(timeout)

    def read_line(self, timeout: float) -> str:
        """Return the next line, without its ending. One that is already waiting is never late."""
        deadline = time.monotonic() + timeout
        self._running()
        pending = self._stdout.kept
        while (end := pending.find(b"\n", 0, MAX_LINE + 1)) < 0:
            if not self._read_more(deadline):
                reason = f"timed out: no answer in {max(timeout, 0):.3g} s"
                raise self._fault(reason, timed_out=True)
        line = pending[:end].decode(errors="replace").rstrip("\r")
        del pending[: end + 1]
        return line

    def read_lines(self, deadline: float) -> bytearray:
        """Return all whole lines that have come, and wait for one until `time.monotonic` is due."""
        self._running()
        pending = self._stdout.kept
        while not (end := pending.rfind(b"\n") + 1):
            if not self._read_more(deadline):
                raise self._fault("timed out", timed_out=True)
        lines = pending[:end]
        del pending[:end]
        return lines

    def unread_output(self) -> bytes:
        """Return what the program has written, and no call has returned yet."""
        if self._tree is None:
            return b""
        self._stdout.drain()
        return bytes(self._stdout.kept)

    def _read_more(self, deadline: float) -> bool:
        """Wait for more of an unfinished line, and return whether it came in time."""
        stdout, stderr = self._stdout, self._stderr
        if len(stdout.kept) > MAX_LINE:
            raise self._fault(f"wrote a line of over {MAX_LINE:,} bytes")
        while True:
            left = deadline - time.monotonic()
            has_read = False
            for fd, _ in self._poller.poll(1000 * min(max(left, 0), POLL_SECONDS)):
                if fd == stdout.fd:
                    has_read = stdout.read()
                elif stderr and not stderr.read() and not stderr.open:
                    self._poller.unregister(fd)
            if has_read:
                return True
            process = self._running()
            exited = process.poll() is not None
            if stdout.read():
                return True
            if exited or not stdout.open:
                raise self._exit_fault(process, "closed its output")
            if left <= 0:
                return False

    def _running(self) -> Process:
        if self._tree is None:
            raise BotFault(self._start_error)
        return self._tree.process

    def _wait_and_read(self, writable: list[int], deadline: float) -> None:
        captures = [capture for capture in (self._stdout, self._stderr) if capture and capture.open]
        seconds = min(deadline - time.monotonic(), POLL_SECONDS)
        wait_for([capture.fd for capture in captures], writable, seconds)
        for capture in captures:
            capture.read()

    def _exit_fault(self, process: Process, otherwise: str) -> Exception:
        """Return the fault for a closed pipe: how the bot exited, or `otherwise` if it runs."""
        try:
            return self._fault(describe_exit(process.wait(POLL_SECONDS)))
        except subprocess.TimeoutExpired:
            return self._fault(otherwise)

    def _fault(self, reason: str, *, timed_out: bool = False) -> Exception:
        self._faulted = True
        if self._tree and self._tree.interrupted:
            return Interrupted()
        return BotFault(reason, timed_out=timed_out)
