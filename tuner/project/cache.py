"""The disk cache of projects' copies, builds and start scripts, which only its owner can read.

Each folder is made once, and never seen half made.
"""

import fcntl
import hashlib
import json
import os
import re
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from filelock import FileLock

from tuner.core.errors import InputError
from tuner.core.files import cache_root, private_temporary_folder, write_atomically

MAX_BYTES = 2 << 30
"""The room for all that is quick to make again. Builds have at least as much for themselves."""
BUILDS_SHARE = 0.1
"""The share of the disk's free space that builds may fill, since each may have taken minutes."""
MIN_ENTRY_BYTES = 1 << 17
"""The least size that an entry counts for, which bounds the number of entries."""
MIN_FILE_BYTES = 256
"""The least size that a file counts for, which bounds the number of hard links."""
LOOKS_WHILE_FILLING = 16
"""The cache's size is looked at each time that runs have added one such part of its room."""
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
            _release(descriptor)


class Lease:
    """Keeps any process from removing a folder of the cache for as long as this object lives."""

    def __init__(self, folder: Path) -> None:
        """`folder` comes from `get_or_create`."""
        self.folder = folder
        weakref.finalize(self, _release, _share(folder.parent))


def get_or_create(
    key: object, make: Callable[[Path], object], *, owner: str = "", is_build: bool = False
) -> Path:
    """Return the folder for this key's repr, which `make` fills if nobody has yet.

    `owner` is the digest of the project whose files it holds, by which `remove` finds it.

    Each attempt has a folder of its own, which never moves, and a link publishes the one that
    succeeds. So a crash leaves nothing half made, even if its compiler lives on.
    """
    name = hashlib.sha256(ascii(key).encode()).hexdigest()[:24]
    entry = cache_folder() / f"{name}-{owner[:8]}{'.build' if is_build else '.files'}"
    ready = entry / "ready"
    with holding():
        held = _held.get()
        assert held is not None
        if entry not in held:
            held[entry] = _share(entry)
        if not ready.exists():
            with FileLock(entry / "lock"):
                if not ready.exists():
                    _make(entry, ready, make)
    return ready


def remove(owner: str) -> None:
    """Remove the copies and builds of the project with this digest, unless a run is using them."""
    for entry in cache_folder().glob(f"*-{owner[:8]}.*"):
        _remove_if_unused(entry, grace_seconds=-1)


def prune(entries: Iterable[Path], max_bytes: int, sizes_file: Path) -> None:
    """Remove the entries that were used longest ago, and that nobody holds, until the rest fit.

    `sizes_file` remembers the sizes, so that only the entries used since are measured again.
    """
    known: dict[str, int] = {}
    with suppress(OSError, ValueError):
        known = json.loads(sizes_file.read_bytes())
    found, sizes = [], {}
    for entry in entries:
        with suppress(OSError):
            used = entry.stat().st_mtime_ns
            key = f"{entry.name} {used}"
            sizes[key] = known.get(key) or _size(entry)
            found.append((used, entry, sizes[key]))
    with suppress(OSError):
        write_atomically(sizes_file, json.dumps(sizes).encode())
    total = sum(size for _, _, size in found)
    for _, entry, size in sorted(found):
        if total <= max_bytes:
            break
        if _remove_if_unused(entry, GRACE_SECONDS):
            total -= size


def _share(entry: Path) -> int:
    """Return a descriptor with a shared lock on an entry, which may be removed until then."""
    while True:
        try:
            descriptor = os.open(entry, os.O_RDONLY)
        except FileNotFoundError:
            entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            entry.mkdir(mode=0o700, exist_ok=True)
            continue
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), entry.stat()):
                return descriptor
        os.close(descriptor)


def _release(descriptor: int) -> None:
    """Unlock an entry, and note that it was used just now."""
    with suppress(OSError):
        os.utime(descriptor)
    os.close(descriptor)


def _make(entry: Path, ready: Path, make: Callable[[Path], object]) -> None:
    attempt = Path(tempfile.mkdtemp(dir=entry))
    try:
        make(attempt)  # A failed attempt stays, so that its command line can be run again.
        ready.unlink(missing_ok=True)
        ready.symlink_to(attempt.name)
    finally:
        with suppress(OSError):
            _count_added(entry, _size(attempt))


def _count_added(entry: Path, size: int) -> None:
    """Prune the entries of this one's kind once enough was added, since that reads them all.

    Processes share the count: it is the length of a file, with a byte for each MIN_ENTRY_BYTES.
    """
    root, is_build, room = entry.parent, entry.suffix == ".build", MAX_BYTES
    if is_build:
        room = max(room, int(BUILDS_SHARE * shutil.disk_usage(root).free))
    part = room // LOOKS_WHILE_FILLING
    with root.with_name(f"{root.name}{entry.suffix}.added").open("ab", buffering=0) as count:
        count.write(bytes(-(-size // MIN_ENTRY_BYTES)))
        if count.tell() * MIN_ENTRY_BYTES >= part:
            count.truncate(0)
            same_kind = (path for path in root.iterdir() if (path.suffix == ".build") == is_build)
            prune(same_kind, room - part, root.with_name(f"{root.name}{entry.suffix}.sizes"))


def _remove_if_unused(entry: Path, grace_seconds: float) -> bool:
    with suppress(OSError), ExitStack() as cleanup:
        descriptor = os.open(entry, os.O_RDONLY)
        cleanup.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if entry.stat().st_mtime < time.time() - grace_seconds:
            (entry / "ready").unlink(missing_ok=True)
            shutil.rmtree(entry)
            return True
    return False


def _size(entry: Path) -> int:
    """Return the bytes that an entry takes. A file with several hard links is shared out."""
    size = 0
    for folder, _, names in os.walk(entry):
        for name in names:
            with suppress(OSError):  # A build may be at work in it.
                status = Path(folder, name).lstat()
                size += max(status.st_size // max(status.st_nlink, 1), MIN_FILE_BYTES)
    return max(size, MIN_ENTRY_BYTES)


@cache
def cache_folder() -> Path:
    """Return the cache's folder. Its path has no spaces, as referees split commands there."""
    root = cache_root()
    if root is not None and PLAIN_WORD.fullmatch(str(root)):
        return root / "candidates"
    for parent in (tempfile.gettempdir(), "/tmp"):
        if PLAIN_WORD.fullmatch(parent) and (folder := private_temporary_folder(parent)):
            return folder / "candidates"
    raise InputError("Set TUNER_CACHE_DIR to a writable folder with no spaces in its path.")
