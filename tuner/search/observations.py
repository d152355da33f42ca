"""Contest results as arrays, which the duel search and the importance model are fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tuner.core.tally import Tally
from tuner.search.interface import Pairing
from tuner.search.unit_space import Array, Indices, Points, UnitSpace
from tuner.stats.elo import ELO_PER_LOGIT, elo_of

MAX_LOGIT = 3.0
"""The largest fitted lead that `linearised` uses. Beyond it, a score has almost no slope."""
PRIOR_BLOCKS = 20
"""The weight, in blocks, of the prior guess that games are independent and never drawn."""
MIN_DISPERSION = 0.05
"""The floor of `dispersions`, so that a run of draws never looks free of noise."""


class Observations(NamedTuple):
    """The players and the result of each contest, one in each row."""

    first: Points
    second: Points
    is_duel: Array
    """1 where `second` played, and 0 where the reference did and `second` means nothing."""
    blocks: Array
    games: Array
    score: Array
    """The first player's mean score."""
    spread: Array
    """The variance of its blocks' scores."""

    def joined(self, other: "Observations") -> "Observations":
        """Return these rows followed by the other's."""
        counts = map(np.concatenate, zip(self[2:], other[2:], strict=True))
        return Observations(
            self.first.joined(other.first), self.second.joined(other.second), *counts
        )

    def take(self, rows: Indices) -> "Observations":
        counts = (column[rows] for column in self[2:])
        return Observations(self.first.take(rows), self.second.take(rows), *counts)

    def all_alike(self) -> bool:
        """Return whether every block ended with the same score."""
        return not self.spread.any() and not np.ptp(self.score)

    def elo_against_reference(self) -> float:
        """Return the Elo of all games against the reference, with a win and a loss added."""
        games = self.games * (1 - self.is_duel)
        points = np.clip(games @ self.score, 0, games.sum())  # Weighed scores can lie beyond.
        return elo_of((points + 1) / (games.sum() + 2))

    def dispersions(self, expected: Array) -> Array:
        """Return the variance of each row's scores, as a multiple of that of independent games.

        Draws and more seats lower it, and games of a block that repeat each other raise it. Duels
        share one figure and the reference's games another, since a field's mean varies far less.
        """
        kinds = self.is_duel.astype(np.intp)
        seen = np.bincount(kinds, self.blocks * (self.spread + (self.score - expected) ** 2))
        independent = np.bincount(kinds, self.blocks**2 / self.games * expected * (1 - expected))
        guess = PRIOR_BLOCKS * 0.25 * self.blocks.sum() / max(1, self.games.sum()) or 1
        pooled = (seen.sum() + guess) / (independent.sum() + guess)
        by_kind = (seen + guess * pooled) / (independent + guess)
        return np.asarray(by_kind.clip(MIN_DISPERSION)[kinds])

    def linearised(self, elo: Array) -> tuple[Array, Array]:
        """Return each contest as a measurement in Elo, and its variance, around a fitted lead.

        This is the working response that lets linear regression fit a logistic model.
        """
        logits = np.clip(elo / ELO_PER_LOGIT, -MAX_LOGIT, MAX_LOGIT)
        expected = 1 / (1 + np.exp(-logits))
        slope = expected * (1 - expected)
        measured = ELO_PER_LOGIT * (logits + (self.score - expected) / slope)
        return measured, ELO_PER_LOGIT**2 * self.dispersions(expected) / (self.games * slope)


def observations_of(
    unit_space: UnitSpace, history: Sequence[tuple[Pairing, Tally]]
) -> Observations:
    """Convert pairings and their tallies to observations, leaving out those with no games."""
    played = [(pairing, tally) for pairing, tally in history if tally.games]
    rows = [(tally.blocks.total(), tally.games, *_mean_and_variance(tally)) for _, tally in played]
    return Observations(
        unit_space.encode([pairing.first for pairing, _ in played]),
        unit_space.encode([pairing.second or pairing.first for pairing, _ in played]),
        np.array([pairing.second is not None for pairing, _ in played], dtype=float),
        *np.array(rows, dtype=float).reshape(-1, 4).T,
    )


def _mean_and_variance(tally: Tally) -> tuple[float, float]:
    histogram, mean = tally.histogram(), tally.score()
    squares = sum((score - mean) ** 2 * count for score, count in histogram.items())
    return mean, squares / histogram.total()
