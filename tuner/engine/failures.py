"""The failures in a block, by player rather than by seat."""

from typing import NamedTuple

from tuner.core.matchups import BotFailure, RefereeFailure
from tuner.engine.blocks import Block
from tuner.engine.seatings import Seatings

MAX_DETAIL = 4000


class Failure(NamedTuple):
    """One failure of a bot or of the referee, as it is stored."""

    block: int
    game: int
    seed: int
    player: int | None
    """The player's index in the contest, or None for the referee."""
    timed_out: bool
    """The referee ran into its time-out."""
    reason: str
    command: str
    detail: str


def failures_of(block: Block, seatings: Seatings) -> list[Failure]:
    """List a block's failures. A player that fails in several seats of a game counts once."""
    found = [_failure(block, game, None, fault) for game, fault in block.faults]
    for game, result in enumerate(block.results):
        if result.failures:
            by_player = {seatings[game][failure.seat]: failure for failure in result.failures}
            found += [_failure(block, game, player, fault) for player, fault in by_player.items()]
    return found


def _failure(
    block: Block, game: int, player: int | None, fault: BotFailure | RefereeFailure
) -> Failure:
    timed_out = isinstance(fault, RefereeFailure) and fault.timed_out
    texts = (fault.reason[:MAX_DETAIL], fault.command, fault.detail[-MAX_DETAIL:])
    return Failure(block.number, game, block.seed, player, timed_out, *map(_storable, texts))


def _storable(text: str) -> str:
    """Replace lone surrogates, which SQLite cannot store."""
    return text.encode(errors="replace").decode()
