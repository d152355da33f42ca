"""Draw a heat map: a sweep of two parameters, or a league's cross table."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from tuner.report.figures import style
from tuner.report.figures.drawing import LegendEntries, label_categories
from tuner.report.figures.plot_data import Cell, HeatMap
from tuner.report.figures.style import INK, SMALL, font

COLORS = LinearSegmentedColormap.from_list(
    "tuner", ["#a63603", "#f0a268", "#f7f7f5", "#7db8dc", "#08519c"]
).with_extremes(bad="#d9dde3")
MANY_CELLS = 25
"""Along one side."""
DARK = 0.68
"""The share of the colours' reach beyond which text is white."""
ROOM_FOR_TEXT, ROOM_FOR_DETAIL = (0.3, 0.17), (0.62, 0.36)
"""A cell's width and height, in inches."""


def draw_heat_map(ax: Axes, heat: HeatMap) -> LegendEntries:
    style.frame(ax, None)
    ax.spines[:].set_visible(False)
    rows, columns = len(heat.cells), len(heat.cells[0])
    values = [[cell.value if cell else math.nan for cell in row] for row in heat.cells]
    mesh = ax.pcolormesh(
        [edge - 0.5 for edge in range(columns + 1)],
        [edge - 0.5 for edge in range(rows + 1)],
        values,
        cmap=COLORS,
        norm=Normalize(heat.centre - heat.reach, heat.centre + heat.reach),
        edgecolors="white",
        linewidth=0.8 if max(rows, columns) <= MANY_CELLS else 0,
    )
    ax.set_ylim(rows - 0.5, -0.5)
    is_cut = any(value < heat.centre - heat.reach for row in values for value in row)
    bar = ax.figure.colorbar(
        mesh, ax=ax, extend="min" if is_cut else "neither", fraction=0.05, pad=0.025, aspect=28
    )
    bar.set_label(heat.label, **font(SMALL + 0.5))
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(color=style.RULE, labelcolor=INK, labelsize=SMALL)

    width, height = ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
    label_categories(ax, "x", heat.x.categories, width)
    label_categories(ax, "y", heat.y.categories, height * 1.3)
    ax.set_xlabel(style.shorten(heat.x.label, 50), **font())
    ax.set_ylabel(style.shorten(heat.y.label), **font())
    ax.tick_params(length=0, pad=6)
    if heat.title:
        ax.set_title(style.shorten(heat.title), loc="left", **font())
    _write_cells(ax, heat, (width / columns, height / rows))
    return _mark_cells(ax, heat)


def _write_cells(ax: Axes, heat: HeatMap, room: tuple[float, float]) -> None:
    def fits(need: tuple[float, float]) -> bool:
        return room[0] >= need[0] and room[1] >= need[1]

    for y, row in enumerate(heat.cells if fits(ROOM_FOR_TEXT) else ()):
        for x, cell in enumerate(row):
            if cell is None:
                continue
            ink = _ink(heat, cell)
            where: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center"}
            has_detail = bool(cell.detail) and fits(ROOM_FOR_DETAIL)
            size = SMALL + 0.5 if room[0] > 0.5 else SMALL - 1.5
            ax.annotate(cell.text, (x, y), (0, 4.5 * has_detail), **where, **font(size, ink))
            if has_detail:
                ax.annotate(cell.detail, (x, y), (0, -6), **where, **font(SMALL - 2.3, ink))


def _ink(heat: HeatMap, cell: Cell) -> str:
    return "white" if abs(cell.value - heat.centre) > DARK * heat.reach else INK


def _mark_cells(ax: Axes, heat: HeatMap) -> LegendEntries:
    key: LegendEntries = []
    width = 1.1 if max(len(heat.cells), len(heat.cells[0])) <= MANY_CELLS else 0.4
    outline: dict[str, Any] = {"fill": False, "edgecolor": INK, "linewidth": width}
    marked = [
        (x, y, cell)
        for y, row in enumerate(heat.cells)
        for x, cell in enumerate(row)
        if cell and cell.is_marked
    ]
    for x, y, cell in marked:
        looks: dict[str, Any] = outline | {"edgecolor": _ink(heat, cell)}
        ax.add_artist(Rectangle((x - 0.45, y - 0.44), 0.9, 0.88, **looks))
    if marked:
        key.append((heat.mark, Patch(**outline)))
    if heat.default:
        # On the axes' edges, where they hide no number.
        pointer: dict[str, Any] = {
            "color": INK,
            "markersize": 8,
            "markeredgecolor": "white",
            "linestyle": "",
        }
        x_at, y_at = heat.default
        ax.plot(x_at, len(heat.cells) - 0.5, marker="^", clip_on=False, **pointer)
        ax.plot(-0.5, y_at, marker=">", clip_on=False, **pointer)
        key.append(("default values", Line2D([], [], marker="^", **pointer)))
    return key
