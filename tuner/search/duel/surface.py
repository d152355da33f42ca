"""The duel method's model of strength near its centre: a Bayesian polynomial, in Elo."""

from dataclasses import dataclass

import numpy as np

from tuner.search.observations import Observations
from tuner.search.posterior import fit_posterior
from tuner.search.unit_space import Array, Indices, Points

MISFIT = 0.2
"""The model's error at a point, as a share of the Elo that curvature alone loses there."""
STALENESS = 0.3
"""A duel's error, as a share of the Elo that curvature alone loses at its midpoint."""
THIRD_ORDER, FOURTH_ORDER = 0.036, 0.0033
"""Prior deviations of the terms that the polynomial leaves out, where curvature loses 1 Elo."""
OTHER_CHOICE_MISFIT = 15.0
"""The model's error in Elo for each choice that differs from the centre's."""
CHOICE_MEAN, CHOICE_DEVIATION = -30.0, 70.0
"""The prior, in Elo, for a choice other than the start's."""
CHOICE_DISTANCE = 0.3
"""How far another choice counts as lying from the defaults, as a share of a range."""
REFERENCE_DEVIATION = 350.0
"""The prior deviation of the centre's Elo against the reference."""
START_LOSS = 80.0
"""The Elo by which the start is expected to fall short, which sets the prior for slopes."""
CUBIC, CROSS = 0.1, 0.45
"""Prior deviations of the cubic and the pair terms, as shares of the curvature."""
CYCLES = (0.0, 0.15, 0.5)
"""Hypotheses for the strength of intransitivity, as shares of the first curvature."""
MOVE_CAUTION, PROBE_CAUTION = 0.9, 0.1
"""Standard deviations added to each curvature, to shorten steps that the games hardly support."""
SWEEPS = 10
"""The passes over the axes that `best_numbers` makes."""


@dataclass(frozen=True)
class Region:
    """The search's centre, widths and expected curvatures. Lengths are shares of a range."""

    centre: Points
    widths: Array
    curvatures: Array
    """Elo lost at a distance of 1 along each axis."""
    first_curvature: float
    start: Points
    defaults: Points
    sizes: tuple[int, ...]
    """The number of choices of each categorical."""


class Surface:
    """A fitted model of Elo against the reference, which is the defaults or the opponents.

    With u = x - centre, it is a level plus the sums of g u - c u^2 + t u^3 / width, of b u u' and
    of the choices' offsets. Other terms of the third and fourth order count as correlated noise.
    A duel between a and b shows the difference of their Elo, plus
    (a - defaults)' S (b - defaults) for an unknown antisymmetric S: rock, paper, scissors.
    """

    def __init__(self, region: Region, observations: Observations, leads: Array) -> None:
        """Fit by one step of Newton's method from `leads`, the contests' Elo by the last fit."""
        self.region = region
        self._axes = axes = len(region.widths)
        self._pairs = np.triu_indices(axes, 1)
        mean, deviation = self._prior()
        design = self._features(observations.first)
        design -= observations.is_duel[:, None] * self._features(observations.second)
        measured, variance = observations.linearised(leads)
        variance += self._misfit(observations.first)
        variance += observations.is_duel * (
            self._misfit(observations.second) + self._staleness(observations)
        )

        expected, remainder = design @ mean, self._remainder(observations)
        hypotheses = [remainder + cycles for cycles in self._cycles(observations)]
        quadratic_terms = axes + len(self._pairs[0])
        reported = np.r_[axes : axes + quadratic_terms, len(mean) - sum(region.sizes) : len(mean)]
        posterior = fit_posterior(
            design * deviation, measured - expected, variance, hypotheses, reported
        )
        covariance = posterior.covariance * np.outer(deviation[reported], deviation[reported])
        self.leads = expected + posterior.fitted
        self.intransitivity = 1 - posterior.chances[0]
        """The chance that duels mislead about strength against the defaults."""
        self._weights = mean + deviation * posterior.weights
        self._choice_spread = np.linalg.cholesky(covariance[quadratic_terms:, quadratic_terms:])
        self._quadratic_covariance = covariance[:quadratic_terms, :quadratic_terms]
        self.curvatures = np.diag(self._curvature_matrix(PROBE_CAUTION))
        self._move_curvature = self._curvature_matrix(MOVE_CAUTION)

    def elo(self, points: Points) -> Array:
        return self._features(points) @ self._weights

    def best_numbers(self, grids: list[Array]) -> Array:
        """The top of the surface's quadratic part on a grid, by sweeps along the axes."""
        centre, curvature = self.region.centre.numbers[0], self._move_curvature
        moves = [grid - middle for grid, middle in zip(grids, centre, strict=True)]
        best = np.zeros(self._axes)
        for _ in range(SWEEPS):
            for axis, u in enumerate(moves):
                best[axis] = 0
                slope = self._weights[axis] - 2 * curvature[axis] @ best
                best[axis] = u[np.argmax(u * (slope - u * curvature[axis, axis]))]
        return centre + best

    def best_choices(self, noise: Array) -> Indices:
        """For each row of noise, in posterior deviations, the choices that are then best."""
        sizes = self.region.sizes
        offsets = self._weights[len(self._weights) - sum(sizes) :] + noise @ self._choice_spread.T
        best = np.zeros((len(noise), len(sizes)), dtype=np.intp)
        for column, end in enumerate(np.cumsum(sizes, dtype=int)):
            best[:, column] = offsets[:, end - sizes[column] : end].argmax(1)
        return best

    def _curvature_matrix(self, caution: float) -> Array:
        """A matrix B such that a move u loses u'Bu: the fitted one, made to lose in any direction.

        Each principal curvature is at least 0, plus `caution` times its standard deviation.
        """
        axes, scale = self._axes, np.sqrt(self.region.curvatures)
        fitted = np.zeros((axes, axes))
        fitted[self._pairs] = -self._weights[2 * axes : 2 * axes + len(self._pairs[0])] / 2
        fitted += fitted.T + np.diag(self._weights[axes : 2 * axes])
        principal, directions = np.linalg.eigh(fitted / np.outer(scale, scale))
        along = self._quadratic_terms(directions.T / scale)
        doubt = np.sqrt(np.sum(along @ self._quadratic_covariance * along, axis=1).clip(0))
        directions *= scale[:, None]
        return (directions * (principal.clip(0) + caution * doubt)) @ directions.T

    def _quadratic_terms(self, u: Array) -> Array:
        """The features of the second order."""
        left, right = self._pairs
        return np.hstack([-u * u, u[:, left] * u[:, right]])

    def _features(self, points: Points) -> Array:
        u = points.numbers - self.region.centre.numbers
        powers = [u, self._quadratic_terms(u), u * u * u / self.region.widths]
        return np.hstack([*powers, np.ones((len(u), 1)), *self._indicators(points)])

    def _indicators(self, points: Points) -> list[Array]:
        return [np.eye(n)[points.choices[:, k]] for k, n in enumerate(self.region.sizes)]

    def _prior(self) -> tuple[Array, Array]:
        """The mean and the deviation of each feature's weight."""
        region, axes = self.region, max(1, self._axes)
        h, (left, right) = region.curvatures, self._pairs
        travelled = np.abs(region.centre.numbers[0] - region.start.numbers[0])
        others = [1 - own[0] for own in self._indicators(region.start)]
        parts = [
            (0, 2 * np.sqrt(START_LOSS * h / axes) + 2 * h * travelled),
            (region.first_curvature, np.maximum(h, region.first_curvature)),
            (0, CROSS * np.sqrt(h[left] * h[right] / max(1, axes / 4))),
            (0, CUBIC * h),
            (0, np.array([REFERENCE_DEVIATION])),
            *((CHOICE_MEAN * other, np.full(len(other), CHOICE_DEVIATION)) for other in others),
        ]
        means = [np.broadcast_to(mean, deviation.shape) for mean, deviation in parts]
        return np.concatenate(means), np.concatenate([deviation for _, deviation in parts])

    def _misfit(self, points: Points) -> Array:
        """Return a variance that grows with distance from the centre, so that far games fade."""
        losses = self.region.curvatures * (points.numbers - self.region.centre.numbers) ** 2
        changed = points.choices != self.region.centre.choices
        return MISFIT**2 * np.sum(losses**2, 1) + OTHER_CHOICE_MISFIT**2 * changed.sum(1)

    def _staleness(self, observations: Observations) -> Array:
        """Return a variance for each duel that grows as the centre leaves the duel's midpoint."""
        midpoints = (observations.first.numbers + observations.second.numbers) / 2
        losses = (midpoints - self.region.centre.numbers) ** 2 @ self.region.curvatures
        return (STALENESS * losses) ** 2

    def _remainder(self, observations: Observations) -> Array:
        """The covariance between the contests of all third and fourth powers and products."""
        region = self.region
        first, second = (
            (side.numbers - region.centre.numbers) * np.sqrt(region.curvatures)
            for side in (observations.first, observations.second)
        )
        second *= observations.is_duel[:, None]

        def between(a: Array, b: Array) -> Array:
            products = a @ b.T
            return products * products * products * (THIRD_ORDER**2 + FOURTH_ORDER**2 * products)

        mixed = between(first, second)
        own = between(first, first) + between(second, second)
        return (own - mixed - mixed.T) / max(1, self._axes)

    def _cycles(self, observations: Observations) -> list[Array | float]:
        """The covariance that S adds between the contests, under each hypothesis."""
        if observations.is_duel.all() or not observations.is_duel.any():
            return [0.0]
        first, second, origin = (
            np.hstack([points.numbers, *(CHOICE_DISTANCE * x for x in self._indicators(points))])
            for points in (observations.first, observations.second, self.region.defaults)
        )
        a, b = (
            (side - origin.clip(0, 1)) * observations.is_duel[:, None] for side in (first, second)
        )
        mixed = a @ b.T
        kernel = (a @ a.T) * (b @ b.T) - mixed * mixed.T
        return [share and (share * self.region.first_curvature) ** 2 * kernel for share in CYCLES]
