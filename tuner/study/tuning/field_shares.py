"""Shares a probe's games among a field's opponents, by what each of them can teach.

An opponent who loses every game says nothing of which probe is better. So each gets games in
proportion to the variance of the recent results against it. The results are then weighed back into
an estimate of the mean score against the whole field, which stays the search's aim.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tuner.core.tally import Tally

MEMORY = 0.9
"""The weight of the earlier results, after each round."""
GUARD_SHARE = 0.05
"""The share of the games that all opponents get alike, so that a collapse against one is seen."""
FULL_WEIGHT_FROM = 1 / 3
"""The share, over the largest one, from which an opponent's results are weighed up in full.

Below it, one rare upset would drown a probe's other games. Such an opponent then counts mostly by
its usual score, until its results vary enough to earn it more games.
"""
FIRST_VARIANCE = 0.125
"""The variance of one imagined block against each opponent: that of two even games."""


class Part(NamedTuple):
    """One opponent's part in a probe's games, and how its results stand for the whole field."""

    opponent: int
    usual: float
    """The probes' recent score against this opponent."""
    usual_of_field: float
    weight: float

    def weighed(self, tally: Tally) -> Tally:
        """Return a tally in which each block's score estimates that against the whole field."""
        blocks: Counter[tuple[float, ...]] = Counter()
        for score, count in tally.histogram().items():
            estimate = self.usual_of_field + self.weight * (score - self.usual)
            blocks[estimate, 1 - estimate] += count
        return Tally(tally.games_per_block, blocks, dropped=tally.dropped)


class FieldShares:
    """Keeps fading sums of the results against each opponent, and divides new games by them."""

    def __init__(self, opponents: int) -> None:
        self._sums = np.zeros((opponents, 3))
        """For each opponent, the blocks, their scores and their squared scores."""

    def learn(self, results: Iterable[tuple[int, Tally]]) -> None:
        """Take a round's tallies, each with the place of its opponent."""
        self._sums *= MEMORY
        for opponent, tally in results:
            for score, count in tally.histogram().items():
                self._sums[opponent] += count, count * score, count * score**2

    def divide(self, blocks: int, offset: float) -> list[tuple[Part, int]]:
        """Divide blocks among the opponents. Return the part of each that gets any, and how many.

        Each gets its share on average, if `offset` is uniform from 0 to 1.
        """
        played, points, squares = self._sums.T
        usual = np.divide(points, played, out=np.full(len(played), 0.5), where=played > 0)
        variances = (squares - points * usual + FIRST_VARIANCE) / (played + 1)
        shares = (1 - GUARD_SHARE) * variances / variances.sum() + GUARD_SHARE / len(played)
        weights = 1 / (len(shares) * np.maximum(shares, FULL_WEIGHT_FROM * shares.max()))
        ends = np.floor(blocks * np.cumsum(shares[:-1]) + offset)
        counts = np.diff(ends, prepend=0, append=blocks).astype(int).tolist()
        return [
            (Part(place, float(usual[place]), float(usual.mean()), float(weights[place])), count)
            for place, count in enumerate(counts)
            if count
        ]
