"""Where runs, compiled kernels and built programs are kept."""

import os
import tempfile
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

DEFAULT_DB = "studies/tuner.db"


@cache
def cache_root() -> Path | None:
    """The first writable of $TUNER_CACHE_DIR, the user's cache and a private temporary folder."""
    chosen = os.environ.get("TUNER_CACHE_DIR")
    for folder in (Path(chosen).absolute() if chosen else None, user_cache_path("tuner")):
        if folder is not None and _is_writable(folder):
            return folder
    temporary = Path(tempfile.gettempdir()) / f"tuner-{os.getuid()}"
    return temporary if _is_writable(temporary) and _is_private(temporary) else None


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _is_private(folder: Path) -> bool:
    """What is cached gets executed, so nobody else may have put it there."""
    status = folder.lstat()
    return status.st_uid == os.getuid() and not status.st_mode & 0o077
