"""The result of a ladder: its ratings, who beats whom, and their plots and report."""

from tuner.api.results.tournaments import RatedResult
from tuner.report import ladders
from tuner.report.document import Section, Summary, Table
from tuner.report.figures.ladders import meetings_plot, strength_plot
from tuner.report.figures.plot_data import Plot
from tuner.study.runs.lifecycle import stored_run
from tuner.study.tournaments.ladders import Ladder, read_ladder


class LadderResult(Ladder, RatedResult):
    """What `ladder` knows: the rated `players`, strongest first, and their `meetings`.

    Its attributes are the keys of `to_dict`. `plot` draws strength against version, with the notes.
    """

    _kind = "ladder"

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

    def _scores(self) -> dict[str, dict[str, float]]:
        return {a: {b: met.score for b, met in row.items()} for a, row in self.meetings.items()}

    def _scores_plot(self) -> Plot:
        return meetings_plot(self.meetings)

    def _sections(self) -> list[Section]:
        return ladders.report_sections(self)

    def _plot(self) -> Plot:
        return strength_plot(self)

    def _summary(self) -> Summary:
        return ladders.summary(self)

    def _extra_tables(self) -> list[Table]:
        return ladders.terminal_tables(self)
