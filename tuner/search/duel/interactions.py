"""How parameters act together, as covariances between contests.

There are too many products of parameters to list as a regression's columns, but the covariance
that they add between two contests has a closed form.
"""

import numpy as np

from tuner.search.duel.axes import Axes
from tuner.search.duel.region import Region
from tuner.search.observations import Observations
from tuner.search.unit_space import Array

PAIR = 0.3
"""The prior deviation of a pair term, as a share of its axes' curvature. Less with over 4 axes."""
THIRD_ORDER, FOURTH_ORDER = 0.027, 0.0025
"""Prior deviations of the products of three and of four, where curvature loses 1 Elo."""
CIRCLES = 0.25
"""The strength of intransitivity, if there is any, as a share of the curvatures."""
FIELD_DISTANCE = 0.3
"""How far a field's players count as lying from the defaults, as a share of each range."""
CHOICE_DISTANCE = 0.3
"""How far another choice counts as lying from the defaults, as a share of a range."""


class Interactions:
    """The covariances of a set of contests, with lengths scaled so that each curvature is 1."""

    def __init__(
        self, region: Region, axes: Axes, observations: Observations, pair_factor: float
    ) -> None:
        """`pair_factor` multiplies the usual prior variance of the pair terms."""
        self._region, self._observations = region, observations
        self._scale, self._count = np.sqrt(axes.curvatures), max(1, len(region.widths))
        self._pair_variance = pair_factor * PAIR**2 / max(1, self._count / 4)
        self._first = (observations.first.numbers - region.centre.numbers) * self._scale
        self._second = (observations.second.numbers - region.centre.numbers) * self._scale
        self._second *= observations.is_duel[:, None]
        self._squares = self._first**2 - self._second**2

    def covariances(self) -> tuple[Array, Array]:
        """Return the covariance that pair terms add, and that of products of three and four."""
        first, second = self._first, self._second
        pairs, higher = self._powers(first @ second.T)
        pairs, higher = -(pairs + pairs.T), -(higher + higher.T)
        for side in (first, second):
            own_pairs, own_higher = self._powers(side @ side.T)
            pairs += own_pairs
            higher += own_higher
        pairs -= self._squares @ self._squares.T
        pairs *= self._pair_variance / 2
        return pairs, higher

    def _powers(self, products: Array) -> tuple[Array, Array]:
        """Return the squares of these inner products, and their weighted third and fourth powers.

        It works in place, because these are the search's largest arrays.
        """
        higher = products * (FOURTH_ORDER**2 / self._count)
        higher += THIRD_ORDER**2 / self._count
        higher *= products
        products *= products
        higher *= products
        return products, higher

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
        region, seen = self._region, self._observations
        if seen.is_duel.all() or not seen.is_duel.any():
            return [0.0]
        origin, own_choices = region.defaults.numbers.clip(0, 1), region.indicators(region.defaults)
        elsewhere = np.full(len(seen.is_duel), FIELD_DISTANCE * against_field)
        a, b = (
            seen.is_duel[:, None]
            * np.column_stack(
                [
                    (side.numbers - origin) / region.scales,
                    CHOICE_DISTANCE * (region.indicators(side) - own_choices),
                    elsewhere,
                ]
            )
            for side in (seen.first, seen.second)
        )
        lengths = np.full(a.shape[1], region.usual_curvature**0.5)
        lengths[: len(self._scale)] = self._scale * region.scales
        apart, away = (a - b) * lengths, (a + b) / 2 * lengths
        kernel = (apart @ apart.T) * (away @ away.T)
        return [0.0, CIRCLES**2 * kernel]
