"""The summed results of a contest's blocks."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Tally:
    """Counts of block scores and failures. Its size does not grow with the number of blocks."""

    games_per_block: int
    blocks: Counter[tuple[float, ...]] = field(default_factory=Counter)
    """How many blocks ended with each list of the players' scores, from 0 to 1."""
    failures: Counter[int] = field(default_factory=Counter)
    """Games in which each player's bot failed, by its place in the list."""
    dropped: int = 0
    """Blocks lost to a referee's failure."""
    referee_failures: int = 0
    """Games without a result, those that succeeded on a retry included."""
    timeouts: int = 0
    """Those of the referee's failures that were time-outs."""
    repeated: int = 0
    """Blocks that repeat others, and were taken out of `blocks` for that."""
    repeat_cause: str | None = None
    repeated_drops: int = 0
    """Blocks that were taken out of `dropped`, as they are likely to repeat others too."""

    @property
    def games(self) -> int:
        return self.blocks.total() * self.games_per_block

    @property
    def played(self) -> int:
        """Count the games with a result, repeated ones included."""
        return self.games + self.repeated * self.games_per_block

    def histogram(self, player: int = 0) -> Counter[float]:
        """Return how many blocks one player ended with each score."""
        counts: Counter[float] = Counter()
        for scores, count in self.blocks.items():
            counts[scores[player]] += count
        return Counter(dict(sorted(counts.items())))

    def score(self, player: int = 0) -> float:
        """Return one player's mean score; a half before any block has counted."""
        total = self.blocks.total()
        points = sum(score * count for score, count in self.histogram(player).items())
        return points / total if total else 0.5

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.games_per_block,
            self.blocks + other.blocks,
            self.failures + other.failures,
            self.dropped + other.dropped,
            self.referee_failures + other.referee_failures,
            self.timeouts + other.timeouts,
            self.repeated + other.repeated,
            self.repeat_cause or other.repeat_cause,
            self.repeated_drops + other.repeated_drops,
        )
