"""Results in the terminal."""

from collections.abc import Sequence

from tuner.api.results import Importance, LeagueResult, MatchResult, StudyResult, SweepResult
from tuner.cli.terminal import print_json, print_lines, print_notice, print_table
from tuner.report.wording import (
    HasElo,
    elo_with_interval,
    interval,
    short,
    signed,
    sprt_line,
    verdict_lines,
)
from tuner.study.runs.failures import FailureReport
from tuner.study.runs.splits import Split

ELO_COLUMNS = (">Elo", "95% interval")
FAILURES_SHOWN = 3


def present(result: StudyResult | MatchResult | SweepResult | LeagueResult, as_json: bool) -> None:
    for warning in result.warnings:
        print_notice("Warning", warning)
    if as_json:
        print_json(result.to_dict())
    elif isinstance(result, StudyResult):
        _study(result)
    elif isinstance(result, MatchResult):
        _match(result)
    elif isinstance(result, SweepResult):
        _sweep(result)
    else:
        _league(result)


def print_importance(importance: Importance) -> None:
    print_table(
        ["Parameter", ">Elo at stake", "95% interval", "Effect"],
        (
            [
                e.name,
                f"{e.elo:.1f}",
                interval(e).replace("+", ""),
                "detected" if e.detected else "not detected",
            ]
            for e in importance
        ),
    )
    print_lines(importance.meaning)


def failure_text(failure: FailureReport) -> str:
    lines = [f"{failure.player or 'The referee'}, seed {failure.seed}: {failure.reason}"]
    lines += [f"  Replay: {failure.command}"] if failure.command else []
    return "\n".join([*lines, *(f"  | {line}" for line in failure.detail.splitlines())])


def elo_cells(found: HasElo) -> tuple[str, str]:
    return signed(found.elo), interval(found)


def _study(study: StudyResult) -> None:
    print_lines(
        f"Study {study.name}: {study.games:,} games of {study.game}, {study.sampler} sampler.", ""
    )
    ranges = {param.name: param.describe_range() for param in study.space}
    print_table(
        ["Parameter", ">Default", ">Recommended", "Range"],
        (
            [name, short(study.defaults[name]), short(value), ranges.get(name, "fixed")]
            for name, value in study.params.items()
        ),
    )
    if study.pool:
        print_table(
            ["Against", ">Games", ">Default", ">Recommended"],
            ([c.opponent, c.games, f"{c.default_score:.1%}", f"{c.score:.1%}"] for c in study.pool),
        )
    _splits(study.splits)
    print_lines(*verdict_lines(study))


def _match(match: MatchResult) -> None:
    for failure in match.failures[:FAILURES_SHOWN]:
        print_notice("Failure", failure_text(failure))
    print_table(
        ["Player", ">Score", ">Failures"],
        ([player.name, f"{player.score:.1%}", player.failures] for player in match.players),
    )
    _splits(match.splits)
    print_lines(
        f"{match.players[0].name}: {elo_with_interval(match)} in {match.games:,} games.",
        f"Normalized Elo {signed(match.nelo)}, likelihood of superiority {match.los:.1%}.",
    )
    if match.sprt:
        print_lines(sprt_line(match.sprt))
        if match.sprt.decision != "undecided":
            print_lines(
                "The test stopped on a favourable moment, so trust its decision over the interval."
            )


def _sweep(sweep: SweepResult) -> None:
    print_lines(f"Sweep {sweep.name}: {_extent(sweep)}, against the defaults.", "")
    print_table(
        [*(f">{name}" for name in sweep.axes), ">Games", ">Score", *ELO_COLUMNS, "Near best"],
        (
            [
                *map(short, row.params.values()),
                *(f"{row.games:,}", f"{row.score:.1%}", *elo_cells(row)),
                "yes" if row.near_best else "",
            ]
            for row in sweep.rows
        ),
    )
    print_lines("Near best: these games cannot tell the row apart from the best one.")


def _league(league: LeagueResult) -> None:
    print_lines(f"League {league.name}: {_extent(league)}.", "")
    ranked = list(enumerate(league.players, 1))
    print_table(
        [">#", "Player", ">Games", *ELO_COLUMNS, ">Failures"],
        ([rank, p.name, f"{p.games:,}", *elo_cells(p), p.failures] for rank, p in ranked),
    )

    def cell(player: str, rival: str) -> str:
        score = league.cross_table[player].get(rival)
        return "" if score is None else f"{100 * score:.0f}"

    print_table(
        [">#", "Score in % against", *(f">{rank}" for rank, _ in ranked)],
        ([rank, p.name, *(cell(p.name, r.name) for r in league.players)] for rank, p in ranked),
    )


def _extent(run: SweepResult | LeagueResult) -> str:
    return f"{run.games:,} games of {run.game}{'' if run.finished else ' (unfinished)'}"


def _splits(splits: Sequence[Split]) -> None:
    """A grouping with one group would only repeat the total."""
    groupings = [split.by for split in splits]
    if shown := [split for split in splits if groupings.count(split.by) > 1]:
        print_table(
            ["By", "", ">Games", ">Score", *ELO_COLUMNS],
            (
                [
                    s.by.removeprefix("tag:"),
                    s.value,
                    f"{s.games:,}",
                    f"{s.score:.1%}",
                    *elo_cells(s),
                ]
                for s in shown
            ),
        )
