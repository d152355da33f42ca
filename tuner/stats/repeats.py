"""Tell from their seeds and results whether blocks repeat each other, and which of them count.

Equal results prove nothing: a game with three outcomes gives little else. Each test here looks for
a pattern that different games would almost never show, however coarse their scores.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain, pairwise
from statistics import fmean, median_low
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BlockResult = tuple[tuple[float, ...], ...]
"""How a block ended: for each of its games, the ranks and the scores."""

MIN_EVIDENCE = 20.0
"""A pattern is believed once luck would make it less than once in e to this power."""
MAX_PERIOD = 1000
SIEVE_BLOCKS = 128
"""How many blocks rule out most periods before the rest are tried on all blocks."""
MIN_REPEATED_ENDINGS = 5
MIN_BLOCKS = 4
"""Fewer blocks than this can show no pattern."""
MIN_REPEATED_SHARE = 0.01
"""Fewer repeats than this share of the blocks would widen an interval by under 1%."""
MAX_CHANGES = 0.7
"""Streaks have at most this share of the changes of ending that a shuffled order would have."""


class Pattern(NamedTuple):
    """The signs of repeats that some blocks show. Without any, it is false."""

    period: int | None = None
    """The remainder of the seed, divided by this, decides the ending."""
    exact_scores: bool = False
    """BlockResults recur exactly, with scores too fine for that to be luck."""
    streaks: bool = False
    """Equal endings follow each other, as when a clock deals the game."""

    def __bool__(self) -> bool:
        return any(self)


def find_pattern(seeds: Sequence[int], endings: Sequence[BlockResult]) -> Pattern:
    """Return the signs of repeats in these blocks, which are in the order of their playing."""
    counts = Counter(endings)
    if len(counts) < 2 or len(counts) >= (1 - MIN_REPEATED_SHARE) * len(endings):
        return Pattern()
    if period := _period(seeds, endings, counts):
        return Pattern(period)
    exact_scores = _recur_with_unique_scores(counts) or _recur_exactly(counts)
    return Pattern(None, exact_scores, _has_streaks(endings, counts))


def distinct_places(
    pattern: Pattern, seeds: Sequence[int], endings: Sequence[BlockResult]
) -> list[int]:
    """Return the places of the blocks that count: one for each different game."""
    if period := pattern.period:
        return first_places(list(zip([seed % period for seed in seeds], endings, strict=True)))
    if pattern.streaks:
        return _one_for_each_deal(endings, pattern.exact_scores)
    return _one_for_each_opening(endings) if pattern else list(range(len(endings)))


def first_places(keys: Sequence[Hashable]) -> list[int]:
    """Return the place at which each different key first stands."""
    return sorted({key: place for place, key in reversed(list(enumerate(keys)))}.values())


def is_decided_by(period: int, seeds: Sequence[int], endings: Sequence[BlockResult]) -> bool:
    """Return whether all seeds with the same remainder gave the same ending."""
    remainders = [seed % period for seed in seeds]
    return len(set(zip(remainders, endings, strict=True))) == len(set(remainders))


def _period(
    seeds: Sequence[int], endings: Sequence[BlockResult], counts: Counter[BlockResult]
) -> int | None:
    """Find the smallest book for which `seed % size` decides the ending, as luck would not."""
    if len(endings) * math.log(len(counts)) < MIN_EVIDENCE:  # The most that they could show.
        return None
    numbers = {ending: number for number, ending in enumerate(counts)}
    kinds, all_seeds = np.array([numbers[ending] for ending in endings]), np.array(seeds)
    surprises = -np.log(np.array(list(counts.values()))[kinds] / len(kinds))
    if surprises.sum() < MIN_EVIDENCE:
        return None
    periods = np.arange(2, min(MAX_PERIOD, 4 * len(kinds)) + 1)
    for blocks in (SIEVE_BLOCKS // 4, SIEVE_BLOCKS, len(kinds)):
        rows = np.sort(all_seeds[:blocks] % periods[:, None] * len(counts) + kinds[:blocks])
        clashes = (np.diff(rows // len(counts)) == 0) & (np.diff(rows) != 0)
        if not len(periods := periods[~clashes.any(axis=1)]):
            return None
    for period in periods.tolist():
        _, firsts = np.unique(all_seeds % period, return_index=True)
        if surprises.sum() - surprises[firsts].sum() >= MIN_EVIDENCE:
            return int(period)
    return None


def _recur_with_unique_scores(counts: Counter[BlockResult]) -> bool:
    """Return whether most endings recur, each with two or more scores that no other ending has.

    Coarse scores make all their endings from the same few numbers. This finds even two maps,
    where every ending is a neighbour of the others.
    """
    scores = {ending: set(chain(*ending)) for ending in counts}
    uses = Counter(chain(*scores.values()))
    recurring = (ending for ending, count in counts.items() if count > 1)
    unique = sum(sum(uses[score] == 1 for score in scores[ending]) >= 2 for ending in recurring)
    return 2 * unique > len(counts)


def _recur_exactly(counts: Counter[BlockResult]) -> bool:
    """Return whether many endings recur, while few pairs of endings are neighbours.

    Neighbours differ by at most one step in each score, a step being to the next value that
    recurs. Different games that meet in one ending by luck meet in neighbouring ones more often.
    """
    repeated = sum(count > 1 for count in counts.values())
    if repeated < MIN_REPEATED_ENDINGS:
        return False
    table = np.array([list(chain(*ending)) for ending in counts], float)
    steps = np.array([_steps(column, list(counts.values())) for column in table.T]).T
    steps = steps[(steps >= 0).all(axis=1)]
    neighbours = 0
    for place, row in enumerate(steps):
        neighbours += int((np.abs(steps[place + 1 :] - row).max(axis=1) <= 1).sum())
        if 4 * neighbours > repeated - 2:
            return False
    return True


def _steps(column: NDArray[np.float64], counts: Sequence[int]) -> NDArray[np.int64]:
    """Number a score's values that recur, in rising order. The other values get -1."""
    _, places = np.unique(column, return_inverse=True)
    recurs = np.bincount(places, counts) > 1
    return np.where(recurs, recurs.cumsum(), -1)[places]


def _has_streaks(endings: Sequence[BlockResult], counts: Counter[BlockResult]) -> bool:
    """Return whether the ending changes far less often than if shuffled, by Chernoff's bound."""
    changes, due = _changes(endings), len(endings) * _chance_of_change(counts)
    evidence = due - changes - changes * math.log(due / changes)
    return changes <= MAX_CHANGES * due and evidence >= MIN_EVIDENCE


def _one_for_each_opening(endings: Sequence[BlockResult]) -> list[int]:
    """Keep each ending once. One that is far commoner than the rest, such as a knock-out's, is
    that of several openings, and is kept in proportion."""
    counts = Counter(endings)
    middle = median_low(counts.values())
    limit = middle + 5 * math.sqrt(middle) + 2
    usual = fmean(count for count in counts.values() if count <= limit)
    room = {ending: 1 if n <= limit else round(n / usual) for ending, n in counts.items()}
    places = []
    for place, ending in enumerate(endings):
        if room[ending]:
            room[ending] -= 1
            places.append(place)
    return places


def _one_for_each_deal(endings: Sequence[BlockResult], exact_scores: bool) -> list[int]:
    """Keep a block for each streak. Coarse scores hide some changes of deal, so there the number
    of deals is estimated, and that many blocks are taken at even distances."""
    counts, changes = Counter(endings), _changes(endings)
    if exact_scores or changes < len(counts):
        # The deal may change within a block, which then is half of each of two others.
        return first_places([ending[0] for ending in endings])
    deals = min(len(endings), 1 + round(changes / _chance_of_change(counts)))
    return [deal * len(endings) // deals for deal in range(deals)]


def _changes(endings: Sequence[BlockResult]) -> int:
    return sum(before != after for before, after in pairwise(endings))


def _chance_of_change(counts: Counter[BlockResult]) -> float:
    """Return the chance that two blocks drawn at random end differently."""
    return 1 - sum(count**2 for count in counts.values()) / counts.total() ** 2
