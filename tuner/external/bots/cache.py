"""The disk cache of candidates' files and builds.

Each folder is made once, and never seen half made.
"""

import itertools
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

from tuner.core.errors import InputError
from tuner.core.files import cache_root, private_temporary_folder
from tuner.external.program_files import hash_bytes

MAX_BYTES = 2 << 30
MIN_ENTRY_BYTES = 1 << 17
"""The least size that an entry counts for, which bounds the number of entries."""
IN_USE_SECONDS = 600
"""An entry used this recently is never removed."""
PRUNE_EVERY = 500
"""New entries between two looks at the cache's size."""

PLAIN_WORD = re.compile(r"[\w@+=:,./-]+", re.ASCII)
"""Matches a word that needs no quoting, whether it is split at spaces or read by a shell."""

_entries_made = itertools.count(1)


def get_or_create(key: object, make: Callable[[Path], object]) -> Path:
    """Return the folder for this key's repr, which `make` fills if nobody has yet.

    Each attempt has a folder of its own, which never moves, and a link publishes the one that
    succeeds. So a crash leaves nothing half made, even if its compiler lives on.
    """
    entry = cache_folder() / hash_bytes(ascii(key).encode())
    ready = entry / "ready"
    if not ready.exists():
        entry.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(entry / "lock"):
            if not ready.exists():
                _make(entry, ready, make)
    os.utime(entry)
    return ready


def _make(entry: Path, ready: Path, make: Callable[[Path], object]) -> None:
    attempt = Path(tempfile.mkdtemp(dir=entry))
    make(attempt)  # A failed attempt stays, so that its command line can be run again.
    ready.unlink(missing_ok=True)
    ready.symlink_to(attempt.name)
    if next(_entries_made) % PRUNE_EVERY == 1:
        prune(entry.parent, MAX_BYTES)


def prune(root: Path, max_bytes: int) -> None:
    """Remove the entries that were used longest ago, until the rest fit."""
    entries = []
    for entry in root.iterdir():
        with suppress(OSError):
            entries.append((entry.stat().st_mtime, entry, max(_size(entry), MIN_ENTRY_BYTES)))
    total = sum(size for _, _, size in entries)
    for _, entry, size in sorted(entries):
        with suppress(OSError):
            if total > max_bytes and entry.stat().st_mtime < time.time() - IN_USE_SECONDS:
                (entry / "ready").unlink(missing_ok=True)
                shutil.rmtree(entry)
                total -= size


def _size(entry: Path) -> int:
    return sum(
        Path(folder, name).lstat().st_size for folder, _, names in os.walk(entry) for name in names
    )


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
