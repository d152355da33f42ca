"""A candidate's own copy of the project, in which it is built.

What a build may write to is copied, so that it never writes through a link into the user's tree.
Old build output is left out, so that none is taken for fresh. The rest is linked.
"""

import os
import shutil
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from tuner.core.files import cache_root, names_in
from tuner.external.bots.spec import CommandSpec
from tuner.project import rules

PARENT_LEVELS = 3
"""How many folders above the project can be reached with `..`."""
MAX_ENTRIES = 2000
"""How many entries of one folder are looked at. A subfolder with more is linked whole."""
MAX_COPIED_ENTRIES = 10_000
MAX_COPIED_BYTES = 1 << 20
"""A larger file is linked, unless it is a source."""
_LINKED_FOLDERS = frozenset({".git", ".hg", ".svn", "logs", "replays", *rules.PACKAGE_FOLDERS})


class Layout:
    """Where the project's files lie in a copy, and which are copied or linked."""

    def __init__(self, spec: CommandSpec) -> None:
        assert spec.sources is not None
        self._spec, self._folder = spec, spec.folder.resolve()
        home, project = spec.sources.home, spec.sources.project
        self._sources = {file: (home / file).resolve() for file in project.files}
        self._top = Path(os.path.commonpath([self._folder, *self._sources.values()]))
        self._root = [self._top, *self._top.parents][: PARENT_LEVELS + 1][-1]
        self._own = {*self._sources.values()}
        self._ways = {
            self._folder,
            *(up for path in (self._folder, *self._own) for up in path.parents),
        }
        self._classes = {f"{path.stem}.class" for path in self._own}
        self._folders: list[Path] = []
        self._copied: list[Path] = []
        self._links: dict[Path, Path] = {}
        self._plan()

    def place(self, path: Path, copy: Path) -> Path:
        """Where a path of the project lies in a copy."""
        return copy / "project" / path.resolve().relative_to(self._root)

    def moved(self, word: str, copy: Path) -> str:
        """A command's word, with its absolute paths into the project leading to the copy."""
        if self._top == self._top.parent:
            return word
        return word.replace(str(self._top), str(self.place(self._top, copy)))

    def create(self, copy: Path) -> None:
        """Make a copy, except for the sources."""
        base = copy / "project"
        for folder in self._folders:
            (base / folder.relative_to(self._root)).mkdir()
        for path in self._copied:
            with suppress(FileNotFoundError, PermissionError):
                place = shutil.copy(path, base / path.relative_to(self._root))
                os.utime(place, (10**9 + 60 * rules.is_source(path.name),) * 2)
        for path, target in self._links.items():
            place = base / path.relative_to(self._root)
            is_inside = target != path and target.is_relative_to(self._top)
            place.symlink_to(os.path.relpath(target, path.parent) if is_inside else target)

    def write_sources(self, copy: Path, contents: Mapping[str, bytes]) -> None:
        """Write the sources that the copy lacks, or has with another content."""
        for file, path in self._sources.items():
            place = copy / "project" / path.relative_to(self._root)
            if not os.path.isfile(place) or place.read_bytes() != contents[file]:
                place.write_bytes(contents[file])
                is_run = path == (self._spec.main and self._spec.main.resolve())
                place.chmod(0o700 if is_run or os.access(path, os.X_OK) else 0o600)

    def _plan(self) -> None:
        waiting = deque([self._root])
        while waiting:
            self._folders.append(folder := waiting.popleft())
            names = _first_names(folder)
            names |= {path.name for path in (*self._ways, *self._own) if path.parent == folder}
            is_project = folder.is_relative_to(self._folder) or not (
                self._folder.is_relative_to(folder)
            )
            for path in (folder / name for name in sorted(names - {"", "__pycache__"})):
                real = Path(os.path.realpath(path))
                if path in self._own or self._is_output(path, names):
                    continue
                if path in self._ways:
                    waiting.append(path)
                elif real != path and real.is_relative_to(self._top):
                    self._links[path] = real
                elif not is_project or not self._is_copied(path, names):
                    self._links[path] = path
                else:
                    (waiting if path.is_dir() else self._copied).append(path)

    def _is_output(self, path: Path, siblings: set[str]) -> bool:
        if not self._spec.build or path in self._ways:
            return False
        if path.name in self._classes or rules.is_build_output(str(path), siblings):
            return True
        if not self._spec.runs_in_copy or not os.path.isfile(path) or not os.access(path, os.R_OK):
            return False
        if not any(path == (self._folder / word).absolute() for word in run_paths(self._spec)):
            return False
        with path.open("rb") as file:
            return path.suffix == ".jar" or rules.is_native(file.read(4))

    def _is_copied(self, path: Path, siblings: set[str]) -> bool:
        name, builds = path.name, bool(self._spec.build)
        if rules.is_secret(name) or rules.is_database(name, siblings):
            return False
        if len(self._copied) + len(self._folders) > MAX_COPIED_ENTRIES:
            return False
        if os.path.isfile(path):
            is_small = path.stat().st_size <= MAX_COPIED_BYTES
            return rules.is_source(name) or (builds and (is_small or os.access(path, os.X_OK)))
        if not self._spec.runs_in_copy or not os.path.isdir(path):
            return False
        is_foreign = name in _LINKED_FOLDERS or rules.is_environment(path)
        if is_foreign or path.resolve() == cache_root() or path.resolve() in path.parents:
            return False
        return len(_first_names(path)) < MAX_ENTRIES and (builds or not path.is_symlink())


@lru_cache(maxsize=32)
def layout_of(spec: CommandSpec) -> Layout:
    return Layout(spec)


def run_paths(spec: CommandSpec) -> Iterator[str]:
    """The words of the run command, as paths from the project's folder."""
    return (word.removeprefix("{dir}/") for word in spec.run)


def _first_names(folder: Path) -> set[str]:
    return set(islice(names_in(folder), MAX_ENTRIES))
