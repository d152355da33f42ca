"""Draw forest plots, range plots and curves. Each `draw_` function returns its legend entries."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from tuner.report.figures import style
from tuner.report.figures.plot_data import Axis, Curves, Forest, Line, Ranges
from tuner.report.figures.style import QUIET, RULE, SMALL, TICK, color, font

LegendEntries = list[tuple[str, Artist]]

SMALL_AXIS = 3.0
"""In inches."""
BAR_ALPHA = 0.3
MAX_DOTS = 60
TITLE_LETTERS = 22
MAX_CATEGORIES = LONGEST_CATEGORY = 24
NARROW_RANGE = 30
"""A range so many times smaller than its numbers has long tick labels, which are slanted."""
MIN_SPAN = 1.0
"""In Elo: an axis is never so short that rounding would look like an effect."""


def draw_forest(ax: Axes, forest: Forest, longest: int) -> LegendEntries:
    rows = forest.rows
    style.frame(ax, "x")
    left, right = _limits([0.0, *(n for row in rows for n in (row.value, row.low, row.high))])
    if forest.bars and all(min(row.value or 0, row.low or 0) >= 0 for row in rows):
        left = 0.0
    left, right = _widened_limits(ax, "x", left, right)
    ax.axvline(0, color=QUIET, linewidth=0.9)
    for y, row in enumerate(rows):
        _note(ax, y, row.note, longest)
        if row.value is None:
            continue
        ink = color(row.tone)
        low, high = (left if row.low is None else row.low), right if row.high is None else row.high
        ax.plot([low, high], [y, y], color=ink, linewidth=1.6)
        for end, at, arrow in ((row.low, low, "<"), (row.high, high, ">")):
            if not (forest.bars and at == 0):
                _dot(ax, at, y, ink, arrow if end is None else "|", 5.5)
        if forest.bars:
            ax.barh(y, row.value, 0.66, color=color(row.tone), alpha=BAR_ALPHA, linewidth=0)
        _dot(ax, row.value, y, ink, "o", 6.5)
    _note(ax, -0.75, forest.notes, longest, weight="bold")
    _label_rows(ax, [row.label for row in rows], longest)
    for row, label in zip(rows, ax.get_yticklabels(), strict=True):
        label.set_fontweight("bold" if row.is_heading else "normal")
    ax.tick_params(labelleft=not forest.same_rows)
    ax.set_xlim(left, right)
    _set_axis(ax, "x", Axis(forest.x_label))
    if forest.title:
        title = style.wrap(forest.title, TITLE_LETTERS)
        ax.set_title(title, loc="left", pad=10, weight="bold", **font())
    return [(label, Patch(color=color(tone), alpha=0.7, linewidth=0)) for label, tone in forest.key]


def draw_ranges(ax: Axes, ranges: Ranges, longest: int) -> LegendEntries:
    style.frame(ax, None)
    ys = np.arange(len(ranges.rows))
    defaults = [row.default for row in ranges.rows]
    ax.hlines(ys, 0, 1, color=style.GRID, linewidth=5, capstyle="round")
    ax.plot(defaults, ys, **_tick_mark())
    for place in range(len(ranges.names)):
        values = np.array([row.values[place] for row in ranges.rows], dtype=float)  # None is NaN.
        heights = ys + _dodge(place, len(ranges.names), 0.5)
        ax.hlines(heights, defaults, values, color=color(place), linewidth=1.4)
        _dot(ax, values, heights, color(place), style.marker(place), 6)
    for y, row in enumerate(ranges.rows):
        _note(ax, y, row.note, longest)
    _label_rows(ax, [row.label for row in ranges.rows], longest)
    ax.set_xticks([0, 0.5, 1], ["low", "middle", "high"], **font(TICK))
    ax.set_xlabel("Place in the searched range", **font())
    dots = [
        (name, Line2D([], [], color=color(place), marker=style.marker(place), linestyle=""))
        for place, name in enumerate(ranges.names)
    ]
    return [("default", Line2D([], [], **_tick_mark())), *dots]


def draw_curves(ax: Axes, curves: Curves, span: tuple[float, float] | None = None) -> LegendEntries:
    """Draw lines with their intervals and marks. `span` is a range of y that panels share."""
    style.frame(ax, "y")
    _set_axis(ax, "x", curves.x)
    _set_axis(ax, "y", curves.y)
    bottom, top = _widened_limits(ax, "y", *span or y_span([curves]))
    key: LegendEntries = []
    for place, line in enumerate(curves.lines):
        shift = _dodge(place, len(curves.lines), 0.4) if curves.x.categories else 0.0
        key.append((line.label, _draw_line(ax, line, shift, bottom, top)))
    if any(not point.filled for line in curves.lines for point in line.points):
        ring = Line2D([], [], color=QUIET, marker="o", markerfacecolor="white", linestyle="")
        key.append((curves.hollow, ring))
    for marks, draw in ((curves.uprights, ax.axvline), (curves.levels, ax.axhline)):
        for mark in marks:
            dashes = (
                "-" if not mark.label else (0, (4, 3)) if mark.tone == "muted" else (0, (1, 1.5))
            )
            width = 0.9 if not mark.label else 1.2 if mark.tone == "muted" else 1.7
            looks: dict[str, Any] = {"color": color(mark.tone), "linestyle": dashes, "zorder": 1.5}
            key.append((mark.label, draw(mark.at, linewidth=width, **looks)))
    if not any(line.points for line in curves.lines):
        middle: dict[str, Any] = {"ha": "center", "transform": ax.transAxes}
        ax.text(0.5, 0.7, "No games yet", **middle, **font(ink=QUIET))
    if curves.x.span:
        ax.update_datalim([(x, bottom) for x in curves.x.span])
        ax.autoscale_view()
    if curves.x.categories:
        ax.set_xlim(-0.5, len(curves.x.categories) - 0.5)
    ax.set_ylim(bottom, top)
    return [entry for entry in key if entry[0]]


def y_span(panels: Sequence[Curves]) -> tuple[float, float]:
    """Return the limits within which all finite values of these panels lie."""
    axis = panels[0].y
    if axis.categories:
        return -0.5, len(axis.categories) - 0.5
    points = [point for panel in panels for line in panel.lines for point in line.points]
    numbers = [number for point in points for number in (point.y, point.low, point.high)]
    numbers += [mark.at for panel in panels for mark in panel.levels] + list(axis.span or ())
    if not axis.log:
        return _limits(numbers, 0.0 if axis.span else MIN_SPAN)
    positive = [number for number in numbers if number is not None and number > 0]
    return min(positive) / 1.15, max(positive) * 1.15


def label_categories(ax: Axes, which: str, names: Sequence[str], inches: float) -> None:
    """Label an axis with as many of the names as fit, slanted where they are long."""
    step = -(-len(names) // max(2, min(MAX_CATEGORIES, int(inches * 5)))) or 1
    places = range(0, len(names), step)
    labels = style.distinct_labels(
        names, LONGEST_CATEGORY if inches >= SMALL_AXIS or which == "y" else 12
    )[::step]
    looks = font(TICK)
    if which == "x" and (max(map(len, labels)) + 1) * len(labels) > 12 * inches:
        looks |= {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    (ax.set_xticks if which == "x" else ax.set_yticks)(places, labels, **looks)


def _draw_line(ax: Axes, line: Line, shift: float, bottom: float, top: float) -> Artist:
    ink, shape = color(line.tone), style.marker(line.tone)
    xs, ys = [point.x + shift for point in line.points], [point.y for point in line.points]
    if line.look == "cloud":
        return ax.plot(xs, ys, color=ink, marker=".", linestyle="", alpha=0.3, markeredgewidth=0)[0]
    lows = [bottom if point.low is None else point.low for point in line.points]
    highs = [top if point.high is None else point.high for point in line.points]
    is_apart = line.look == "apart" or (len(xs) == 1 and line.look != "bare")
    has_dots = is_apart or len(xs) == 1 or (line.look == "measured" and len(xs) <= MAX_DOTS)
    if is_apart:
        ax.vlines(xs, lows, highs, color=ink, linewidth=1.8)
    else:
        ax.plot(xs, ys, color=ink, linewidth=1.8)
        if line.look != "bare":
            ax.fill_between(xs, lows, highs, color=ink, alpha=0.17, linewidth=0)
    if has_dots:
        for x, point in zip(xs, line.points, strict=True):
            _dot(ax, x, point.y, ink, shape, 5.5, ink if point.filled else "white")
            for end, edge, arrow in ((point.low, bottom, "v"), (point.high, top, "^")):
                if end is None and line.look != "bare":
                    _dot(ax, x, edge, ink, arrow, 5.5)
    return Line2D(
        [], [], color=ink, marker=shape if has_dots else "", linestyle="" if is_apart else "-"
    )


def _set_axis(ax: Axes, which: str, axis: Axis) -> None:
    drawn_axis = ax.xaxis if which == "x" else ax.yaxis
    inches = (ax.bbox.width if which == "x" else ax.bbox.height) / ax.figure.dpi
    # The layout makes no room for a label that is longer than its axis.
    letters = 22 if which == "x" and inches < SMALL_AXIS else max(25, int(inches * 10))
    is_tight = which == "x" and inches < SMALL_AXIS and len(axis.label) > 19
    looks = font(SMALL) if is_tight else font()
    drawn_axis.set_label_text(style.wrap(axis.label, letters), **looks)
    if axis.categories:
        label_categories(ax, which, axis.categories, inches)
        return
    if axis.log:
        (ax.set_xscale if which == "x" else ax.set_yscale)("log")
        low, high = axis.span or (1, 1000)
        drawn_axis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if high < 60 * low else (1,), numticks=5)
        )
        drawn_axis.set_minor_locator(NullLocator())
    else:
        # Across, the room is known only once the labels have taken theirs.
        bins: Any = "auto" if which == "x" else min(8, max(4, round(inches * 2.9)))
        low, high = axis.span or (0, 0)
        if which == "x" and 0 < NARROW_RANGE * (high - low) < abs(high):
            ax.tick_params(axis="x", labelrotation=35)
        # Insisting on a third tick across can bring six, whose labels then collide.
        steps, least = [1, 2, 5, 10], 2 if which == "x" else 3
        drawn_axis.set_major_locator(
            MaxNLocator(bins, steps=steps, integer=axis.whole, min_n_ticks=least)
        )

    def tick_text(number: float, _: object) -> str:
        size = abs(number) if axis.log else max(map(abs, drawn_axis.get_view_interval()))
        unit, suffix = (1e6, "M") if size >= 2e6 else (1e3, "k") if size >= 1e4 else (1, "")
        text = f"{number:z.13g}" if size >= 1e9 or not number else f"{number / unit:z.13g}{suffix}"
        return text.replace("-", "\u2212")

    drawn_axis.set_major_formatter(FuncFormatter(tick_text))


def _widened_limits(ax: Axes, which: str, low: float, high: float) -> tuple[float, float]:
    """Return limits that keep in view what this axis, or one that shares it, already shows."""
    shared = ax.get_shared_x_axes() if which == "x" else ax.get_shared_y_axes()
    if not any(sibling.has_data() for sibling in shared.get_siblings(ax)):
        return low, high
    earlier = ax.get_xlim() if which == "x" else ax.get_ylim()
    return min(low, *earlier), max(high, *earlier)


def _label_rows(ax: Axes, labels: Sequence[str], longest: int) -> None:
    ax.set_yticks(range(len(labels)), style.distinct_labels(labels, longest), **font(SMALL + 1))
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0, pad=7)
    ax.spines["left"].set_visible(False)
    ax.spines["bottom"].set_color(RULE)


def _note(ax: Axes, y: float, text: str, longest: int, **looks: Any) -> None:
    """Write a note to the right of a row. If it is too long, it loses what follows two spaces."""
    letters = max(longest + 4, 26)
    if len(text) > letters:
        text = text.rsplit("  ", 1)[0]
    if text:
        where: dict[str, Any] = {
            "xycoords": ax.get_yaxis_transform(),
            "textcoords": "offset points",
            "annotation_clip": False,
            **looks,
        }
        ax.annotate(
            style.shorten(text, letters),
            (1, y),
            (8, 0),
            va="center",
            **where,
            **font(SMALL, QUIET),
        )


def _dot(
    ax: Axes, x: ArrayLike, y: ArrayLike, ink: str, shape: str, size: float, face: str = ""
) -> None:
    """Draw a marker at one place, or at several."""
    looks: dict[str, Any] = {"markersize": size, "markerfacecolor": face or ink, "zorder": 3}
    ax.plot(
        x, y, color=ink, marker=shape, linestyle="", markeredgewidth=1.2, clip_on=False, **looks
    )


def _tick_mark() -> dict[str, Any]:
    return {"color": QUIET, "marker": "|", "markersize": 12, "markeredgewidth": 2, "linestyle": ""}


def _dodge(place: int, count: int, room: float) -> float:
    """Return the offset that keeps one of `count` series from hiding the others."""
    return room * ((place + 0.5) / count - 0.5)


def _limits(numbers: Iterable[float | None], least: float = MIN_SPAN) -> tuple[float, float]:
    finite = [number for number in numbers if number is not None] or [0.0]
    margin = max(0.07 * (max(finite) - min(finite)), least / 2) or 0.5
    return min(finite) - margin, max(finite) + margin
