"""Each kind of result in brief: its finding and its main table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tuner.report.document import Summary, Table
from tuner.report.figures.contests import labels_of
from tuner.report.figures.studies import ESTIMATES
from tuner.report.wording import (
    HasElo,
    elo_with_interval,
    interval,
    short,
    signed,
    sprt_line,
    verdict_lines,
)
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.matches import MatchRecord
from tuner.study.tournaments.sweeps import Sweep
from tuner.study.tuning.records import Study

if TYPE_CHECKING:
    from tuner.study.analysis.importance import Effect

ELO_COLUMNS = (">Elo", ">95% interval")
UNFINISHED = "Unfinished: run the same command to go on."
NO_GAMES = "No game has a result yet."


def of_study(study: Study) -> Summary:
    ranges = {param.name: param.describe_range() for param in study.space}
    rows = [
        [name, short(study.defaults[name]), short(value), ranges.get(name, "fixed")]
        for name, value in study.params.items()
    ]
    rivals = f"against {', '.join(study.opponents)}" if study.opponents else "by self-play"
    return Summary(
        f"Study {study.name}",
        f"{study.games:,} games of {study.game}. Tunes {study.bot} {rivals}, "
        f"with the {study.sampler} sampler.",
        verdict_lines(study),
        study.verdict or "",
        study.warnings,
        Table(
            ["Parameter", ">Default", ">Recommended" if study.verdict else ">So far", "Range"], rows
        ),
    )


def of_importance(name: str, effects: "Sequence[Effect]", meaning: str) -> Summary:
    rows = [
        [
            e.name,
            f"{e.elo:.1f}",
            f"{e.elo_low:.1f} to {e.elo_high:.1f}",
            "detected" if e.detected else "not detected",
        ]
        for e in effects
    ]
    found = f"An effect is detected for {sum(e.detected for e in effects)} of {len(effects)}."
    table = Table(["Parameter", ">Elo at stake", ELO_COLUMNS[1], "Effect"], rows)
    return Summary(f"Importance in {name}", ESTIMATES, [found, meaning], "", (), table)


def of_sweep(sweep: Sweep) -> Summary:
    labels = {name: dict(zip(own, labels_of(own), strict=True)) for name, own in sweep.axes.items()}
    rows = [
        [
            *(labels[name][value] for name, value in row.params.items()),
            f"{row.games:,}",
            *([f"{row.score:.1%}", *elo_cells(row)] if row.games else ["", "", ""]),
            "yes" if row.near_best and row.games else "",
        ]
        for row in sweep.rows
    ]
    header = [*(f">{name}" for name in sweep.axes), ">Games", ">Score", *ELO_COLUMNS, "Near best"]
    defaults = ", ".join(f"{name} = {short(value)}" for name, value in sweep.defaults.items())
    return Summary(
        f"Sweep {sweep.name}",
        f"{sweep.games:,} games of {sweep.game}, against the defaults ({defaults}).",
        [*_sweep_finding(sweep), *[UNFINISHED] * (not sweep.finished)],
        "",
        sweep.warnings,
        Table(header, rows),
    )


def of_league(league: League) -> Summary:
    top = league.players[0]
    finding = f"Rated highest: {top.name}, at {elo_with_interval(top)}."
    rows = [
        [str(rank), p.name, f"{p.games:,}", *elo_cells(p), f"{p.failures:,}"]
        for rank, p in enumerate(league.players, 1)
    ]
    return Summary(
        f"League {league.name}",
        f"{league.games:,} games of {league.game}. Ratings average 0.",
        [finding if league.games else NO_GAMES, *[UNFINISHED] * (not league.finished)],
        "",
        league.warnings,
        Table([">#", "Player", ">Games", *ELO_COLUMNS, ">Failures"], rows),
    )


def of_match(match: MatchRecord) -> Summary:
    first, *others = [player.name for player in match.players]
    lines = [
        f"{first}: {elo_with_interval(match)}.",
        f"Normalized Elo {signed(match.nelo)}, likelihood of superiority {match.los:.1%}.",
    ]
    if match.sprt:
        lines.append(sprt_line(match.sprt))
        if match.sprt.decision != "undecided":
            lines.append("The test chose when to stop, so trust its decision over the interval.")
    rows = [[p.name, f"{p.score:.1%}", f"{p.failures:,}"] for p in match.players]
    return Summary(
        f"{first} against {', '.join(others)}",
        f"{match.games:,} games, with seed {match.seed}.",
        lines,
        "",
        match.warnings,
        Table(["Player", ">Score", ">Failures"], rows),
    )


def of_studies(studies: Sequence[Study], warnings: Sequence[str]) -> Summary:
    gains = [s.confirmation if s.confirmation and s.confirmation.games else None for s in studies]
    rows = [
        ["Verdict", "", *(study.verdict or "unfinished" for study in studies)],
        ["Elo, on fresh games", "", *(signed(gain.elo) if gain else "" for gain in gains)],
        ["Its interval", "", *(interval(gain) if gain else "" for gain in gains)],
        ["Its level", "", *(f"{100 * gain.confidence:.6g}%" if gain else "" for gain in gains)],
        ["Games", "", *(f"{study.games:,}" for study in studies)],
    ]
    for name in dict.fromkeys(name for study in studies for name in study.params):
        defaults = dict.fromkeys(short(s.defaults[name]) for s in studies if name in s.defaults)
        values = [short(s.params[name]) if name in s.params else "" for s in studies]
        rows.append([name, " / ".join(defaults), *values])
    return Summary(
        "Studies side by side",
        "Each is measured against its own defaults.",
        ["To rank them, play them against each other: tuner league SOURCE @NAME @NAME."],
        "",
        warnings,
        Table(["", ">Default", *(f">{study.name}" for study in studies)], rows),
    )


def of_sweeps(sweeps: Sequence[Sweep], warnings: Sequence[str]) -> Summary:
    rows = [
        [
            sweep.name,
            ", ".join(f"{name}={short(value)}" for name, value in row.params.items()),
            *(f"{row.games:,}", *elo_cells(row), "yes" if row.near_best else ""),
        ]
        for sweep in sweeps
        for row in sweep.rows
        if row.games
    ]
    return Summary(
        "Sweeps side by side",
        "Each is measured against its own defaults.",
        ["Near best: these games cannot tell the row apart from the best one of its sweep."],
        "",
        warnings,
        Table(["Sweep", "Values", ">Games", *ELO_COLUMNS, "Near best"], rows),
    )


def elo_cells(found: HasElo) -> list[str]:
    return [signed(found.elo), interval(found)]


def _sweep_finding(sweep: Sweep) -> list[str]:
    played = [row for row in sweep.rows if row.games]
    if not played:
        return [NO_GAMES]
    best = max(played, key=lambda row: row.score)
    values = ", ".join(f"{name} = {short(value)}" for name, value in best.params.items())
    near = sum(row.near_best for row in played if row is not best)
    return [
        f"Highest score: {values}, at {elo_with_interval(best)}.",
        f"{near} of the other {len(played) - 1} rows cannot be told apart from it. The best of "
        "many is flattered by luck: confirm it on fresh games with tuner match.",
    ]
