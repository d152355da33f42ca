"""List the files that could be frozen: a walk that is bounded, and keeps symbolic links."""

import os
from collections import deque
from itertools import islice
from pathlib import Path

from tuner.core.files import LOGS_MARK, cache_root, names_in
from tuner.external.bots import file_kinds

MAX_FOLDER_ENTRIES = 10_000
"""A subfolder with more entries is not entered."""
MAX_ENTRIES = 50_000
"""Once this many entries are listed, no more subfolders are entered."""
MAX_LINK_DEPTH = 40
MAX_PEEKED = 100


def is_output(name: str) -> bool:
    """Whether a name is that of a log or a replay, or of a folder for them."""
    is_private = name[0] == "." or name in file_kinds.PACKAGE_FOLDERS or file_kinds.is_secret(name)
    return not is_private and file_kinds.stays_live(name)


def is_live(folder: Path, name: str) -> bool:
    """Whether an entry is read where it lies. A `log` or `replay` folder of sources is code."""
    if not is_output(name):
        return file_kinds.stays_live(name)
    return not any(map(file_kinds.is_source, islice(names_in(folder / name), MAX_PEEKED)))


class Listing:
    """The files, links and folders found so far, by their real, absolute paths."""

    def __init__(self, project: Path, builds: bool) -> None:
        self.project = project
        self.files: dict[str, None] = {}
        self.links: dict[str, str] = {}
        self.entries: dict[str, list[str]] = {}
        """Each entered folder's names, without those that a build makes again."""
        self.too_large: list[str] = []
        """The folders that the limits kept it out of."""
        self._builds = builds
        self._seen = 0

    def follow(self, path: Path, depth: int = 0) -> Path | None:
        """Return the real path, noting each link on the way. None if it must stay where it is."""
        if depth > MAX_LINK_DEPTH or not os.path.exists(path):
            return None
        real = Path("/")
        for part in path.parts[1:]:
            real = real.parent if part == ".." else real / part
            if real.is_symlink():
                if file_kinds.is_installed(real.parent, self.project):
                    return None
                if (target := self.follow(real.parent / real.readlink(), depth + 1)) is None:
                    return None
                self.links[str(real)] = str(target)
                real = target
        if file_kinds.is_installed(real, self.project) or file_kinds.is_secret(real.name):
            return None
        return real

    def walk(self, root: Path) -> None:
        """Add a folder and its subfolders, the nearest first."""
        waiting = deque([root])
        while waiting:
            folder = waiting.popleft()
            if str(folder) in self.entries or folder == cache_root():
                continue
            if folder == root or not file_kinds.is_environment(folder):
                waiting += self._enter(folder, None if folder == root else MAX_FOLDER_ENTRIES)

    def _enter(self, folder: Path, limit: int | None) -> list[Path]:
        """Add one folder's files, and return its subfolders."""
        if limit and self._seen > MAX_ENTRIES:
            self.too_large.append(str(folder))
            return []
        try:
            with os.scandir(folder) as scan:
                found = sorted(islice(scan, limit and limit + 1), key=lambda entry: entry.name)
        except OSError:
            return []
        if limit and len(found) > limit:
            self.too_large.append(str(folder))
            return []
        self._seen += min(len(found), MAX_FOLDER_ENTRIES)
        siblings = {entry.name for entry in found}
        if limit and LOGS_MARK in siblings:
            return []
        names = self.entries[str(folder)] = []
        folders = []
        for entry in found:
            name = entry.name
            if name == "__pycache__" or is_live(folder, name):
                continue
            if file_kinds.is_database(name, siblings):
                continue
            if self._builds and file_kinds.is_build_output(folder / name, siblings):
                continue
            names.append(name)
            if entry.is_file(follow_symlinks=False):
                self.files[entry.path] = None
            elif entry.is_dir(follow_symlinks=False):
                folders.append(Path(entry.path))
            elif entry.is_symlink() and (real := self.follow(Path(entry.path))):
                if real.is_file():
                    self.files[str(real)] = None
                elif not folder.is_relative_to(real):
                    folders.append(real)
        return folders
