"""The duel sampler's picture of strength near its centre: a Bayesian polynomial, in Elo."""

from dataclasses import dataclass

import numpy as np

from tuner.search.cube import Array, Indices, Points
from tuner.search.evidence import Evidence

MISFIT = 0.3
"""The model's error at a point, as a share of the Elo that curvature alone loses there."""
OTHER_CHOICE_MISFIT = 15.0
CHOICE_MEAN, CHOICE_DEVIATION = -30.0, 70.0
OPPONENTS_DEVIATION = 350.0


@dataclass(frozen=True)
class Region:
    """Where the search is, and what it expects there. Lengths are shares of a range."""

    centre: Points
    widths: Array
    curvatures: Array
    """Elo lost at a distance of 1 along each axis."""
    first_curvature: float
    start: Points
    sizes: tuple[int, ...]
    """The number of choices of each categorical."""


class Surface:
    """With u = x - centre: the sum of g u - c u^2 + t u^3 / width, b u u', and choices' offsets."""

    def __init__(self, region: Region, evidence: Evidence, leads: Array, steps: int) -> None:
        self.region = region
        self._axes = len(region.widths)
        self._pairs = np.triu_indices(self._axes, 1)
        mean, deviation = self._prior()
        design = self._features(evidence.first)
        design -= evidence.is_duel[:, None] * self._features(evidence.second)
        design[:, -1] = 1 - evidence.is_duel
        misfit = self._misfit(evidence.first) + evidence.is_duel * self._misfit(evidence.second)
        scaled, expected = design * deviation, design @ mean
        for _ in range(steps):
            measured, variance = evidence.linearised(leads)
            weighted = scaled.T / (variance + misfit)
            precision = weighted @ scaled + np.eye(len(mean))
            shift = np.linalg.solve(precision, weighted @ (measured - expected))
            leads = expected + scaled @ shift
        self.leads = leads
        self.weights = mean + deviation * shift
        self._covariance = np.linalg.inv(precision) * np.outer(deviation, deviation)
        squares = slice(self._axes, 2 * self._axes)
        doubt = np.sqrt(np.diag(self._covariance)[squares])
        self.curvatures = np.maximum(self.weights[squares], 0) + 0.3 * doubt

    def elo(self, points: Points) -> Array:
        return self._features(points) @ self.weights

    def best_numbers(self, grids: list[Array]) -> Array:
        """The best point of a grid, by sweeps along the axes."""
        axes, centre = self._axes, self.region.centre.numbers[0]
        slopes, cubics = self.weights[:axes], self.weights[2 * axes : 3 * axes] / self.region.widths
        cross = np.zeros((axes, axes))
        cross[self._pairs] = self.weights[3 * axes : 3 * axes + len(self._pairs[0])]
        cross += cross.T
        offset = np.zeros(axes)
        for _ in range(5):
            for axis, grid in enumerate(grids):
                u = grid - centre[axis]
                slope = slopes[axis] + cross[axis] @ offset
                offset[axis] = u[
                    np.argmax(u * (slope + u * (u * cubics[axis] - self.curvatures[axis])))
                ]
        return centre + offset

    def best_choices(self, noise: Array) -> Indices:
        """For each row of standard normal noise, the choices that are best after adding it."""
        total = sum(self.region.sizes)
        own = slice(len(self.weights) - 1 - total, -1)
        offsets = self.weights[own] + noise @ np.linalg.cholesky(self._covariance[own, own]).T
        parts = np.split(offsets, np.cumsum(self.region.sizes, dtype=int), axis=1)[:-1]
        return np.array([part.argmax(1) for part in parts], dtype=np.intp).T.reshape(
            len(noise), len(parts)
        )

    def _features(self, points: Points) -> Array:
        u = points.numbers - self.region.centre.numbers
        left, right = self._pairs
        columns = [u, -(u**2), u**3 / self.region.widths, u[:, left] * u[:, right]]
        columns += [np.eye(n)[points.choices[:, k]] for k, n in enumerate(self.region.sizes)]
        return np.hstack([*columns, np.zeros((len(u), 1))])

    def _prior(self) -> tuple[Array, Array]:
        region, axes = self.region, max(1, self._axes)
        h, (left, right) = region.curvatures, self._pairs
        travelled = np.abs(region.centre.numbers[0] - region.start.numbers[0])
        others = [np.arange(n) != region.start.choices[0, k] for k, n in enumerate(region.sizes)]
        parts = [
            (0, np.sqrt(320 * h / axes) + 2 * h * travelled),
            (region.first_curvature, np.maximum(h, region.first_curvature)),
            (0, 0.15 * h),
            (0, 0.4 * np.sqrt(h[left] * h[right] / max(1, axes / 4))),
            *((CHOICE_MEAN * other, np.full(len(other), CHOICE_DEVIATION)) for other in others),
            (0, np.array([OPPONENTS_DEVIATION])),
        ]
        means = [np.broadcast_to(mean, deviation.shape) for mean, deviation in parts]
        return np.concatenate(means), np.concatenate([deviation for _, deviation in parts])

    def _misfit(self, points: Points) -> Array:
        losses = self.region.curvatures * (points.numbers - self.region.centre.numbers) ** 2
        changed = points.choices != self.region.centre.choices
        return MISFIT**2 * np.sum(losses**2, 1) + OTHER_CHOICE_MISFIT**2 * changed.sum(1)
