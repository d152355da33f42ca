"""Talk to a running program line by line, with a deadline for each exchange."""

import os
import subprocess
import time
from pathlib import Path
from typing import IO, Self

from tuner.external.process.pipes import (
    CHUNK_BYTES,
    MAX_DRAIN_READS,
    POLL_SECONDS,
    STDERR_TAIL,
    Capture,
    wait_for,
)
from tuner.external.process.run import describe_exit, describe_start_error
from tuner.external.process.tree import Interrupted, Launch, ProcessTree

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

    def __init__(self, launch: Launch, error_log: Path | None = None) -> None:
        """Start the bot. The file `error_log` gets a copy of its standard error."""
        self._error_log = error_log
        self._log_file: IO[bytes] | None = None
        self._launch = launch
        self._tree: ProcessTree | None = None
        self._start_error = "is not running"
        self._stderr: Capture | None = None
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
        self._stdout = Capture(process.stdout, 0, MAX_LINE + MAX_DRAIN_READS * CHUNK_BYTES)
        self._stderr = Capture(process.stderr, 0, STDERR_TAIL, self._log_file)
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

    def read_line(self, timeout: float) -> str:
        """Return the next line, without its ending. One that is already waiting is never late."""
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
                raise self._fault(
                    f"timed out: no answer in {max(timeout, 0):.3g} s", timed_out=True
                )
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
        wait_for([capture.fd for capture in captures], writable, seconds)
        for capture in captures:
            capture.read()

    def _exit_fault(self, process: "subprocess.Popen[bytes]", otherwise: str) -> Exception:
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
