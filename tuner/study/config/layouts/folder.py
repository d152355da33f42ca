"""The files of a folder that may belong to a bot, and a program that is found among them."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from tuner.project import rules
from tuner.project.walk import Tree

MAX_READ_BYTES = 2_000_000
_NOT_THE_BOT = re.compile(
    r"(?i)(?:^|[/_.-])(?:tests?|conftest|setup|referee|play_game|examples?|docs?|benches|vendor"
    r"|third_party)(?:$|[/_.-])"
)


class FoundBot(NamedTuple):
    """A program, with the keys of its `[bot]` table."""

    name: str
    file: str
    """The build file or the source by which it was found."""
    source: str | list[str]
    build: str | None
    run: str


class ProjectFolder:
    """A folder's files by their relative paths, without tests, referees and build output."""

    def __init__(self, folder: Path, not_bots: Collection[str]) -> None:
        self.root = folder.resolve()
        tree = Tree(self.root, builds=True)
        tree.walk(self.root)
        ignored = tuple(f"{os.path.relpath(self.root / path, self.root)}/" for path in not_bots)
        paths = sorted(os.path.relpath(path, self.root) for path in tree.files_in(self.root))
        self.files = [
            path
            for path in paths
            if not _NOT_THE_BOT.search(path) and not f"{path}/".startswith(ignored)
        ]

    def named(self, *names: str) -> list[str]:
        return [path for path in self.files if rules.name_of(path) in names]

    def code(self, *languages: str, under: str = ".") -> list[str]:
        """Return the sources in these languages, in a folder and its subfolders."""
        start = "" if under == "." else f"{under}/"
        return [
            path
            for path in self.files
            if path.startswith(start) and rules.language_of(path) in languages
        ]

    def text(self, path: str) -> str:
        """Return the start of a file, with plain line ends. One that cannot be read is empty."""
        try:
            with (self.root / path).open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(MAX_READ_BYTES)
        except OSError:
            return ""


def folder_of(path: str) -> str:
    return str(PurePath(path).parent)


def joined(*parts: str) -> str:
    return os.path.normpath(PurePath(*parts))


def as_source(files: Iterable[str], under: str = ".") -> str | list[str]:
    """Return a short `source` that holds these files of a folder, and will hold new ones."""
    if under != ".":
        return under
    entries = sorted(
        {path.partition("/")[0] if "/" in path else f"*{rules.suffix_of(path)}" for path in files}
    )
    return entries[0] if len(entries) == 1 else entries
