"""Write values into the user's own files: all of them or none."""

import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.files import write_atomically
from tuner.core.params import Value, Values
from tuner.external.bots.markers.matching import TunedCode, checked_project, current_names
from tuner.external.bots.markers.project import MarkedProject


@dataclass(frozen=True)
class SourceChange:
    """What writing a study's values changes in the bot's source.

    Attributes:
        changed: The parameters whose value in the source differs.
        files: The files that hold them.
        unmarked: The parameters that no marker in the source stands for, which are left out.
        diff: The change as a unified diff. Empty if there is none.
    """

    changed: tuple[str, ...]
    files: tuple[Path, ...]
    unmarked: tuple[str, ...]
    diff: str


def write_values(
    folder: Path,
    project: MarkedProject,
    values: Values,
    *,
    tuned: TunedCode | None = None,
    dry_run: bool = False,
    force: bool = False,
) -> SourceChange:
    """Put values into a project that was just read from a folder. Raises InputError.

    With `force`, a value also replaces a constant that may have been rescaled.
    """
    tuned = tuned or TunedCode()
    names = current_names(project, [*values, *tuned.defaults], tuned)
    project = checked_project(project, values, names, tuned, force)
    wanted: dict[str, Value] = {names[name]: values[name] for name in values if name in names}
    old = project.files
    new = {path: text for path, text in project.with_values(wanted).items() if text != old[path]}
    if not dry_run:
        write_all({folder / path: (old[path], text) for path, text in new.items()})
    return SourceChange(
        tuple(dict.fromkeys(marker.param.name for marker in project.changed_by(wanted))),
        tuple(Path(os.path.normpath(folder / path)) for path in new),
        tuple(name for name in values if name not in names),
        "".join(file_diff(path, old[path], text) for path, text in new.items()),
    )


def write_all(contents: Mapping[Path, tuple[bytes, bytes]]) -> None:
    """Replace each file's old content by its new one. After a failure, put back the old."""
    if locked := [path for path in contents if not os.access(path, os.W_OK)]:
        raise InputError(f"Cannot write {locked[0]}: it is read-only. No file was changed.")
    done = []
    try:
        for path, (_, new) in contents.items():
            write_atomically(path.resolve(), new)
            done.append(path)
    except BaseException as error:
        for written in done:
            write_atomically(written.resolve(), contents[written][0])
        if isinstance(error, OSError):
            message = f"Cannot write {path}: {error.strerror}. No file was changed."
            raise InputError(message) from None
        raise


def file_diff(path: str, old: bytes, new: bytes, context: int = 1) -> str:
    """Return the change of one file as a unified diff."""
    before, after = (
        [line.decode(errors="replace") for line in content.splitlines(keepends=True)]
        for content in (old, new)
    )
    lines = difflib.unified_diff(before, after, path, path, n=context)
    ending = "\n\\ No newline at end of file\n"
    return "".join(line if line.endswith(("\n", "\r")) else line + ending for line in lines)
