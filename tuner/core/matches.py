"""One match, and the ways in which it can end."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tuner.core.players import Player

MAX_SEED = 2**31 - 1

Tags = tuple[tuple[str, str], ...]


class Match(NamedTuple):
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


class Result(NamedTuple):
    ranks: tuple[int, ...]
    """By seat. Lower is better and equal ranks tie. The engine puts failed seats last."""
    scores: tuple[float, ...]
    """By seat, in the game's own unit. Finite."""
    failures: tuple[BotFailure, ...] = ()
    tags: Tags = ()
    """Names and values by which results can be split, such as the map's size."""


def ranks_from_scores(scores: Sequence[float]) -> tuple[int, ...]:
    """Each seat's rank: the number of seats with a higher score."""
    return tuple(sum(other > score for other in scores) for score in scores)


def failed_last(ranks: Sequence[int], failed: Collection[int]) -> tuple[int, ...]:
    """The ranks again, from 0, with the failed seats sharing the last place."""
    last = max(ranks) + 1
    return ranks_from_scores(
        [-(last if seat in failed else rank) for seat, rank in enumerate(ranks)]
    )
