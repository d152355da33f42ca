"""Set runs of one kind side by side, and warn where their Elo is not on one scale."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

from tuner.api.output import to_frame
from tuner.api.results.base import PlottedResult
from tuner.api.results.study import StudyResult
from tuner.api.results.tournaments import MatchResult, SweepResult
from tuner.api.stored import load
from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB
from tuner.report import summaries
from tuner.report.document import Summary
from tuner.report.figures.plot_data import Plot
from tuner.report.figures.studies import studies_plot
from tuner.report.figures.tournaments import matches_plot, sweeps_plot
from tuner.store.database import Db
from tuner.study.runs.fingerprint import changes

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_RUNS = 8
"""The most runs in one comparison. The palette has no more colours."""
STUDY_COLUMNS = ("name", "games", "verdict", "elo", "elo_low", "elo_high")
SWEEP_COLUMNS = ("name", "games", "score", "elo", "elo_low", "elo_high", "near_best")
MATCH_COLUMNS = ("name", "games", "wins", "draws", "losses", "score", "elo", "elo_low", "elo_high")

Comparable = StudyResult | SweepResult | MatchResult


@dataclass(frozen=True)
class Comparison(PlottedResult):
    """Studies, sweeps or matches side by side, as `compare` returns them.

    `plot` overlays the sweeps, or draws the matches' Elo, or the studies' confirmations above
    their values.

    Attributes:
        runs: The results, in the order given.
        warnings: The runs' own warnings, and where their figures are not on one scale.
    """

    runs: tuple[Comparable, ...]
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"runs": [run.to_dict() for run in self.runs], "warnings": list(self.warnings)}

    def to_frame(self) -> "DataFrame":
        """Tabulate the runs as a pandas DataFrame.

        Returns:
            A row for each study, with its confirmation, each match, or each cell of each sweep.
        """
        if self._matches:
            figures = [[getattr(match, key) for key in MATCH_COLUMNS] for match in self._matches]
            return to_frame(figures, MATCH_COLUMNS)
        rows = [
            (
                [s.name, s.games, s.verdict]
                + [getattr(s.confirmation, key, None) for key in STUDY_COLUMNS[3:]],
                s.params,
            )
            for s in self._studies
        ] + [
            ([sweep.name, *(getattr(row, key) for key in SWEEP_COLUMNS[1:])], row.params)
            for sweep in self._sweeps
            for row in sweep.rows
        ]
        names = list(dict.fromkeys(name for _, values in rows for name in values))
        columns = STUDY_COLUMNS if self._studies else SWEEP_COLUMNS
        header = [*(f"run:{key}" if key in names else key for key in columns), *names]
        return to_frame([[*figures, *map(values.get, names)] for figures, values in rows], header)

    @property
    def _studies(self) -> list[StudyResult]:
        return [run for run in self.runs if isinstance(run, StudyResult)]

    @property
    def _sweeps(self) -> list[SweepResult]:
        return [run for run in self.runs if isinstance(run, SweepResult)]

    @property
    def _matches(self) -> list[MatchResult]:
        return [run for run in self.runs if isinstance(run, MatchResult)]

    def _plot(self) -> Plot:
        if self._matches:
            return matches_plot(self._matches)
        return studies_plot(self._studies) if self._studies else sweeps_plot(self._sweeps)

    def _summary(self) -> Summary:
        if self._matches:
            return summaries.of_matches(self._matches, self.warnings)
        if self._studies:
            return summaries.of_studies(self._studies, self.warnings)
        return summaries.of_sweeps(self._sweeps, self.warnings)


def compare(*runs: str | Comparable, db: Db = DEFAULT_DB) -> Comparison:
    """Set studies, sweeps or matches side by side.

    Args:
        *runs: From 2 to 8 runs of one kind. Each is a stored run's name, or a result.
        db: The SQLite file in which names are found.

    Returns:
        The runs, with a warning wherever their Elo figures are not on one scale.

    Raises:
        InputError: There are too few or too many runs, one is unknown or given twice, or they
            are not all studies, all sweeps or all matches.
    """
    if not 2 <= len(runs) <= MAX_RUNS:
        raise InputError(f"A comparison takes from 2 to {MAX_RUNS} runs, not {len(runs)}.")
    found = []
    for given in runs:
        run = load(given, db=db) if isinstance(given, str) else given
        if not isinstance(run, Comparable):
            kind = getattr(run, "_kind", "version")
            what = f"the {kind} {given!r}" if isinstance(given, str) else f"a {type(run).__name__}"
            raise InputError(f"Only studies, sweeps and matches can be compared, not {what}.")
        found.append(run)
    kinds = {run._kind: run.name for run in found}
    if len(kinds) > 1:
        each = (f"{name!r} is a {kind}" for kind, name in kinds.items())
        raise InputError(f"{' and '.join(each)}. Compare runs of one kind.")
    names = [run.name for run in found if run.name is not None]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{repeated[0]!r} is given twice. Compared runs need different names.")
    return Comparison(tuple(found), _warnings(found))


def _warnings(runs: Sequence[Comparable]) -> tuple[str, ...]:
    """Warn of pairs of runs whose Elo is not on one scale, then of each run's own problems."""
    lines = []
    for (first, ours), (second, theirs) in combinations([(r, _baseline(r)) for r in runs], 2):
        differences = (key for key in ours if key in theirs and _differ(ours[key], theirs[key]))
        if difference := next(differences, None):
            lines.append(
                f"{first.name} and {second.name} have different {difference}, "
                "so their Elo figures are not on one scale."
            )
    for run in runs:
        if not (run.verdict if isinstance(run, StudyResult) else run.finished):
            lines.append(f"{run.name} is unfinished.")
        lines += [f"{run.name}: {warning}" for warning in run.warnings]
    return tuple(lines)


def _differ(ours: object, theirs: object) -> bool:
    """Compare two parts of fingerprints as a resumed run does, which ignores a referee's logs."""
    return bool(changes(json.loads(json.dumps({"part": ours})), {"part": theirs}))


def _baseline(run: Comparable) -> dict[str, object]:
    """Return what a run's Elo is measured against, by the words that a warning uses."""
    fingerprint = run._request.fingerprint
    game = fingerprint["game"]
    baseline = {
        "games": run._request.game,
        "numbers of seats": game["players"],
        "rules": game.get("rules"),
        "referees or versions of the game": game,
    }
    if isinstance(run, MatchResult):
        rivals = [fingerprint["players"][name] for name in run._request.players[1:]]
        return baseline | {"opponents": rivals}
    bot = fingerprint.get("bot") or fingerprint["players"]["default"]
    return baseline | {
        "bots": {key: value for key, value in bot.items() if key != "values"},
        "defaults": bot["values"],
        "opponents": fingerprint.get("opponents"),
    }
