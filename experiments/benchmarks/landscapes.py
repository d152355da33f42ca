"""Synthetic games whose true strength is known, for judging searches.

Parameters x0, x1, ... range over [0, 1]. A landscape's loss is the Elo by which a point falls short
of the optimum, so the loss of a recommendation is its regret. Games are won or lost, never drawn.
The benchmark uses `random_landscape(0)` to `random_landscape(119)`: develop on seeds from 1000 up.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuner.core.params import Param

Array = NDArray[np.float64]
FAMILIES = ("bowl", "ridge", "plateau")


@dataclass(frozen=True)
class Landscape:
    """A synthetic game: its default values, and the Elo lost at each point."""

    name: str
    default: tuple[float, ...]
    loss: Callable[[Array], float]

    @property
    def space(self) -> tuple[Param, ...]:
        return tuple(Param(f"x{i}", value, 0.0, 1.0) for i, value in enumerate(self.default))

    def regret(self, values: Mapping[str, Any]) -> float:
        return float(self.loss(np.array([values[f"x{i}"] for i in range(len(self.default))])))


def skewed(z: ArrayLike, skew: ArrayLike) -> Array:
    """Return z squared near 0, growing exponentially on one side and linearly on the other."""
    product = np.multiply(skew, z)
    return 2 * (np.expm1(product) - product) / np.square(skew)


def saturated(loss: float, ceiling: float = 1200) -> float:
    """Return a loss that levels off at `ceiling`, as a real bot's does."""
    return float(-ceiling * np.expm1(-loss / ceiling))


def _smooth2(x: Array) -> float:
    u = x - (0.70, 0.25)
    return saturated(100 * skewed([(u[0] + 0.4 * u[1]) / 0.18, u[1] / 0.14], [0.6, -0.6]).sum())


def _corr5(x: Array) -> float:
    z = (x - (0.30, 0.70, 0.35, 0.62, 0.75)) / (0.15, 0.20, 0.25, 0.18, 0.30)
    return float(100 * z @ 0.7 ** np.abs(np.subtract.outer(range(5), range(5))) @ z)


def _sparse10(x: Array) -> float:
    z = (x[[0, 3, 5, 8]] - (0.72, 0.30, 0.65, 0.25)) / (0.12, 0.18, 0.25, 0.35)
    return saturated(100 * skewed(z, [0.5, -0.5, 0.5, -0.5]).sum())


def _cliff6(x: Array) -> float:
    z = (x - (0.30, 0.62, 0.25, 0.70, 0.20, 0.40)) / (0.20, 0.15, 0.12, 0.15, 0.08, 0.25)
    cliffs = np.clip([(x[0] - 0.34) / 0.1, (0.78 - x[1] - x[2]) / 0.1], 0, 1)
    return saturated(100 * skewed(z, [0.5, -1, -1, 1, -1.5, 1]).sum() + 3000 * cliffs.sum())


NAMED = (
    Landscape("smooth2", (0.57, 0.33), _smooth2),
    Landscape("corr5", (0.42, 0.60, 0.52, 0.52, 0.88), _corr5),
    Landscape("sparse10", (0.65, 0.5, 0.4, 0.39, 0.6, 0.53, 0.3, 0.7, 0.40, 0.5), _sparse10),
    Landscape("cliff6", (0.17, 0.70, 0.31, 0.62, 0.25, 0.30), _cliff6),
)


def random_landscape(seed: int) -> Landscape:
    """Draw a landscape: 3 to 12 parameters, up to a third inert, and 60 to 200 Elo to gain.

    Each is a rotated, skewed bowl. A ridge bends its narrowest axis along its widest, and on a
    plateau the loss along each axis levels off.
    """
    rng = np.random.default_rng([2718, seed])
    family = FAMILIES[seed % len(FAMILIES)]
    size = int(rng.integers(3, 13))
    active = rng.permutation(size)[: size - rng.integers(0, size // 3 + 1)]
    rank = len(active)
    optimum = rng.uniform(0.2, 0.8, size)
    rotation = np.linalg.qr(rng.standard_normal((rank, rank)))[0]
    widths = np.sort(np.exp(rng.uniform(np.log(0.08), np.log(0.5), rank)))
    skews = rng.uniform(0.2, 1.2, rank) * rng.choice([-1, 1], rank)
    bend = rng.uniform(1.5, 3) * rng.choice([-1, 1]) if family == "ridge" else 0
    ceilings = rng.uniform(60, 250, rank) if family == "plateau" else np.full(rank, 1e6)

    def loss(x: Array) -> float:
        z = rotation @ (x - optimum)[active] / widths
        z[0] -= bend * z[-1] ** 2
        return saturated(np.sum(-ceilings * np.expm1(-100 * skewed(z, skews) / ceilings)))

    while True:
        default = (optimum + rng.uniform(0.03, 0.25) * rng.standard_normal(size)).round(3)
        if default.min() >= 0 and default.max() <= 1 and 60 <= loss(default) <= 200:
            return Landscape(f"{family}-{seed}", tuple(default.tolist()), loss)
