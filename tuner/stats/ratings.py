"""Ratings of many players: the Bradley-Terry model, with intervals from the blocks' own spread."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuner.stats.bounds import critical_value
from tuner.stats.elo import ELO_PER_LOGIT
from tuner.stats.sample import Sample

PRIOR_EVEN_BLOCKS = 0.5
"""Level blocks added to a pairing, so that a player who always wins has a finite rating."""
PRIOR_VARIANCE = 0.25
"""One won or lost block's variance, added to a pairing, so that no interval has zero width."""
PRIOR_PRECISION = (ELO_PER_LOGIT / 5000) ** 2
"""A very weak pull towards a rating of 0, which places players that no games connect."""
MAX_STEPS = 100
BEST_DRAWS = 20_000
"""How many sets of ratings are drawn to find each player's chance of being the best."""
MANY_RIVALS, OUT_OF_REACH = 20, 5.0
"""Among more rivals than this, no ratings are drawn for those that are so many standard errors
behind the leader."""

Array = NDArray[np.float64]
Numbers = NDArray[np.int_]
Results = Mapping[tuple[int, int], Sample]
"""A sample for each pair of players that has met, from the side of its first."""


class PairTable(NamedTuple):
    """The results of the pairs that have met, as columns with a row for each pair."""

    first: Numbers
    second: Numbers
    blocks: Array
    means: Array
    """The first player's mean score."""
    variances: Array
    """The variance of one block's score."""

    @classmethod
    def of(cls, results: Results) -> "PairTable":
        """Tabulate samples. A ladder has thousands of small ones, most of which are equal."""
        moments = {s: (s.blocks, s.mean, s.variance) for s in set(results.values())}
        rows = np.array([(*pair, *moments[results[pair]]) for pair in sorted(results)], float)
        first, second, *columns = rows[rows[:, 2] > 0].T if results else np.zeros((5, 0))
        return cls(first.astype(int), second.astype(int), *columns)


@dataclass(frozen=True)
class Rating:
    """A player's Elo, with its 95% interval. An end that the games do not bound is None."""

    elo: float
    elo_low: float | None
    elo_high: float | None


def strongest_first(elo: float) -> float:
    """Return a sort key for a rating, which leaves level players in the order of their entry.

    The last digits of a rating depend on the processor, so they must not decide a tie.
    """
    return -round(elo, 6)


@dataclass(frozen=True)
class Fit:
    """Every player's fitted strength, in logits, and how well the games determine it."""

    logits: Array
    covariance: Array
    """The sandwich estimate. Only differences between players mean anything."""
    reaches: NDArray[np.bool_]
    """Whether a chain of players, each of which took points from the next, leads from row to
    column. Without one, the games set no limit to how far the column is above the row."""
    table: PairTable
    is_sparse: bool

    def with_results(self, changed: Results) -> "Fit":
        """Fit again, with other results for some of the pairs that have met."""
        table, new, players = deepcopy(self.table), PairTable.of(changed), len(self.logits)
        rows = np.searchsorted(
            table.first * players + table.second, new.first * players + new.second
        )
        table.blocks[rows], table.means[rows] = new.blocks, new.means
        table.variances[rows] = new.variances
        return _fit_table(table, self.is_sparse, self.logits)

    def ratings(self, anchor: int | None = None) -> list[Rating]:
        """Return ratings that average 0, or that put `anchor` at 0 and measure from it.

        Without an anchor, intervals measure from the largest group of players that all bound each
        other, so that a perfect score outside it leaves their intervals as they were.
        """
        group_sizes = (self.reaches & self.reaches.T).sum(axis=1)
        players = np.arange(len(self.logits))
        base = group_sizes == group_sizes.max() if anchor is None else players == anchor
        if anchor is None and (has_played := (self.reaches | self.reaches.T).sum(axis=1) > 1).any():
            base &= has_played
        contrasts = np.eye(len(players)) - base / base.sum()
        variances = ((contrasts @ self.covariance) * contrasts).sum(axis=1)
        margins = critical_value(0.05) * ELO_PER_LOGIT * np.sqrt(variances.clip(0))
        zero = self.logits.mean() if anchor is None else self.logits[anchor]
        elos = ELO_PER_LOGIT * (self.logits - zero) + 0.0
        has_low, has_high = map(all, self.reaches[:, base]), map(all, self.reaches[base].T)
        return [
            Rating(elo, elo - margin if low else None, elo + margin if high else None)
            for elo, margin, low, high in zip(
                elos.tolist(), margins.tolist(), has_low, has_high, strict=True
            )
        ]

    def chances_of_best(self, among: Sequence[int]) -> list[float]:
        """Return each of these players' chance of being the strongest of them."""
        if not among:
            return []
        rivals = np.array(among)
        if len(rivals) > MANY_RIVALS:
            leader = rivals[self.logits[rivals].argmax()]
            errors = np.sqrt(gap_variances(self.covariance)[leader, rivals].clip(0))
            rivals = rivals[self.logits[leader] - self.logits[rivals] <= OUT_OF_REACH * errors]
        contrasts = np.eye(len(self.logits))[rivals]
        contrasts -= contrasts.mean(axis=0)
        spread = contrasts @ self.covariance @ contrasts.T + 1e-9 * np.eye(len(rivals))
        draws = np.random.default_rng(0).multivariate_normal(
            contrasts @ self.logits, spread, BEST_DRAWS, method="cholesky"
        )
        wins = np.bincount(rivals[draws.argmax(axis=1)], minlength=len(self.logits))
        return list((wins[list(among)] / BEST_DRAWS).tolist())


def fit(players: int, results: Results, is_sparse: bool = False) -> Fit:
    """Fit every player's strength to the results.

    A round robin gives each pairing the whole prior. A ladder `is_sparse`: many of its pairings
    have a block or two, which that would swamp. There each pairing takes the prior in proportion
    to its leverage, as in Firth's method, and measures its spread from the fitted score.
    """
    return _fit_table(PairTable.of(results), is_sparse, np.zeros(players))


def _fit_table(table: PairTable, is_sparse: bool, start: Array) -> Fit:
    """Fit the strengths by Newton's method, from the logits `start`."""
    first, second, blocks, means, variances = table
    players = len(start)

    def precision(weights: Array) -> Array:
        return pair_matrix(players, first, second, weights) + PRIOR_PRECISION * np.eye(players)

    logits = start.copy()
    prior_share = np.ones(len(blocks))
    for _ in range(MAX_STEPS):
        expected = 1 / (1 + np.exp(logits[second] - logits[first]))
        even_blocks = PRIOR_EVEN_BLOCKS * prior_share
        weights = (blocks + even_blocks) * expected * (1 - expected)
        inverse = np.linalg.inv(precision(weights)).astype(float)
        surplus = blocks * (means - expected) + even_blocks * (0.5 - expected)
        gradient = np.bincount(first, surplus, players) - np.bincount(second, surplus, players)
        step = inverse @ (gradient - PRIOR_PRECISION * logits)
        longest = np.abs(step).max(initial=0)
        logits += step / max(1, longest)
        if is_sparse:
            prior_share = weights * gap_variances(inverse)[first, second]
        if longest < 1e-9:
            break

    if is_sparse:
        variances = variances + (means - expected) ** 2
    spread = precision(blocks * variances + PRIOR_VARIANCE * prior_share)
    took_points = np.eye(players, dtype=bool)
    took_points[first, second] |= means > 0
    took_points[second, first] |= means < 1
    if not (is_sparse or _chains(took_points | took_points.T).all()):
        # A round robin that has not reached every player: PRIOR_PRECISION sets its wide intervals.
        took_points[:] = True
    return Fit(logits, inverse @ spread @ inverse, _chains(took_points), table, is_sparse)


def pair_matrix(players: int, first: Numbers, second: Numbers, weights: Array) -> Array:
    """Return the quadratic form that sums each pair's weight times its squared gap."""
    matrix = np.bincount(first * players + second, weights, players**2).reshape(players, players)
    matrix = matrix + matrix.T
    return np.diag(matrix.sum(axis=1)) - matrix


def gap_variances(covariance: Array) -> Array:
    """Return the variance of the gap between each row's player and each column's."""
    variances = np.diag(covariance)
    return variances[:, None] + variances[None, :] - 2 * covariance


def _chains(links: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return whether any chain of links leads from each row to each column (Warshall's method)."""
    for middle in range(len(links)):
        links = links | np.outer(links[:, middle], links[middle])
    return links
