"""The duel method's model of strength near its centre: a polynomial, in Elo."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from tuner.search.duel.axes import Axes, Evidence
from tuner.search.duel.region import Region
from tuner.search.observations import Observations
from tuner.search.unit_space import Array, Indices, Points


class Findings(NamedTuple):
    """What the games so far show, around the centre at which they were last fitted."""

    evidence: Evidence
    offsets: Array
    """Each choice's Elo over the start's choice."""
    offset_deviations: Array
    level: float
    """The Elo against the reference of the centre's numbers with the start's choices."""
    pairs: Array | None = None
    """The matrix P, zero on its diagonal, by which a move u loses a further u'Pu, if fitted."""
    pair_factor: float = 1.0
    """The pair terms' variance over the usual one. It is the next fit's prior."""
    intransitivity: float = 0.0
    """The chance that duels mislead about strength against the reference."""


class Fit(Protocol):
    """Turns games into findings. A fit never changes: learning gives a new one."""

    @property
    def findings(self) -> Findings:
        """What the games so far show."""

    def after(self, new_round: Observations, region: Region, last: "Surface") -> Self:
        """Return the fit that knows one more round, around the centre of `region`."""

    def curvature_deviations(self, moves: Array) -> Array:
        """Return the standard deviation of the Elo that curvature loses on each row's move."""


@dataclass(frozen=True)
class Surface:
    """Elo against the reference, which is the defaults or the opponents.

    With u = x - centre, it is a level, plus g u - h u^2 + t u^3 for each number, plus an offset for
    each choice, less u'Pu where pair terms are fitted.
    """

    region: Region
    axes: Axes
    findings: Findings
    ridges: tuple[Array, Array, Array] | None = None
    """The principal curvatures, their deviations and their directions, if there are pair terms.

    Lengths are scaled so that each axis has a curvature of 1.
    """

    @classmethod
    def of(cls, region: Region, axes: Axes, fit: Fit) -> "Surface":
        if fit.findings.pairs is None:
            return cls(region, axes, fit.findings)
        scale = np.sqrt(axes.curvatures)
        principal, directions = np.linalg.eigh(fit.findings.pairs / np.outer(scale, scale))
        deviations = fit.curvature_deviations(directions.T / scale)
        return cls(region, axes, fit.findings, ((1 + principal).clip(0), deviations, directions))

    def elo(self, points: Points) -> Array:
        region, findings = self.region, self.findings
        elo = findings.level + np.einsum("pak,ak->p", region.powers(points), self.axes.terms)
        if findings.pairs is not None:
            u = points.numbers - region.centre.numbers
            elo -= np.sum(u @ findings.pairs * u, axis=1)
        return np.asarray(elo + region.indicators(points) @ findings.offsets)

    def ascent(self, move: Array) -> Array:
        """Return a step from centre + `move` towards the top of the cautious quadratic part."""
        slopes, h, settings = self.axes.terms[:, 0], self.axes.curvatures, self.region.settings
        if self.ridges is None:
            return slopes / (2 * (1 + settings.axis_caution) * h) - move
        principal, deviations, directions = self.ridges
        cautious, scale = principal + settings.move_caution * deviations, np.sqrt(h)
        pull = slopes / (2 * scale) - directions @ (cautious * (directions.T @ (move * scale)))
        return np.asarray(pull / (scale * cautious.max()))

    def best_choices(self, noise: Array) -> Indices:
        """For each row of noise, in posterior deviations, the choices that are then best."""
        region = self.region
        offsets = self.findings.offsets + noise * self.findings.offset_deviations
        best = np.zeros((len(noise), len(region.sizes)), dtype=np.intp)
        for column, first in enumerate(region.first_columns):
            best[:, column] = offsets[:, first : first + region.sizes[column]].argmax(1)
        return best
