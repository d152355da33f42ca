"""Budgets: turning games or a duration into blocks for the search, confirmation and pool check."""

import logging
import math
import re
from dataclasses import dataclass
from numbers import Integral

from tuner.core.errors import InputError

log = logging.getLogger(__name__)

MAX_GAMES = 1_000_000_000
CONFIRM_SHARE = 0.15
"""The share of a stage's games that confirm its result, unless `--confirm` is given."""
MAX_CONFIRM_TIME = 0.5
"""The largest share of `--time` that goes to a confirmation because its games are slower."""
LONGER_EVERY = 4
"""One in so many blocks of a confirmation plays a longer limit, where the game has one."""
LONGER_SLOWDOWN = 2.0
"""How much longer such a confirmation takes under `--time`, whose clock ends those games."""
MIN_SEARCH_BLOCKS = 10
MIN_CONFIRM_BLOCKS = 2
POOL_SHARE = 0.05
"""The share of the other games that go to the pool check."""
POOL_BLOCKS = (10, 250)
"""The fewest and most blocks against each pool opponent. Fewer would show nothing."""
EARLY_CONFIRM_GAMES = 200
"""The fewest games that confirm a search that was ended early, unless fewer were planned."""
UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


@dataclass(frozen=True)
class BlockSizes:
    """The number of games in a block of each phase of a study."""

    search: int
    confirm: int
    pool: int
    """Over all of the pool's opponents; 0 without a pool check."""

    @property
    def min_games(self) -> int:
        """The smallest budget that a stage can have."""
        return MIN_SEARCH_BLOCKS * self.search + MIN_CONFIRM_BLOCKS * self.confirm

    def split(
        self, games: int, confirm: int | None, share: float = CONFIRM_SHARE
    ) -> tuple[int, int, int]:
        """Divide a stage's games into search, confirmation and pool blocks.

        `games` is a whole number of search blocks, and all are spent. `confirm` is in games.
        Without it, the confirmation gets this `share`.
        """
        if games < self.min_games:
            raise InputError(
                f"A budget of {games} games is too small: a stage of this study needs at least "
                f"{self.min_games} more. Raise --games."
            )
        if confirm is None:
            confirm_blocks = max(MIN_CONFIRM_BLOCKS, round(games * share / self.confirm))
        else:
            confirm_blocks = whole_blocks(confirm, self.confirm, "--confirm", MIN_CONFIRM_BLOCKS)
        rest = games - confirm_blocks * self.confirm
        if rest < MIN_SEARCH_BLOCKS * self.search:
            raise InputError(
                f"A confirmation of {confirm} leaves too little of a budget of {games} games: the "
                f"search needs {MIN_SEARCH_BLOCKS * self.search}. Raise --games or lower --confirm."
            )
        pool_blocks = self._pool_blocks(rest)
        return (rest - pool_blocks * self.pool) // self.search, confirm_blocks, pool_blocks

    def after_early_end(self, searched: int, planned: int, confirm: int | None) -> tuple[int, int]:
        """Return the confirmation and pool blocks for a search that ended after `searched` blocks.

        They get their usual shares. `planned` is the confirmation's blocks so far, and `confirm`
        the games that the user wants for it.
        """
        games = searched * self.search
        usual = max(games * CONFIRM_SHARE / (1 - CONFIRM_SHARE), EARLY_CONFIRM_GAMES)
        blocks = min(round(usual / self.confirm), planned)
        if confirm is not None:
            blocks = whole_blocks(confirm, self.confirm, "--confirm")
        return max(blocks, MIN_CONFIRM_BLOCKS), self._pool_blocks(games)

    def _pool_blocks(self, games: int) -> int:
        blocks = min(int(games * POOL_SHARE / self.pool), POOL_BLOCKS[1]) if self.pool else 0
        blocks -= blocks % (self.search // math.gcd(self.search, self.pool))  # Leaves no rest.
        return blocks if blocks >= POOL_BLOCKS[0] else 0


def confirm_time_share(slowdown: float) -> float:
    """Return the confirmation's share of `--time`, if its games take so many times as long."""
    cost = CONFIRM_SHARE * slowdown
    return min(cost / (1 - CONFIRM_SHARE + cost), MAX_CONFIRM_TIME)


def usable_parameters(games: int) -> int:
    """Return about how many parameters a study of so many games can fit.

    It is a rule of thumb: 3 at 400 games, 6 at 1,000, 53 at 20,000 and 178 at 100,000.
    """
    return max(1, round(math.pow(games / 100, 0.75)))


def whole_blocks(games: int, block: int, flag: str = "--games", min_blocks: int = 1) -> int:
    """Round `games` to whole blocks of `block` games, with a notice if that changes it."""
    if isinstance(games, bool) or not isinstance(games, Integral):
        raise InputError(f"{flag} takes a whole number, not {games!r}.")
    if games > MAX_GAMES:
        raise InputError(f"{flag} {games} is over the limit of {MAX_GAMES:,} games.")
    blocks = max((2 * int(games) + block) // (2 * block), int(games > 0))
    if blocks < min_blocks:
        raise InputError(
            f"{flag} {games} is too small: it takes at least {min_blocks * block} games."
        )
    if blocks * block != games:
        log.warning(f"{flag} {games} is rounded to {blocks * block}: a block has {block} games.")
    return blocks


def parse_duration(text: str) -> float:
    """Return the seconds in a text such as 8h, 90m or 1h30m."""
    part = r"(\d{1,9}(?:\.\d+)?)\s*([dhms])\s*"
    if re.fullmatch(f"(?:{part})+", cleaned := str(text).strip().lower()):
        seconds = sum(float(n) * UNIT_SECONDS[unit] for n, unit in re.findall(part, cleaned))
        if seconds > 0:
            return seconds
    raise InputError(f"--time takes a duration such as 8h, 90m, 1h30m or 45s, not {text!r}.")
