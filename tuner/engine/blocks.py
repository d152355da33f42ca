"""Contests, blocks and work items, and the function that a worker calls to play them."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tuner.core.game import Game
from tuner.core.matchups import GameResult, Matchup, RefereeFailure, failed_last
from tuner.core.players import Player
from tuner.engine.disturbances import play_undisturbed
from tuner.engine.rows import BlockRows, by_block, encode_blocks
from tuner.engine.seatings import Seatings
from tuner.external.bots.folders import play_checked

RETRIES = 2
"""How often a game is played again after the referee fails, before its block is dropped."""


@dataclass(frozen=True)
class Contest:
    """A number of blocks to play between the same players. Each block has its own seed."""

    players: tuple[Player, ...]
    seatings: Seatings
    start: int
    """The index of block 0's seed in the run's sequence of seeds."""
    blocks: int
    doubts_last_drops: bool = False
    """Whether a streak of dropped blocks at its end raises RefereeDown, however short it is."""
    stops_on_streak: bool = True
    """If False, every block is played however many are dropped, so that they can be counted."""


class Block(NamedTuple):
    """The results of one seed, played once in each seating so that seat advantages cancel."""

    contest: int
    """The index or key of its contest among those being played."""
    number: int
    seed: int
    results: tuple[GameResult, ...]
    """One for each seating, or none at all if the block was dropped."""
    faults: tuple[tuple[int, RefereeFailure], ...] = ()
    """Each attempt that gave no result, with the index of its seating."""
    part: int | None = None
    """The index of the seating, if this is only one game of a split block. See `join_parts`."""


class WorkItem(NamedTuple):
    """Some blocks of one contest, for a worker to play."""

    contest: int
    lineups: tuple[tuple[Player, ...], ...]
    """The players by seat, for each seating."""
    numbers: Sequence[int]
    seeds: Sequence[int]
    """By block, as the numbers are."""
    part: int | None = None
    as_rows: bool = False
    """Whether the blocks are only logged, so that the worker may encode them."""

    def game_by_game(self) -> "list[WorkItem]":
        """Split into one item for each seating, so that several workers can share a block."""
        return [self._replace(lineups=(lineup,), part=i) for i, lineup in enumerate(self.lineups)]


class Batch(NamedTuple):
    """The blocks that a worker played in one call, and the time that took."""

    blocks: list[Block]
    games: int
    seconds: float
    rows: Sequence[BlockRows] = ()
    """More blocks, which the worker has encoded."""


def play_batch(game: Game, items: Sequence[WorkItem]) -> Batch:
    """Play the work items, and time them. This is all that a worker does."""
    started = time.perf_counter()
    played = play_checked(lambda: [_play_item(game, item) for item in items])
    blocks = [block for part in played if isinstance(part, list) for block in part]
    rows = [part for part in played if isinstance(part, BlockRows)]
    games = sum(len(item.seeds) * len(item.lineups) for item in items)
    return Batch(blocks, games, time.perf_counter() - started, rows)


def join_parts(parts: Sequence[Block]) -> Block:
    """Merge the games of a split block into the block that one worker would have returned."""
    whole = parts[0]._replace(results=(), faults=(), part=None)
    for index, part in enumerate(sorted(parts, key=lambda part: part.part or 0)):
        faults = (*whole.faults, *((index, fault) for _, fault in part.faults))
        if not part.results:
            return whole._replace(results=(), faults=faults)
        whole = whole._replace(results=whole.results + part.results, faults=faults)
    return whole


def are_plain(outcomes: Iterable[GameResult | RefereeFailure]) -> bool:
    """Return whether these games gave nothing to log but ranks, scores and tags."""
    return not any(
        isinstance(outcome, RefereeFailure) or outcome.failures or outcome.record or outcome.stats
        for outcome in outcomes
    )


def _play_item(game: Game, item: WorkItem) -> list[Block] | BlockRows:
    matchups = [Matchup(seed, lineup) for seed in item.seeds for lineup in item.lineups]
    outcomes: Sequence[Any] = play_undisturbed(game, matchups)
    size, contest, part = len(item.lineups), item.contest, item.part
    grouped = list(by_block(outcomes, size))
    if item.as_rows and part is None and are_plain(outcomes):
        return encode_blocks(contest, item.numbers, item.seeds, grouped)
    blocks = [
        Block(contest, number, seed, results, (), part)
        for number, seed, results in zip(item.numbers, item.seeds, grouped, strict=True)
    ]
    troubled = [
        index
        for index, outcome in enumerate(outcomes)
        if isinstance(outcome, RefereeFailure) or outcome.failures
    ]
    for index in dict.fromkeys(game_index // size for game_index in troubled):
        games = slice(index * size, (index + 1) * size)
        results, faults = _retry_and_rank(game, matchups[games], outcomes[games])
        blocks[index] = blocks[index]._replace(results=results, faults=faults)
    return blocks


def _retry_and_rank(
    game: Game, matchups: Sequence[Matchup], outcomes: Sequence[GameResult | RefereeFailure]
) -> tuple[tuple[GameResult, ...], tuple[tuple[int, RefereeFailure], ...]]:
    """Return a block's results and faults, after retrying games and ranking failed bots last.

    If a game still has no result, no results are returned: the block is dropped.
    """
    results: list[GameResult] = []
    faults: list[tuple[int, RefereeFailure]] = []
    for index, outcome in enumerate(outcomes):
        retries = RETRIES
        while isinstance(outcome, RefereeFailure):
            faults.append((index, outcome))
            if outcome.timed_out or not retries:  # A hang would cost its whole time-out again.
                return (), tuple(faults)
            retries -= 1
            outcome = play_undisturbed(game, [matchups[index]])[0]
        if outcome.failures:
            failed = {failure.seat for failure in outcome.failures}
            outcome = outcome._replace(ranks=failed_last(outcome.ranks, failed))
        results.append(outcome)
    return tuple(results), tuple(faults)
