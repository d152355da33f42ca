"""Markers in a bot's folder that its `source` does not lead to, and that would go unnoticed.

Only the compiler or a build script knows every file of a bot. So such markers are named, not tuned.
"""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.param_names import array_of
from tuner.core.wording import name_list
from tuner.external.bots import file_kinds
from tuner.external.bots.markers.project import read_source
from tuner.external.bots.markers.scan import find_markers
from tuner.external.bots.markers.tokens import TYPED, language_of
from tuner.external.bots.sources import Sources
from tuner.external.program_files import GENERATED_FOLDERS, MAX_FOLDERS


def unread_notice(folder: Path, own: Sources, others: Sequence[Sources]) -> str:
    """Name the files that may be the bot's and have markers that no player reads. Else empty."""
    read = {(each.home / f).resolve() for each in (own, *others) for f in each.project.files}
    known = {_plain_name(param.name) for param in own.project.params}
    places = [
        place
        for path in _related_files(folder, own)
        if path.resolve() not in read and (place := _first_new_marker(path, folder, known))
    ]
    if not places:
        return ""
    return (
        "These markers are not tuned, since source does not lead to their files: "
        f"{name_list(places)}. If they are the bot's, make source under [bot] "
        "a folder or a list that holds them."
    )


def _related_files(folder: Path, own: Sources) -> Iterator[Path]:
    """The folder's code in the bot's languages. A script counts only if a source has its name."""
    files = own.project.files
    languages = {_family(name) for name in files} - {"other"}
    words = {word for content in files.values() for word in re.findall(rb"[\w-]+", content)}
    for parent, folders, names in islice(os.walk(folder), MAX_FOLDERS):
        folders[:] = sorted(
            name
            for name in folders
            if name[0] != "." and name not in GENERATED_FOLDERS
            if not file_kinds.is_environment(Path(parent, name))
        )
        for path in (Path(parent, name) for name in sorted(names)):
            language = _family(path.name)
            is_related = language in TYPED or os.fsencode(path.stem) in words
            if language in languages and is_related and path.is_file():
                yield path


def _first_new_marker(path: Path, folder: Path, known: set[str]) -> str:
    """Where a file marks a name that the bot does not. An old copy of the bot has none."""
    name = os.path.relpath(path, folder)
    try:
        content = read_source(path)
    except InputError:
        return ""
    try:
        markers = find_markers(name, content)
    except InputError:  # Something in it looks like a marker.
        return name
    new = (marker for marker in markers if _plain_name(marker.param.name) not in known)
    return next((f"{name}:{marker.line}" for marker in new), "")


def _family(name: str) -> str:
    return "cpp" if (language := language_of(name)) == "c" else language


def _plain_name(name: str) -> str:
    """A parameter's name without its file's label and its index."""
    return array_of(name).rpartition(".")[2]
