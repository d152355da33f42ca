"""A matchup, which is one game to play, and the ways in which it can end."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tuner.core.players import Player

MAX_SEED = 2**31 - 1
MAX_EXACT = 2**53
"""Below this, a float holds every integer exactly."""

Tags = tuple[tuple[str, str], ...]
"""Names and values that describe a game, such as the map's size."""
SeatStats = tuple[tuple[str, float], ...]
"""Names and values of the figures that a bot reports of itself, such as its simulations."""
FINGERPRINT = "fingerprint"
"""The tag that identifies a game: those of the same players that share it count once."""
OPENING_ID = "opening_id"
"""The tag that identifies where a game starts. The seed alone decides it."""
IDENTIFIERS = (FINGERPRINT, OPENING_ID)
"""The tags by which no result is split."""


class Matchup(NamedTuple):
    """One game to play: a seed, and a player for each seat."""

    seed: int
    """From 1 to MAX_SEED."""
    players: tuple[Player, ...]
    """One for each seat."""


class BotFailure(NamedTuple):
    """A bot crashed, timed out or broke the protocol. The game counts, with that seat last."""

    seat: int
    reason: str
    command: str = ""
    """A command line that replays the game."""
    detail: str = ""
    """The end of its standard error."""


class RefereeFailure(NamedTuple):
    """The game gave no result, so its whole block is dropped."""

    reason: str
    command: str = ""
    detail: str = ""
    """The end of its standard error, or the user's own traceback."""
    timed_out: bool = False


class GameResult(NamedTuple):
    """How a finished game ended for each seat."""

    ranks: tuple[int, ...]
    """By seat. Lower is better and equal ranks tie. The engine puts failed seats last."""
    scores: tuple[float, ...]
    """By seat, in the game's own unit. Finite."""
    failures: tuple[BotFailure, ...] = ()
    tags: Tags = ()
    """Names and values by which results can be split, such as the map's size."""
    record: str = ""
    """The game as text in its own notation, such as PGN. It is stored, compressed."""
    files: bytes = b""
    """A ZIP archive of its replay files, which `--keep-lost` adds. Games leave it empty."""
    stats: tuple[SeatStats, ...] = ()
    """By seat, or empty if no bot reported any."""


def describe_failure(failure: BotFailure | RefereeFailure) -> str:
    """Return a failure's reason, command and detail, each on lines of its own."""
    command = failure.command and f"Command: {failure.command}"
    return "\n".join(filter(None, [failure.reason, command, failure.detail.rstrip()]))


def int_if_whole(score: float) -> float:
    """Return a whole score as an int, so that it is stored and shown as 3 and not as 3.0."""
    return int(score) if score.is_integer() and abs(score) < MAX_EXACT else score


def ranks_from_scores(scores: Sequence[float], *, lower_is_better: bool = False) -> tuple[int, ...]:
    """Return each seat's rank: the number of seats with a better score."""
    if lower_is_better:
        scores = [-score for score in scores]
    return tuple(sum(other > score for other in scores) for score in scores)


def failed_last(ranks: Sequence[int], failed: Collection[int]) -> tuple[int, ...]:
    """Return the ranks renumbered from 0, with the failed seats sharing the last place."""
    last = max(ranks) + 1
    return ranks_from_scores(
        [-(last if seat in failed else rank) for seat, rank in enumerate(ranks)]
    )
