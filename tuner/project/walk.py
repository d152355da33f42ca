"""Walk folders: the user's, to find what could be stored, and a copy, to see what is in it."""

import fnmatch
import glob
import logging
import os
import re
import stat
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from functools import cache
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from tuner.core.errors import InputError
from tuner.core.files import LOGS_MARK, cache_root, names_in
from tuner.project import rules

log = logging.getLogger(__name__)
Item = TypeVar("Item")

MAX_FOLDER_ENTRIES = 10_000
"""A subfolder with more entries is crowded, and is not entered."""
MAX_ENTRIES = 50_000
"""Once this many entries are listed, every further subfolder counts as crowded."""
MAX_SEARCHED_ENTRIES = 500_000
"""A pattern that searches more entries is refused, and so is a pinned folder that holds more."""
MAX_LINK_DEPTH = 40
MAX_PEEKED = 100
PROGRESS_SECONDS = 3.0


class Tree:
    """What has been found in the user's folders so far, by real, absolute paths."""

    def __init__(self, project: Path, builds: bool) -> None:
        self.project = project
        self.files: set[str] = set()
        self.links: dict[str, str] = {}
        self.folders: set[str] = set()
        """The folders that were entered."""
        self.installed: set[str] = set()
        self.held_back: set[str] = set()
        """Hidden entries, secrets, logs and build output, which need a reason to be included."""
        self.build_folders: set[str] = set()
        """Those that were entered, since the bot has no build and may run from there."""
        self.crowded: list[str] = []
        self._builds = builds
        self._seen = 0
        closed = (*rules.common_folders(), *map(Path, rules.SYSTEM_FOLDERS), cache_root())
        self._closed = set(map(str, closed)) - {str(project)}
        self._installed_folder = cache(lambda path: rules.installed_folder(path, project))

    def follow(self, path: Path, depth: int = 0) -> Path | None:
        """Return the real path, noting each link on the way. None if it is missing or installed."""
        if depth > MAX_LINK_DEPTH or not os.path.exists(path):
            return None
        real = Path("/")
        for part in path.parts[1:]:
            real = real.parent if part == ".." else real / part
            if real.is_symlink():
                if self._note_if_installed(real.parent):
                    return None
                if (target := self.follow(real.parent / real.readlink(), depth + 1)) is None:
                    self.installed.add(str(real))
                    return None
                self.links[str(real)] = str(target)
                real = target
        return None if self._note_if_installed(real) else real

    def real_file(self, path: str) -> str | None:
        """Return a file's real path as `follow` does, but quickly where no link is on the way."""
        plain = os.path.normpath(path)
        if plain in self.files and (plain == path or not self.links):
            return plain
        real = self.follow(Path(path))
        return str(real) if real and real.is_file() else None

    def walk(self, root: Path) -> None:
        """Add a folder and its subfolders, the nearest first, but no common or system folder."""
        waiting = deque([str(root)])
        while waiting:
            folder = waiting.popleft()
            if folder in self.folders or folder in self._closed:
                continue
            if folder == str(root):
                waiting += self._enter(folder, None)
            elif rules.is_environment(folder):
                self.installed.add(folder)
            else:
                waiting += self._enter(folder, MAX_FOLDER_ENTRIES)

    def files_in(self, folder: str | Path) -> list[str]:
        start = f"{folder}/"
        return [path for path in self.files if path.startswith(start)]

    def _note_if_installed(self, path: Path) -> bool:
        if folder := self._installed_folder(path):
            self.installed.add(str(folder))
        return folder is not None

    def _enter(self, folder: str, limit: int | None) -> list[str]:
        """Add one folder's files, and return its subfolders."""
        is_full = limit and self._seen > MAX_ENTRIES
        found = [] if is_full else entries_of(folder, limit and limit + 1)
        if is_full or (limit and len(found) > limit):
            self.crowded.append(folder)
            return []
        self._seen += min(len(found), MAX_FOLDER_ENTRIES)
        siblings = {entry.name for entry in found}
        if limit and LOGS_MARK in siblings:
            return []
        self.folders.add(folder)
        subfolders = []
        for entry in found:
            if not self._is_plain(entry, siblings):
                continue
            if entry.is_file(follow_symlinks=False):
                self.files.add(entry.path)
            elif entry.is_dir(follow_symlinks=False):
                subfolders.append(entry.path)
                if rules.is_build_folder(entry.path, siblings):
                    self.build_folders.add(entry.path)
            elif entry.is_symlink() and (real := self.follow(Path(entry.path))):
                if rules.is_secret(real.name):
                    self.held_back.add(entry.path)
                elif real.is_file():
                    self.files.add(str(real))
                elif not Path(folder).is_relative_to(real):
                    subfolders.append(str(real))
        return subfolders

    def _is_plain(self, entry: os.DirEntry[str], siblings: set[str]) -> bool:
        """Return whether an entry is listed without a reason. If not, note what it is."""
        name, is_folder = entry.name, os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
        if name[0] in "._" and rules.NEVER_STORED.match_file(name):
            return False
        if rules.is_database(name, siblings):
            return False
        if name in rules.PACKAGE_FOLDERS or (name[0] == "." and rules.is_environment(entry.path)):
            self.installed.add(entry.path)
            return False
        is_made = self._builds and rules.is_build_output(entry.path, siblings, is_folder=is_folder)
        if is_made or is_held_back(entry.path):
            self.held_back.add(entry.path)
            return False
        return True


def is_held_back(path: str) -> bool:
    """Return whether an entry is hidden, secret or output. A `log` folder of sources is code."""
    name = rules.name_of(path)
    if rules.is_output(name):
        return not any(map(rules.is_source_to_ids, islice(names_in(path), MAX_PEEKED)))
    return name[0] == "." or rules.is_secret(name)


def file_status(path: str) -> os.stat_result | None:
    """Return the status of what a path leads to, or None if there is nothing."""
    try:
        return os.stat(path)  # noqa: PTH116 - Many times faster than a Path.
    except (OSError, ValueError):
        return None


def is_plain_file(path: str | Path) -> bool:
    """Return whether a path leads to a file that has an end, unlike a pipe or the kernel's."""
    if not (status := file_status(str(path))) or not stat.S_ISREG(status.st_mode):
        return False
    return status.st_size > 0 or not rules.KERNEL_FILE.match(os.path.realpath(path))


def entries_of(folder: str | Path, limit: int | None = None) -> list[os.DirEntry[str]]:
    """Return a folder's entries by name. One that cannot be read has none."""
    with suppress(OSError), os.scandir(folder) as scan:
        return sorted(islice(scan, limit), key=attrgetter("name"))
    return []


def stamps_in(folder: str | Path, limit: int | None = None) -> dict[str, tuple[int, int]]:
    """Return the size and time of each file below a folder. Links and caches are passed over.

    Raises InputError past `limit` entries.
    """
    stamps, waiting, start = {}, [str(folder)], len(f"{folder}/")
    entries = _Lister(f"The folder {folder}", limit).entries
    while waiting:
        for entry in entries(waiting.pop()):
            if entry.is_dir(follow_symlinks=False):
                if not rules.NEVER_STORED.match_file(entry.name):
                    waiting.append(entry.path)
            elif entry.is_file(follow_symlinks=False):
                try:
                    status = entry.stat()
                except FileNotFoundError:
                    continue
                stamps[entry.path[start:]] = status.st_size, status.st_mtime_ns
    return stamps


def matching(folder: Path, entry: str, *, code_only: bool = False) -> Iterator[Path]:
    """Yield the files that a path or a pattern stands for. A folder stands for all in it.

    With `code_only`, a folder or a pattern that ends in `*` stands for sources only, and no
    wildcard enters build output or installed software. Raises InputError if it is too wide.
    """
    entry = os.path.expanduser(entry)
    if os.path.isfile(path := folder / entry):
        yield path
        return
    if not os.path.isdir(path) and not glob.has_magic(entry):
        return
    start = entry if os.path.isdir(path) else pattern_folder(entry)
    pattern = "**" if start == entry else entry.removeprefix(start)
    real = Path(os.path.realpath(folder / start))
    if pattern in ("**", "**/*") and rules.is_common_folder(real) and real != folder.resolve():
        raise InputError(f"{entry!r} stands for all of {real}. Name the bot's own files in it.")
    lister = _Lister(repr(entry), MAX_SEARCHED_ENTRIES, code_only)
    for found in lister.files(str(folder / start), [*filter(None, pattern.split("/"))]):
        if code_only:
            is_wanted = rules.is_source(found) or not pattern.endswith("*")
        else:
            is_wanted = "__pycache__" not in found.removeprefix(str(folder))
        if is_wanted:
            yield Path(found)


class _Lister:
    """Lists folders, and raises InputError once they have held more than `limit` entries."""

    def __init__(self, subject: str, limit: int | None, code_only: bool = False) -> None:
        self._subject, self._limit, self._code_only = subject, limit, code_only
        self._seen = 0

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        found = entries_of(folder, self._limit and self._limit + 1)
        self._seen += len(found)
        if self._limit and self._seen > self._limit:
            raise InputError(
                f"{self._subject} takes in over {self._limit:,} files and folders. Name fewer, "
                "or play in your own folder with files = []."
            )
        return found

    def files(self, folder: str, parts: list[str], above: tuple[str, ...] = ()) -> Iterator[str]:
        """Yield the files that match a pattern's parts, as `glob` does, but follow no loop."""
        part, *rest = parts
        if not glob.has_magic(part):
            if rest:
                yield from self.files(f"{folder}/{part}", rest)
            elif os.path.isfile(f"{folder}/{part}"):
                yield f"{folder}/{part}"
            return
        real = os.path.realpath(folder)
        if real in above or rules.KERNEL_FILE.match(real):
            return
        if part == "**":
            yield from self.files(folder, rest or ["*"])
        entries = self.entries(folder)
        siblings = {entry.name for entry in entries}
        for entry in entries:
            if (entry.name[0] == "." and part[0] != ".") or not fnmatch.fnmatch(entry.name, part):
                continue
            if part != "**" and not rest:
                if os.path.isfile(entry):
                    yield entry.path
            elif os.path.isdir(entry) and self._is_entered(entry, siblings):
                if part == "**":
                    yield from self.files(entry.path, parts, (*above, real))
                else:
                    yield from self.files(entry.path, rest)

    def _is_entered(self, folder: os.DirEntry[str], siblings: set[str]) -> bool:
        if self._code_only:
            is_made = rules.is_build_output(folder.path, siblings)
            return not is_made and not rules.holds_packages(folder.path)
        return True


def pattern_folder(entry: str) -> str:
    """Return the folders in front of a pattern's first wildcard, or a plain path whole."""
    return re.split(r"[^/]*[*?[]", entry)[0]


def with_progress(files: Iterable[Item], doing: str) -> Iterator[Item]:
    """Yield the files, and say every few seconds how far the work on them has come."""
    said = time.monotonic()
    for done, file in enumerate(files):
        if time.monotonic() - said > PROGRESS_SECONDS:
            total = f"of {len(files):,}" if isinstance(files, Sized) else "so far"
            log.warning(f"{doing} the bot's files: {done:,} {total}.")
            said = time.monotonic()
        yield file
