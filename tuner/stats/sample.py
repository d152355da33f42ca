"""`Sample`: results as counts of blocks by score, which every statistic here starts from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral

from tuner.core.errors import InputError

TRINOMIAL = (0.0, 0.5, 1.0)
"""The scores that a single game can have."""
PENTANOMIAL = (0.0, 0.25, 0.5, 0.75, 1.0)
"""The mean scores that a pair of games can have."""
MAX_COUNT = 10**12


@dataclass(frozen=True)
class Sample:
    """A histogram of one player's scores in independent blocks."""

    values: tuple[float, ...]
    """Each bin's score, rising from 0 to 1."""
    counts: tuple[float, ...]
    """Whole numbers, but for the effective ones of `from_clusters`."""
    games_per_block: int

    @classmethod
    def from_counts(cls, counts: Sequence[int]) -> "Sample":
        """Build it from losses, draws and wins, or from pairs that scored 0, 0.5, 1, 1.5 and 2."""
        if len(counts) not in (len(TRINOMIAL), len(PENTANOMIAL)):
            raise InputError(
                "Give 3 counts (losses, draws, wins) or 5 (pairs that scored 0, 0.5, 1, 1.5, 2), "
                f"not {len(counts)}."
            )
        for count in counts:
            whole = isinstance(count, Integral) and not isinstance(count, bool)
            if not whole or not 0 <= count <= MAX_COUNT:
                raise InputError(f"A count is a whole number from 0 to 10^12, not {count!r}.")
        if not any(counts):
            raise InputError("There are no games: give at least one count above 0.")
        values, games = (TRINOMIAL, 1) if len(counts) == len(TRINOMIAL) else (PENTANOMIAL, 2)
        return cls(values, tuple(map(int, counts)), games)

    @classmethod
    def from_histogram(cls, histogram: Mapping[float, float], games_per_block: int) -> "Sample":
        """Build it from the number of blocks with each score. There may be no blocks."""
        for score in histogram:
            if not 0 <= score <= 1:
                raise InputError(f"A block's score lies from 0 to 1, not at {score}.")
        usual = {1: TRINOMIAL, 2: PENTANOMIAL}.get(games_per_block, (0.0, 1.0))
        values = tuple(sorted({*usual, *histogram}))
        return cls(values, tuple(histogram.get(value, 0) for value in values), games_per_block)

    @classmethod
    def from_clusters(cls, blocks: Mapping[tuple[float, ...], int]) -> "Sample":
        """Build it from the number of blocks with each list of games' scores.

        Where the lists differ in length, a block weighs as much as it has games, and the counts
        shrink to the number of equal blocks that would give the same standard error.
        """
        total, games = sum(blocks.values()), sum(len(scores) * n for scores, n in blocks.items())
        weights: Counter[float] = Counter()
        for scores, count in blocks.items():
            weights[round(sum(scores) / len(scores), 12)] += len(scores) * count
        size = round(games / total)
        if all(len(scores) == size for scores in blocks):
            return cls.from_histogram({score: n // size for score, n in weights.items()}, size)
        by_game = cls.from_histogram(weights, size)
        mean = by_game.mean
        # Kish's effective number, or less where the large blocks are the extreme ones.
        worth = games**2 / sum(len(scores) ** 2 * n for scores, n in blocks.items())
        if by_game.variance:
            squares = sum(
                (sum(scores) - mean * len(scores)) ** 2 * n for scores, n in blocks.items()
            )
            worth = min(worth, by_game.variance * games**2 / squares)
        return replace(by_game, counts=tuple(n * worth / games for n in by_game.counts))

    @property
    def blocks(self) -> float:
        return sum(self.counts)

    @property
    def games(self) -> int:
        return round(self.blocks * self.games_per_block)

    @property
    def occupied(self) -> list[tuple[float, float]]:
        """Return the score and the count of each bin that is not empty."""
        return [(value, n) for value, n in zip(self.values, self.counts, strict=True) if n]

    @property
    def mean(self) -> float:
        """Return the mean score, or a half where there are no blocks."""
        if not self.blocks:
            return 0.5
        return sum(value * count for value, count in self.occupied) / self.blocks

    @property
    def variance(self) -> float:
        """Return the variance of a block's score, without the N - 1 correction, as in fishtest."""
        if len(self.occupied) < 2:
            return 0.0
        mean = self.mean
        return sum((value - mean) ** 2 * count for value, count in self.occupied) / self.blocks
