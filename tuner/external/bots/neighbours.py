"""Link the user's other files beside a candidate's own copy of one, which may need them."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tuner.project.rules import PROGRAM_SUFFIXES

log = logging.getLogger(__name__)

MAX_LINKS = 2000
"""How many of the user's files are linked into a candidate's folder."""


def link(paths: Iterable[Path], folder: Path) -> None:
    """Add the links that a folder lacks: a cached one may be older than some of the files."""
    for path in paths:
        with suppress(FileExistsError):
            (folder / path.name).symlink_to(path)


def neighbours(path: Path, needed: set[str]) -> list[Path]:
    """Up to MAX_LINKS entries beside a file: the `needed` first, then frozen ones and code."""
    others = [
        other
        for other in path.parent.iterdir()
        if other.name in needed or not other.name.startswith((".", "__pycache__"))
        if other.name != path.name
    ]
    if len(others) > MAX_LINKS:
        _warn_of_crowd(path.parent)
        others.sort(key=lambda p: (p.name not in needed, *_crowd_rank(p)))
    return others[:MAX_LINKS]


def _crowd_rank(path: Path) -> tuple[bool, bool, bool, str]:
    is_folder = path.is_dir()
    return (
        path.is_symlink() and not is_folder,
        path.suffix not in PROGRAM_SUFFIXES,
        not is_folder,
        path.name,
    )


@lru_cache(maxsize=64)
def _warn_of_crowd(folder: Path) -> None:
    log.warning(
        f"The bot's folder {folder.name} has over {MAX_LINKS:,} entries, and each candidate sees "
        "only that many. Move the files that it does not read, such as replays, to a subfolder."
    )
