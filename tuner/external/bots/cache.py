"""The disk cache of candidates' files and builds.

Each folder is made once, and never seen half made.
"""

import fcntl
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from filelock import FileLock

from tuner.core.errors import InputError
from tuner.core.files import cache_root, private_temporary_folder
from tuner.external.program_files import hash_bytes

MAX_BYTES = 2 << 30
MIN_ENTRY_BYTES = 1 << 17
"""The least size that an entry counts for, which bounds the number of entries."""
LOOKS_WHILE_FILLING = 16
"""The cache's size is looked at each time that runs have added one such part of MAX_BYTES."""
GRACE_SECONDS = 30
"""An entry used this recently stays, as one may be started outside any `holding` block."""

PLAIN_WORD = re.compile(r"[\w@+=:,./-]+", re.ASCII)
"""Matches a word that needs no quoting, whether it is split at spaces or read by a shell."""

_held: ContextVar[dict[Path, int] | None] = ContextVar("held", default=None)
"""The entries that this thread is using, each with the descriptor that holds its lock."""


@contextmanager
def holding() -> Iterator[None]:
    """Keep any process from removing the entries that this thread gets within the block."""
    if _held.get() is not None:
        yield
        return
    held: dict[Path, int] = {}
    token = _held.set(held)
    try:
        yield
    finally:
        _held.reset(token)
        for descriptor in held.values():
            with suppress(OSError):
                os.utime(descriptor)
            os.close(descriptor)


def get_or_create(key: object, make: Callable[[Path], object]) -> Path:
    """Return the folder for this key's repr, which `make` fills if nobody has yet.

    Each attempt has a folder of its own, which never moves, and a link publishes the one that
    succeeds. So a crash leaves nothing half made, even if its compiler lives on.
    """
    entry = cache_folder() / hash_bytes(ascii(key).encode())
    ready = entry / "ready"
    with holding():
        _hold(entry)
        if not ready.exists():
            with FileLock(entry / "lock"):
                if not ready.exists():
                    _make(entry, ready, make)
    return ready


def _hold(entry: Path) -> None:
    """Take a shared lock on an entry's folder, which may be removed until it is locked."""
    held = _held.get()
    assert held is not None
    while entry not in held:
        try:
            descriptor = os.open(entry, os.O_RDONLY)
        except FileNotFoundError:
            entry.mkdir(mode=0o700, parents=True, exist_ok=True)
            continue
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), entry.stat()):
                held[entry] = descriptor
                return
        os.close(descriptor)


def _make(entry: Path, ready: Path, make: Callable[[Path], object]) -> None:
    attempt = Path(tempfile.mkdtemp(dir=entry))
    try:
        make(attempt)  # A failed attempt stays, so that its command line can be run again.
        ready.unlink(missing_ok=True)
        ready.symlink_to(attempt.name)
    finally:
        _count_added(entry.parent, _size(attempt))


def _count_added(root: Path, size: int) -> None:
    """Prune once enough was added. That reads the whole cache, so processes share one count.

    The count is the length of a file, with a byte for each MIN_ENTRY_BYTES.
    """
    part = MAX_BYTES // LOOKS_WHILE_FILLING
    with suppress(OSError), root.with_name(f"{root.name}.added").open("ab", buffering=0) as count:
        count.write(bytes(-(-size // MIN_ENTRY_BYTES)))
        if count.tell() * MIN_ENTRY_BYTES >= part:
            count.truncate(0)
            prune(root, MAX_BYTES - part)


def prune(root: Path, max_bytes: int) -> None:
    """Remove the entries that were used longest ago, and that nobody holds, until the rest fit."""
    entries = []
    for entry in root.iterdir():
        with suppress(OSError):
            entries.append((entry.stat().st_mtime, entry, _size(entry)))
    total = sum(size for _, _, size in entries)
    for _, entry, size in sorted(entries):
        if total <= max_bytes:
            break
        with suppress(OSError), ExitStack() as cleanup:
            descriptor = os.open(entry, os.O_RDONLY)
            cleanup.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if entry.stat().st_mtime < time.time() - GRACE_SECONDS:
                (entry / "ready").unlink(missing_ok=True)
                shutil.rmtree(entry)
                total -= size


def _size(entry: Path) -> int:
    size = 0
    for folder, _, names in os.walk(entry):
        for name in names:
            with suppress(OSError):  # A build may be at work in it.
                size += Path(folder, name).lstat().st_size
    return max(size, MIN_ENTRY_BYTES)


@cache
def cache_folder() -> Path:
    """The cache's private folder. Its path has no spaces, as referees split commands there."""
    root = cache_root()
    if root is not None and PLAIN_WORD.fullmatch(str(root)):
        return root / "candidates"
    for parent in (tempfile.gettempdir(), "/tmp"):
        if PLAIN_WORD.fullmatch(parent) and (folder := private_temporary_folder(parent)):
            return folder / "candidates"
    raise InputError("Set TUNER_CACHE_DIR to a writable folder with no spaces in its path.")
