"""Hash files, and remember the hashes so that an unchanged file is not read again."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.files import write_atomically
from tuner.project import cache, rules

CHUNK_BYTES = 1 << 20
SETTLING_NS = 2 * 10**9
"""A file that changed this recently could change again within one tick of its disk's clock."""
BUSY_NS = 60 * 10**9
"""A program may still be writing such a recent file, so its content is taken with its digest."""
MAX_HELD_BYTES = 50_000_000
MAX_KNOWN = 100_000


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


class Contents:
    """The digests and contents of one project's files. The digests are kept between commands.

    A digest holds while the file's size, times and inode do. No program can set back the time of
    the last change, so an edit that restores the modification time is seen too.
    """

    def __init__(self, project: Path) -> None:
        self._file = cache.cache_folder().with_name("digests") / hash_bytes(bytes(project))
        self._known: dict[str, list[str]] = {}
        self._learned: dict[str, list[str]] = {}
        self._sources: dict[str, str | bytes] = {}
        """For each digest, a file that has it, or the content of one that may yet change."""
        with suppress(OSError, ValueError):
            self._known = json.loads(self._file.read_bytes())

    def add(self, path: str, status: os.stat_result) -> tuple[str, int]:
        """Return a file's digest, as `digest_of_file` does, and its size."""
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        age, size = time.time_ns() - status.st_ctime_ns, status.st_size
        if (known := self._known.get(path)) and known[0] == stamp:
            digest = known[1]
        elif age < BUSY_NS and status.st_size <= MAX_HELD_BYTES:
            try:
                content = Path(path).read_bytes()
            except OSError:
                return "", 0
            digest = "" if rules.holds_database(content) else digest_of(content)
            self._sources[digest] = content
            size = len(content)
        else:
            digest = digest_of_file(path)
        if age > SETTLING_NS and known != [stamp, digest]:
            self._learned[path] = [stamp, digest]
        self._sources.setdefault(digest, path)
        return digest, size

    def read(self, digest: str) -> bytes:
        if isinstance(source := self._sources[digest], bytes):
            return source
        with suppress(OSError):
            if digest_of(content := Path(source).read_bytes()) == digest:
                return content
        raise InputError(f"{source} changed while it was being stored. Run this again.")

    def save_digests(self) -> None:
        if self._learned:
            known = self._known if len(self._known) < MAX_KNOWN else {}
            with suppress(OSError):
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_atomically(self._file, json.dumps(known | self._learned).encode())
