"""A manifest: all that a player is made of at one moment. Each path is stored, installed or pinned.

What a manifest does not list is absent from the player's copy.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tuner.project.digests import digest_of, digest_of_file
from tuner.project.walk import MAX_SEARCHED_ENTRIES, is_plain_file, stamps_in

MAX_HASHED_PIN_BYTES = 16_000_000
"""A larger pinned file is known by its size and time."""
READS_FILES = re.compile(
    rb"""listdir|scandir|iterdir|glob\(|os\.walk|\bread_\w+\(|\.load(?!s\b)\w*\(|fromfile"""
    rb"""|\bopen\((?!.*["'][wax]b?["'])|subprocess|os\.(system|popen)|run_path|sys\.path|CDLL"""
)
"""Python's usual ways to read a file, or to run one that it does not import."""

Role = Literal["used", "near", "far"]
"""Why a file is stored: the study or the code names it, it is in the study's folder or its
workspace, or git tracks it elsewhere in the work tree."""


class File(NamedTuple):
    """One stored file."""

    digest: str
    size: int
    executable: bool
    counts: bool
    """Whether it is part of the player's id."""
    mode: int = 0
    time: int = 0
    """When it was modified, in nanoseconds. Like `mode`, it is 0 where it was not recorded."""
    role: Role = "near"


class Pin(NamedTuple):
    """A file or a folder that is not stored, and so must stay as it is."""

    size: int
    time: int
    digest: str = ""
    executable: bool = False
    counts: bool = False
    is_used: bool = True
    """Whether the study or the code names it. If not, it was only too large to store."""

    @property
    def state(self) -> str:
        """A text that differs if the content does."""
        return self.digest or f"{self.size} {self.time}"

    def holds(self, path: str | Path) -> bool:
        """Return whether what lies at this path is what was pinned."""
        try:
            now = pin_of(path, is_hashed=bool(self.digest))
        except OSError:
            return False
        if self.digest and now.digest:
            return self.digest == now.digest
        return (self.size, self.time) == (now.size, now.time)


def pin_of(path: str | Path, *, is_hashed: bool = True) -> Pin:
    """Pin a file or a folder as it is now. A pipe need only be there. Raises OSError."""
    status = Path(path).stat()
    if os.path.isdir(path):
        return Pin(0, 0, _digest_of_json(stamps_in(path, MAX_SEARCHED_ENTRIES)))
    if not is_plain_file(path):
        return Pin(0, 0)
    is_hashed = is_hashed and status.st_size <= MAX_HASHED_PIN_BYTES
    digest = digest_of_file(str(path)) if is_hashed else ""
    return Pin(status.st_size, status.st_mtime_ns, digest, os.access(path, os.X_OK))


@dataclass(frozen=True)
class Manifest:
    """A player's files, by their paths from the study's folder. A path may start with `..`."""

    origin: str
    """The study's folder when the manifest was taken."""
    files: Mapping[str, File]
    links: Mapping[str, str] = field(default_factory=dict)
    """Each symbolic link's target, from the study's folder too."""
    live: Mapping[str, list[str]] | None = None
    """Only in a manifest that was stored unsealed: each folder's entries that are links to the
    originals. In a folder that is not listed, all are."""
    left_out: str = ""
    """Sentences on what the limits left out. Empty if there is nothing."""
    read: Callable[[str], bytes] = field(repr=False, compare=False, kw_only=True)
    """Returns the content that has a digest."""
    pins: Mapping[str, Pin] = field(default_factory=dict)
    """A pin that has an absolute path is one that the code spells so. It needs no link."""
    installed: Sequence[str] = ()
    """What the copy links to unchecked: installed software, and what the referee writes."""
    folders: Sequence[str] = ()
    """The folders that the copy has even if they are empty."""
    spare_links: Sequence[str] = ()
    """The links that are no part of the player's id, wherever they lead."""
    programs: Mapping[str, str] = field(default_factory=dict)
    """The stored file for a command that would be looked up on the PATH."""
    python_path: Sequence[str] = ()
    """The folders from which Python must import the stored copies of editable packages."""
    commit: str = ""
    """The git commit that the files were taken from, if they are not the user's of that day."""
    home: Path | None = field(default=None, compare=False)
    """Where the study's folder is today, if it has moved."""
    stored_digest: str = field(default="", compare=False)

    @classmethod
    def from_json(
        cls, data: Mapping[str, Any], read: Callable[[str], bytes], digest: str = ""
    ) -> "Manifest":
        """Read what `to_json` gave. `digest` is the one under which it was stored."""
        files = {path: File(*file) for path, file in data["files"].items()}
        pins = {path: Pin(*pin) for path, pin in data.get("pins", {}).items()}
        return cls(**{**data, "files": files, "pins": pins}, read=read, stored_digest=digest)

    def to_json(self) -> dict[str, Any]:
        """Return everything but the contents."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.compare}

    @cached_property
    def digest(self) -> str:
        return self.stored_digest or _digest_of_json(self.to_json())

    @property
    def content_digest(self) -> str:
        """A hash of all files, links and pins, whether or not they seem to be used."""
        return _digest_of_json(self._states)

    @cached_property
    def code_digest(self) -> str:
        """A hash of the files in the player's id. Replays and notes do not change it."""
        return _digest_of_json(self.counted)

    @cached_property
    def build_digest(self) -> str:
        """A hash of what a build may read, less the far files that nothing names."""
        near = [path for path, file in self.files.items() if file.role != "far"]
        states = self._states_of([*near, *self.pins], self.links)
        by_age = sorted(near, key=lambda path: (self.files[path].time, path))  # As make sees them.
        return _digest_of_json([self.origin, states, by_age, self.live])

    @cached_property
    def used_digest(self) -> str:
        """A hash of the used files and all pins, which the id may miss. Empty if unsealed."""
        if self.live is not None:
            return ""
        return _digest_of_json(self.used | self._states_of(list(self.pins), ()))

    @cached_property
    def counted(self) -> dict[str, str]:
        """The state of the files in the player's id, and of the links to them."""
        entries: list[tuple[str, File | Pin]] = [*self.files.items(), *self.pins.items()]
        paths = [path for path, entry in entries if entry.counts]
        return self._states_of(paths, self.links.keys() - set(self.spare_links))

    @cached_property
    def used(self) -> dict[str, str]:
        """The state of all that the study or the code names, and of the links to it."""
        files = [path for path, file in self.files.items() if file.counts or file.role == "used"]
        pins = [path for path, pin in self.pins.items() if pin.is_used]
        return self._states_of([*files, *pins], self.links)

    @property
    def has_data(self) -> bool:
        """Whether the code may read data: it names any but Python's files, or opens one."""
        return not all(path.endswith(".py") for path in self.used) or any(
            READS_FILES.search(self.read(file.digest))
            for file in self.files.values()
            if file.counts
        )

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())

    def changes(self, other: "Manifest") -> list[str]:
        """List the files that either player uses, and that differ."""
        if self.live is not None or other.live is not None:
            return _differing(self.counted, other.counted)
        return _differing(self.used, other.used)

    def differences(self, other: "Manifest") -> list[str]:
        """List all files that differ, whether or not they seem to be used."""
        return _differing(self._states, other._states)

    def original(self, path: str) -> str:
        """Return where the user's own file or folder for a path lies today.

        One outside the study's folder need not have moved with that.
        """
        moved = os.path.normpath(os.path.join(self.home or self.origin, path))  # noqa: PTH118
        if path.startswith("../") and not os.path.lexists(moved):
            return os.path.normpath(f"{self.origin}/{path}")
        return moved

    def changed_pins(self) -> list[str]:
        """List the pinned files that have changed or gone."""
        originals = {self.original(path): pin for path, pin in self.pins.items()}
        return [path for path, pin in originals.items() if not pin.holds(path)]

    @cached_property
    def _states(self) -> dict[str, str]:
        """Each file's digest and mode, and each link's target."""
        files = {path: file.digest + "x" * file.executable for path, file in self.files.items()}
        pins = {path: pin.state + "x" * pin.executable for path, pin in self.pins.items()}
        return {**self.links, **files, **pins}

    def _states_of(self, paths: Sequence[str], links: Iterable[str]) -> dict[str, str]:
        """Return the states of these paths, and of the links that lead to one or its folder."""
        targets = with_parents(paths)
        leading = [link for link in links if self.links[link] in targets]
        return {path: self._states[path] for path in (*paths, *leading)}


def with_parents(paths: Iterable[str]) -> set[str]:
    """Return these paths, and the folders that their texts start with."""
    found: set[str] = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


def _differing(first: Mapping[str, str], second: Mapping[str, str]) -> list[str]:
    return sorted({path for path, _ in first.items() ^ second.items()})


def _digest_of_json(content: object) -> str:
    return digest_of(json.dumps(content, sort_keys=True).encode())
