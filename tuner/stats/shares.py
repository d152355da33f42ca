"""Divide a gain in Elo among the changes that brought it, from games between mixtures of them.

In each contest one side has a random subset of the changes, and the other side has the rest. What
two changes do only together then cancels, and the lead is the signed sum of their Shapley values.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, stdtr, stdtrit

from tuner.stats.elo import ELO_PER_LOGIT

Array = NDArray[np.float64]

PRIOR_DEVIATION = 400 / ELO_PER_LOGIT
"""A weak prior on each share, in logits. It keeps a share finite where one change decides all."""
MAX_STEPS, TOLERANCE = 50, 1e-6
NOISY_CONTESTS = 3
"""So many contests of coin-toss noise join the measured noise, which few games may understate."""
CONTESTS, CONTESTS_PER_CHANGE = 2000, 10
"""The most contests to spread the games over, by whichever figure gives more."""
WHOLE_ARRAYS = 0.5
"""The share of contests in which an array's members change sides together, to measure its sum."""
FALSE_DISCOVERIES = 0.05
"""The largest expected part of the detected shares that are really 0."""
GRID_POINTS, GRID_STEPS = 200, 200


class Interval(NamedTuple):
    """An estimate in Elo, with its 95% interval."""

    elo: float
    low: float
    high: float


@dataclass(frozen=True)
class ShareFit:
    """The shares in Elo, with their covariance."""

    shares: Array
    covariance: Array
    freedom: int
    """The degrees of freedom of Student's t, for intervals and tests."""
    unadjusted_sum: Interval
    """What the shares came to before they were made to add up to the gain."""
    is_additive: bool
    """False if that sum and the gain differ by more than their noise."""

    def total(self, changes: Sequence[int]) -> Interval:
        """Return the share of these changes together."""
        return _interval(*self._sum(changes), self.freedom)

    def detected(self, sets: Sequence[Sequence[int]]) -> list[bool]:
        """Say which sets of changes have a share other than 0, by Benjamini and Hochberg's test."""
        elos, variances = np.array([*map(self._sum, sets)]).T
        p_values = 2 * stdtr(self.freedom, -np.abs(elos) / np.sqrt(variances.clip(1e-9)))
        ordered = np.sort(p_values)
        passes = ordered <= FALSE_DISCOVERIES * np.arange(1, len(sets) + 1) / len(sets)
        return list((p_values <= ordered[passes].max(initial=-1)).tolist())

    def shrunk(self) -> Array:
        """Return each share's posterior mean, under a prior that is fitted to all of them.

        The largest of many noisy shares are flattered by luck, and these are not.
        """
        grid = np.linspace(self.shares.min(), self.shares.max(), GRID_POINTS)
        variances = np.diag(self.covariance).clip(1e-9)[:, None]
        misses = (self.shares[:, None] - grid) ** 2 / (2 * variances)
        likelihood = np.exp(misses.min(axis=1, keepdims=True) - misses)
        prior = np.ones(GRID_POINTS)
        for _ in range(GRID_STEPS):
            posterior = likelihood * prior
            posterior /= posterior.sum(axis=1, keepdims=True)
            prior = posterior.mean(axis=0)
        return np.asarray(posterior @ grid)

    def _sum(self, changes: Sequence[int]) -> tuple[float, float]:
        """Return the sum of these changes' shares, and its variance."""
        places = list(changes)
        return self.shares[places].sum(), self.covariance[np.ix_(places, places)].sum()


def fewest_contests(changes: int) -> int:
    """Return how many contests it takes to measure so many shares, and their noise."""
    return 3 * changes + 12 if changes > 1 else 0


def contest_sizes(blocks: int, changes: int, is_costly: bool) -> list[int]:
    """Spread blocks over contests: many, or few where each contest takes two builds."""
    most = max(CONTESTS, CONTESTS_PER_CHANGE * changes)
    count = min(blocks, 2 * fewest_contests(changes) if is_costly else most)
    return [(blocks + place) // count for place in range(count)]


def draw_subsets(
    random: np.random.Generator, contests: int, arrays: Sequence[str]
) -> NDArray[np.bool_]:
    """Return for each contest which changes the first side has. `arrays` names each one's array."""
    _, firsts, owners = np.unique(arrays, return_index=True, return_inverse=True)
    coins = random.random((contests, len(arrays))) < 0.5
    is_whole = random.random((contests, 1)) < WHOLE_ARRAYS
    return np.where(is_whole, coins[:, firsts[owners]], coins)


def fit_shares(
    subsets: NDArray[np.bool_], scores: Array, games: Array, gain: tuple[float, float] | None
) -> ShareFit:
    """Fit the shares by logistic regression, with errors that count each contest as one draw.

    `scores` has a row for each contest: the first side's mean score in a duel, or both sides'
    against opponents. `games` is how many games lie behind each score. The shares are made to add
    up to `gain`, an Elo and its standard error from other games, if there is one.
    """
    contests, changes = subsets.shape
    signs = np.where(subsets, 1.0, -1.0)
    if scores.shape[1] == 1:
        designs = [signs]
    else:  # Each side is half the lead away from a common level, which is the last coefficient.
        designs = [np.column_stack([side * signs / 2, np.ones(contests)]) for side in (1, -1)]
    weights, inverse, covariance = _regress(designs, scores.T, games)
    unadjusted = ELO_PER_LOGIT * weights[:changes]
    covariance = ELO_PER_LOGIT**2 * covariance[:changes, :changes]
    freedom = contests - len(weights)
    unadjusted_sum = _interval(unadjusted.sum(), covariance.sum(), freedom)
    if gain is None:
        return ShareFit(unadjusted, covariance, freedom, unadjusted_sum, True)

    # The difference goes to the shares as far as each is in doubt: evenly, in a balanced design.
    elo, error = gain
    doubts = inverse[:changes, :changes].sum(axis=1)
    parts, gap = doubts / doubts.sum(), elo - unadjusted.sum()
    _, least, most = _interval(gap, covariance.sum() + error**2, freedom)
    is_additive = least <= 0 <= most
    if not is_additive:  # Nothing says whose the difference is, so its part must show no effect.
        covariance = covariance + np.diag((parts * gap) ** 2)
    cross = np.outer(parts, covariance.sum(axis=1))
    adjusted = covariance - cross - cross.T + (covariance.sum() + error**2) * np.outer(parts, parts)
    return ShareFit(unadjusted + parts * gap, adjusted, freedom, unadjusted_sum, is_additive)


def _regress(designs: Sequence[Array], scores: Array, games: Array) -> tuple[Array, Array, Array]:
    """Return the coefficients in logits, their inverse information and their robust covariance."""
    contests, size = designs[0].shape
    prior = np.eye(size) / PRIOR_DEVIATION**2
    weights = np.zeros(size)
    for _ in range(MAX_STEPS):
        chances = expit([design @ weights for design in designs])
        variances, misses = games * chances * (1 - chances), games * (scores - chances)
        information = sum(
            (d.T * variance) @ d for d, variance in zip(designs, variances, strict=True)
        )
        slopes = np.sum(
            [d * miss[:, None] for d, miss in zip(designs, misses, strict=True)], axis=0
        )
        inverse = np.linalg.inv(information + prior)
        step = inverse @ (slopes.sum(axis=0) - prior @ weights)
        weights += step
        if np.abs(step).max() < TOLERANCE:
            break
    # A contest pulls the fit its way by its leverage, and its miss understates the noise as much.
    leverages = np.sum(variances * [np.sum(d @ inverse * d, axis=1) for d in designs], axis=0)
    noise = (slopes.T / (1 - leverages)) @ slopes + NOISY_CONTESTS * information / contests
    return weights, inverse, inverse @ (noise + prior) @ inverse


def _interval(elo: float, variance: float, freedom: int) -> Interval:
    reach = stdtrit(freedom, 0.975) * max(variance, 0.0) ** 0.5
    return Interval(float(elo), float(elo - reach), float(elo + reach))
