"""Control games: extra games that explain a strange result. They enter no log and no estimate."""

from collections.abc import Sequence
from contextlib import closing

from tuner.core.matches import MAX_SEED
from tuner.core.players import Player
from tuner.engine.blocks import Block, Contest
from tuner.engine.drops import RefereeDown
from tuner.engine.runner import Runner
from tuner.engine.seatings import duels

MAX_CONTROL_BLOCKS = 200
SPARE_SEEDS = MAX_SEED - MAX_CONTROL_BLOCKS
"""The first seed position of control games: so near the end that no budget reaches it."""
VARIATION_BLOCKS = 8
"""How many blocks a player plays against itself to show whether games vary."""


def seeds_matter(runner: Runner, players: Sequence[Player]) -> bool:
    """Whether games differ at all. If so, a contest of equal results is a rout, not a loop.

    A player against itself is the closest game there is, so any luck shows in it.
    """
    for player in players[:2]:
        blocks = play(runner, player, (), VARIATION_BLOCKS)
        if len({ranks_and_scores(block) for block in blocks}) > 1:
            return True
    return False


def dropped_blocks(runner: Runner, player: Player, opponents: Sequence[Player], blocks: int) -> int:
    """How many blocks the referee drops with this player, against the opponents or itself."""
    blocks = min(blocks, MAX_CONTROL_BLOCKS)
    return blocks - len(play(runner, player, opponents, blocks))


def ranks_and_scores(block: Block) -> tuple[object, ...]:
    """Return a block's results for comparison. Tags are left out, as one may hold a time."""
    return tuple((result.ranks, result.scores) for result in block.results)


def play(runner: Runner, player: Player, opponents: Sequence[Player], blocks: int) -> list[Block]:
    """Play control blocks, and return those with a result: none if the referee went down."""
    players = (player, *(opponents or (player,)))
    seatings = duels([0], range(1, len(players)), runner.game.seats)
    played: list[Block] = []
    try:
        with closing(runner.play([Contest(players, seatings, SPARE_SEEDS, blocks)])) as batches:
            for batch in batches:
                played += [block for block in batch if block.results]
    except RefereeDown:
        return []
    return played
