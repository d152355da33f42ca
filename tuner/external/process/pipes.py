"""Read a program's pipes without blocking, and keep a bounded part of what comes through."""

import os
import select
from collections.abc import Callable
from typing import IO

CHUNK_BYTES = 1 << 16
STDERR_TAIL = 4000
"""The bytes that are kept from the end of standard error."""
MAX_LOG_BYTES = 1 << 26
"""The most of a stream that is copied to its log file."""
GAP = b"\n[output left out]\n"
POLL_SECONDS = 0.05
"""How soon an exit is noticed where the system cannot announce it and a pipe stays open."""
MAX_DRAIN_READS = 32
"""Reads that empty the largest pipe. The limit is for a leftover process that keeps writing."""

Listener = Callable[[bytes], None]
"""Gets each piece of a stream as it is read, and an empty one at the end."""


class Capture:
    """The first and the last bytes that came through a pipe."""

    def __init__(
        self,
        pipe: IO[bytes] | None,
        head: int,
        tail: int,
        log: IO[bytes] | None = None,
        listener: Listener | None = None,
    ) -> None:
        assert pipe is not None
        self._log, self._listener = log, listener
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
        if self._listener:
            self._listener(chunk)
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
        """Return the kept output's whole lines. Half of one could pass for a score."""
        if not self._cut:
            return bytes(self.kept)
        head, tail = self.kept[: self._head], self.kept[self._head :]
        return bytes(head.rpartition(b"\n")[0] + GAP + tail.partition(b"\n")[2])

    def tail_text(self) -> str:
        return self.kept[-self._tail :].decode(errors="replace")


def wait_for(readable: list[int], writable: list[int], seconds: float) -> None:
    poller = select.poll()  # Unlike select, it takes descriptors above 1023.
    for fd in readable:
        poller.register(fd, select.POLLIN)
    for fd in writable:
        poller.register(fd, select.POLLOUT)
    poller.poll(1000 * min(max(seconds, 0), 3600))
