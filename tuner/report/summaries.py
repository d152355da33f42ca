"""Build the summary of each kind of result: its title, its finding and its main table.

The terminal, the top of a report and a notebook all show this one summary.
"""

from collections.abc import Sequence

from tuner.core.wording import counted
from tuner.report import tables
from tuner.report.document import Summary
from tuner.report.wording import (
    STOPPED_BY_TEST,
    best_row,
    elo_with_interval,
    games_of,
    kept_defaults,
    match_title,
    results_text,
    sprt_line,
    superiority_line,
    sweep_labels,
    unfinished_line,
    values_text,
    values_word,
    verdict_text,
    was_stopped,
    with_limit,
)
from tuner.study.runs.game_list import DRAWN, LOST, WON
from tuner.study.runs.stored_players import SELF
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.matches import MatchRecord
from tuner.study.tournaments.sweeps import Sweep
from tuner.study.tuning.outcome.studies import Study

NO_GAMES = "No game has a result yet."
OWN_DEFAULTS = "Each is measured against its own defaults."


def of_study(study: Study) -> Summary:
    rivals = f"against {', '.join(study.opponents)}" if study.opponents else "by self-play"
    bot = "the bot" if study.bot == "bot" else f"the strategy {study.bot}"
    return Summary(
        f"Study {study.name}",
        f"{study.games:,} {games_of(study.game)}, to tune "
        f"{counted(len(study.space), 'parameter')} of {bot} {rivals}.",
        _study_finding(study),
        tables.study_values(study),
        study.warnings,
        tone=study.verdict or "",
    )


def of_sweep(sweep: Sweep) -> Summary:
    defaults = values_text(sweep.defaults, sweep_labels(sweep))
    return Summary(
        f"Sweep {sweep.name}",
        f"{sweep.games:,} {games_of(sweep.game)}{with_limit(sweep.limit)}, "
        f"against the defaults ({defaults}).",
        [*_sweep_finding(sweep), *_unfinished(sweep)],
        tables.sweep_cells(sweep),
        sweep.warnings,
    )


def of_league(league: League) -> Summary:
    top = league.players[0]
    finding = f"Rated highest: {top.name}, at {elo_with_interval(top)}."
    return Summary(
        f"League {league.name}",
        f"{league.games:,} {games_of(league.game)}{with_limit(league.limit)}. Ratings average 0.",
        [finding if league.games else NO_GAMES, *_unfinished(league)],
        tables.league_ratings(league),
        league.warnings,
    )


def of_match(match: MatchRecord) -> Summary:
    lines = [
        f"{match.players[0].name}: {elo_with_interval(match)}.",
        f"{results_text(match.wins, match.draws, match.losses)}.",
        superiority_line(match.nelo, match.los),
    ]
    if match.pentanomial:
        lines.insert(2, f"Pairs with 0, 0.5, 1, 1.5 and 2 points: {list(match.pentanomial)}.")
    if match.sprt:
        lines.append(sprt_line(match.sprt))
    if was_stopped(match):
        lines.append(STOPPED_BY_TEST)
    lines = lines if match.games else [NO_GAMES]
    about = f"{match.games:,} games{with_limit(match.limit)}, with seed {match.seed}."
    if match.name is not None:
        about += f" Stored as {match.name}."
        if not match.finished:
            lines.append(unfinished_line(match.name, match._db))
    return Summary(match_title(match), about, lines, tables.match_players(match), match.warnings)


def of_studies(studies: Sequence[Study], warnings: Sequence[str]) -> Summary:
    advice = "To rank them, play them against each other: tuner league SOURCE @NAME @NAME."
    table = tables.compared_studies(studies)
    return Summary("Studies side by side", OWN_DEFAULTS, [advice], table, warnings)


def of_matches(matches: Sequence[MatchRecord], warnings: Sequence[str]) -> Summary:
    about = "Each measures its first player against its own opponents."
    advice = "To rank the players, play them against each other: tuner ladder, or tuner league."
    table = tables.compared_matches(matches)
    return Summary("Matches side by side", about, [advice], table, warnings)


def of_sweeps(sweeps: Sequence[Sweep], warnings: Sequence[str]) -> Summary:
    meaning = "Near best: these games cannot tell the row apart from the best one of its sweep."
    table = tables.compared_sweeps(sweeps)
    return Summary("Sweeps side by side", OWN_DEFAULTS, [meaning], table, warnings)


def _study_finding(study: Study) -> list[str]:
    """Return the verdict, and then what it rests on."""
    gain = study.confirmation
    if gain is None:
        return [
            f"Unfinished: {study.games:,} of {study.budget:,} games are played.",
            "Nothing is confirmed yet, so keep the defaults for now.",
        ]
    lines = [f"Verdict: {verdict_text(study.verdict)}."]
    if gain.games:
        found = elo_with_interval(gain, gain.confidence)
        lines[0] += (
            f" {found[0].upper()}{found[1:]} against the defaults, on {gain.games:,} fresh games"
            f"{with_limit(study.limit)}"
        )
        ours, default = (results_text(r[WON], r[DRAWN], r[LOST]) for r in study._results)
        lines[0] += "." if gain.default else f": {ours}."
        if gain.recommended and gain.default:
            lines.append(
                f"Against {', '.join(study.opponents)}, the {values_word(study)} values score "
                f"{gain.recommended.score:.1%} ({ours}) and the defaults "
                f"{gain.default.score:.1%} ({default})."
            )
        if seen := study._results[0].total() - gain.games:
            lines.append(
                f"Those results include {seen:,} more games, which the interval leaves out, as "
                "the search had played their openings."
            )
        lines += [
            f"Against self alone, they gain {elo_with_interval(part)}."
            for part in study.against
            if part.opponent == SELF and len(study.against) > 1
        ]
    if longer := study.longer:
        lines.append(f"On {longer.games:,} more with {longer.limit}: {elo_with_interval(longer)}.")
    if study.search_limit:
        lines.append(f"The search played with {study.search_limit}.")
    if study.verdict != "improved" and kept_defaults(study):
        lines.append("Keep the defaults. The search found nothing better, so they met themselves.")
    elif study.verdict != "improved":
        why = "The values that the search found are weaker."
        if study.verdict == "not_shown":
            why = "The interval includes 0, so the values found may be no better."
        lines.append(f"Keep the defaults. {study.reason or why}")
    elif study.reason:
        lines.append(study.reason)
    if len(study.stages) > 1:
        lines.append(
            f"This is stage {len(study.stages)} of the study. Each further try at a verdict gets "
            "a wider interval, so that trying again cannot fake a gain."
        )
    return lines


def _unfinished(run: Sweep | League) -> list[str]:
    return [] if run.finished else [unfinished_line(run.name, run._database.label)]


def _sweep_finding(sweep: Sweep) -> list[str]:
    best = best_row(sweep)
    if best is None:
        return [NO_GAMES]
    others = [row for row in sweep.rows if row.games and row is not best]
    near = sum(row.near_best for row in others)
    values = values_text(best.params, sweep_labels(sweep))
    lines = [f"Highest score: {values}, at {elo_with_interval(best)}."]
    if others:
        rivals = "Every other row is clearly weaker."
        if near:
            rivals = f"{counted(near, 'other row')} cannot be told apart from it."
        lines.append(
            f"{rivals} The best of many is flattered by luck: confirm it on fresh games with "
            "tuner match."
        )
    return lines
