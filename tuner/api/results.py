"""What the public functions return: a run's figures, with its tables and plots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tuner.api.plain import plain
from tuner.report import exports
from tuner.study import details
from tuner.study.failures import FailureReport
from tuner.study.leagues import League
from tuner.study.matches import MatchRecord
from tuner.study.records import Study
from tuner.study.splits import Split
from tuner.study.sweeps import Sweep

if TYPE_CHECKING:
    from pandas import DataFrame

    from tuner.study.importance import Effect


@dataclass(frozen=True)
class Importance:
    """How much each tuned parameter matters, most important first."""

    name: str
    params: "tuple[Effect, ...]"
    meaning: str

    def __iter__(self) -> "Iterator[Effect]":
        return iter(self.params)

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))

    def to_frame(self) -> "DataFrame":
        return _frame([plain(effect, without=("curve",)) for effect in self.params])


class StudyResult(Study):
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        ranges = {
            p.name: {"choices": list(p.choices)}
            if p.choices
            else {"low": p.low, "high": p.high, "log": p.log}
            for p in self.space
        }
        return {"kind": "study", **plain(self, without=("space",)), "space": ranges}

    def to_frame(self) -> "DataFrame":
        """One row for each trial. Its Elo guided the search, and is no confirmed gain."""
        header, rows = exports.trial_table(self)
        return _frame(rows, header)

    def export(self, format: str = "json") -> str:
        """The recommended values as json, toml, env or args; or the trials as csv."""
        return exports.export_text(self, format)

    def importance(self) -> Importance:
        from tuner.study.importance import MEANING

        return Importance(self.name, tuple(details.effects(self)), MEANING)

    @property
    def splits(self) -> tuple[Split, ...]:
        """The confirmation by opponent, seat and tag."""
        return details.splits(self)

    @property
    def failures(self) -> tuple[FailureReport, ...]:
        return tuple(details.failures(self))


class MatchResult(MatchRecord):
    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))

    def to_frame(self) -> "DataFrame":
        """One row for each player."""
        return _frame(plain(self.players))


class SweepResult(Sweep):
    def to_dict(self) -> dict[str, Any]:
        return {"kind": "sweep", **plain(self)}

    def to_frame(self) -> "DataFrame":
        """One row for each cell: its values, then its figures."""
        figures = [plain(row, without=("params",)) for row in self.rows]
        header = [*self.axes, *(f"row:{key}" if key in self.axes else key for key in figures[0])]
        pairs = zip(self.rows, figures, strict=True)
        return _frame([[*row.params.values(), *own.values()] for row, own in pairs], header)

    @property
    def failures(self) -> tuple[FailureReport, ...]:
        return tuple(details.failures(self))


class LeagueResult(League):
    def to_dict(self) -> dict[str, Any]:
        return {"kind": "league", **plain(self)}

    def to_frame(self) -> "DataFrame":
        """One row for each player, strongest first."""
        return _frame(plain(self.players))

    @property
    def failures(self) -> tuple[FailureReport, ...]:
        return tuple(details.failures(self))


def _frame(rows: Sequence[Any], header: Sequence[str] | None = None) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(rows, columns=header)
