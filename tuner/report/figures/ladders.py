"""Build the plots of a ladder: strength against version, and who beats whom."""

from tuner.report.figures.plot_data import Forest, Plot, Row, Tone
from tuner.report.figures.tournaments import score_map
from tuner.report.wording import games_of
from tuner.study.tournaments.ladders import Ladder, LadderPlayer, Meetings

NOTE_LETTERS = 36
MAP_PLAYERS = 16
"""The most players whose names and scores a heat map has room for."""


def strength_plot(ladder: Ladder) -> Plot:
    """A row for each version, oldest first, with its note; then the other players."""
    entered = sorted(ladder.players, key=lambda player: player.number)
    versions = [_row(player) for player in entered if player.kind == "version"]
    others = [_row(player) for player in ladder.players if player.kind != "version"]
    heading = [Row("Other players", is_heading=True)] * bool(versions and others)
    rows = [*versions, *heading, *others]
    meanings: list[tuple[str, Tone]] = [("playing", 0), ("retired", "muted")]
    key = meanings if any(player.retired for player in ladder.players) else []
    order = " The oldest version is at the top." * bool(versions)
    return Plot(
        "Strength by version" if versions else "Ladder ratings",
        f"{ladder.games:,} {games_of(ladder.game)}, with 95% intervals. "
        f"{ladder_scale(ladder.anchor)}{order}",
        [Forest(rows, "Rating (Elo)", key=key)],
    )


def meetings_plot(meetings: Meetings, games: str = "All games") -> Plot:
    """Each row's score against each column. `games` says which games those are."""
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
    """The start of a version's note, on one line."""
    note = " ".join(player.note.split())
    return note if len(note) <= letters else note[: letters - 1].rstrip() + "\u2026"


def _row(player: LadderPlayer) -> Row:
    if not player.games:
        return Row(player.name, note="no games")
    note = short_note(player, NOTE_LETTERS)
    tone: Tone = "muted" if player.retired else 0
    return Row(player.name, player.elo, player.elo_low, player.elo_high, note, tone)
