"""One player's results by opponent, by seat and by tag."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tuner.core.matches import Tags
from tuner.engine.seatings import Ranks, Seating, Seatings, game_score, seat_score
from tuner.stats.elo import estimate
from tuner.stats.sample import Sample

MAX_TAG_VALUES = 30
"""A tag with more values than this is a measurement, not a way to group games."""
FEW_VALUES, MIN_BLOCKS = 6, 3
"""So is one with more than a few values and hardly any blocks for each."""

Group = tuple[str, str]


@dataclass(frozen=True)
class Split:
    by: str
    """`opponent`, `seat`, or `tag:` and a tag's name."""
    value: str
    games: int
    score: float
    elo: float
    elo_low: float | None
    elo_high: float | None


class Splitter:
    def __init__(self) -> None:
        self._groups: dict[str, dict[str, Counter[tuple[float, ...]]]] = defaultdict(dict)
        """For each group, how many blocks had each list of its games' scores."""

    def add(
        self,
        names: Sequence[str],
        seatings: Seatings,
        ranks: Sequence[Ranks],
        tags: Sequence[Tags],
        count: int,
    ) -> None:
        """Count so many blocks that ended this way, from the side of player 0."""
        scores: dict[Group, list[float]] = defaultdict(list)
        for game in zip(seatings, ranks, tags, strict=True):
            for group, score in _scores(names, *game):
                scores[group].append(score)
        for (by, value), own in scores.items():
            if self._is_grouping(by):
                self._groups[by].setdefault(value, Counter())[tuple(sorted(own))] += count

    def splits(self) -> tuple[Split, ...]:
        return tuple(
            _split(by, value, values[value])
            for by, values in sorted(self._groups.items())
            if self._is_grouping(by) and not _is_too_thin(by, values)
            for value in sorted(values, key=_natural_order)
        )

    def _is_grouping(self, by: str) -> bool:
        return len(self._groups[by]) <= MAX_TAG_VALUES or not by.startswith("tag:")


def _is_too_thin(by: str, values: dict[str, Counter[tuple[float, ...]]]) -> bool:
    blocks = sum(own.total() for own in values.values())
    return by.startswith("tag:") and len(values) > FEW_VALUES and blocks < MIN_BLOCKS * len(values)


def _split(by: str, value: str, blocks: Counter[tuple[float, ...]]) -> Split:
    """Blocks are the samples, unless the group cuts through them, as a game's ending does."""
    sizes = {len(scores) for scores in blocks}
    size = sizes.pop() if len(sizes) == 1 else 1
    histogram: Counter[float] = Counter()
    for scores, count in blocks.items():
        for score in scores if size == 1 else [round(sum(scores) / size, 12)]:
            histogram[score] += count
    found = estimate(Sample.from_histogram(histogram, size))
    return Split(by, value, found.games, found.score, found.elo, found.elo_low, found.elo_high)


def _scores(
    names: Sequence[str], seating: Seating, ranks: Ranks, tags: Tags
) -> list[tuple[Group, float]]:
    if 0 not in seating:
        return []
    score = game_score(seating, ranks, 0)
    others = [rank for rank, sitter in zip(ranks, seating, strict=True) if sitter]
    rivals = " + ".join(names[sitter] for sitter in sorted(set(seating) - {0}))
    return [
        (("opponent", rivals), score),
        *(
            (("seat", str(seat + 1)), seat_score(ranks[seat], others))
            for seat, sitter in enumerate(seating)
            if sitter == 0
        ),
        *(((f"tag:{name}", value), score) for name, value in tags),
    ]


def _natural_order(value: str) -> tuple[int, str]:
    return (len(value) if value.isdigit() else 10**6, value)
