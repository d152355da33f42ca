"""The parts of a report as plain data, and their HTML: a whole page, or a notebook's fragment."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self
from urllib.parse import parse_qsl, urlsplit

from tuner.report.figures.plot_data import NARROW, WIDTH, Plot
from tuner.report.templating import asset, render_template, security_policy

TILE_WIDTH = 3.3
"""The width of one small plot, in inches."""
FRAGMENT_ROWS = 60


class Link(str):
    """A text that a page shows as a link."""

    address: str
    is_current: bool
    """Whether it is the choice that is in force."""

    def __new__(cls, text: str, address: str, is_current: bool = False) -> Self:
        link = super().__new__(cls, text)
        link.address, link.is_current = address, is_current
        return link


class Meter(str):
    """A text that a page shows with a bar."""

    share: float | None
    """How much of the bar is filled. None for work that has no end."""
    ends: tuple[str, ...]
    """The labels of the bar's two ends, which make it a gauge."""

    def __new__(cls, text: str, share: float | None, ends: tuple[str, ...] = ()) -> Self:
        meter = super().__new__(cls, text)
        meter.share, meter.ends = None if share is None else min(max(share, 0), 1), ends
        return meter


@dataclass(frozen=True)
class Table:
    """Rows of text under a header. A cell may be a `Link` or a `Meter`."""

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
    is_diff: bool = False


@dataclass(frozen=True)
class Links:
    """A row of links, after a label."""

    label: str
    links: Sequence[Link]


@dataclass(frozen=True)
class Field:
    """A box whose text is added to an address, as the filter `name`."""

    label: str
    name: str
    hint: str
    address: str

    @property
    def filters(self) -> list[tuple[str, str]]:
        """Those that the address has already."""
        return parse_qsl(urlsplit(self.address).query)


@dataclass(frozen=True)
class Tiles:
    """Small plots, as many to a row as the screen holds."""

    plots: Sequence[Plot]


Element = str | Table | Snippet | Links | Field | Plot | Tiles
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


@dataclass(frozen=True)
class Site:
    """What a served page has beyond a report."""

    menu: Sequence[Link]
    image: Callable[[Plot, float], str]
    """Returns the address of a plot at a width."""


def html_page(summary: Summary, sections: Sequence[Section], site: Site | None = None) -> str:
    """Render a whole page. Without a `site`, it needs no other file.

    Empty sections are left out.
    """
    image, script = (site.image, asset("live.js")) if site else (_data_url, "")
    return render_template(
        "report.html",
        summary=summary,
        sections=[section for section in sections if section.elements],
        site=site,
        script=script,
        picture=partial(_picture, image),
        tile=lambda plot: image(_bare(replace(plot, has_key=False)), TILE_WIDTH),
        style=asset("report.css"),
        policy=security_policy(script, is_served=True) if site else security_policy(),
    )


def html_fragment(summary: Summary) -> str:
    """Render a summary for a notebook. It has no figure, to be quick, and suits any theme."""
    table = replace(summary.table, rows=summary.table.rows[:FRAGMENT_ROWS])
    hidden = len(summary.table.rows) - len(table.rows)
    return render_template("fragment.html", summary=replace(summary, table=table), hidden=hidden)


def _picture(image: Callable[[Plot, float], str], plot: Plot) -> dict[str, str]:
    """Draw a plot twice: at full width, and narrower, so with larger letters, for a phone."""
    return {"wide": image(_bare(plot), WIDTH), "narrow": image(_bare(plot), NARROW)}


def _bare(plot: Plot) -> Plot:
    """Return a plot without its titles, which the page has as text."""
    return replace(plot, title="", subtitle="", footnote="", beside=())


def _data_url(plot: Plot, width: float) -> str:
    from tuner.report.figures.layout import render

    return "data:image/svg+xml;base64," + base64.b64encode(render(plot, "svg", width)).decode()
