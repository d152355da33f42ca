"""The marked values of several files, and those files with other values in their place."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from tuner.core.errors import InputError
from tuner.core.files import read_limited
from tuner.core.params import Param, Values
from tuner.external.bots.markers.c_types import DeclaredTypes
from tuner.external.bots.markers.marker import Marker
from tuner.external.bots.markers.scan import find_markers
from tuner.project.references import MAX_SOURCE_BYTES

Edit = tuple[int, int, str]
"""The start and end of some bytes, and the text to put in their place."""


class MarkerFaults(InputError):
    """Some markers cannot be read. The message has each one's file and line."""


@dataclass(frozen=True)
class MarkedProject:
    """Source files by their relative paths, and their markers, file by file in reading order."""

    files: Mapping[str, bytes] = field(repr=False, hash=False)
    markers: tuple[Marker, ...]
    """One for each value. Twins share their parameter, and so do the members of a scaled table."""
    first_syntax: bool = False

    @classmethod
    def parse(cls, files: Mapping[str, bytes], first_syntax: bool = False) -> "MarkedProject":
        """Find the markers in these files. Raises InputError with each fault's file and line.

        `first_syntax` is for code that a database of format 1 or 2 stored, whose parameters must
        stay as they were: every marker has a range, and members are known by their place.
        """
        found: list[Marker] = []
        faults = []
        types = DeclaredTypes.of(files)
        for path, content in files.items():
            try:
                if _is_text(path, content):
                    found += find_markers(path, content, first_syntax, types)
            except InputError as error:
                faults.append(str(error))
        if faults:
            raise MarkerFaults("\n".join(faults))
        return cls(dict(files), _with_distinct_names(found), first_syntax)

    @property
    def params(self) -> tuple[Param, ...]:
        return tuple({marker.param.name: marker.param for marker in self.markers}.values())

    def names_by_place(self) -> dict[str, str]:
        """Return for each parameter the name that it has if tables' keys are ignored."""
        names = {marker.param.name: marker.label + marker.by_place for marker in self.markers}
        return names if len(set(names.values())) == len(names) else {}

    def changed_by(self, values: Values) -> list[Marker]:
        """Return the markers whose value in the source differs from the one given."""
        return [
            m for m in self.markers if values.get(m.param.name, m.param.default) != m.param.default
        ]

    def with_values(self, values: Values) -> dict[str, bytes]:
        """Return every file with these values in place of the marked ones, and nothing else new."""
        changed = [m for m in self.changed_by(values) if m.unscaled != 0]
        return self.edited((m.file, (*m.span, m.as_source(values[m.param.name]))) for m in changed)

    def without_values(self) -> dict[str, bytes]:
        """Return every file with its marked values removed, for a hash that ignores them.

        A scaled table stays, since no parameter holds its numbers.
        """
        return self.edited(
            (m.file, (m.start, m.end, "")) for m in self.markers if m.unscaled is None
        )

    def edited(self, edits: Iterable[tuple[str, Edit]]) -> dict[str, bytes]:
        """Return every file after these edits. Each names its file, and none overlaps another."""
        by_file = defaultdict(list)
        for path, edit in edits:
            by_file[path].append(edit)
        return {path: _edited(content, by_file[path]) for path, content in self.files.items()}


def read_source(path: Path, *, any_bytes: bool = False) -> bytes:
    """Read a source file, which must be text unless `any_bytes`. Raises InputError."""
    content = read_limited(path, MAX_SOURCE_BYTES, "a source")
    if b"\0" in content[:100] and not any_bytes:
        raise InputError(f"{path} is not a text file. Name the bot's source, saved as UTF-8.")
    return content


def file_labels(path: str) -> list[str]:
    """Return the prefixes for a name from this file, shortest first: `eval`, `src.eval`, ..."""
    file = PurePath(path)
    folders = [part for part in file.parent.parts if part not in ("..", "/")]
    labels = [
        ".".join([*folders[len(folders) - count :], name])
        for name in (file.stem, file.name)
        for count in range(len(folders) + 1)
    ]
    return [re.sub(r"^(?=[\d.-])|[^\w.-]", "_", label) for label in labels]


def _is_text(path: str, content: bytes) -> bool:
    """Return whether a file can hold markers. Refuses one whose markers its encoding would hide."""
    if b"\0" not in content[:100]:
        return True
    if content[:2] in (b"\xff\xfe", b"\xfe\xff") and b"t\0u\0n\0e" in content:
        raise InputError(f"{path} is saved as UTF-16, which hides its markers. Save it as UTF-8.")
    return False


def _with_distinct_names(markers: list[Marker]) -> tuple[Marker, ...]:
    """Put the file's label before each name that several files use."""
    users: dict[str, set[str]] = defaultdict(set)
    for marker in markers:
        users[marker.group].add(marker.file)
    named = []
    for marker in markers:
        if others := users[marker.group] - {marker.file}:
            taken = {label for other in others for label in file_labels(other)}
            labels = file_labels(marker.file)
            whole_path = labels[len(labels) // 2 - 1]
            label = next((label for label in labels if label not in taken), whole_path)
            name = f"{label}.{marker.param.name}"
            marker = replace(marker, param=replace(marker.param, name=name), label=f"{label}.")
        named.append(marker)
    seen: dict[str, Marker] = {}
    for marker in named:
        if (first := seen.setdefault(marker.param.name, marker)).file != marker.file:
            raise InputError(
                f"{marker.file}, line {marker.line}: {marker.param.name} is marked in "
                f"{first.file} too. Give one another name: `tune NAME 0..1`."
            )
    return tuple(named)


def _edited(content: bytes, edits: list[Edit]) -> bytes:
    pieces, done = [], 0
    for start, end, text in sorted(edits):
        pieces += [content[done:start], text.encode()]
        done = end
    return b"".join([*pieces, content[done:]])
