"""Infers how much each number matters, under a prior that all the numbers teach together.

Along one axis, strength is g u - h u^2 + t u^3 at a distance u from the centre. Curvatures h differ
a millionfold between a bot's numbers, so no single normal prior fits. The prior is a mixture
instead, with one normal for each kind of axis: a curvature, and a distance from the start to the
top. The kinds' shares are learnt, so few games suffice where all numbers are alike, and inert
numbers stay at their start where most are inert.
"""

from typing import NamedTuple

import numpy as np

from tuner.search.duel.checks import Checks
from tuner.search.duel.region import Region
from tuner.search.unit_space import Array

CURVATURES = 3.0 ** np.arange(-7, 9)
"""The kinds' curvatures, as multiples of the usual one."""
DISTANCES = 0.08 * 2.5 ** np.arange(-3, 3)
"""The kinds' standard deviations of the way from the start to the top, as shares of a scale."""
SHARE_PASSES = 3

_CURVATURE, _DISTANCE = (grid.ravel() for grid in np.meshgrid(CURVATURES, DISTANCES))


class Evidence(NamedTuple):
    """Each axis's log-likelihood of w = (g, h, t): `pull` . w - w . `precision` . w / 2."""

    precision: Array
    pull: Array

    @classmethod
    def none(cls, axes: int) -> "Evidence":
        return cls(np.zeros((axes, 3, 3)), np.zeros((axes, 3)))


class Axes(NamedTuple):
    """What is believed of each axis, one in each row."""

    terms: Array
    """The posterior mean of (g, h, t)."""
    typical_curvatures: Array
    """The square of the mean root of h, which a small chance of a steep axis raises less."""
    top_deviations: Array
    """The likely distance from the start to the top."""
    shares: Array
    """The share of each kind among all axes."""

    @property
    def curvatures(self) -> Array:
        return self.terms[:, 1]

    def normal_prior(self, region: Region) -> tuple[Array, Array]:
        """Return the mean and deviation of (g, h, t) under one normal like each axis's kind."""
        h = self.curvatures
        travel = (region.centre.numbers - region.start.numbers)[0]
        mean = [-2 * h * travel, h, 0 * h]
        deviation = [2 * h * self.top_deviations, h, region.settings.cubic * h / region.widths]
        return np.stack(mean, axis=1), np.stack(deviation, axis=1)


def infer_axes(
    region: Region, steps: Array, evidence: Evidence, checks: Checks, shares: Array | None
) -> Axes:
    """Return the posterior. `shares` are the last ones, and `steps` the integers' spacings."""
    settings, scales = region.settings, region.scales[:, None]
    h = region.usual_curvature * _CURVATURE / scales**2
    distances = np.maximum(_DISTANCE * scales, steps[:, None])
    travel = (region.centre.numbers - region.start.numbers).T
    slope = -2 * h * travel
    if settings.long_moves and region.fits_interactions:
        distances = distances + np.abs(travel)
    cubic = settings.cubic * h / np.maximum(region.widths, steps)[:, None]
    terms, log_likelihood = _posteriors(
        evidence, [slope, h, np.zeros_like(h)], [2 * h * distances, settings.within_kind * h, cubic]
    )
    likelihood = np.exp((log_likelihood - log_likelihood.max(1, keepdims=True)).clip(-200))
    first, weight = _first_shares(region), settings.first_shares_weight
    shares = first if shares is None else shares
    for _ in range(SHARE_PASSES):
        counts = shares * (1 / (likelihood @ shares) @ likelihood)
        shares = (weight * first + counts) / (weight + len(h))
    chances = likelihood * shares / (likelihood @ shares)[:, None]
    terms[1] = np.maximum(terms[1], h / 4)
    if checks.squares.any():
        chances = _tilted(chances, terms[1], checks)

    def mean(values: Array) -> Array:
        return np.asarray(np.einsum("ak,ak->a", chances, values))

    return Axes(
        np.stack([mean(term) for term in terms], axis=1),
        mean(np.sqrt(terms[1])) ** 2,
        np.sqrt(mean(h * distances**2) / mean(h)),
        shares,
    )


def _tilted(chances: Array, curvatures: Array, checks: Checks) -> Array:
    """Return the chances once the checks are known, which show the sum of the curvatures.

    A tilt steepens or flattens all doubtful axes together, and leaves well-measured ones alone.
    """
    tilts = np.linspace(-1, 1, 41) * checks.settings.max_tilt
    factors = _CURVATURE[:, None] ** tilts
    totals = chances @ factors
    tilted = (chances * curvatures) @ factors / totals
    losses = np.log(checks.squares @ tilted)
    log_odds = checks.log_likelihood(tilted) - ((losses - np.median(losses)) ** 2 + tilts**2) / 2
    odds = np.exp(log_odds - log_odds.max())
    return np.asarray(chances * ((odds / odds.sum() / totals) @ factors.T))


def _first_shares(region: Region) -> Array:
    """Return the kinds' shares before any game: heavy-tailed around the usual kind."""

    def student(z: Array) -> Array:
        return (1 + z * z / 4) ** -2.5

    settings = region.settings
    shares = student(np.log(_CURVATURE) / settings.curvature_spread)
    shares *= student(np.log(_DISTANCE / settings.usual_distance) / settings.distance_spread)
    gains = len(region.widths) * region.usual_curvature * _CURVATURE * _DISTANCE**2
    shares /= 1 + gains / settings.likely_gain
    return np.asarray(shares / shares.sum())


def _posteriors(
    evidence: Evidence, means: list[Array], deviations: list[Array]
) -> tuple[list[Array], Array]:
    """Return the posterior means and the log-likelihood for each axis and kind.

    Each is a 3 by 3 normal system. They are solved by elimination, written out so that every
    operation covers all axes and kinds, which is many times quicker than a batched solver.
    """
    j, y = evidence.precision.transpose(1, 2, 0)[..., None], evidence.pull.T[..., None]
    rest = [y[a] - j[a, 0] * means[0] - j[a, 1] * means[1] for a in range(3)]
    at_means = (means[0] * (y[0] + rest[0]) + means[1] * (y[1] + rest[1])) / 2
    ridges = [1 / (deviation * deviation) for deviation in deviations]
    # Rounding could take a pivot below its ridge, which is its least true value.
    d0 = np.maximum(j[0, 0], 0) + ridges[0]
    l10, l20 = j[1, 0] / d0, j[2, 0] / d0
    d1 = np.maximum(j[1, 1] - l10 * j[1, 0], 0) + ridges[1]
    l21 = (j[2, 1] - l20 * j[1, 0]) / d1
    d2 = np.maximum(j[2, 2] - l20 * j[2, 0] - l21 * l21 * d1, 0) + ridges[2]
    z0, z1 = rest[0], rest[1] - l10 * rest[0]
    z2 = rest[2] - l20 * z0 - l21 * z1
    t = z2 / d2
    h = z1 / d1 - l21 * t
    g = z0 / d0 - l10 * h - l20 * t
    explained = g * rest[0] + h * rest[1] + t * rest[2]
    narrowing = (d0 / ridges[0]) * (d1 / ridges[1]) * (d2 / ridges[2])
    return [means[0] + g, means[1] + h, t], at_means + (explained - np.log(narrowing)) / 2
