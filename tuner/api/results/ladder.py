"""The result of a ladder: its ratings, who beats whom, and their plots and report."""

from typing import TYPE_CHECKING

from tuner.api.json_data import to_json_data
from tuner.api.output import cross_frame, draw, to_frame
from tuner.api.results.base import PlottedResult, StoredResult
from tuner.report import ladders
from tuner.report.document import Section, Summary, Table
from tuner.report.figures.ladders import meetings_plot, strength_plot
from tuner.report.figures.plot_data import Plot
from tuner.study.runs.lifecycle import stored_run
from tuner.study.tournaments.ladders import Ladder, read_ladder

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class LadderResult(Ladder, PlottedResult, StoredResult):
    """What `ladder` knows: the rated `players`, strongest first, and their `meetings`.

    Its attributes are the keys of `to_dict`. `plot` draws strength against version, with the notes.
    """

    _kind = "ladder"

    def to_frame(self) -> "DataFrame":
        """Tabulate the ratings as a pandas DataFrame.

        Returns:
            A row for each player, strongest first.
        """
        return to_frame(to_json_data(self.players))

    def cross_frame(self) -> "DataFrame":
        """Tabulate who beats whom as a pandas DataFrame.

        Returns:
            Each row's score against each column, from 0 to 1; NaN where they have not met.
        """
        rows = self.meetings.items()
        return cross_frame({a: {b: met.score for b, met in row.items()} for a, row in rows})

    def plot_cross_table(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each player's score against each other one, as a heat map.

        Args:
            ax: The axes to draw on. Default: a new pyplot figure.

        Returns:
            The axes.

        Raises:
            InputError: `ax` is not matplotlib axes.
        """
        return draw(meetings_plot(self.meetings), ax)

    def split(self, tag: str) -> "LadderResult":
        """Read the ladder again, with who beats whom for each value of a tag.

        Args:
            tag: The name of a tag that the games have, such as "map".

        Returns:
            A result whose `meetings_by_tag` is filled, and whose report shows it.

        Raises:
            InputError: No game has the tag, it has over 30 values, or the run has been deleted.
        """
        with stored_run(self._database, self.name, self._kind) as run:
            return LadderResult(**vars(read_ladder(run, tag)))

    def _sections(self) -> list[Section]:
        return ladders.report_sections(self)

    def _plot(self) -> Plot:
        return strength_plot(self)

    def _summary(self) -> Summary:
        return ladders.summary(self)

    def _extra_tables(self) -> list[Table]:
        return ladders.terminal_tables(self)
