"""A bot's `source`: which files it stands for, and their markers."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from weakref import WeakKeyDictionary

from tuner.core.errors import InputError
from tuner.external.bots.markers import MarkedProject
from tuner.external.bots.markers.project import read_source
from tuner.external.process.templates import split_command
from tuner.project.checkout import Checkout
from tuner.project.references import Reach, read_reached
from tuner.project.rules import language_of
from tuner.project.walk import matching, pattern_folder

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
    """Whether `main` holds every marker, and no other file includes it. It decides the bot's id."""


_read_in: WeakKeyDictionary[Checkout, dict[object, Sources]] = WeakKeyDictionary()
"""The sources that have been read in each frozen copy, which never change."""


def read_sources(
    folder: Path,
    source: SourceKey,
    build: str | None = None,
    in_source_only: bool = False,
    frozen: Checkout | None = None,
    first_syntax: bool = False,
) -> Sources:
    """Find the markers in a bot's sources. Raises InputError.

    `build` may name more sources, and folders of headers. With `in_source_only`, the files that
    a single source includes are not read for markers. Absolute paths lead into `frozen`.
    `first_syntax` is as for `MarkedProject.parse`.
    """
    words = split_command(build, "The build command")[0] if build else ()
    if frozen is None:
        return _read(folder, source, words, in_source_only, first_syntax)
    words = tuple(map(frozen.resolve, words))
    key = (folder, in_copy(source, frozen), words, in_source_only, first_syntax)
    known = _read_in.setdefault(frozen, {})
    if key not in known:
        known[key] = _read(*key)
    return known[key]


def _read(
    folder: Path, source: SourceKey, words: Sequence[str], in_source_only: bool, first_syntax: bool
) -> Sources:
    parse = partial(MarkedProject.parse, first_syntax=first_syntax)
    headers = [folder / name for name in _header_folders(words)]
    main = single_file(folder, source)
    if main is None:
        files = _with_includes(listed_files(folder, source), folder, headers)
        return Sources(folder, parse(files), None)
    files = _with_includes([main], main.parent, headers)
    if in_source_only:
        return Sources(main.parent, parse({main.name: files[main.name]}), main, True)
    named = [
        path
        for path in (folder / word for word in words[1:])
        if language_of(path.name) not in ("other", "python") and os.path.isfile(path)
    ]
    others = _with_includes(named, main.parent, headers)
    project = parse(_with_includes([main, *named], main.parent, headers))
    is_alone = main.name not in others and all(m.file == main.name for m in project.markers)
    return Sources(main.parent, project, main, is_alone or not project.markers)


def in_copy(source: SourceKey, copy: Checkout) -> SourceKey:
    """Point each absolute path, or the folder in front of a pattern, at a copy."""

    def moved(entry: str) -> str:
        fixed = entry if copy.resolve(entry) != entry else pattern_folder(entry)
        return copy.resolve(fixed) + entry[len(fixed) :]

    return moved(source) if isinstance(source, str) else tuple(map(moved, source))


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
        matches = sorted(
            islice(matching(folder, entry, code_only=True), MAX_SOURCE_FILES + 1),
            key=lambda path: path.parts,
        )
        if len(matches) > MAX_SOURCE_FILES:
            raise InputError(f"{entry!r} under source has over {MAX_SOURCE_FILES:,} files.")
        if not matches:
            raise InputError(f"{entry!r} under source matches no source file in {folder}.")
        found |= dict.fromkeys(matches)
    if not found:
        raise InputError('source is an empty list. Name the files, as in source = ["src"].')
    return list(found)


def _with_includes(
    sources: Sequence[Path], home: Path, headers: Sequence[Path]
) -> dict[str, bytes]:
    """Read these files and all that they reach, by their paths from `home`."""

    def read(path: Path) -> bytes:
        return read_source(path, any_bytes=len(sources) > 1 or path != sources[0])

    contents = read_reached(sources, Reach.MARKERS, read, headers=headers)
    return {os.path.relpath(path, home): content for path, content in contents.items()}


def _header_folders(words: Sequence[str]) -> Iterator[str]:
    for word, following in pairwise([*words, ""]):
        if flag := _INCLUDE_FLAG.fullmatch(word):
            yield flag[1] or following
