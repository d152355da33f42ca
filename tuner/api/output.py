"""How results reach pandas, matplotlib and pages. Each of those is imported on first use."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tuner.report.figures.shapes import Plot
from tuner.report.files import PAGE_SUFFIXES, PLOT_SUFFIXES, PathLike, check_output, write_output

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Plottable(Protocol):
    def _plot(self) -> Plot:
        """What its `plot` method draws, and `-o` saves."""


def to_frame(rows: Sequence[Any], header: Sequence[str] | None = None) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(rows, columns=header)


def draw(plot: Plot, ax: "Axes | None") -> "Axes":
    first: Axes = draw_all(plot, ax)[0]
    return first


def draw_all(plot: Plot, ax: "Axes | Sequence[Axes] | None") -> NDArray[Any]:
    from tuner.report.figures.canvas import show

    return np.array(show(plot, ax), dtype=object)


def write_plot(path: PathLike, result: Plottable) -> Path:
    from tuner.report.figures.canvas import render

    target = check_output(path, PLOT_SUFFIXES, [getattr(result, "source", None)])
    write_output(target, render(result._plot(), target.name.rpartition(".")[2].lower()))
    return target


def write_page(path: PathLike, make: Callable[[], str], *inputs: str) -> Path:
    """`make` is called only once the path is known to be good."""
    target = check_output(path, PAGE_SUFFIXES, inputs)
    write_output(target, make().encode())
    return target
