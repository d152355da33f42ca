"""Check and write output files. A bad path is refused before the work, and no input is replaced."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from tuner.core.errors import InputError, RunError
from tuner.core.files import SQLITE_HEADER, write_atomically

PathLike = str | os.PathLike[str]

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
PAGE_SUFFIXES = (".html", ".htm")
MAX_NAME_BYTES = 255
"""The longest file name that all common file systems take."""


def check_output(
    path: PathLike, suffixes: Sequence[str], inputs: Iterable[PathLike | None] = ()
) -> Path:
    """Check that `path` can be written, and return it with links resolved. Creates nothing."""
    given = os.fspath(path)
    if not given.lower().endswith(tuple(suffixes)):
        endings = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise InputError(f"Cannot write {given!r}: its name must end in {endings}.")
    try:
        target = _resolved(given)
        problem = _problem(target, suffixes, inputs)
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", None) or str(error)
    if problem:
        raise InputError(f"Cannot write {given!r}: {problem}. Choose another path.")
    return target


def write_output(target: Path, content: bytes) -> None:
    """Write a path that `check_output` returned, whole or not at all."""
    try:
        write_atomically(target, content)
    except OSError as error:
        raise RunError(f"Cannot write {target}: {error.strerror}.") from None


def _resolved(path: PathLike) -> Path:
    # Unlike Path's methods, these raise neither on an unknown user nor on a loop of links.
    return Path(os.path.realpath(os.path.expanduser(path)))


def _problem(
    target: Path, suffixes: Sequence[str], inputs: Iterable[PathLike | None]
) -> str | None:
    """Say why `target` cannot be written, or return None if it can."""
    if any(len(os.fsencode(part)) > MAX_NAME_BYTES for part in target.parts):
        return "the name is too long"
    if not target.name.lower().endswith(tuple(suffixes)):
        return f"it is a link to {target}"
    if target in [_resolved(path) for path in inputs if path]:
        return "the run itself needs that file"
    if target.exists():
        if not target.is_file():
            return "it is not a file"
        with target.open("rb") as old:
            if old.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
                return "it is a database"
        if not os.access(target, os.W_OK):
            return "it is read-only"
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir():
        return f"{folder} is not a folder"
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return f"no file can be made in {folder}"
    return None
