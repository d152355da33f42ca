"""The failures in a block, by player rather than by seat."""

from typing import NamedTuple

from tuner.engine.blocks import Block
from tuner.engine.seatings import Seatings

MAX_DETAIL = 4000


class Failure(NamedTuple):
    block: int
    game: int
    seed: int
    player: int | None
    """None for the referee."""
    timed_out: bool
    """The referee ran into its time-out."""
    reason: str
    command: str
    detail: str


def failures_of(block: Block, seatings: Seatings) -> list[Failure]:
    """A player that fails in several of its seats has failed once in that game."""
    found: list[tuple[int, int | None, bool, str, str, str]]
    found = [(game, None, fault.timed_out, *fault[:3]) for game, fault in block.faults]
    for game, result in enumerate(block.results):
        if result.failures:
            by_player = {seatings[game][failure.seat]: failure for failure in result.failures}
            found += [(game, player, False, *fault[1:]) for player, fault in by_player.items()]
    return [
        Failure(
            block.number,
            game,
            block.seed,
            player,
            timed_out,
            *map(_storable, (reason[:MAX_DETAIL], command, detail[-MAX_DETAIL:])),
        )
        for game, player, timed_out, reason, command, detail in found
    ]


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
