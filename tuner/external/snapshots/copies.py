"""Unpack snapshots into the cache, where the bots play.

A copy repeats the whole path of the study's folder under a root of its own. Whatever is not
frozen is a link to the original, in the parent folders too, so every relative path still works.
"""

import fcntl
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock

from tuner.core.errors import InputError, RunError
from tuner.core.files import names_in
from tuner.external.bots.file_kinds import copy_time, stays_live
from tuner.external.snapshots.listing import is_output
from tuner.external.snapshots.snapshot import Snapshot, digest_of
from tuner.project.cache import cache_folder

MAX_COPIES = 40
MAX_BYTES = 2 << 30
"""Past either limit, the copies that were used longest ago, and are not in use, are removed."""
MAX_PARENT_LINKS = 2000
"""How many entries of each folder above the study's are linked."""
READY = ".tuner-ready"
"""The file in a root that marks it as complete. It holds its size, and its users lock it."""


class Copy:
    """An unpacked snapshot. It is not removed from the cache while this object lives."""

    def __init__(self, snapshot: Snapshot, home: Path | None = None) -> None:
        """`home` is where the study's folder is today, if it has moved."""
        self.snapshot = snapshot
        self.home = home or Path(snapshot.origin)
        key = digest_of(os.fsencode(f"{snapshot.digest} {self.home}"))[:16]
        parent = _parent()
        try:
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(parent / "lock"):
                self._open(parent, key)
        except OSError as error:
            raise RunError(
                f"Cannot unpack the bot's frozen files into {parent}: {error.strerror}. "
                "Free some space, or set TUNER_CACHE_DIR to another folder."
            ) from None

    @property
    def folder(self) -> Path:
        """The copy of the study's folder."""
        return Path(f"{self.root}{self.snapshot.origin}")

    def holds(self, path: str) -> bool:
        """Whether an absolute path leads to something frozen, other than a parent folder."""
        real = os.path.realpath(f"{self.root}{path}")
        is_parent = real != str(self.folder) and self.folder.is_relative_to(real)
        return real.startswith(f"{self.root}/") and os.path.lexists(real) and not is_parent

    def hand_back_logs(self) -> list[str]:
        """Copy the logs that bots created here to the original. Returns their other new files."""
        frozen = {*self._folders(), *map(self._place, self.snapshot.files)}
        rest = []
        for folder in (own for own in self._folders() if Path(own).is_relative_to(self.folder)):
            for name in names_in(folder):
                place = f"{folder}/{name}"
                if place in frozen or name[0] in "._" or os.path.islink(place):
                    continue
                original = self.home / os.path.relpath(place, self.folder)
                if not (is_output(name) and _copied(Path(place), original)):
                    rest.append(place)
        return rest

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as None: a worker needs only the paths, which its bots hold."""
        return type(None), ()

    def _open(self, parent: Path, key: str) -> None:
        """Take a copy that no bot has written to, or else unpack a new one."""
        spoiled = []
        for marker in parent.glob(f"{key}-*/{READY}"):
            self.root = marker.parent
            if self._is_untouched():
                break
            spoiled.append(self.root)
        else:
            for root in spoiled:
                _remove_if_unused(root)
            _prune(parent)
            self.root = Path(tempfile.mkdtemp(prefix=f"{key}-", dir=parent))
            self._unpack()
        descriptor = os.open(self.root / READY, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        os.utime(self.root)
        for folder in self._folders():
            self._link_live(folder)

    def _place(self, path: str) -> str:
        """Where a snapshot's path lies. `..` stops at the root, as it does at `/`."""
        return f"{self.root}{os.path.normpath(f'{self.snapshot.origin}/{path}')}".rstrip("/")

    def _folders(self) -> list[str]:
        """The copy's real folders, each before its subfolders."""
        found = {str(self.root)}
        for path in (*self.snapshot.files, *self.snapshot.links, "any"):
            folder = self._place(path)
            while (folder := folder.rpartition("/")[0]) not in found:
                found.add(folder)
        return sorted(found)

    def _unpack(self) -> None:
        for folder in self._folders():
            Path(folder).mkdir(exist_ok=True)
        for path, file in self.snapshot.files.items():
            place = self._place(path)
            mode = 0o755 if file.executable else 0o644
            with os.fdopen(os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as out:
                out.write(self.snapshot.read(file.digest))
            os.utime(place, (copy_time(path),) * 2)
        for path, target in self.snapshot.links.items():
            Path(self._place(path)).symlink_to(self._place(target))
        (self.root / READY).write_text(str(self.snapshot.size))

    def _is_untouched(self) -> bool:
        """Whether the frozen files are as they were unpacked, and no others have joined them."""
        folders = self._folders()
        known = {*folders, str(self.root / READY)}
        try:
            for path, file in self.snapshot.files.items():
                status = os.lstat(place := self._place(path))
                found = (status.st_size, status.st_mtime, bool(status.st_mode & 0o100))
                if found != (file.size, copy_time(path), file.executable):
                    return False
                known.add(place)
            return all(os.path.lexists(self._place(path)) for path in self.snapshot.links) and all(
                entry.path in known or entry.is_symlink() or entry.name == "__pycache__"
                for folder in folders
                for entry in list(os.scandir(folder))
            )
        except OSError:
            return False

    def _link_live(self, folder: str) -> None:
        """Link the original's entries that are not frozen into one folder of the copy."""
        path = os.path.relpath(folder, self.folder)
        original = os.path.normpath(self.home / path)
        listed = self.snapshot.live.get(path)
        names = names_in(original)
        if listed is not None:
            names = iter([*listed, *filter(stays_live, names)])
        elif path.endswith(".."):
            names = islice(names, MAX_PARENT_LINKS)
        for name in set(names) - {*names_in(folder), "__pycache__"}:
            with suppress(FileExistsError):
                os.symlink(f"{original.rstrip('/')}/{name}", f"{folder}/{name}")  # noqa: PTH211


@contextmanager
def original_paths_in_errors() -> Iterator[None]:
    """Let an `InputError` name the files that the user can mend, not their frozen copies."""
    try:
        yield
    except InputError as error:
        root = rf"{re.escape(str(_parent()))}/[0-9a-f]{{16}}-\w+"
        if (text := re.sub(root, "", str(error))) == str(error):
            raise
        raise InputError(text) from None


def _copied(source: Path, target: Path) -> bool:
    with suppress(OSError):
        if source.is_dir():
            shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
        elif source.is_file():
            shutil.copyfile(source, target)
        return True
    return False


def _parent() -> Path:
    return cache_folder().with_name("snapshots").resolve()


def _prune(parent: Path) -> None:
    roots = sorted((p for p in parent.iterdir() if p.is_dir()), key=lambda p: -p.stat().st_mtime)
    total = 0
    for count, root in enumerate(roots, 1):
        try:
            total += int((root / READY).read_text())
        except (OSError, ValueError):  # Half made.
            shutil.rmtree(root, ignore_errors=True)
            continue
        if count >= MAX_COPIES or total > MAX_BYTES:
            _remove_if_unused(root)


def _remove_if_unused(root: Path) -> None:
    with suppress(OSError), (root / READY).open() as marker:
        fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
        (root / READY).unlink()
        shutil.rmtree(root)
