"""Build a ladder's summary, its tables and the sections of its report."""

from collections.abc import Sequence
from dataclasses import replace

from tuner.core.wording import name_list
from tuner.report import sections, tables
from tuner.report.document import Element, Section, Summary, Table
from tuner.report.figures.ladders import ladder_scale, meetings_plot, short_note, strength_plot
from tuner.report.summaries import NO_GAMES
from tuner.report.wording import (
    elo_with_interval,
    games_of,
    interval,
    signed,
    unfinished_line,
    with_limit,
)
from tuner.stats.elo import score_of
from tuner.study.tournaments.ladders import Ladder, LadderPlayer, Meetings

SURE = 0.95
"""The chance from which a player is called the best."""
RIVALS_NAMED, RIVAL_CHANCE = 3, 0.02
"""The finding names at most so many other players, each with at least this chance."""
MATCHES_NAMED = 3
TERMINAL_NOTE, PAGE_NOTE = 40, 500
"""How many letters of a note the table of ratings shows."""
TERMINAL_PLAYERS, PAGE_PLAYERS = 8, 40
"""How many of the strongest players a table of meetings has room for."""


def summary(ladder: Ladder) -> Summary:
    finding = who_is_best(ladder)
    if not ladder.finished:
        finding.append(unfinished_line(ladder.name, ladder._database.label))
    games = f"{ladder.rated_games:,} {games_of(ladder.game)}{with_limit(ladder.limit)}"
    if ladder.only:
        games += f" with {' and '.join(ladder.only)}"
    if ladder.matches:
        names = name_list([*ladder.matches], MATCHES_NAMED)
        games += f", {sum(ladder.matches.values()):,} of them from {names}"
    return Summary(
        "Ladder" if ladder.name == "ladder" else f"Ladder {ladder.name}",
        f"{games}. {ladder_scale(ladder.anchor)}",
        finding,
        _ratings(ladder, TERMINAL_NOTE),
        ladder.warnings,
    )


def terminal_tables(ladder: Ladder) -> list[Table]:
    """Return the meetings of the strongest players: in all and by the tag, and their figures."""
    top = [p for p in ladder.players if p.games and not p.retired][:TERMINAL_PLAYERS]
    names = [player.name for player in top]
    meetings = [_meetings(ladder, found, games, names) for games, found in _all_meetings(ladder)]
    return [*meetings, tables.player_stats(top)]


def report_sections(ladder: Ladder) -> list[Section]:
    rated = [player.name for player in ladder.players if player.games]
    figures: list[Element] = []
    label = "As a table, with the numbers of games"
    if len(rated) > PAGE_PLAYERS:
        label += f", for the {PAGE_PLAYERS} strongest"
    if rated:
        for games, found in _all_meetings(ladder):
            table = _meetings(ladder, found, games, rated[:PAGE_PLAYERS], has_counts=True)
            plot = meetings_plot({name: found[name] for name in rated}, games)
            figures += [plot, replace(table, folded=label)]
    plot = strength_plot(ladder)
    return [
        Section(plot.title, [plot]),
        Section("Ratings", [_ratings(ladder, PAGE_NOTE)]),
        Section("Who beats whom", figures),
        sections.own_figures(tables.player_stats(ladder.players[:PAGE_PLAYERS])),
        sections.logged_failures(ladder),
        sections.reproduction([ladder.command], ladder.seed, ladder.versions),
    ]


def rivals_table(ladder: Ladder, name: str) -> Table:
    """Return a player's record against each rival, beside what their ratings expect."""
    elo = {player.name: player.elo for player in ladder.players}
    rows = [
        [rival, signed(elo[rival]), f"{met.games:,}", f"{met.score:.0%}", f"{expected:.0%}"]
        for rival, met in ladder.meetings[name].items()
        for expected in [score_of(elo[name] - elo[rival])]
    ]
    return Table(["Rival", ">Its Elo", ">Games", ">Score", ">Expected"], rows)


def who_is_best(ladder: Ladder) -> list[str]:
    if not ladder.rated_games:
        return [NO_GAMES]
    if ladder.unplayed:
        return [
            f"No best can be named, for want of games: {name_list(ladder.unplayed)}.",
            "More --games will go there first.",
        ]
    rivals = sorted(
        (player for player in ladder.players if player.best_chance is not None),
        key=lambda player: -(player.best_chance or 0),
    )
    if len(rivals) < 2:
        return ["Fewer than two rated players still play."]
    best, *others = rivals
    rating = "the anchor" if best.name == ladder.anchor else f"at {elo_with_interval(best)}"
    if (best.best_chance or 0) >= SURE:
        return [f"Best: {best.name}, {rating}.", f"Its chance of being best is {_chance(best)}."]
    near = [p for p in others[:RIVALS_NAMED] if (p.best_chance or 0) >= RIVAL_CHANCE]
    chances = ", ".join(f"{p.name} {_chance(p)}" for p in (best, *(near or others[:1])))
    return [
        f"Most likely best: {best.name}, {rating}.",
        f"That is not settled. Chances of being best: {chances}. More --games will go to these.",
    ]


def _chance(player: LadderPlayer) -> str:
    chance = player.best_chance
    if chance is None:
        return "retired" if player.retired else ""
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def _ratings(ladder: Ladder, note_letters: int) -> Table:
    """Tabulate the ratings. Columns of failures and notes are left out if they would be empty."""
    header = [">#", "Player", ">Games", *tables.ELO_COLUMNS, ">Best", ">Failures", "Note"]
    rows = []
    for rank, p in enumerate(ladder.players, 1):
        elo = [signed(p.elo), "anchor" if p.name == ladder.anchor else interval(p)]
        figures = [f"{p.games:,}", *(elo if p.games else ["", ""]), _chance(p)]
        failures = f"{p.failures:,}" if p.failures else ""
        rows.append([str(rank), p.name, *figures, failures, short_note(p, note_letters)])
    kept = [n for n in range(len(header)) if n < len(header) - 2 or any(row[n] for row in rows)]
    return Table([header[n] for n in kept], [[row[n] for n in kept] for row in rows])


def _all_meetings(ladder: Ladder) -> list[tuple[str, Meetings]]:
    split = [(f"{ladder.tag} = {value}", met) for value, met in ladder.meetings_by_tag.items()]
    return [(" and ".join(ladder.only) or "All games", ladder.meetings), *split]


def _meetings(
    ladder: Ladder, meetings: Meetings, games: str, names: Sequence[str], has_counts: bool = False
) -> Table:
    """Tabulate each row's score against each column."""
    ranks = {p.name: rank for rank, p in enumerate(ladder.players, 1) if p.name in names}

    def cell(name: str, rival: str) -> str:
        if (met := meetings[name].get(rival)) is None:
            return ""
        return f"{100 * met.score:.0f} ({met.games:,})" if has_counts else f"{100 * met.score:.0f}"

    return tables.by_rival(f"{games}: % against", ranks, cell)
