"""Run a user's program to its end, without a shell, with a deadline and bounded output."""

import errno
import os
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from tuner.external.process.pipes import (
    POLL_SECONDS,
    STDERR_TAIL,
    Capture,
    wait_for,
)
from tuner.external.process.tree import Interrupted, Launch, ProcessTree, Running, Start

STDOUT_HEAD = 1 << 18
STDOUT_TAIL = 1 << 21
"""The bytes that are kept from the start of long output, and from its end."""


class Finished(NamedTuple):
    """The exit status and output of a program that has ended."""

    status: int | None
    """None after a time-out, and negative for a signal."""
    stdout: bytes
    """All of it, or whole lines from its start and its end."""
    stderr_tail: str


def run_program(
    launch: Launch, timeout: float, *, start: Start = ProcessTree, logs: Path | None = None
) -> Finished:
    """Run to the end or the deadline. Raises OSError if it cannot start, and Interrupted.

    The folder `logs` gets a copy of its output, as stdout.txt and stderr.txt.
    """
    deadline = time.monotonic() + timeout
    tree = start(launch, stdin=subprocess.DEVNULL)
    ended_cleanly = False
    try:
        with ExitStack() as files:
            out_log, error_log = (
                files.enter_context((logs / name).open("wb")) if logs else None
                for name in ("stdout.txt", "stderr.txt")
            )
            stdout = Capture(tree.process.stdout, STDOUT_HEAD, STDOUT_TAIL, out_log)
            stderr = Capture(tree.process.stderr, 0, STDERR_TAIL, error_log)
            status = _read_until_exit(tree, (stdout, stderr), deadline)
            stdout.drain()
            stderr.drain()
        ended_cleanly = status == 0 and not (stdout.open or stderr.open)
    finally:
        tree.close(sweep=not ended_cleanly)
    if tree.interrupted:
        raise Interrupted
    return Finished(status, stdout.whole_lines(), stderr.tail_text())


def _read_until_exit(tree: Running, captures: tuple[Capture, ...], deadline: float) -> int | None:
    """Capture output until the exit, and return the status, or None at the deadline.

    It does not wait for the pipes to close: a leftover bot may hold them open.
    """
    process, exit_fds = tree.process, tree.exit_fds()
    try:
        while process.poll() is None and (left := deadline - time.monotonic()) > 0:
            fds = [capture.fd for capture in captures if capture.open] + exit_fds
            if not fds:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(left)
                continue
            wait_for(fds, [], left if exit_fds else min(left, POLL_SECONDS))
            for capture in captures:
                capture.read()
        return process.poll()
    finally:
        for fd in exit_fds:
            os.close(fd)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


def describe_start_error(launch: Launch, error: OSError) -> str:
    reason = f"could not start {launch.argv[0]}: {error.strerror}"
    if error.errno == errno.ENOEXEC:
        return f"{reason} (a script needs a first line such as #!/bin/sh)"
    return reason
