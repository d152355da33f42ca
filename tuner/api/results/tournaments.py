"""The results of a match, a sweep and a league: their tables, plots and reports."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tuner.api.output import draw, flat_record, players_frame, to_frame
from tuner.api.results.base import PlottedResult, ReportedResult, StoredResult
from tuner.report import sections, summaries, tables
from tuner.report.document import Section, Summary, Table
from tuner.report.figures import tournaments
from tuner.report.figures.plot_data import Plot
from tuner.report.figures.tournaments import informative_splits
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.matches import MatchRecord
from tuner.study.tournaments.sweeps import Sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class MatchResult(MatchRecord, PlottedResult, ReportedResult):
    """What `match` measured: the first player's `score` and `elo`, and any `sprt` decision.

    Its attributes are the keys of `to_dict`. `plot` draws that Elo: in all, and by opponent, seat
    and tag.
    """

    _kind = "match"

    def to_frame(self) -> "DataFrame":
        """Tabulate the players as a pandas DataFrame.

        Returns:
            A row for each player, with its score, its failures and its bot's own figures.
        """
        return players_frame(self.players)

    def _sections(self) -> list[Section]:
        return sections.of_match(self)

    def _plot(self) -> Plot:
        return tournaments.match_plot(self)

    def _summary(self) -> Summary:
        return summaries.of_match(self)

    def _extra_tables(self) -> list[Table]:
        return [
            tables.split_scores(informative_splits(self.splits)),
            tables.player_stats(self.players),
        ]


class SweepResult(Sweep, PlottedResult, StoredResult):
    """What `sweep` measured: `rows`, one for each value or pair of values.

    Its attributes are the keys of `to_dict`. `plot` draws a curve with its band, or a heat map
    for two parameters.
    """

    _kind = "sweep"

    def to_frame(self) -> "DataFrame":
        """Tabulate the sweep as a pandas DataFrame.

        Returns:
            A row for each cell: its values, its strength, and the bot's own figures.
        """
        records = []
        for row in self.rows:
            figures = flat_record(row, without=("params",)).items()
            records.append(
                row.params | {f"row:{k}" if k in self.axes else k: v for k, v in figures}
            )
        return to_frame(records)

    def _sections(self) -> list[Section]:
        return sections.of_sweep(self)

    def _plot(self) -> Plot:
        return tournaments.sweep_plot(self)

    def _summary(self) -> Summary:
        return summaries.of_sweep(self)

    def _extra_tables(self) -> list[Table]:
        return [tables.sweep_stats(self)]


class RatedResult(PlottedResult, StoredResult):
    """The result of a league or a ladder: rated `players`, and how each did against each other."""

    @abstractmethod
    def _scores(self) -> Mapping[str, Mapping[str, float]]:
        """Return each player's score against each other one that it has met."""

    @abstractmethod
    def _scores_plot(self) -> Plot:
        """Return the heat map of those scores."""

    def to_frame(self: Any) -> "DataFrame":
        """Tabulate the ratings as a pandas DataFrame.

        Returns:
            A row for each player, strongest first.
        """
        return players_frame(self.players)

    def cross_frame(self) -> "DataFrame":
        """Tabulate who beats whom as a pandas DataFrame.

        Returns:
            Each row's score against each column, from 0 to 1; NaN where they have not met.
        """
        scores = self._scores()
        rows = [[row.get(name, math.nan) for name in scores] for row in scores.values()]
        return to_frame(rows, list(scores)).set_axis(list(scores))

    def plot_cross_table(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each player's score against each other one, as a heat map.

        Args:
            ax: The axes to draw on. Default: a new pyplot figure.

        Returns:
            The axes.

        Raises:
            InputError: `ax` is not matplotlib axes.
        """
        return draw(self._scores_plot(), ax)


class LeagueResult(League, RatedResult):
    """What `league` measured: the rated `players`, strongest first, and the `cross_table`.

    Its attributes are the keys of `to_dict`. `plot` draws the ratings, with their intervals.
    """

    _kind = "league"

    def _scores(self) -> dict[str, dict[str, float]]:
        return self.cross_table

    def _scores_plot(self) -> Plot:
        return tournaments.cross_table_plot(self)

    def _sections(self) -> list[Section]:
        return sections.of_league(self)

    def _plot(self) -> Plot:
        return tournaments.league_plot(self)

    def _summary(self) -> Summary:
        return summaries.of_league(self)

    def _extra_tables(self) -> list[Table]:
        return [tables.cross_table(self, decimals=0), tables.player_stats(self.players)]
