"""Hand a result to pandas or matplotlib, or write its page.

Those libraries are imported on first use, which keeps the command line quick.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tuner.api.json_data import to_json_data
from tuner.core.garbage import fewer_collections
from tuner.report.figures.plot_data import Plot
from tuner.report.files import PAGE_SUFFIXES, PathLike, check_output, write_output

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


def to_frame(rows: Sequence[Any], header: Sequence[str] | None = None) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(rows, columns=header)


def players_frame(players: Sequence[object]) -> "DataFrame":
    return to_frame([flat_record(player) for player in players])


def flat_record(row: object, without: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return a row's fields, with its `stats` spread out as `stat:sims`, `stat:sims:low`, ..."""
    record: dict[str, Any] = to_json_data(row, without)
    for name, stat in record.pop("stats").items():
        record[f"stat:{name}"] = stat.pop("mean")
        record |= {f"stat:{name}:{key}": value for key, value in stat.items()}
    return record


def draw(plot: Plot, ax: "Axes | None") -> "Axes":
    """Draw a plot, and return the axes of its first panel."""
    first: Axes = draw_all(plot, ax)[0]
    return first


def draw_all(plot: Plot, ax: "Axes | Sequence[Axes] | None") -> NDArray[Any]:
    from tuner.report.figures.layout import draw_plot

    return np.array(draw_plot(plot, ax), dtype=object)


def write_page(path: PathLike, make: Callable[[], str], *inputs: str | None) -> Path:
    """Check the path, then write the HTML that `make` returns. A bad path wastes no drawing."""
    target = check_output(path, PAGE_SUFFIXES, inputs)
    with fewer_collections():
        write_output(target, make().encode())
    return target
