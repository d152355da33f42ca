"""Build each table of a result, as rows of text.

The terminal, reports and notebooks only render these, so they cannot disagree. A figure that no
game supports is left blank.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tuner.report.document import Table
from tuner.report.wording import (
    HasElo,
    confidence_level,
    interval,
    match_title,
    short_value,
    signed,
    value_labels,
    values_text,
)
from tuner.study.runs.splits import Split
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.matches import MatchRecord
from tuner.study.tournaments.sweeps import Sweep, SweepRow
from tuner.study.tuning.records import Study

if TYPE_CHECKING:
    from tuner.study.tuning.confirmation import Confirmation

ELO_COLUMNS = (">Elo", ">95% interval")
SCORE_COLUMNS = (">Games", ">Score", *ELO_COLUMNS)


def study_values(study: Study) -> Table:
    """Each parameter's default and found value. Only a finished study recommends its values."""
    ranges = {param.name: param.describe_range() for param in study.space}
    rows = [
        [name, short_value(study.defaults[name]), short_value(value), ranges.get(name, "fixed")]
        for name, value in study.params.items()
    ]
    found = ">Recommended" if study.verdict else ">So far"
    return Table(["Parameter", ">Default", found, "Range"], rows)


def pool_checks(study: Study) -> Table:
    """How the default and the recommended values score against each other strategy."""
    rows = [
        [c.opponent, f"{c.games:,}", f"{c.default_score:.1%}", f"{c.score:.1%}", *_elo_cells(c)]
        for c in study.pool
    ]
    return Table(["Against", ">Games", ">Default", ">Recommended", *ELO_COLUMNS], rows)


def study_stages(study: Study) -> Table:
    rows = [
        [str(n), f"{s.budget:,}", s.verdict or "unfinished", *_gain_cells(s.confirmation)]
        for n, s in enumerate(study.stages, 1)
    ]
    return Table([">Stage", ">Games in all", "Verdict", ">Elo", ">Interval", ">Level"], rows)


def split_scores(splits: Sequence[Split]) -> Table:
    """The score against each opponent, in each seat and for each value of a tag."""
    rows = [[s.by.removeprefix("tag:"), s.value, *_score_cells(s)] for s in splits]
    return Table(["By", "Group", *SCORE_COLUMNS], rows)


def match_players(match: MatchRecord) -> Table:
    rows = [[p.name, f"{p.score:.1%}", f"{p.failures:,}"] for p in match.players]
    return Table(["Player", ">Score", ">Failures"], rows)


def sweep_cells(sweep: Sweep) -> Table:
    labels = {
        name: dict(zip(values, value_labels(values), strict=True))
        for name, values in sweep.axes.items()
    }
    rows = [
        [
            *(labels[name][value] for name, value in row.params.items()),
            *_score_cells(row),
            "yes" if row.near_best and row.games else "",
        ]
        for row in sweep.rows
    ]
    return Table([*(f">{name}" for name in sweep.axes), *SCORE_COLUMNS, "Near best"], rows)


def league_ratings(league: League) -> Table:
    rows = [
        [str(rank), p.name, f"{p.games:,}", *_elo_cells(p, p.games > 0), f"{p.failures:,}"]
        for rank, p in enumerate(league.players, 1)
    ]
    return Table([">#", "Player", ">Games", *ELO_COLUMNS, ">Failures"], rows)


def cross_table(league: League, decimals: int) -> Table:
    """Each row's score against each column. Columns go by rank, as names would be too wide."""
    ranked = {player.name: str(rank) for rank, player in enumerate(league.players, 1)}

    def cell(score: float | None) -> str:
        return "" if score is None else f"{100 * score:.{decimals}f}"

    rows = [
        [rank, name, *(cell(league.cross_table[name].get(rival)) for rival in ranked)]
        for name, rank in ranked.items()
    ]
    return Table([">#", "Score in % against", *(f">{rank}" for rank in ranked.values())], rows)


def compared_studies(studies: Sequence[Study]) -> Table:
    """A column for each study: its confirmation, then its values."""
    elos, intervals, levels = zip(*(_gain_cells(s.confirmation) for s in studies), strict=True)
    rows = [
        ["Verdict", "", *(study.verdict or "unfinished" for study in studies)],
        ["Elo, on fresh games", "", *elos],
        ["Its interval", "", *intervals],
        ["Its level", "", *levels],
        ["Games", "", *(f"{study.games:,}" for study in studies)],
    ]
    for name in dict.fromkeys(name for study in studies for name in study.params):
        defaults = [short_value(s.defaults[name]) for s in studies if name in s.defaults]
        values = [short_value(s.params[name]) if name in s.params else "" for s in studies]
        rows.append([name, " / ".join(dict.fromkeys(defaults)), *values])
    return Table(["", ">Default", *(f">{study.name}" for study in studies)], rows)


def compared_matches(matches: Sequence[MatchRecord]) -> Table:
    rows = [
        [m.name or "", match_title(m), *_score_cells(m), m.sprt.decision if m.sprt else ""]
        for m in matches
    ]
    return Table(["Match", "Players", *SCORE_COLUMNS, "SPRT"], rows)


def compared_sweeps(sweeps: Sequence[Sweep]) -> Table:
    rows = [
        [sweep.name, values_text(row.params), *_score_cells(row), "yes" if row.near_best else ""]
        for sweep in sweeps
        for row in sweep.rows
        if row.games
    ]
    return Table(["Sweep", "Values", *SCORE_COLUMNS, "Near best"], rows)


def _elo_cells(found: HasElo, has_games: bool = True) -> list[str]:
    return [signed(found.elo), interval(found)] if has_games else ["", ""]


def _score_cells(found: Split | SweepRow | MatchRecord) -> list[str]:
    score = f"{found.score:.1%}" if found.games else ""
    return [f"{found.games:,}", score, *_elo_cells(found, found.games > 0)]


def _gain_cells(gain: "Confirmation | None") -> list[str]:
    """A confirmation's Elo, its interval and the interval's level."""
    if gain is None or not gain.games:
        return ["", "", ""]
    return [*_elo_cells(gain), confidence_level(gain.confidence)]
