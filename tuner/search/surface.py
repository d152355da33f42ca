"""The duel sampler's picture of strength near its centre: a Bayesian polynomial, in Elo."""

from dataclasses import dataclass

import numpy as np

from tuner.search.cube import Array, Indices, Points
from tuner.search.evidence import Evidence
from tuner.search.posterior import blend

MISFIT = 0.3
"""The model's error at a point, as a share of the Elo that curvature alone loses there."""
OTHER_CHOICE_MISFIT = 15.0
CHOICE_MEAN, CHOICE_DEVIATION = -30.0, 70.0
CHOICE_DISTANCE = 0.3
"""How far another choice counts as lying from the defaults, as a share of a range."""
REFERENCE_DEVIATION = 350.0
START_LOSS = 80.0
"""The Elo by which the start is expected to fall short, which sets the prior for slopes."""
CUBIC, CROSS = 0.12, 0.4
"""Prior deviations, as shares of the curvature."""
CYCLES = (0.0, 0.15, 0.5)
"""Hypotheses for the strength of intransitivity, as shares of the first curvature."""
CAUTION = 0.3
"""Standard deviations added to each curvature, to shorten moves that the games hardly support."""
SWEEPS = 5


@dataclass(frozen=True)
class Region:
    """Where the search is, and what it expects there. Lengths are shares of a range."""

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
    """Elo against the reference, which is the defaults or the opponents.

    With u = x - centre, it is a level plus the sums of g u - c u^2 + t u^3 / width, of b u u' and
    of the choices' offsets. A duel between a and b shows the difference of their Elo, plus
    (a - defaults)' S (b - defaults) for an unknown antisymmetric S: rock, paper, scissors.
    """

    def __init__(self, region: Region, evidence: Evidence, leads: Array) -> None:
        """One step of Newton's method from `leads`, the contests' Elo by the previous fit."""
        self.region = region
        self._axes = axes = len(region.widths)
        self._pairs = np.triu_indices(axes, 1)
        mean, deviation = self._prior()
        design = self._features(evidence.first)
        design -= evidence.is_duel[:, None] * self._features(evidence.second)
        measured, variance = evidence.linearised(leads)
        variance += self._misfit(evidence.first) + evidence.is_duel * self._misfit(evidence.second)
        # A duel measures the slope at its midpoint, and counts less as the centre leaves it.
        travelled = (evidence.first.numbers + evidence.second.numbers) / 2 - region.centre.numbers
        variance += evidence.is_duel * (travelled**2 @ region.curvatures) ** 2

        offsets = np.arange(len(mean) - sum(region.sizes), len(mean))
        watched = np.concatenate([np.arange(axes, 2 * axes), offsets])
        expected, cycles = design @ mean, self._cycles(evidence)
        posterior = blend(design * deviation, measured - expected, variance, cycles, watched)
        covariance = posterior.covariance * np.outer(deviation[watched], deviation[watched])
        self.leads = expected + posterior.fitted
        self.intransitivity = 1 - posterior.chances[0]
        """The chance that duels mislead about strength against the defaults."""
        self._weights = mean + deviation * posterior.weights
        self._choice_spread = np.linalg.cholesky(covariance[axes:, axes:])
        doubt = np.sqrt(np.diag(covariance)[:axes])
        self.curvatures = np.maximum(self._weights[axes : 2 * axes], 0) + CAUTION * doubt

    def elo(self, points: Points) -> Array:
        return self._features(points) @ self._weights

    def best_numbers(self, grids: list[Array]) -> Array:
        """The best point of a grid, by sweeps along the axes."""
        axes, centre, weights = self._axes, self.region.centre.numbers[0], self._weights
        slopes, cubics = weights[:axes], weights[2 * axes : 3 * axes] / self.region.widths
        cross = np.zeros((axes, axes))
        cross[self._pairs] = weights[3 * axes : 3 * axes + len(self._pairs[0])]
        cross += cross.T
        moves = [grid - middle for grid, middle in zip(grids, centre, strict=True)]
        alone = [
            u * (slopes[axis] + u * (u * cubics[axis] - self.curvatures[axis]))
            for axis, u in enumerate(moves)
        ]
        best = np.zeros(axes)
        for _ in range(SWEEPS):
            for axis, u in enumerate(moves):
                best[axis] = u[np.argmax(alone[axis] + u * (cross[axis] @ best))]
        return centre + best

    def best_choices(self, noise: Array) -> Indices:
        """For each row of noise, in posterior deviations, the choices that are then best."""
        sizes = self.region.sizes
        offsets = self._weights[len(self._weights) - sum(sizes) :] + noise @ self._choice_spread.T
        best = np.zeros((len(noise), len(sizes)), dtype=np.intp)
        for column, end in enumerate(np.cumsum(sizes, dtype=int)):
            best[:, column] = offsets[:, end - sizes[column] : end].argmax(1)
        return best

    def _features(self, points: Points) -> Array:
        u = points.numbers - self.region.centre.numbers
        left, right = self._pairs
        powers = [u, -u * u, u * u * u / self.region.widths, u[:, left] * u[:, right]]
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
            (0, CUBIC * h),
            (0, CROSS * np.sqrt(h[left] * h[right] / max(1, axes / 4))),
            (0, np.array([REFERENCE_DEVIATION])),
            *((CHOICE_MEAN * other, np.full(len(other), CHOICE_DEVIATION)) for other in others),
        ]
        means = [np.broadcast_to(mean, deviation.shape) for mean, deviation in parts]
        return np.concatenate(means), np.concatenate([deviation for _, deviation in parts])

    def _misfit(self, points: Points) -> Array:
        """A variance that grows with the distance from the centre, so that far games fade."""
        losses = self.region.curvatures * (points.numbers - self.region.centre.numbers) ** 2
        changed = points.choices != self.region.centre.choices
        return MISFIT**2 * np.sum(losses**2, 1) + OTHER_CHOICE_MISFIT**2 * changed.sum(1)

    def _cycles(self, evidence: Evidence) -> list[Array | float]:
        """The covariance that S adds between the contests, under each hypothesis."""
        if evidence.is_duel.all() or not evidence.is_duel.any():
            return [0.0]
        first, second, origin = (
            np.hstack([points.numbers, *(CHOICE_DISTANCE * x for x in self._indicators(points))])
            for points in (evidence.first, evidence.second, self.region.defaults)
        )
        a, b = ((side - origin.clip(0, 1)) * evidence.is_duel[:, None] for side in (first, second))
        mixed = a @ b.T
        kernel = (a @ a.T) * (b @ b.T) - mixed * mixed.T
        return [share and (share * self.region.first_curvature) ** 2 * kernel for share in CYCLES]
