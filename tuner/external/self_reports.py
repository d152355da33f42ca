"""Read what bots report of themselves: their figures, and psyleague's and cgarena's lines."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from tuner.core.matchups import GameResult, SeatStats
from tuner.external.tags import is_short, to_tags

MAX_STATS = 32
"""The most figures that a seat keeps in a game."""
MAX_SIZE = 1e100
"""A larger figure is left out, since its square would overflow."""
MAX_LINE = 1000

_MARK = re.compile(rb"\[[PT]DATA", re.IGNORECASE)
_LINE = re.compile(
    r"^[ \t]*+\[([PT])DATA(\+?)\](?:\[(\d{1,9})\])?[ \t]*+([^\s=]++)[ \t]*+=[ \t]*+(\S.*)",
    re.IGNORECASE | re.MULTILINE,
)


class SelfReport:
    """What one seat's bot reports in one game."""

    def __init__(self, figures: Iterable[tuple[object, object]] = ()) -> None:
        self.tags: dict[str, str] = {}
        self._values: dict[str, dict[object, float]] = defaultdict(dict)
        """By name, and then by turn."""
        self._unfinished_line = b""
        for name, value in figures:
            self.add(name, value)

    def add(self, name: object, value: object, turn: object = None) -> None:
        """Note a figure, unless it is no number. The first value for a turn counts."""
        if isinstance(name, str) and self._has_room(name) and (n := _number(value)) is not None:
            self._values[name].setdefault(turn, n)

    def read(self, text: str) -> None:
        """Take the [PDATA] and [TDATA] lines of a text. Without a turn, the last value counts."""
        for kind, is_sum, turn, name, value in _LINE.findall(text):
            if kind in "Tt":
                if not turn and (name in self.tags or len(self.tags) < MAX_STATS):
                    self.tags[name] = value
            elif turn:
                self.add(name, value, int(turn))
            elif self._has_room(name) and (number := _number(value)) is not None:
                before = self._values[name].get(None, 0) if is_sum else 0
                self._values[name][None] = before + number

    def read_bytes(self, chunk: bytes) -> None:
        """Take the next piece of a stream. An empty one ends it."""
        lines, _, rest = (self._unfinished_line + (chunk or b"\n")).rpartition(b"\n")
        self._unfinished_line = rest[:MAX_LINE]
        if _MARK.search(lines):
            self.read(lines.decode(errors="replace"))

    def stats(self) -> SeatStats:
        """Return each figure: its value for the whole game, or else its mean over the turns."""
        return tuple(
            (name, values[None] if None in values else fmean(values.values()))
            for name, values in sorted(self._values.items())
        )

    def _has_room(self, name: str) -> bool:
        return name in self._values or (len(self._values) < MAX_STATS and is_short(name))


def with_reports(result: GameResult, reports: Sequence[SelfReport]) -> GameResult:
    """Add each seat's report to a result. The figures and tags that it has already stay."""
    if not result.stats and any(stats := tuple(report.stats() for report in reports)):
        result = result._replace(stats=stats)
    if facts := [fact for report in reports for fact in report.tags.items()]:
        result = result._replace(tags=to_tags([*result.tags, *facts, *result.tags]))
    return result


def reports_in_log(folder: Path, seats: int) -> list[SelfReport]:
    """Return the reports in the `-l` log that a CodinGame referee has left in a folder, if any."""
    for path in sorted(filter(Path.is_file, folder.glob("*"))):
        with suppress(OSError, ValueError, LookupError, TypeError), path.open("rb") as file:
            if file.peek(1).startswith(b"{") and _MARK.search(content := file.read()):
                errors = json.loads(content.decode(errors="replace"))["errors"]
                reports = [SelfReport() for _ in range(seats)]
                for seat, report in enumerate(reports):
                    report.read("\n".join(filter(None, errors[str(seat)])))
                return reports
    return []


def _number(value: object) -> float | None:
    """Return a value as a number. Of a text, such as "12 ms", the first word counts."""
    with suppress(TypeError, ValueError, OverflowError, IndexError):
        if isinstance(value, str):
            word = value.split()[0].lower()
            value = {"true": 1, "false": 0}.get(word, word)
        if abs(number := float(value)) < MAX_SIZE:  # type: ignore[arg-type]
            return number
    return None
