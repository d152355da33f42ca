"""How many games go where."""

import logging
import re
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from numbers import Integral

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.engine.blocks import Contest
from tuner.engine.runner import Runner
from tuner.engine.seatings import Seatings

log = logging.getLogger(__name__)

MAX_GAMES = 1_000_000_000
CONFIRM_SHARE = 0.15
MIN_SEARCH_BLOCKS = 10
MIN_CONFIRM_BLOCKS = 2
POOL_SHARE = 0.05
POOL_BLOCKS = (10, 250)
"""For each opponent. Fewer would show nothing, and more are better spent on the search."""
TIMING_SECONDS = 2.0
TIME_MARGIN = 0.85
"""The share of `--time` that is planned as games. The rest is for the sampler and for error."""
UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


@dataclass(frozen=True)
class StageBudget:
    """One stage's budget, in blocks. A block of the pool check is played against each opponent."""

    search_blocks: int
    confirm_blocks: int
    pool_blocks: int


@dataclass(frozen=True)
class BlockSizes:
    """Games to a block."""

    search: int
    confirm: int
    pool: int
    """Over all of the pool's opponents; 0 without a pool check."""

    @property
    def least_games(self) -> int:
        return MIN_SEARCH_BLOCKS * self.search + MIN_CONFIRM_BLOCKS * self.confirm

    def split(self, games: int, confirm: int | None) -> StageBudget:
        """`games` is a whole number of search blocks, and the split spends exactly that."""
        if games < self.least_games:
            raise InputError(
                f"A budget of {games} games is too small: a stage of this study needs at least "
                f"{self.least_games} more. Raise --games."
            )
        if confirm is None:
            confirm_blocks = max(MIN_CONFIRM_BLOCKS, round(games * CONFIRM_SHARE / self.confirm))
        else:
            confirm_blocks = whole_blocks(confirm, self.confirm, "--confirm", MIN_CONFIRM_BLOCKS)
        rest = games - confirm_blocks * self.confirm
        if rest < MIN_SEARCH_BLOCKS * self.search:
            raise InputError(
                f"--confirm {confirm} leaves too little of a budget of {games} games: the search "
                f"needs {MIN_SEARCH_BLOCKS * self.search}. Raise --games or lower --confirm."
            )
        pool_blocks = min(int(rest * POOL_SHARE / self.pool), POOL_BLOCKS[1]) if self.pool else 0
        if pool_blocks < POOL_BLOCKS[0]:
            pool_blocks = 0
        return StageBudget(
            (rest - pool_blocks * self.pool) // self.search, confirm_blocks, pool_blocks
        )


def whole_blocks(games: int, block: int, flag: str = "--games", least: int = 1) -> int:
    """The nearest number of blocks. Says so if that changes the number of games."""
    if isinstance(games, bool) or not isinstance(games, Integral):
        raise InputError(f"{flag} takes a whole number, not {games!r}.")
    if games > MAX_GAMES:
        raise InputError(f"{flag} {games} is over the limit of {MAX_GAMES:,} games.")
    blocks = max((2 * int(games) + block) // (2 * block), int(games > 0))
    if blocks < least:
        raise InputError(f"{flag} {games} is too small: it takes at least {least * block} games.")
    if blocks * block != games:
        log.warning(f"{flag} {games} is rounded to {blocks * block}: a block has {block} games.")
    return blocks


def parse_duration(text: str) -> float:
    """Seconds, from a text such as 8h, 90m or 1h30m."""
    part = r"(\d{1,9}(?:\.\d+)?)\s*([dhms])\s*"
    if re.fullmatch(f"(?:{part})+", cleaned := str(text).strip().lower()):
        seconds = sum(float(n) * UNIT_SECONDS[unit] for n, unit in re.findall(part, cleaned))
        if seconds > 0:
            return seconds
    raise InputError(f"--time takes a duration such as 8h, 90m, 1h30m or 45s, not {text!r}.")


def measure_rate(runner: Runner, players: Sequence[Player], seatings: Seatings) -> float:
    """Games a second on all workers. The first round, which starts them up, is not timed."""
    blocks, seconds = runner.workers.count, 0.0
    for attempt in range(64):
        started = time.perf_counter()
        with closing(runner.play([Contest(tuple(players), seatings, 0, blocks)])) as batches:
            for _ in batches:
                pass
        seconds = time.perf_counter() - started
        if attempt and seconds >= TIMING_SECONDS / 2:
            break
        blocks *= max(1, min(8, int(TIMING_SECONDS / seconds)))
    return blocks * len(seatings) / seconds
