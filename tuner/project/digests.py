"""Hash files, and remember the hashes so that an unchanged file is not read again."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from tuner.core.files import write_atomically
from tuner.project import cache, rules

CHUNK_BYTES = 1 << 20
SETTLING_NS = 2 * 10**9
"""A file that changed this recently could change again within one tick of its disk's clock."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def hash_bytes(content: bytes) -> str:
    """Return the shorter digest that identities and names hold."""
    return digest_of(content)[:24]


def digest_of_file(path: str) -> str:
    """Return a file's digest. It is empty for a tuner database, and for an unreadable file."""
    with suppress(OSError), open(path, "rb") as file:  # noqa: PTH123
        start = file.read(CHUNK_BYTES)
        if not rules.holds_database(start):
            hasher = hashlib.sha256(start)
            while chunk := file.read(CHUNK_BYTES):
                hasher.update(chunk)
            return hasher.hexdigest()[:32]
    return ""


class KnownDigests:
    """The digests of one project's files, kept in the cache from one command to the next.

    A digest holds while the file's size, times and inode do. No program can set back the time of
    the last change, so an edit that restores the modification time is seen too.
    """

    def __init__(self, project: Path) -> None:
        self._file = cache.get_or_create(("digests", project), lambda _: None) / "digests.json"
        self._known: dict[str, list[str]] = {}
        self._is_changed = False
        with suppress(OSError, ValueError):
            self._known = json.loads(self._file.read_bytes())

    def of(self, path: str, status: os.stat_result) -> str:
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        if (known := self._known.get(path)) and known[0] == stamp:
            return known[1]
        is_settled = status.st_ctime_ns < time.time_ns() - SETTLING_NS
        digest = digest_of_file(path)
        if is_settled:
            self._known[path], self._is_changed = [stamp, digest], True
        return digest

    def save(self) -> None:
        if self._is_changed:
            with suppress(OSError):
                write_atomically(self._file, json.dumps(self._known).encode())
