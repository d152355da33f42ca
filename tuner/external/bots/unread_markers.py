"""Markers in a bot's folder that its `source` does not lead to, and that would go unnoticed.

Only the compiler or a build script knows every file of a bot. So such markers are named, not tuned.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.param_names import array_of
from tuner.core.wording import name_list
from tuner.external.bots.markers.project import read_source
from tuner.external.bots.markers.scan import find_markers
from tuner.external.bots.markers.tokens import TYPED
from tuner.external.bots.sources import Sources
from tuner.project.rules import language_of


def unread_notice(
    folder: Path, paths: Iterable[str], bot: Sources, others: Sequence[Sources]
) -> str:
    """Name the files that may be the bot's and have markers that no player reads, if any do.

    `paths` are the project's files, from `folder`.
    """
    read = {
        os.path.normpath(f"{one.home}/{file}")
        for one in (bot, *others)
        for file in one.project.files
    }
    unread = [
        path for path in paths if f"{folder}/{path}" not in read and not path.startswith("../")
    ]
    known = {_plain_name(param.name) for param in bot.project.params}
    places = [
        place
        for path in _related_files(unread, bot)
        if (place := _first_new_marker(folder / path, folder, known))
    ]
    if not places:
        return ""
    return (
        "These markers are not tuned, since source does not lead to their files: "
        f"{name_list(places)}. If they are the bot's, make source under [bot] "
        "a folder or a list that holds them."
    )


def _related_files(paths: Iterable[str], bot: Sources) -> list[str]:
    """Return the code in the bot's languages. A script counts only if a source has its name."""
    files = bot.project.files
    languages = {_family(name) for name in files} - {"other"}
    code = [path for path in paths if _family(path) in languages]
    words = (
        {word for text in files.values() for word in re.findall(rb"[\w-]+", text)} if code else ()
    )
    return [
        path for path in code if _family(path) in TYPED or os.fsencode(Path(path).stem) in words
    ]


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
