"""Notice that a constant of 0 was rescaled, by the other numbers in the lines that use it."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from tuner.external.bots.markers.literals import DIGITS
from tuner.external.bots.markers.marker import Marker
from tuner.external.bots.markers.project import MarkedProject
from tuner.project.rules import LANGUAGES, language_of

_NUMBER = re.compile(rf"(?<![\w.])(?:{DIGITS})")
_ASSIGNED_NAME = re.compile(r"(\w+)(?:\s*:[^=]*)?[\s\"']*[:=]+\s*$|define\s+(\w+)")


class Neighbours(NamedTuple):
    """The numbers in the lines that name a constant, as they are written."""

    unmarked: Counter[str]
    every: Counter[str]


class Uses:
    """A project's lines, to find the numbers that stand in the formulas with a constant."""

    def __init__(self, project: MarkedProject) -> None:
        self._project = project
        self._lines = (_code_lines(project.without_values()), _code_lines(project.files))
        self._found: dict[str, Neighbours] = {}

    def change_since(self, earlier: "Uses", old: Marker, marker: Marker) -> str | None:
        """Say so if a constant's formulas have gained, lost or changed a number."""
        then, now = earlier.numbers(old), self.numbers(marker)
        if now.unmarked - then.every or then.unmarked - now.every:
            return f"The numbers in the lines that use {marker.param.name} have changed"
        return None

    def numbers(self, marker: Marker) -> Neighbours:
        """Return the numbers of the lines that name a marker's constant."""
        content = self._project.files[marker.file]
        start = content.rfind(b"\n", 0, marker.start) + 1
        named = _ASSIGNED_NAME.search(content[start : marker.start][-200:].decode(errors="replace"))
        name = marker.table or (named and (named[1] or named[2])) or marker.by_key
        if name not in self._found:
            word = re.compile(rf"\b{re.escape(name)}\b")
            unmarked, every = (
                Counter(
                    number
                    for code, line in lines
                    if name in line and word.search(line)
                    for number in _NUMBER.findall(code)
                )
                for lines in self._lines
            )
            self._found[name] = Neighbours(unmarked, every)
        return self._found[name]


def _code_lines(files: Mapping[str, bytes]) -> list[tuple[str, str]]:
    """Return each line without its comment, and whole: a marker's name stands in the comment."""
    found = []
    for path, content in files.items():
        language = LANGUAGES.get(language_of(path))
        opening = language.comment if language else " tune"
        for line in content.decode(errors="replace").splitlines():
            found.append((re.sub(r"/\*.*?\*/", " ", line).partition(opening)[0], line))
    return found
