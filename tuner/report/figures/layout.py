"""Lay out a plot's panels, titles and legend: on a new figure, the user's axes, or a file."""

import io
import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

from tuner.core.errors import InputError
from tuner.report.figures import style
from tuner.report.figures.drawing import (
    LONGEST_CATEGORY,
    LegendEntries,
    draw_curves,
    draw_forest,
    draw_ranges,
    y_span,
)
from tuner.report.figures.heat_map import draw_heat_map
from tuner.report.figures.plot_data import (
    NARROW,
    WIDTH,
    Curves,
    Forest,
    HeatMap,
    Panel,
    Plot,
    Ranges,
)
from tuner.report.figures.style import QUIET, SMALL, font

# Lengths are in inches.
WIDE = 12.0
MARGIN = 0.14
SIDE_PAD, TOP_PAD = 0.1, 0.08
LABEL_GAP = 0.08
ROW = 0.29
LETTER = 0.075
MIN_PLOT = 3.6
SIDE_PANELS_WIDTH = 5.8
SMALL_PANEL = 2.15
LEGEND_ROW = 0.22
TITLE, SUBTITLE = 13.0, 9.5
"""In points."""
PNG_DPI = 200
MAX_PIXELS = 16_000

SAVE_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",  # Text stays text.
    "svg.hashsalt": "tuner",  # The same plot gives the same bytes.
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
}
FIXED_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
}


def draw_plot(plot: Plot, ax: Axes | Sequence[Axes] | None = None) -> list[Axes]:
    """Draw a plot, and return the axes of each panel.

    A new figure is pyplot's, so that notebooks and `plt.show` find it.
    """
    if ax is None:
        from matplotlib import pyplot

        return _lay_out(pyplot.figure(), plot, None)
    if isinstance(ax, Axes):
        plot = replace(plot, panels=[panel for panel in plot.panels if not _has_same_rows(panel)])
    axes = _given_axes(ax, len(plot.panels))
    key = _draw_panels(axes, plot.panels, style.LONGEST_LABEL)
    is_full = bool(key) and not isinstance(plot.panels[0], Curves)  # No corner is left empty.
    if is_full:
        above = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.1}
        style.legend(axes[0], key, ncols=len(key), **above)
    else:
        style.legend(axes[0], key, loc="best", frameon=True, edgecolor="none")
    if len(axes) == 1:
        title, pad = style.shorten(plot.title, 60), 22 if is_full else 6
        axes[0].set_title(title, loc="left", pad=pad, weight="bold", **font(11))
    elif is_full and _has_same_rows(plot.panels[-1]):  # Raise the titles above the legend.
        for each in axes:
            each.set_title(each.get_title("left"), loc="left", pad=22, weight="bold", **font())
    return axes


def render(plot: Plot, format: str, width: float | None = None) -> bytes:
    """Draw a plot as the bytes of a file. Without pyplot, it needs no display or clean-up."""
    defaults = {k: v for k, v in matplotlib.rcParamsDefault.items() if not k.startswith("backend")}
    content = io.BytesIO()
    with matplotlib.rc_context(defaults | SAVE_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure()
        _lay_out(figure, plot, width)
        dpi = min(PNG_DPI, MAX_PIXELS / figure.get_figheight())
        if format == "svg":
            _fix_layout(figure, plot)
        figure.savefig(content, format=format, dpi=dpi, metadata=FIXED_METADATA[format])
    return content.getvalue()


def _fix_layout(figure: Figure, plot: Plot) -> None:
    """Place the panels now. Left to saving, that would cost a whole drawing more."""
    FigureCanvasSVG(figure)
    figure.set_dpi(72)  # As in the file, so that texts measure the same.
    engine = figure.get_layout_engine()
    assert isinstance(engine, ConstrainedLayoutEngine)
    if _has_plain_margins(figure, plot):
        _place_by_labels(figure.axes[0], Bbox.from_bounds(*engine.get()["rect"]))
    else:
        engine.execute(figure)
    figure.set_layout_engine(None)


def _has_plain_margins(figure: Figure, plot: Plot) -> bool:
    """Return whether it is one panel of curves, with level numbers below it."""
    panel = plot.panels[0]
    if len(figure.axes) > 1 or not isinstance(panel, Curves) or panel.x.categories:
        return False
    return not figure.axes[0].xaxis.get_tick_params().get("rotation")


def _place_by_labels(ax: Axes, room: Bbox) -> None:
    """Fill a share of the figure with a panel, less the margins that its labels need.

    The layout engine would take as long as all the drawing, and a report has dozens of these.
    """

    def widest_tick_label(axis: Axis) -> float:
        low, high = sorted(axis.get_view_interval())
        ticks = [tick for tick in axis.get_majorticklocs() if low <= tick <= high]
        labels = axis.get_major_formatter().format_ticks(ticks)
        return style.text_width("\n".join(labels), style.TICK)

    def label_height(axis: Axis) -> float:
        points = axis.label.get_fontproperties().get_size_in_points()
        return len(axis.get_label_text().splitlines()) * _line_height(points)

    beside = widest_tick_label(ax.yaxis) + 2 * LABEL_GAP
    below = _line_height(style.TICK) + 1.5 * LABEL_GAP
    inches = ax.figure.dpi_scale_trans
    (left, bottom), (right, top) = room.get_points() * ax.figure.bbox.size / ax.figure.dpi
    box = Bbox.from_extents(
        left + SIDE_PAD + label_height(ax.yaxis) + beside,
        bottom + TOP_PAD + label_height(ax.xaxis) + below,
        right - SIDE_PAD - widest_tick_label(ax.xaxis) / 2,
        top - TOP_PAD - _line_height(style.TICK) / 2,
    )
    ax.set_position(box.transformed(inches - ax.figure.transFigure))
    ax.yaxis.set_label_coords(-beside / box.width, 0.5)
    ax.xaxis.set_label_coords(0.5, -below / box.height)


def _line_height(points: float) -> float:
    return 1.15 * points / 72


def _lay_out(figure: Figure, plot: Plot, width: float | None) -> list[Axes]:
    """Size the figure for its panels, draw them, and return the axes of the main ones."""
    if width is not None and width <= NARROW:
        stacked = [replace(p, same_rows=False) if isinstance(p, Forest) else p for p in plot.panels]
        plot = replace(plot, panels=stacked)
    columns = _columns(plot.panels)
    usual = WIDE if plot.beside else {1: WIDTH, 2: 9.0}.get(columns, 10.5)
    width = width or max(usual, _width_of_rows(plot.panels) + SIDE_PANELS_WIDTH * bool(plot.beside))
    heights = [_height(panel, columns, width) for panel in plot.panels[::columns]]
    body = max(sum(heights), SMALL_PANEL * math.ceil(len(plot.beside) / 2))
    body += max(map(_slanted_label_height, [*plot.panels, *plot.beside]))
    # The engine comes first: without one, a colour bar would split the grid.
    figure.set(facecolor="white", size_inches=(width, body), layout_engine="constrained")
    if plot.beside:
        halves = figure.add_gridspec(1, 2, width_ratios=(1, 1.15), wspace=0.06)
        axes = [figure.add_subplot(halves[0])]
        small = _subdivide(figure, halves[1], len(plot.beside), 1 if len(plot.beside) < 3 else 2)
    else:
        grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
        axes, small = [figure.add_subplot(grid[n]) for n in range(len(plot.panels))], []
    longest = style.LONGEST_LABEL if width > NARROW and not plot.beside else 26 if small else 18
    if _has_same_rows(plot.panels[-1]):
        longest = 26 if width > WIDTH else 18
    key = _draw_panels(axes, plot.panels, longest) + _draw_panels(small, plot.beside, longest)
    _add_titles_and_legend(figure, plot, key if plot.has_key else [])
    return axes


def _add_titles_and_legend(figure: Figure, plot: Plot, key: LegendEntries) -> None:
    """Make the figure taller, by its titles above and its legend and footnote below."""
    width, body = figure.get_size_inches()
    title, title_height = _paragraph(plot.title, TITLE, width, "bold")
    subtitle, subtitle_height = _paragraph(plot.subtitle, SUBTITLE, width)
    footnote, footnote_height = _paragraph(plot.footnote, SMALL, width)
    legend_columns = _legend_columns(key, width)
    head = MARGIN + title_height + subtitle_height
    foot = footnote_height + MARGIN / 2 * bool(footnote)
    legend_height = LEGEND_ROW * math.ceil(len(key) / legend_columns) + 0.08 * bool(key)
    height = head + body + legend_height + foot
    figure.set_size_inches(width, height)
    room = (0, (foot + legend_height) / height, 1, body / height)
    figure.set_layout_engine(ConstrainedLayoutEngine(w_pad=SIDE_PAD, h_pad=TOP_PAD, rect=room))

    def write(text: str, top: float, **looks: Any) -> None:
        if text:
            figure.text(MARGIN / width, 1 - top / height, text, va="top", linespacing=1.3, **looks)

    write(title, MARGIN, weight="bold", **font(TITLE))
    write(subtitle, MARGIN + title_height, **font(SUBTITLE, QUIET))
    write(footnote, height - foot, **font(SMALL, QUIET))
    anchor = (0.5, foot / height)
    style.legend(figure, key, loc="lower center", bbox_to_anchor=anchor, ncols=legend_columns)


def _paragraph(text: str, points: float, width: float, weight: str = "normal") -> tuple[str, float]:
    """Wrap text to the width, and return it with its height in inches."""
    room = 0.97 * (width - 2 * MARGIN)  # Hinted text runs a little wider than its outlines.
    letters = int(room * 72 / (0.5 * points))
    while style.text_width(style.wrap(text, letters), points, weight) > room:
        letters = int(0.95 * letters)
    lines = style.wrap(text, letters).splitlines()
    return "\n".join(lines), (len(lines) * 1.4 * points / 72 + 0.04) * bool(lines)


def _legend_columns(key: LegendEntries, width: float) -> int:
    sizes = sorted((0.42 + 0.066 * min(len(label), 48) for label, _ in key), reverse=True)
    return max([1, *(n for n in range(1, len(key) + 1) if sum(sizes[:n]) < width)])


def _draw_panels(axes: Sequence[Axes], panels: Sequence[Panel], longest: int) -> LegendEntries:
    """Draw each panel. Curves of one quantity share a scale, so that their heights compare."""
    key: LegendEntries = []
    for ax, panel in zip(axes, panels, strict=True):
        if isinstance(panel, Forest):
            key += draw_forest(ax, panel, longest)
        elif isinstance(panel, Ranges):
            key += draw_ranges(ax, panel, longest)
        elif isinstance(panel, HeatMap):
            key += draw_heat_map(ax, panel)
        else:
            alike = [other for other in panels if isinstance(other, Curves) and other.y == panel.y]
            key += draw_curves(ax, panel, y_span(alike))
    return list(dict(key).items())


def _has_same_rows(panel: Panel) -> bool:
    return isinstance(panel, Forest) and panel.same_rows


def _columns(panels: Sequence[Panel]) -> int:
    if _has_same_rows(panels[-1]):
        return len(panels)
    if not all(isinstance(panel, Curves) for panel in panels):
        return 1
    return len(panels) if len(panels) < 3 else 2 if len(panels) == 4 else 3


def _height(panel: Panel, columns: int, width: float) -> float:
    if isinstance(panel, Forest):
        return 0.8 + 0.45 * bool(panel.title) + ROW * max(len(panel.rows), 1.5)
    if isinstance(panel, Ranges):
        return 0.8 + max(ROW, 0.13 * len(panel.names)) * len(panel.rows)
    if isinstance(panel, HeatMap):
        return min(1.1 + 0.5 * max(len(panel.cells), 3), width * 0.85)
    return max(SMALL_PANEL + 0.2, (0.5 if columns == 1 else 0.7) * width / columns)


def _slanted_label_height(panel: Panel) -> float:
    """Return the height that long names take under the axis."""
    names = panel.x.categories if isinstance(panel, Curves | HeatMap) else ()
    return 0.045 * min(LONGEST_CATEGORY, max(map(len, names), default=0))


def _width_of_rows(panels: Sequence[Panel]) -> float:
    """Return the figure's width at which the rows' labels and notes leave room to plot."""
    rows = [row for panel in panels if isinstance(panel, Forest | Ranges) for row in panel.rows]
    label = max((len(row.label) for row in rows), default=0)
    note = max((len(row.note) for row in rows), default=0)
    return MIN_PLOT + LETTER * (min(label, style.LONGEST_LABEL) + min(note, style.LONGEST_LABEL))


def _given_axes(ax: Axes | Sequence[Axes], count: int) -> list[Axes]:
    """Check the user's `ax`, and return `count` axes, dividing a single subplot if need be."""
    axes = list(np.ravel(np.array(ax, dtype=object)))
    if not all(isinstance(each, Axes) for each in axes):
        raise InputError(f"ax takes matplotlib axes, not {type(ax).__name__}.")
    if len(axes) >= count:
        return axes[:count]
    if len(axes) != 1 or axes[0].get_subplotspec() is None:
        raise InputError(f"This plot has {count} panels: give as many axes, or one subplot.")
    figure, place = axes[0].figure, axes[0].get_subplotspec()
    axes[0].remove()
    return _subdivide(figure, place, count, math.ceil(math.sqrt(count)))


def _subdivide(figure: Figure, place: Any, count: int, columns: int) -> list[Axes]:
    grid = place.subgridspec(math.ceil(count / columns), columns)
    return [figure.add_subplot(grid[n]) for n in range(count)]
