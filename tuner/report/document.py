"""The parts of a report as plain data, and their HTML: a whole page, or a notebook's fragment."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tuner.report.figures.plot_data import Plot
from tuner.report.templating import asset, render_template, security_policy

TILE_WIDTH = 3.3
"""The width of one small plot, in inches."""
FRAGMENT_ROWS = 60


@dataclass(frozen=True)
class Table:
    """Rows of text under a header."""

    header: Sequence[str]
    """A heading that starts with > aligns its column to the right."""
    rows: Sequence[Sequence[str]]
    folded: str = ""
    """The label under which it is folded away, if it only repeats a figure."""


@dataclass(frozen=True)
class Snippet:
    """Text to copy, under a label that folds it away."""

    label: str
    text: str
    is_folded: bool = False


@dataclass(frozen=True)
class Tiles:
    """Small plots, as many to a row as the screen holds."""

    plots: Sequence[Plot]


Element = str | Table | Snippet | Plot | Tiles
"""One part of a section. A string is a paragraph."""


@dataclass(frozen=True)
class Section:
    heading: str
    elements: Sequence[Element]


@dataclass(frozen=True)
class Summary:
    """A result in brief: what the terminal and a notebook show, and a report starts with."""

    title: str
    about: str
    finding: Sequence[str]
    """The main sentence, then what it rests on."""
    table: Table
    warnings: Sequence[str] = ()
    tone: str = ""
    """`improved` or `worse` colours the finding on a page."""


def html_page(summary: Summary, sections: Sequence[Section]) -> str:
    """Render a whole report, which needs no other file. Empty sections are left out."""
    return render_template(
        "report.html",
        summary=summary,
        sections=[section for section in sections if section.elements],
        picture=_picture,
        tile=_tile,
        style=asset("report.css"),
        policy=security_policy(),
    )


def html_fragment(summary: Summary) -> str:
    """Render a summary for a notebook. It has no figure, to be quick, and suits any theme."""
    table = replace(summary.table, rows=summary.table.rows[:FRAGMENT_ROWS])
    hidden = len(summary.table.rows) - len(table.rows)
    return render_template("fragment.html", summary=replace(summary, table=table), hidden=hidden)


def _picture(plot: Plot) -> dict[str, str]:
    """Draw a plot twice: at full width, and narrower, so with larger letters, for a phone."""
    from tuner.report.figures.layout import NARROW, WIDTH

    return {"wide": _image(plot, WIDTH), "narrow": _image(plot, NARROW)}


def _tile(plot: Plot) -> str:
    return _image(replace(plot, has_key=False), TILE_WIDTH)


def _image(plot: Plot, width: float) -> str:
    """Draw a plot as an SVG data URL, without its titles, which the page has as text."""
    from tuner.report.figures.layout import render

    bare = replace(plot, title="", subtitle="", footnote="", beside=())
    return "data:image/svg+xml;base64," + base64.b64encode(render(bare, "svg", width)).decode()
