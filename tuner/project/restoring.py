"""Write a snapshot's files into a folder of the user's, and nothing outside it."""

import os
from collections.abc import Mapping
from pathlib import Path

from tuner.core.errors import InputError
from tuner.project.manifest import Manifest

OUTSIDE = "_outside"
"""The subfolder for the files that lay outside the study's folder."""


def check_empty(folder: Path) -> None:
    """Raise InputError unless a folder is missing or empty."""
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and is not an empty folder. Name a new one.")


def restored_path(path: str) -> Path:
    """Return where a snapshot's path goes within the folder. It never leads out of it."""
    parts = Path(os.path.normpath(path)).parts
    inner = [part for part in parts if part.strip("/") not in ("", "..")]
    return Path(*inner) if len(inner) == len(parts) else Path(OUTSIDE, *inner)


def write_files(snapshot: Manifest, folder: Path, edited: Mapping[str, bytes]) -> list[Path]:
    """Write the files, with `edited` in place of some. Returns their paths within the folder.

    Only their owner can read them. Links come last and no file is replaced, so nothing is
    ever written through a link.
    """
    written = []
    for path, file in snapshot.files.items():
        place = folder / restored_path(path)
        while os.path.lexists(place):  # As for ../a and ../../a.
            place = place.with_name(f"{place.name}_")
        place.parent.mkdir(parents=True, exist_ok=True)
        mode = 0o700 if file.executable else 0o600
        with os.fdopen(os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as out:
            out.write(edited[path] if path in edited else snapshot.read(file.digest))
        written.append(place.relative_to(folder))
    for path in snapshot.folders:
        if not path.startswith(".."):
            (folder / restored_path(path)).mkdir(parents=True, exist_ok=True)
    for path, target in snapshot.links.items():
        place = folder / restored_path(path)
        parents = (folder / parent for parent in restored_path(path).parents[:-1])
        if not os.path.lexists(place) and not any(map(Path.is_symlink, parents)):
            place.parent.mkdir(parents=True, exist_ok=True)
            place.symlink_to(os.path.relpath(folder / restored_path(target), place.parent))
    return written
