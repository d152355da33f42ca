"""Where the duel search is looking, and the terms in which its model describes a point."""

from dataclasses import dataclass

import numpy as np

from tuner.search.duel.settings import Settings
from tuner.search.observations import Observations
from tuner.search.unit_space import Array, Indices, Points


@dataclass(frozen=True)
class Region:
    """The search's centre and widths, and what it began with. Lengths are shares of a range."""

    centre: Points
    widths: Array
    scales: Array
    """The length that the priors treat as each number's range: less if that proved too wide."""
    start: Points
    defaults: Points
    sizes: tuple[int, ...]
    """The number of choices of each categorical."""
    settings: Settings

    @property
    def fits_interactions(self) -> bool:
        """Whether there are few enough parameters for the joint fit."""
        return len(self.widths) + len(self.sizes) <= self.settings.max_joint_params

    @property
    def usual_curvature(self) -> float:
        """The Elo that a number is expected to lose at a distance of its scale."""
        return self.settings.total_curvature / max(self.settings.few_axes, len(self.widths))

    def powers(self, points: Points) -> Array:
        """Return u, -u^2 and u^3 for u = x - centre, indexed by point, axis and power."""
        u = points.numbers - self.centre.numbers
        return np.stack([u, -u * u, u * u * u], axis=-1)

    def indicators(self, points: Points) -> Array:
        """Return a column for every choice: 1 where a point takes it and the start does not."""
        marks = np.zeros((len(points.choices), sum(self.sizes)))
        np.put_along_axis(marks, self.first_columns + points.choices, 1, axis=1)
        marks[:, self.first_columns + self.start.choices[0]] = 0
        return marks

    @property
    def first_columns(self) -> Indices:
        """Where each categorical's columns begin among the indicators."""
        return np.cumsum((0, *self.sizes), dtype=np.intp)[:-1]

    def differences(self, observations: Observations) -> tuple[Array, Array]:
        """Return each contest's powers and indicators: the first's, less the second's in a duel."""
        first, second, is_duel = observations.first, observations.second, observations.is_duel
        return (
            self.powers(first) - is_duel[:, None, None] * self.powers(second),
            self.indicators(first) - is_duel[:, None] * self.indicators(second),
        )

    def choice_prior(self) -> tuple[Array, Array]:
        """Return the mean and the deviation of each choice's Elo over the start's choice."""
        settings = self.settings
        others = np.full(
            sum(self.sizes), min(1, settings.few_axes / max(1, len(self.sizes))) ** 0.5
        )
        others[self.first_columns + self.start.choices[0]] = 0
        return settings.choice_mean * others, settings.choice_deviation * others
