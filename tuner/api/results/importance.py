"""The result of `StudyResult.importance` and `measure_importance`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tuner.api.json_data import to_json_data
from tuner.api.output import to_frame
from tuner.api.results.base import PlottedResult
from tuner.report import importance
from tuner.report.document import Summary
from tuner.report.figures.importance import importance_plot, importance_rows
from tuner.report.figures.plot_data import Plot
from tuner.study.analysis import details
from tuner.study.tuning.outcome.studies import Study

if TYPE_CHECKING:
    from pandas import DataFrame

    from tuner.study.analysis.importance import Effect
    from tuner.study.analysis.shares import Fewest, GainShares, Share


@dataclass(frozen=True)
class Importance(PlottedResult):
    """Each parameter's share of a study's gain, and what is at stake near its recommended value.

    `plot` draws both. Until the shares are measured, it draws what is at stake, and on a new
    figure also the main response curves.

    Attributes:
        name: The study's name.
        params: Each parameter's `gain` and its `elo` at stake, the most at stake first. Iterating
            yields them too.
        meaning: What their `elo` measures, in words.
        games: The fresh games on which the shares rest.
        shares: The share of each change, or of each array if they are grouped, the largest first.
        fewest: The fewest changes that keep most of a confirmed gain, if some can be left out.
        warnings: Why the shares could not be measured, or may mislead.
    """

    name: str
    params: "tuple[Effect, ...]"
    meaning: str
    _study: Study = field(repr=False, compare=False)
    games: int = 0
    shares: "tuple[Share, ...]" = ()
    fewest: "Fewest | None" = None
    warnings: tuple[str, ...] = ()
    _measured: "GainShares | None" = field(default=None, repr=False, compare=False)
    _group: bool = field(default=False, repr=False)

    def __iter__(self) -> "Iterator[Effect]":
        return iter(self.params)

    def to_frame(self) -> "DataFrame":
        """Tabulate the parameters as a pandas DataFrame.

        Returns:
            A row for each parameter, the most at stake first.
        """
        return to_frame([to_json_data(effect, without=("curve",)) for effect in self.params])

    def _plot(self) -> Plot:
        return importance_plot(*self._findings())

    def _summary(self) -> Summary:
        return importance.summary(*self._findings(), self.warnings)

    def _findings(self) -> "tuple[Study, list[Effect], GainShares | None, bool]":
        tuned = {param.name for param in self._study.space}
        effects = [effect for effect in self.params if effect.name in tuned]
        return self._study, effects, self._measured, self._group


def read_importance(study: Study, group: bool, obstacle: str | None = None) -> Importance:
    """Work importance out from the stored games. `obstacle` says why no more could be played."""
    from tuner.study.analysis.importance import MEANING
    from tuner.study.analysis.shares import read_shares, with_gains

    effects, shares = details.effects(study), read_shares(study)
    if shares is None:
        warnings = (f"The shares of the gain are not measured. {obstacle}",) if obstacle else ()
        return Importance(
            study.name, tuple(effects), MEANING, study, warnings=warnings, _group=group
        )
    rows = importance_rows(study, effects, shares, group)
    stopped = (f"No more games could be played. {obstacle}",) if obstacle else ()
    measured: dict[str, Any] = {
        "games": shares.games,
        "shares": tuple(row.share for row in rows if row.share),
        "fewest": shares.fewest(),
        "warnings": (*stopped, *shares.warnings),
    }
    params = with_gains(effects, shares)
    return Importance(
        study.name, params, MEANING, study, **measured, _measured=shares, _group=group
    )
