"""The result of a ladder: its ratings, who beats whom, and their plots and report."""

from collections.abc import Sequence

from tuner.api.results.tournaments import RatedResult
from tuner.report import ladders
from tuner.report.document import Section, Summary, Table
from tuner.report.figures.ladders import meetings_plot, strength_plot
from tuner.report.figures.plot_data import Plot
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.tag_values import parse_tags
from tuner.study.tournaments.ladders import Ladder, read_ladder


class LadderResult(Ladder, RatedResult):
    """What `ladder` knows: the rated `players`, strongest first, and their `meetings`.

    Its attributes are the keys of `to_dict`. `plot` draws strength against version, with the notes.
    """

    _kind = "ladder"

    def split(self, tag: str | Sequence[str], *more: str) -> "LadderResult":
        """Read the ladder again, split by a tag, or rated by the games that pass comparisons.

        Args:
            tag: A tag's name, such as "map", to split who beats whom by. Or a comparison, such as
                "cells>=60" or "map=small", to count only those games. Or a list of such texts.
            *more: More of them. At most one is a name.

        Returns:
            A result whose `meetings_by_tag` and `only` say so, and whose report shows it.

        Raises:
            InputError: No game has the tag, it has over 30 values that are no numbers, play decides
                a tag that is compared, or the run has been deleted.
        """
        name, only = parse_tags([*(tag if isinstance(tag, list | tuple) else [tag]), *more])
        with stored_run(self._database, self.name, self._kind) as run:
            return LadderResult(**vars(read_ladder(run, name, only)))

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
