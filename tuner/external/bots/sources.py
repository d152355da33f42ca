"""A bot's `source`: which files it stands for, and their markers."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from tuner.core.errors import InputError
from tuner.external.bots import file_kinds
from tuner.external.bots.markers import MarkedProject
from tuner.external.bots.markers.includes import with_includes
from tuner.external.bots.markers.tokens import language_of
from tuner.external.process.templates import split_command

MAX_SOURCE_FILES = 10_000
_INCLUDE_FLAG = re.compile(r"(?:-I|-iquote|-isystem)(.*)")

SourceKey = str | Sequence[str]
"""A file, a folder or a pattern, or a list of them."""


@dataclass(frozen=True)
class Sources:
    """The files that `source` names, and the local ones that they include or import."""

    home: Path
    """The folder at which the project's paths start."""
    project: MarkedProject
    main: Path | None
    """The one file that `source` is. None for a folder, a pattern or a list."""
    is_main_alone: bool = False
    """Whether a copy of `main` is enough: it holds every marker, and no other file includes it."""


def read_sources(
    folder: Path, source: SourceKey, build: str | None = None, *, main_only: bool = False
) -> Sources:
    """Find the markers in a bot's sources. Raises InputError.

    `build` may name more sources, and folders of headers. `main_only` is for a run that began
    when no file but the source itself was read for markers.
    """
    words = split_command(build, "The build command")[0] if build else ()
    headers = [folder / name for name in _header_folders(words)]
    main = single_file(folder, source)
    if main is None:
        files = with_includes(listed_files(folder, source), folder, headers)
        return Sources(folder, MarkedProject.parse(files), None)
    files = with_includes([main], main.parent, headers)
    if main_only:
        return Sources(main.parent, MarkedProject.parse({main.name: files[main.name]}), main, True)
    named = [
        path
        for path in (folder / word for word in words[1:])
        if language_of(path.name) not in ("other", "python") and os.path.isfile(path)
    ]
    others = with_includes(named, main.parent, headers)
    project = MarkedProject.parse(with_includes([main, *named], main.parent, headers))
    is_alone = main.name not in others and all(m.file == main.name for m in project.markers)
    return Sources(main.parent, project, main, is_alone or not project.markers)


def single_file(folder: Path, source: SourceKey) -> Path | None:
    """The path of a `source` that is one file's name, whether or not that exists."""
    if not isinstance(source, str):
        return None
    path = folder / os.path.expanduser(source)
    is_pattern = not os.path.isfile(path) and any(sign in source for sign in "*?[")
    return None if is_pattern or os.path.isdir(path) else path


def listed_files(folder: Path, source: SourceKey) -> list[Path]:
    """The files that a list's entries stand for. Raises InputError if one stands for none."""
    found: dict[Path, None] = {}
    for entry in [source] if isinstance(source, str) else source:
        matches = sorted(_matches(folder, os.path.expanduser(entry)))
        if not matches:
            raise InputError(f"{entry!r} under source matches no source file in {folder}.")
        found |= dict.fromkeys(matches)
    if not found:
        raise InputError('source is an empty list. Name the files, as in source = ["src"].')
    return list(found)


def pattern_folder(entry: str) -> str:
    """The folders in front of a pattern's first wildcard. A plain path is returned whole."""
    return re.split(r"[^/]*[*?[]", entry)[0]


def _matches(folder: Path, entry: str) -> Iterator[Path]:
    """A folder, or a pattern that ends in `*`, stands for its code. Neither enters build output."""
    if os.path.isfile(folder / entry):
        yield folder / entry
        return
    is_folder = os.path.isdir(folder / entry)
    pattern = f"{glob.escape(entry)}/**" if is_folder else entry
    fixed = Path(entry if is_folder else pattern_folder(entry))
    is_entered = cache(_is_entered)
    count = 0
    for name in glob.iglob(pattern, root_dir=folder, recursive=True):  # noqa: PTH207
        is_code = file_kinds.is_source(name) or language_of(name) != "other"
        if (is_code or not pattern.endswith("*")) and os.path.isfile(path := folder / name):
            passed = path.parents[: len(Path(name).parts) - len(fixed.parts) - 1]
            if all(map(is_entered, passed)):
                yield path
                count += 1
        if count > MAX_SOURCE_FILES:
            raise InputError(f"{entry!r} under source has over {MAX_SOURCE_FILES:,} files.")


def _is_entered(folder: Path) -> bool:
    return not (
        folder.name in file_kinds.PACKAGE_FOLDERS
        or file_kinds.is_environment(folder)
        or file_kinds.is_build_output(folder, {path.name for path in folder.parent.iterdir()})
    )


def _header_folders(words: Sequence[str]) -> Iterator[str]:
    for word, following in pairwise([*words, ""]):
        if flag := _INCLUDE_FLAG.fullmatch(word):
            yield flag[1] or following
