"""Games that enter no log and no estimate: those that explain a strange result, or time a game."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from tuner.core.game import Game
from tuner.core.matchups import MAX_SEED
from tuner.core.players import Player
from tuner.engine.blocks import Block, Contest
from tuner.engine.drops import DROP_STREAK, RefereeDown
from tuner.engine.runner import Runner
from tuner.engine.seatings import Seatings, duels
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Workers

MAX_CONTROL_BLOCKS = 200
SPARE_SEEDS = MAX_SEED - MAX_CONTROL_BLOCKS
"""The first seed position of control games: so near the end that no budget reaches it."""
VARIATION_BLOCKS = 8
"""How many blocks a player plays against itself to show whether games vary."""
TIMING_SECONDS = 2.0
"""How long a batch of games should last when the game rate is measured."""
TIMING_SHARE = 0.02
"""The share of `--time`, or of the games foretold, that such a batch takes at most."""
TIMING_SEEDS = MAX_SEED - 2**29
"""The first seed position of timed games, which like control games do not use up a book."""
START_SECONDS = 30.0
"""A first batch that takes longer than this was not merely starting the workers."""
FORECAST_SECONDS = 15.0
"""How long a batch may last where the games' rate foretells a study's length."""


class Control(NamedTuple):
    """The players whose games show whether the referee works at all."""

    players: Sequence[Player] = ()
    """The referee is down if it fails with each of them. With none, any streak stops the run."""
    opponents: Sequence[Player] = ()
    """Whom a player meets in control games. With none, it plays itself."""


def players_to_blame(
    runner: Runner, players: Sequence[Player], control: Control
) -> list[int] | None:
    """Return the places of the players with which the referee always fails. None if it is down."""

    def fails_always(player: Player) -> bool:
        """Return whether it drops a whole streak of blocks, and not a few bad seeds."""
        return not any(play(runner, player, control.opponents, n) for n in (1, DROP_STREAK))

    working = next((player for player in control.players if not fails_always(player)), None)
    if working is None:
        return None
    cleared = (working, *control.opponents)
    blamed = [
        at for at, player in enumerate(players) if player not in cleared and fails_always(player)
    ]
    has_gone_down_since = blamed and fails_always(working)
    return None if has_gone_down_since else blamed


def seeds_matter(runner: Runner, player: Player) -> bool:
    """Return whether games differ at all. If so, a contest of equal results is a rout, not a loop.

    A player against itself is the closest game there is, so any luck shows in it. Two blocks
    usually show it, and then no more are played.
    """
    endings: set[object] = set()
    for start in range(0, VARIATION_BLOCKS, 2):
        endings.update(map(ranks_and_scores, play(runner, player, (), 2, start)))
        if len(endings) > 1:
            return True
    return False


def seconds_for(runner: Runner, games: int) -> float:
    """Estimate how long this many games take on all workers."""
    return math.ceil(games / runner.workers.count) * (runner.seconds_per_game or 0.0)


def dropped_blocks(
    runner: Runner, player: Player, opponents: Sequence[Player], blocks: int, start: int
) -> int:
    """Count the blocks that the referee drops with this player, against the opponents or itself."""
    players, seatings = _players_and_seatings(runner.game, player, opponents)
    contest = Contest(players, seatings, SPARE_SEEDS + start, blocks, stops_on_streak=False)
    return sum(not block.results for block in runner.play(contest))


def ranks_and_scores(block: Block) -> tuple[object, ...]:
    """Return a block's results for comparison. Tags are left out, as one may hold a time."""
    return tuple((result.ranks, result.scores) for result in block.results)


def play(
    runner: Runner, player: Player, opponents: Sequence[Player], blocks: int, start: int = 0
) -> list[Block]:
    """Play control blocks, and return those with a result: none if the referee went down."""
    players, seatings = _players_and_seatings(runner.game, player, opponents)
    try:
        played = runner.play(Contest(players, seatings, SPARE_SEEDS + start, blocks))
    except RefereeDown:
        return []
    return [block for block in played if block.results]


def measure_rate(
    runner: Runner,
    players: Sequence[Player],
    seatings: Seatings,
    seconds: float = TIMING_SECONDS,
    games: float = math.inf,
) -> float:
    """Measure games a second on all workers, in a batch of about so many seconds or games.

    The first batch starts them, and is not used. Nor is one that a few bad seeds have ended.
    """
    blocks, taken, dropped = runner.workers.count, 0.0, 0
    for attempt in range(64):
        started = time.perf_counter()
        try:
            runner.play(Contest(tuple(players), seatings, TIMING_SEEDS + dropped, blocks))
        except RefereeDown as down:
            dropped += len(down.blocks)
            if dropped >= DROP_STREAK:
                raise
            continue
        taken = time.perf_counter() - started
        growth = min(seconds / taken, games / (blocks * len(seatings)))
        if (growth <= 2) if attempt else (taken >= START_SECONDS):
            break
        blocks *= max(1, int(min(8, growth)))
    return blocks * len(seatings) / taken


def forecast_rate(
    workers: Workers,
    player: Player,
    opponents: Sequence[Player],
    games: int,
    seconds: float = FORECAST_SECONDS,
) -> float:
    """Measure the rate at which so many games will be played, on a small share of their number."""
    players, seatings = _players_and_seatings(workers.game, player, opponents)
    if not opponents and len(workers.game.seats) == 1:  # The other seatings repeat its game.
        seatings = seatings[:1]
    runner = Runner(workers, Seeds("timing"))
    return measure_rate(runner, players, seatings, seconds, TIMING_SHARE * games)


def _players_and_seatings(
    game: Game, player: Player, opponents: Sequence[Player]
) -> tuple[tuple[Player, ...], Seatings]:
    """Seat a player against each of the opponents, or against itself if there are none."""
    players = (player, *(opponents or (player,)))
    return players, duels([0], range(1, len(players)), game.seats)
