"""A snapshot: a bot's files as they were at one moment, each known by the hash of its content."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

from tuner.external.bots.file_kinds import is_source

READS_FILES = re.compile(
    rb"""listdir|scandir|iterdir|glob\(|read_(text|bytes|csv)|\b(np|numpy|torch|joblib)\.load"""
    rb"""|\bopen\((?!.*["'][wax]b?["'])"""
)
"""Python's usual ways to read a file."""


class File(NamedTuple):
    """One frozen file."""

    digest: str
    size: int
    executable: bool
    counts: bool
    """Whether the bot may use it, so that a change to it makes another player."""


@dataclass(frozen=True)
class Snapshot:
    """Frozen files, by their paths from the study's folder. A path may start with `..`."""

    origin: str
    """The study's folder when they were frozen."""
    files: Mapping[str, File]
    links: Mapping[str, str]
    """Each symbolic link's target, from the study's folder too."""
    live: Mapping[str, list[str]]
    """For a folder, its entries that are read where they lie. One not listed shows all of them."""
    left_out: str
    """Sentences on what the bot may use that is not frozen. Empty if there is nothing."""
    read: Callable[[str], bytes] = field(repr=False, compare=False)
    """Returns the content that has a digest."""

    @cached_property
    def digest(self) -> str:
        return digest_of(json.dumps(self.manifest(), sort_keys=True).encode())

    @property
    def counted(self) -> dict[str, str]:
        """The state of the files that decide how the bot plays, and of the links to them."""
        own = [path for path, file in self.files.items() if file.counts]
        return {
            path: state
            for path, state in self._states.items()
            if (self.files[path].counts if path in self.files else _leads_to(state, own))
        }

    @cached_property
    def _states(self) -> dict[str, str]:
        """Each file's digest and mode, and each link's target."""
        files = {path: file.digest + "x" * file.executable for path, file in self.files.items()}
        return dict(sorted({**self.links, **files}.items()))

    @property
    def content_digest(self) -> str:
        """A hash of all files and links, whether or not they seem to count."""
        return digest_of(json.dumps(self._states).encode())

    @property
    def code_digest(self) -> str:
        """A hash of the files that count. Replays and notes beside them do not change it."""
        return digest_of(json.dumps(self.counted).encode())

    @property
    def has_data(self) -> bool:
        """Whether the code may read data: such a file counts, or it opens one by any name."""
        own = {path: file for path, file in self.files.items() if file.counts}
        return not all(map(is_source, own)) or any(
            READS_FILES.search(self.read(file.digest)) for file in own.values()
        )

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())

    def manifest(self) -> dict[str, Any]:
        """Return everything but the contents, as JSON."""
        return {own.name: getattr(self, own.name) for own in fields(self) if own.compare}

    def changes(self, other: "Snapshot") -> list[str]:
        """List the files that count in either snapshot, and differ."""
        return sorted({path for path, _ in self.counted.items() ^ other.counted.items()})

    def differences(self, other: "Snapshot") -> list[str]:
        """List all files that differ, whether or not they seem to count."""
        return sorted({path for path, _ in self._states.items() ^ other._states.items()})


def _leads_to(target: str, paths: list[str]) -> bool:
    return any(path == target or path.startswith(f"{target}/") for path in paths)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
