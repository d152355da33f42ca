"""Build the plots of a ladder: strength against version, and who beats whom."""

from tuner.report.figures.plot_data import Forest, Plot, Row, Tone
from tuner.report.figures.tournaments import score_map
from tuner.report.wording import games_of
from tuner.study.tournaments.ladders import Ladder, LadderPlayer, Meetings

NOTE_LETTERS = 36
STRONGEST_ROWS = NEWEST_ROWS = 30
MAP_PLAYERS = 16
"""The most players whose names and scores a heat map has room for."""


def strength_plot(ladder: Ladder) -> Plot:
    """Plot a row for each version, oldest first, and then the other players.

    A long ladder shows only its strongest players and its newest.
    """
    newest = sorted(player.number for player in ladder.players)[-NEWEST_ROWS:]
    is_long = len(ladder.players) > STRONGEST_ROWS + NEWEST_ROWS
    shown = [
        p
        for rank, p in enumerate(ladder.players)
        if not is_long or rank < STRONGEST_ROWS or p.number in newest
    ]
    entered = sorted(shown, key=lambda player: player.number)
    versions = [_row(player) for player in entered if player.kind == "version"]
    others = [_row(player) for player in shown if player.kind != "version"]
    if versions and others:
        others.insert(0, Row("Other players", is_heading=True))
    meanings: list[tuple[str, Tone]] = [("playing", 0), ("retired", "muted")]
    key = meanings if any(player.retired for player in ladder.players) else []
    subtitle = f"{ladder.rated_games:,} {games_of(ladder.game)}, with 95% intervals. "
    subtitle += ladder_scale(ladder.anchor)
    if versions:
        subtitle += " The oldest version is at the top."
    if is_long:
        subtitle += f" Shown are the {STRONGEST_ROWS} strongest and the {NEWEST_ROWS} newest."
    return Plot(
        "Strength by version" if versions else "Ladder ratings",
        subtitle,
        [Forest([*versions, *others], "Rating (Elo)", key=key)],
    )


def meetings_plot(meetings: Meetings, games: str = "All games") -> Plot:
    """Plot each row's score against each column. `games` says which games those are."""
    names = list(meetings)[:MAP_PLAYERS]
    scores = {
        name: {rival: (met.score, f"{met.games:,} games") for rival, met in meetings[name].items()}
        for name in names
    }
    heat = score_map(scores, games)
    which = f"the {len(names)} strongest" if len(names) < len(meetings) else "all players"
    subtitle = (
        f"Each row's score against each column, for {which}. Grey pairs have not met. A score "
        "from a few games is mostly luck."
    )
    return Plot("Who beats whom", subtitle, [heat])


def ladder_scale(anchor: str | None) -> str:
    return "Ratings average 0." if anchor is None else f"Ratings are measured from {anchor}."


def short_note(player: LadderPlayer, letters: int) -> str:
    """Return the start of a version's note, on one line."""
    note = " ".join(player.note.split())
    return note if len(note) <= letters else note[: letters - 1].rstrip() + "\u2026"


def _row(player: LadderPlayer) -> Row:
    if not player.games:
        return Row(player.name, note="no games")
    note = short_note(player, NOTE_LETTERS)
    tone: Tone = "muted" if player.retired else 0
    return Row(player.name, player.elo, player.elo_low, player.elo_high, note, tone)
