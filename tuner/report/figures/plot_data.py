"""What a figure shows, as plain data. An unbounded end of an interval is None."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

WIDTH, NARROW = 7.2, 5.0
"""The usual width of a figure, and that for a phone, in inches."""

Tone = int | Literal["good", "bad", "muted"]
"""A meaning, or a place in the palette."""


class Point(NamedTuple):
    """A point of a line, with the interval of its y."""

    x: float
    y: float
    low: float | None
    high: float | None
    filled: bool = True


class Row(NamedTuple):
    """One row of a forest plot."""

    label: str
    value: float | None = None
    """None leaves the row empty."""
    low: float | None = None
    high: float | None = None
    note: str = ""
    tone: Tone = 0
    is_heading: bool = False


@dataclass(frozen=True)
class Forest:
    """A forest plot: one estimate to a row, with its interval."""

    rows: Sequence[Row]
    x_label: str
    bars: bool = False
    key: Sequence[tuple[str, Tone]] = ()
    """What the colours of the bars mean."""
    notes: str = ""
    """The heading over the rows' notes."""
    title: str = ""
    same_rows: bool = False
    """Whether it stands to the right of the panel before, whose labels then serve for both."""


@dataclass(frozen=True)
class Line:
    label: str
    points: Sequence[Point]
    look: Literal["measured", "fitted", "apart", "bare", "cloud"]
    """Dots joined in a band; a line in a band; dots with whiskers; a line alone; faint dots."""
    tone: Tone = 0


class Mark(NamedTuple):
    """A straight reference line across a panel."""

    label: str
    at: float
    tone: Tone = "muted"


@dataclass(frozen=True)
class Axis:
    label: str
    categories: Sequence[str] = ()
    """The names of the positions 0, 1, 2 and so on."""
    log: bool = False
    whole: bool = False
    span: tuple[float, float] | None = None
    """Always in view."""


@dataclass(frozen=True)
class Curves:
    """A panel of lines. `uprights` are vertical marks, and `levels` horizontal ones."""

    lines: Sequence[Line]
    x: Axis
    y: Axis
    uprights: Sequence[Mark] = ()
    levels: Sequence[Mark] = ()
    hollow: str = ""
    """What a dot that is not filled means."""


class Cell(NamedTuple):
    value: float
    text: str
    detail: str = ""
    is_marked: bool = False


@dataclass(frozen=True)
class HeatMap:
    """A grid of values, shown by colour."""

    cells: Sequence[Sequence[Cell | None]]
    """By row from the top, then by column."""
    x: Axis
    y: Axis
    label: str
    centre: float
    reach: float
    """The colours run from this far below the centre to this far above."""
    default: tuple[float, float] | None = None
    """In columns and rows."""
    mark: str = ""
    """What a marked cell means."""
    title: str = ""


class RangeRow(NamedTuple):
    """Where one parameter's values lie in its range, from 0 to 1."""

    label: str
    default: float
    values: Sequence[float | None]
    note: str


@dataclass(frozen=True)
class Ranges:
    """A panel with a row for each parameter, which shows its values within its range."""

    rows: Sequence[RangeRow]
    names: Sequence[str]
    """One for each of a row's values."""


Panel = Forest | Curves | HeatMap | Ranges


@dataclass(frozen=True)
class Plot:
    """A whole figure: its titles and its panels."""

    title: str
    subtitle: str
    panels: Sequence[Panel]
    footnote: str = ""
    beside: Sequence[Curves] = ()
    """Small panels to the right of a single large one, where the figure is ours to lay out."""
    has_key: bool = True
