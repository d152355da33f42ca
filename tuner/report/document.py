"""What a report holds, and its two forms: a page of its own, and a fragment for notebooks."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tuner.report.figures.plot_data import Plot
from tuner.report.templating import asset, fill, policy

TILE = 3.3
"""The width of one small plot, in inches."""
FRAGMENT_ROWS = 60


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    """A heading that starts with > aligns its column to the right."""
    rows: Sequence[Sequence[str]]
    folded: str = ""
    """The label under which it is folded away, if it only repeats a figure."""


@dataclass(frozen=True)
class Code:
    label: str
    text: str
    is_folded: bool = False


@dataclass(frozen=True)
class Picture:
    plot: Plot


@dataclass(frozen=True)
class Tiles:
    """Small plots, as many to a row as the screen holds."""

    plots: Sequence[Plot]


Element = Text | Table | Code | Picture | Tiles


@dataclass(frozen=True)
class Section:
    heading: str
    elements: Sequence[Element]


@dataclass(frozen=True)
class Summary:
    """The top of a report."""

    title: str
    about: str
    finding: Sequence[str]
    """The main sentence, then what it rests on."""
    table: Table
    warnings: Sequence[str] = ()
    tone: str = ""
    """`improved` or `worse` colours the finding on a page."""


def html_page(summary: Summary, sections: Sequence[Section]) -> str:
    return fill(
        "report.html",
        summary=summary,
        sections=[section for section in sections if section.elements],
        picture=_picture,
        tile=_tile,
        style=asset("report.css"),
        policy=policy(),
    )


def html_fragment(summary: Summary) -> str:
    """No figure, so it is quick, and no colour of its own, so it suits any theme."""
    table = replace(summary.table, rows=summary.table.rows[:FRAGMENT_ROWS])
    hidden = len(summary.table.rows) - len(table.rows)
    return fill("fragment.html", summary=replace(summary, table=table), hidden=hidden)


def _picture(plot: Plot) -> dict[str, str]:
    """The page has the titles as text. A phone gets a narrower drawing, with larger letters."""
    from tuner.report.figures.layout import NARROW, WIDTH

    return {"wide": _image(plot, WIDTH), "narrow": _image(plot, NARROW)}


def _tile(plot: Plot) -> str:
    return _image(replace(plot, has_key=False), TILE)


def _image(plot: Plot, width: float) -> str:
    from tuner.report.figures.layout import render

    bare = replace(plot, title="", subtitle="", footnote="", beside=())
    return "data:image/svg+xml;base64," + base64.b64encode(render(bare, "svg", width)).decode()
