"""The base classes of results, which say what a result supplies in order to be shown.

The terminal, notebooks and reports call only these methods, so none of them lists the kinds of
result. A new kind is one subclass, and if it is stored, one entry in `api/kinds.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from tuner.api.json_data import to_json_data
from tuner.api.output import draw, write_page
from tuner.report.document import Section, Summary, Table, html_fragment, html_page
from tuner.report.figures.plot_data import Plot
from tuner.report.files import PLOT_SUFFIXES, PathLike, check_output, write_output
from tuner.study.analysis import details
from tuner.study.runs.failures import FailureReport

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ShownResult(ABC):
    """Anything that a command prints, and that a notebook shows at the end of a cell."""

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to plain data.

        Returns:
            What the command prints with `--json`.
        """
        return dict(to_json_data(self))

    @abstractmethod
    def _summary(self) -> Summary:
        """Return its title, finding, warnings and main table."""

    def _extra_tables(self) -> Sequence[Table]:
        """Return the tables that the terminal prints below the main one, unless they are empty."""
        return ()

    def _next_steps(self) -> Sequence[tuple[str, str]]:
        """Return the terminal's advice after the finding: each sentence, with its command."""
        return ()

    def _input_files(self) -> list[str | None]:
        """Return the files that a saved plot or page must not replace."""
        return [getattr(self, "source", None)]

    def _repr_html_(self) -> str:
        return html_fragment(self._summary())


class PlottedResult(ShownResult):
    """A result with one main plot, which `plot` draws and `-o` saves."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the main plot, which the result's class describes.

        Args:
            ax: The axes to draw on, divided if there are several panels. Default: a new figure.

        Returns:
            The axes of the first panel.

        Raises:
            InputError: `ax` is not matplotlib axes, or cannot be divided.
        """
        return draw(self._plot(), ax)

    @abstractmethod
    def _plot(self) -> Plot:
        """Return what the main plot shows."""

    def _save_plot(self, path: PathLike) -> None:
        from tuner.report.figures.layout import render

        target = check_output(path, PLOT_SUFFIXES, self._input_files())
        write_output(target, render(self._plot(), target.name.rpartition(".")[2].lower()))


class ReportedResult(ShownResult):
    """The result of a run, which has an HTML report."""

    _kind: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self._kind, **to_json_data(self)}

    def report(self, path: PathLike) -> Path:
        """Write the whole report as one HTML file.

        Args:
            path: Where to write. It ends in .html or .htm, and missing folders are made.

        Returns:
            The absolute path of the file.

        Raises:
            InputError: The path cannot be used, or the stored run has been deleted.
            RunError: Writing failed. An older file is left as it was.
        """
        return write_page(
            path, lambda: html_page(self._summary(), self._sections()), *self._input_files()
        )

    @abstractmethod
    def _sections(self) -> Sequence[Section]:
        """Return the report's sections, which follow its summary."""


class StoredResult(ReportedResult):
    """The result of a run whose failures are read when they are asked for."""

    @property
    def failures(self: Any) -> tuple[FailureReport, ...]:
        """Each failure of a bot or the referee, read from the database."""
        return tuple(details.failures(self))
