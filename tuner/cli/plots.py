"""The -o option of the commands that plot."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tuner.cli.terminal import print_notice
from tuner.report.files import PLOT_SUFFIXES, check_output

if TYPE_CHECKING:
    from tuner.api.output import Plottable


@contextmanager
def plotting(path: str | None, *inputs: str) -> Iterator["Callable[[Plottable], None]"]:
    """Refuses a bad path at once, and yields a function that saves a result's plot.

    `inputs` are the files that the command needs, such as its database.
    """
    if path is not None:
        check_output(path, PLOT_SUFFIXES, inputs)

    def save(result: "Plottable") -> None:
        if path is not None:
            from tuner.api.output import write_plot

            write_plot(path, result)
            print_notice("Saved", path)

    yield save
