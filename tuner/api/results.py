"""What the public functions return: a run's figures, with its tables, plots and report.

A `plot` method draws on `ax`, or else on a new pyplot figure, and returns the axes.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuner.api.json_data import to_json_data
from tuner.api.output import draw, draw_all, to_frame, write_page
from tuner.report import exports, reports, summaries
from tuner.report.document import fragment
from tuner.report.figures import contests, studies
from tuner.report.figures.shapes import Plot
from tuner.report.files import PathLike
from tuner.study.analysis import details
from tuner.study.runs.failures import FailureReport
from tuner.study.runs.splits import Split
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.matches import MatchRecord
from tuner.study.tournaments.sweeps import Sweep
from tuner.study.tuning.records import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray
    from pandas import DataFrame

    from tuner.study.analysis.importance import Effect


@dataclass(frozen=True)
class Importance:
    """How much each tuned parameter matters, most important first."""

    name: str
    params: "tuple[Effect, ...]"
    meaning: str
    _study: Study = field(repr=False, compare=False)

    def __iter__(self) -> "Iterator[Effect]":
        return iter(self.params)

    def to_dict(self) -> dict[str, Any]:
        return dict(to_json_data(self))

    def to_frame(self) -> "DataFrame":
        return to_frame([to_json_data(effect, without=("curve",)) for effect in self.params])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """A bar for each parameter. A new figure also has the main response curves."""
        return draw(self._plot(), ax)

    def _plot(self) -> Plot:
        return studies.importance_plot(self._study, self.params, self.meaning)

    def _repr_html_(self) -> str:
        return fragment(summaries.of_importance(self.name, self.params, self.meaning))


class StudyResult(Study):
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        ranges = {
            p.name: {"choices": list(p.choices)}
            if p.choices
            else {"low": p.low, "high": p.high, "log": p.log}
            for p in self.space
        }
        return {"kind": "study", **to_json_data(self, without=("space",)), "space": ranges}

    def to_frame(self) -> "DataFrame":
        """One row for each trial. Its Elo guided the search, and is no confirmed gain."""
        header, rows = exports.trial_table(self)
        return to_frame(rows, header)

    def export(self, format: str = "json") -> str:
        """The recommended values as json, toml, env or args; or the trials as csv."""
        return exports.export_text(self, format)

    def importance(self) -> Importance:
        from tuner.study.analysis.importance import MEANING

        return Importance(self.name, tuple(details.effects(self)), MEANING, self)

    @property
    def splits(self) -> tuple[Split, ...]:
        """The confirmation by opponent, seat and tag."""
        return details.splits(self)

    @property
    def failures(self) -> tuple[FailureReport, ...]:
        return tuple(details.failures(self))

    def plot_importance(self, ax: "Axes | None" = None) -> "Axes":
        return self.importance().plot(ax)

    def plot_responses(
        self, *params: str, ax: "Axes | Sequence[Axes] | None" = None
    ) -> "NDArray[Any]":
        """Strength along each of these parameters, or all, with an array of one Axes for each.

        `ax` is as many axes, or one subplot to divide.
        """
        return draw_all(studies.responses_plot(self, details.effects(self), params), ax)

    def plot_progress(self, param: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Over the games: the trials and confirmations, or one parameter's best value so far."""
        checkpoints = details.checkpoints(self)
        if param is not None:
            return draw(studies.path_plot(self, checkpoints, param), ax)
        return draw(studies.progress_plot(self, checkpoints, details.trials(self)), ax)

    def plot_values(self, ax: "Axes | None" = None) -> "Axes":
        """Where the default and the recommended values lie in their ranges."""
        return draw(studies.values_plot(self), ax)

    def report(self, path: PathLike) -> Path:
        """Write the whole report as one HTML file."""
        return write_page(path, lambda: reports.study_page(self), self.source)

    def _repr_html_(self) -> str:
        return fragment(summaries.of_study(self))


class MatchResult(MatchRecord):
    def to_dict(self) -> dict[str, Any]:
        return dict(to_json_data(self))

    def to_frame(self) -> "DataFrame":
        """One row for each player."""
        return to_frame(to_json_data(self.players))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The first player's Elo: in all, and by opponent, seat and tag."""
        return draw(self._plot(), ax)

    def report(self, path: PathLike) -> Path:
        """Write the whole report as one HTML file."""
        return write_page(path, lambda: reports.match_page(self))

    def _plot(self) -> Plot:
        return contests.match_plot(self)

    def _repr_html_(self) -> str:
        return fragment(summaries.of_match(self))


class SweepResult(Sweep):
    def to_dict(self) -> dict[str, Any]:
        return {"kind": "sweep", **to_json_data(self)}

    def to_frame(self) -> "DataFrame":
        """One row for each cell: its values, then its figures."""
        figures = [to_json_data(row, without=("params",)) for row in self.rows]
        header = [*self.axes, *(f"row:{key}" if key in self.axes else key for key in figures[0])]
        pairs = zip(self.rows, figures, strict=True)
        return to_frame([[*row.params.values(), *own.values()] for row, own in pairs], header)

    @property
    def failures(self) -> tuple[FailureReport, ...]:
        return tuple(details.failures(self))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """A curve with its band, or a heat map for two parameters."""
        return draw(self._plot(), ax)

    def report(self, path: PathLike) -> Path:
        """Write the whole report as one HTML file."""
        return write_page(path, lambda: reports.sweep_page(self), self.source)

    def _plot(self) -> Plot:
        return contests.sweep_plot(self)

    def _repr_html_(self) -> str:
        return fragment(summaries.of_sweep(self))


class LeagueResult(League):
    def to_dict(self) -> dict[str, Any]:
        return {"kind": "league", **to_json_data(self)}

    def to_frame(self) -> "DataFrame":
        """One row for each player, strongest first."""
        return to_frame(to_json_data(self.players))

    @property
    def failures(self) -> tuple[FailureReport, ...]:
        return tuple(details.failures(self))

    def cross_frame(self) -> "DataFrame":
        """Each row's score against each column, from 0 to 1; NaN where they have not met."""
        names = list(self.cross_table)
        rows = [[own.get(name, math.nan) for name in names] for own in self.cross_table.values()]
        return to_frame(rows, names).set_axis(names)

    def plot_cross_table(self, ax: "Axes | None" = None) -> "Axes":
        return draw(contests.cross_table_plot(self), ax)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The ratings, with their intervals."""
        return draw(self._plot(), ax)

    def report(self, path: PathLike) -> Path:
        """Write the whole report as one HTML file."""
        return write_page(path, lambda: reports.league_page(self), self.source)

    def _plot(self) -> Plot:
        return contests.league_plot(self)

    def _repr_html_(self) -> str:
        return fragment(summaries.of_league(self))
