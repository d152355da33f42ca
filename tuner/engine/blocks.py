"""Blocks, and the work that a worker does: play a batch of them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tuner.core.game import Game
from tuner.core.matches import Match, RefereeFailure, Result, failed_last
from tuner.core.players import Player
from tuner.engine.seatings import Seatings

RETRIES = 2


@dataclass(frozen=True)
class Contest:
    """Blocks between the same players in the same seatings, each on a seed of its own."""

    players: tuple[Player, ...]
    seatings: Seatings
    start: int
    """The place of block 0 in the run's sequence of seeds."""
    blocks: int


class Block(NamedTuple):
    contest: int
    """Its contest's place among those being played."""
    number: int
    seed: int
    results: tuple[Result, ...]
    """One for each seating, or none at all if the block was dropped."""
    faults: tuple[tuple[int, RefereeFailure], ...] = ()
    """Each attempt that gave no result, with the place of its seating."""
    part: int | None = None
    """Where it is just one game of a block: the place of that game's seating."""


class WorkItem(NamedTuple):
    """Some blocks of one contest, for a worker to play."""

    contest: int
    lineups: tuple[tuple[Player, ...], ...]
    seeds: tuple[tuple[int, int], ...]
    """Each block's number and seed."""
    part: int | None = None

    def game_by_game(self) -> "list[WorkItem]":
        return [self._replace(lineups=(own,), part=part) for part, own in enumerate(self.lineups)]


class Batch(NamedTuple):
    blocks: list[Block]
    seconds: float


def play_batch(game: Game, orders: Sequence[WorkItem]) -> Batch:
    started = time.perf_counter()
    blocks = [block for order in orders for block in _play_order(game, order)]
    return Batch(blocks, time.perf_counter() - started)


def join_parts(parts: Sequence[Block]) -> Block:
    """The very block that one worker would have made of these games."""
    whole = parts[0]._replace(results=(), faults=(), part=None)
    for place, part in enumerate(sorted(parts, key=lambda part: part.part or 0)):
        faults = (*whole.faults, *((place, fault) for _, fault in part.faults))
        if not part.results:
            return whole._replace(results=(), faults=faults)
        whole = whole._replace(results=whole.results + part.results, faults=faults)
    return whole


def _play_order(game: Game, order: WorkItem) -> list[Block]:
    matches = [Match(seed, lineup) for _, seed in order.seeds for lineup in order.lineups]
    outcomes = game.play(matches)
    size = len(order.lineups)
    blocks = []
    for place, (number, seed) in enumerate(order.seeds):
        games = slice(place * size, (place + 1) * size)
        results, faults = _settle(game, matches[games], outcomes[games])
        blocks.append(Block(order.contest, number, seed, results, faults, order.part))
    return blocks


def _settle(
    game: Game, matches: Sequence[Match], outcomes: Sequence[Result | RefereeFailure]
) -> tuple[tuple[Result, ...], tuple[tuple[int, RefereeFailure], ...]]:
    """Retry the games of a block that gave no result, and put failed bots last."""
    results: list[Result] = []
    faults: list[tuple[int, RefereeFailure]] = []
    for place, outcome in enumerate(outcomes):
        retries = RETRIES
        while isinstance(outcome, RefereeFailure):
            faults.append((place, outcome))
            if outcome.timed_out or not retries:  # A hang would cost its whole time-out again.
                return (), tuple(faults)
            retries -= 1
            outcome = game.play([matches[place]])[0]
        if outcome.failures:
            failed = {failure.seat for failure in outcome.failures}
            outcome = outcome._replace(ranks=failed_last(outcome.ranks, failed))
        results.append(outcome)
    return tuple(results), tuple(faults)
