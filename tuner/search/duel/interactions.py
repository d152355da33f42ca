"""How parameters act together, as covariances between contests.

There are too many products of parameters to list as a regression's columns, but the covariance
that they add between two contests has a closed form.
"""

import numpy as np

from tuner.search.duel.axes import Axes
from tuner.search.duel.region import Region
from tuner.search.observations import Observations
from tuner.search.unit_space import Array


class Interactions:
    """The covariances of a set of contests, with lengths scaled so that each curvature is 1."""

    def __init__(
        self, region: Region, axes: Axes, observations: Observations, pair_factor: float
    ) -> None:
        """`pair_factor` multiplies the usual prior variance of the pair terms."""
        self._region, self._observations = region, observations
        self._scale = np.sqrt(axes.curvatures)
        self._pair_variance = pair_factor * region.settings.pair**2 / max(1, len(self._scale) / 4)
        self._first = (observations.first.numbers - region.centre.numbers) * self._scale
        self._second = (observations.second.numbers - region.centre.numbers) * self._scale
        self._second *= observations.is_duel[:, None]
        self._squares = self._first**2 - self._second**2

    def covariances(self) -> tuple[Array, Array]:
        """Return the covariance that pair terms add, and that of products of three and four."""
        first, second, settings = self._first, self._second, self._region.settings
        pairs, higher = -self._squares @ self._squares.T, np.zeros((len(first), len(first)))
        for a, b, weight in ((first, first, 1), (second, second, 1), (first, second, -2)):
            products = a @ b.T
            squares = weight * products * products
            pairs += squares
            higher += squares * products * (settings.triple**2 + settings.quadruple**2 * products)
        higher /= 2 * max(1, len(self._scale))
        return self._pair_variance / 4 * (pairs + pairs.T), higher + higher.T

    def pairs(self, solution: Array) -> Array:
        """Return the posterior mean of the matrix P by which a move u loses a further u'Pu."""
        first, second = self._first, self._second
        gains = (first.T * solution) @ first - (second.T * solution) @ second
        np.fill_diagonal(gains, 0)
        return np.asarray(-self._pair_variance / 2 * gains * np.outer(self._scale, self._scale))

    def curvature_covariances(self, moves: Array) -> tuple[Array, Array]:
        """Return the prior variance of each move's second-order Elo, and its covariances."""
        z, half = moves * self._scale, self._pair_variance / 2
        variances = half * np.sum(z**2, axis=1) ** 2 + (1 - half) * np.sum(z**4, axis=1)
        products = (self._first @ z.T) ** 2 - (self._second @ z.T) ** 2
        return variances, half * products + (1 - half) * self._squares @ z.T**2

    def circles(self, against_field: bool) -> list[Array | float]:
        """Return the covariance that rock, paper, scissors adds: if absent, and if present.

        A duel between a and b shows the difference of their Elo against the defaults d, plus
        (a - b)' S (m - d) for their midpoint m and an unknown matrix S: what wins among neighbours
        changes with their distance from the defaults. A field's other players lie elsewhere, which
        one more coordinate stands for.
        """
        region, seen, settings = self._region, self._observations, self._region.settings
        if seen.is_duel.all() or not seen.is_duel.any():
            return [0.0]
        origin, usual = region.defaults.numbers.clip(0, 1), region.indicators(region.defaults)
        elsewhere = np.full(len(seen.is_duel), settings.field_distance * against_field)
        a, b = (
            seen.is_duel[:, None]
            * np.column_stack(
                [
                    (side.numbers - origin) / region.scales,
                    settings.choice_distance * (region.indicators(side) - usual),
                    elsewhere,
                ]
            )
            for side in (seen.first, seen.second)
        )
        lengths = np.full(a.shape[1], region.usual_curvature**0.5)
        lengths[: len(self._scale)] = self._scale * region.scales
        apart, away = (a - b) * lengths, (a + b) / 2 * lengths
        kernel = (apart @ apart.T) * (away @ away.T)
        return [0.0, settings.circles**2 * kernel]
