"""Take a manifest: decide of each path whether it is stored, installed, pinned or absent."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property, reduce
from operator import or_
from pathlib import Path

from tuner.core.wording import name_list
from tuner.project import rules, surroundings
from tuner.project.digests import Contents
from tuner.project.manifest import READS_FILES, File, Manifest, Pin, Role, pin_of, with_parents
from tuner.project.needs import IdFiles, Needs
from tuner.project.uses import Uses
from tuner.project.walk import MAX_FOLDER_ENTRIES, file_status, with_progress

MAX_FILES = 10_000
MAX_BYTES = 200_000_000
"""Past either limit, the largest things are pinned. Sources and named files never are."""
MAX_FILE_BYTES = 800_000_000
"""A larger file is pinned even if it is named, since SQLite holds no value over 1 GB."""
READABLE_BY_OTHERS = stat.S_IRGRP | stat.S_IROTH


def take_manifest(needs: Needs) -> Manifest:
    """Seal a bot's files as they are now. Its `read` reads the user's own files."""
    return _Selection(needs).manifest()


class _Selection:
    """The state of one choice of files. Paths are real and absolute until `manifest` ends."""

    def __init__(self, needs: Needs) -> None:
        self._needs = needs
        self._found = found = IdFiles(needs)
        self._tree = found.tree
        self._status = cache(file_status)
        self._id_links = set(self._tree.links)
        self._counted = self._id_files()
        self._uses = Uses(found)
        self._contents = Contents(found.origin)

    def manifest(self) -> Manifest:
        found, uses, relative = self._found, self._uses, self._found.relative
        near = {path for path in self._near_files() - uses.used if self._status(path)}
        used = {path for path in uses.used if self._status(path)}
        unstorable = uses.unstorable - self._tracked - uses.named
        private = {path for path in used if self._is_private(path)}
        needed = (private & (uses.named | uses.unstorable)) | uses.read_by_code(private)
        needed |= {path for path in private if path.startswith(uses.named_folders)}
        near = {path for path in near if not self._is_private(path)}
        stored, too_large = self._within_limits(used - private - unstorable, near)
        roles: dict[str, Role] = {path: "used" if path in used else "near" for path in stored}
        roles |= dict.fromkeys(self._far_files(stored, used | near), "far")

        files = {}
        for path in with_progress(sorted(roles), "Reading"):
            if file := self._file(path, roles[path]):
                files[relative(path)] = file
        pinned = needed | (unstorable & used) | too_large
        pins = {relative(path): self._pin(path, path in used) for path in sorted(pinned)}
        is_hashed = self._fits(uses.absolute)
        for path in sorted(uses.absolute):
            with suppress(OSError):
                pins[path.removeprefix(self._needs.root)] = pin_of(path, is_hashed=is_hashed)
        self._contents.save_digests()

        entered = (f for f in self._tree.folders if self._is_whole and self._is_near(f"{f}/"))
        folders = {*map(relative, uses.folders), *map(relative, entered)}
        folders -= with_parents(files) - {path for path in folders if path.endswith("..")}
        present = with_parents([*files, *pins, *folders, "."])
        links = {
            relative(link): relative(target) for link, target in sorted(self._tree.links.items())
        }
        links = {link: to for link, to in links.items() if to in present and to != link}
        installed = {relative(path) for path in self._tree.installed if not self._is_system(path)}
        return Manifest(
            str(found.origin),
            files,
            links,
            left_out=self._notice(too_large),
            read=self._contents.read,
            pins=pins,
            installed=sorted((installed | found.referee_output) - links.keys() - present),
            folders=sorted(folders - {"."}),
            spare_links=sorted(links.keys() - set(map(relative, self._id_links))),
            programs={word: relative(path) for word, path in uses.programs.items()},
            python_path=[*map(relative, uses.python_path)],
        )

    def _id_files(self) -> set[str]:
        """Return the files of the player's id. Past the limits, those are the ones that fit."""
        found = self._found
        counted, inside = set(found.counted), f"{found.folder}/"
        spare = {path for path in self._tree.files if path.startswith(inside)} - counted
        if self._fits(counted | spare):
            return counted
        wanted = [*(counted - found.required), *filter(rules.is_source_to_ids, spare)]
        wanted.sort(key=lambda p: (not rules.is_source_to_ids(p), p in spare, self._size(p), p))
        return found.required | (counted & self._fitting(wanted, MAX_FILES, MAX_BYTES))

    @cached_property
    def _is_whole(self) -> bool:
        """Whether the whole project is stored.

        Loaded code that reads no data works in the user's folder, and so needs only itself.
        """
        needs, found = self._needs, self._found
        if not needs.whole_folder or rules.is_common_folder(found.origin):
            return False
        return not needs.is_loaded or any(
            not path.endswith(".py")
            or b"__file__" in found.text(path)
            or READS_FILES.search(found.text(path))
            for path in self._uses.used
        )

    @cached_property
    def _tracked(self) -> set[str]:
        """What git tracks, less logs and installed packages."""
        found, paths = self._found, self._needs.tracked
        if paths is None:
            paths = surroundings.tracked_files(found.origin) if self._is_whole else []

        @cache
        def is_entered(folder: str) -> bool:
            if found.folder.is_relative_to(folder or "/") or folder in self._tree.folders:
                return True
            parent, _, name = folder.rpartition("/")
            is_left_out = rules.is_output(name) or rules.NEVER_STORED.match_file(name)
            return not is_left_out and not rules.holds_packages(folder) and is_entered(parent)

        places = (os.path.normpath(f"{found.folder}/{path}") for path in paths)
        return {path for path in places if is_entered(path.rpartition("/")[0])}

    @cached_property
    def _near_starts(self) -> tuple[str, ...]:
        return tuple(f"{folder}/".removeprefix(self._needs.root) for folder in self._uses.near)

    def _is_near(self, path: str) -> bool:
        return path.removeprefix(self._needs.root).startswith(self._near_starts)

    def _is_system(self, path: str) -> bool:
        return rules.is_system(path, self._found.origin) and not self._is_near(path)

    def _near_files(self) -> set[str]:
        """Return the files of the study's folder and its workspace, less build output."""
        if not self._is_whole:
            return self._uses.spare
        tree, relative = self._tree, self._found.relative
        hidden = {
            p for p in self._tracked - tree.files if "/." in f"/{relative(p).replace('../', '')}"
        }
        files = set(filter(self._is_near, tree.files | hidden))
        for link, target in tree.links.items():
            if self._is_near(link) and not self._is_near(target):
                files.update([target] if target in tree.files else tree.files_in(target))
        made = tuple(f"{folder}/" for folder in tree.build_folders)
        kept = {path for path in files if not path.startswith(made) and not self._is_built(path)}
        return kept | self._uses.spare

    def _is_built(self, path: str) -> bool:
        """Return whether a file that nothing names is a compiled program, which a build makes."""
        if not self._needs.builds or rules.suffix_of(path) or path in self._tracked:
            return False
        with suppress(OSError), open(path, "rb") as file:  # noqa: PTH123
            return os.access(path, os.X_OK) and rules.is_native(file.read(4))
        return False

    def _far_files(self, stored: set[str], decided: set[str]) -> set[str]:
        """Return the other files that git tracks, the nearest first, as far as they fit."""
        paths = [path for path in self._tracked - decided if not self._is_near(path)]
        paths = [path for path in paths if not rules.is_output(rules.name_of(path))]
        paths.sort(key=lambda path: (self._found.relative(path).count("../"), path))
        files = []
        for path in paths[:MAX_FILES]:
            if os.path.islink(path):
                self._tree.follow(Path(path))
            elif self._status(path) and not self._is_private(path):
                files.append(path)
        files.sort(key=self._size)
        return self._fitting(
            files, MAX_FILES - len(stored), MAX_BYTES - sum(map(self._size, stored))
        )

    @cached_property
    def _readers(self) -> int:
        """Who besides their owner may read the bot's sources, as bits of a mode."""
        found = self._found
        sources = found.required or set(filter(rules.is_source, found.mentioned))
        return self._readers_of(sources) if sources else self._study_readers

    @cached_property
    def _study_readers(self) -> int:
        """Who may read the study file or the referee. Without either, anybody."""
        paths = list(filter(os.path.isfile, self._found.not_own))
        return self._readers_of(paths) if paths else READABLE_BY_OTHERS

    def _readers_of(self, paths: Iterable[str]) -> int:
        return reduce(or_, map(self._mode, paths))

    def _mode(self, path: str) -> int:
        """Return who else may read a file, given the folders between it and the study's too."""
        status, folder = self._status(path), path.rpartition("/")[0]
        mode = status.st_mode & READABLE_BY_OTHERS if status else 0
        return mode & self._mode(folder) if folder.startswith(f"{self._found.folder}/") else mode

    def _is_private(self, path: str) -> bool:
        """Return whether a file is on the list of secrets, or more private than the sources.

        One that nothing names must be as public as the study file too.
        """
        *folders, name = self._found.relative(path).split("/")
        if path in self._tree.held_back:  # It may be a link to a secret.
            name = name if rules.is_secret(name) else Path(path).resolve().name
        is_in_secret_folder = any(map(rules.is_secret, folders)) and not rules.is_source(name)
        readers = self._readers if path in self._uses.used else self._readers | self._study_readers
        return rules.is_secret(name) or is_in_secret_folder or bool(readers & ~self._mode(path))

    def _within_limits(self, used: set[str], near: set[str]) -> tuple[set[str], set[str]]:
        """Return the files to store, and those that are too large to."""
        every = used | near
        if self._fits(every):
            return every, set()
        kept = {path for path in every if path in self._uses.named or rules.is_source(path)}
        kept = {path for path in kept if self._size(path) <= MAX_FILE_BYTES}
        rest = every - kept
        for folder in self._uses.named_folders:
            if not self._fits(inside := {path for path in rest if path.startswith(folder)}):
                rest -= inside
        wanted = sorted(rest, key=lambda path: (path not in used, self._size(path), path))
        kept |= self._fitting(wanted, MAX_FILES, MAX_BYTES)
        return kept, every - kept

    def _fits(self, paths: set[str]) -> bool:
        return len(paths) <= MAX_FILES and sum(map(self._size, paths)) <= MAX_BYTES

    def _fitting(self, paths: list[str], count: int, room: int) -> set[str]:
        """Return those of the first `count` files that still fit when their turn comes."""
        kept = set()
        for path in paths[: max(count, 0)]:
            if (size := self._size(path)) <= room:
                kept.add(path)
                room -= size
        return kept

    def _size(self, path: str) -> int:
        return status.st_size if (status := self._status(path)) else 0

    def _file(self, path: str, role: Role) -> File | None:
        status = self._status(path)
        if not status or not stat.S_ISREG(status.st_mode):
            return None
        digest, size = self._contents.add(path, status)
        if not digest:
            return None
        mode, counts = status.st_mode & 0o777 | stat.S_IRUSR, path in self._counted
        is_executable = bool(mode & 0o111) and os.access(path, os.X_OK)
        return File(digest, size, is_executable, counts, mode, status.st_mtime_ns, role)

    def _pin(self, path: str, is_used: bool) -> Pin:
        status = self._status(path)
        assert status
        if path in self._counted:
            digest, is_executable = self._contents.add(path, status)[0], os.access(path, os.X_OK)
            return Pin(status.st_size, status.st_mtime_ns, digest, is_executable, counts=True)
        return pin_of(path) if is_used else Pin(status.st_size, status.st_mtime_ns, is_used=False)

    def _notice(self, too_large: Iterable[str]) -> str:
        relative, sentences = self._found.relative, []
        if pinned := sorted(map(relative, too_large)):
            sentences.append(
                f"The project holds over {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB, so the "
                f"largest are not stored: {name_list(pinned)}. This code can play only while those "
                "stay as they are."
            )
        crowded = filter(self._is_near, set(self._tree.crowded) - self._uses.used)
        if self._is_whole and (absent := sorted(map(relative, crowded))):
            sentences.append(
                f"The bot's copy lacks {name_list(absent)}: nothing names it, and it is past the "
                f"limit of {MAX_FOLDER_ENTRIES:,} entries. If it is needed, add it to files."
            )
        return " ".join(sentences)
