"""Default locations for the database and the caches, and making files and folders safely."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from tuner.core.errors import InputError

DEFAULT_DB = "studies/tuner.db"
SQLITE_HEADER = b"SQLite format 3\0"
LOGS_MARK = ".tuner-logs"
"""An empty file that marks a folder of games' logs, which is never frozen with a bot."""


@cache
def cache_root() -> Path | None:
    """Return $TUNER_CACHE_DIR, the user's cache or a temporary folder: the first writable."""
    from platformdirs import user_cache_path

    chosen = os.environ.get("TUNER_CACHE_DIR")
    for folder in (Path(chosen).absolute() if chosen else None, user_cache_path("tuner")):
        if folder is not None and _is_writable(folder):
            return folder
    return private_temporary_folder(tempfile.gettempdir())


def private_temporary_folder(parent: str) -> Path | None:
    """Create or reuse this user's folder in `parent`. None unless only they can write to it.

    What is cached there gets executed, so nobody else may have put it there.
    """
    folder = Path(parent, f"tuner-{os.getuid()}")
    if not _is_writable(folder):
        return None
    status = folder.lstat()
    return folder if status.st_uid == os.getuid() and not status.st_mode & 0o077 else None


def read_limited(path: Path, limit: int, what: str) -> bytes:
    """Read a user's file. Raises InputError, at once, past `limit` bytes for `what` it is."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is over {limit:,} bytes, the limit for {what}.")
    return content


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that a reader or a crash never finds half of it.

    Creates missing folders, and keeps an existing file's mode. A link at `path` is replaced, not
    followed. Raises OSError, for the caller to word.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".tuner-{os.urandom(16).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def names_in(folder: str | Path) -> Iterator[str]:
    """Yield the names of a folder's entries, unsorted. One that cannot be read has none."""
    with suppress(OSError), os.scandir(folder) as entries:
        yield from (entry.name for entry in entries)


def file_stem(name: str) -> str:
    """Make a file name from a run's name, with nothing that could lead to another folder."""
    return re.sub(r"[^\w.-]+", "_", name)[:50].strip("._-") or "run"


def unused_folder(path: Path) -> Path:
    """Create the folder `path`, or else `path-2` and so on, and return it. Raises OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    folder, numbers = path, count(2)
    while True:
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            folder = path.with_name(f"{path.name}-{next(numbers)}")


def _is_writable(folder: Path) -> bool:
    """Create the folder if it is missing, and test that a file can be made in it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
