"""Synthetic games whose true strength is known, for judging searches.

Parameters x0, x1, ... range over [0, 1]. A landscape's loss is the Elo by which a point falls short
of the optimum, so the loss of a recommendation is its regret. Games are won or lost, never drawn.
The benchmarks draw landscapes with seeds below 120: develop on seeds from 1000 up.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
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
    ranges: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    """The ranges that are not 0 to 1, by the parameter's number."""

    @property
    def space(self) -> tuple[Param, ...]:
        return tuple(
            Param(f"x{i}", value, *self.ranges.get(i, (0.0, 1.0)))
            for i, value in enumerate(self.default)
        )

    def regret(self, values: Mapping[str, Any]) -> float:
        return float(self.loss(np.array([values[f"x{i}"] for i in range(len(self.default))])))


def skewed(z: ArrayLike, skew: ArrayLike) -> Array:
    """Return z squared near 0, growing exponentially on one side and linearly on the other."""
    product = np.minimum(np.multiply(skew, z), 500)  # Beyond that, it would overflow.
    return 2 * (np.expm1(product) - product) / np.square(skew)


def saturated(loss: Any, ceiling: float = 1200) -> Any:
    """Return a loss that levels off at `ceiling`, as a real bot's does."""
    return -ceiling * np.expm1(-loss / ceiling)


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


def narrow_ridge(seed: int) -> Landscape:
    """Draw a bent ridge of 3 to 12 parameters, ten times as long as it is wide.

    The default lies along it, 60 to 200 Elo from the optimum.
    """
    rng = np.random.default_rng([3141, seed])
    size = int(rng.integers(3, 13))
    optimum = rng.uniform(0.3, 0.7, size)
    rotation = np.linalg.qr(rng.standard_normal((size, size)))[0]
    widths = np.r_[0.04, np.exp(rng.uniform(np.log(0.1), np.log(0.4), size - 2)), 0.4]
    bend = rng.uniform(1.5, 3) * rng.choice([-1, 1])

    def loss(x: Array) -> float:
        z = rotation @ (x - optimum) / widths
        z[0] -= bend * z[-1] ** 2
        return saturated(100 * z @ z)

    while True:
        z = np.r_[0.3 * rng.standard_normal(size - 1), rng.uniform(0.5, 1) * rng.choice([-1, 1])]
        z[0] += bend * z[-1] ** 2
        default = (optimum + rotation.T @ (z * widths)).round(3)
        if default.min() >= 0 and default.max() <= 1 and 60 <= loss(default) <= 200:
            return Landscape(f"narrow-{seed}", tuple(default.tolist()), loss)


def uneven_landscape(size: int, seed: int) -> Landscape:
    """Draw a landscape in which a few parameters matter much, and 10% to 70% not at all.

    The j-th strongest matters as j to a power of -1 to -2.2. Each has a lopsided bowl with straight
    sides, a width of its own and a partner. Three interactions span them all, and one ridge bends.
    A quarter of the defaults are right, and 80 to 250 Elo are to gain. Its loss takes many rows.
    """
    rng = np.random.default_rng([1618, size, seed])
    active = rng.permutation(size)[: round(size * rng.uniform(0.3, 0.9))]
    rank = len(active)
    strengths = np.arange(1, rank + 1) ** -rng.uniform(1, 2.2)
    widths = (0.12 * np.exp(0.7 * rng.standard_normal(rank))).clip(0.01, 0.4)
    default = rng.uniform(0.25, 0.75, size).round(3)
    offsets = widths * rng.laplace(0, 0.7, rank) * (rng.random(rank) > 0.25)
    optimum = (default[active] + offsets).clip(0.02, 0.98)
    skews, partners = rng.uniform(-0.4, 0.4, rank), rng.permutation(rank)
    pulls = rng.uniform(-0.5, 0.5, rank) * np.minimum(1, strengths[partners] / strengths) ** 0.5
    dense = rng.standard_normal((rank, 3)) * np.sqrt(strengths / 10)[:, None]
    bend = rng.uniform(-0.4, 0.4)

    def unscaled(x: Array) -> Array:
        z = (x[..., active] - optimum) / widths
        own = z + pulls * z[..., partners]
        own[..., 0] -= bend * z[..., 1] ** 2
        root = np.sqrt(1 + own * own)
        return (2 * (root - 1) * (1 + skews * own / root)) @ strengths + ((z @ dense) ** 2).sum(-1)

    scale = -900 * np.log1p(-rng.uniform(80, 250) / 900) / unscaled(default)
    name = f"uneven-{size}-{seed}"
    return Landscape(name, tuple(default.tolist()), lambda x: saturated(scale * unscaled(x), 900))


def even_landscape(size: int, seed: int) -> Landscape:
    """Draw a rotated, skewed bowl in which all parameters matter alike, with 80 to 250 Elo to gain.

    Its loss takes many rows.
    """
    rng = np.random.default_rng([1414, size, seed])
    optimum = rng.uniform(0.3, 0.7, size)
    rotation = np.linalg.qr(rng.standard_normal((size, size)))[0]
    rotation /= np.exp(rng.uniform(np.log(0.15), np.log(0.6), size))
    skews = rng.uniform(0.2, 1.2, size) * rng.choice([-1, 1], size)

    def loss(x: Array) -> float:
        return saturated(100 * skewed((x - optimum) @ rotation, skews).sum(-1))

    while True:
        default = (optimum + rng.uniform(0.15, 0.5) * rng.normal(0, size**-0.5, size)).round(3)
        if default.min() >= 0 and default.max() <= 1 and 80 <= loss(default) <= 250:
            return Landscape(f"even-{size}-{seed}", tuple(default.tolist()), loss)


def steep_landscape(seed: int) -> Landscape:
    """Draw a bowl of 80 steep parameters, which levels off not far from its optimum."""
    optimum = 0.5 + np.random.default_rng([1732, seed]).normal(0, 0.02, 80)
    return Landscape(
        f"steep-{seed}", (0.5,) * 80, lambda x: saturated(4000 * np.sum((x - optimum) ** 2), 900)
    )


def with_ranges(low: float, high: float, seed: int, count: int | None = None) -> Landscape:
    """Draw a random landscape whose first `count` parameters, or all, have a far too wide range.

    Where that range spans 0, they start at 0, so that their values give no hint of it.
    """
    drawn = random_landscape(seed)
    is_wide = np.arange(len(drawn.default)) < (count or len(drawn.default))
    shift = np.where(is_wide & (low < 0), drawn.default, 0)
    return replace(
        drawn,
        default=tuple((drawn.default - shift).tolist()),
        loss=lambda x: drawn.loss((x + shift).clip(-3, 4)),
        ranges=dict.fromkeys(np.flatnonzero(is_wide).tolist(), (low, high)),
    )


def shallow(landscape: Landscape) -> Landscape:
    """Return a landscape whose worst values lose only 50 Elo to its defaults."""
    worst = landscape.loss(np.array(landscape.default)) + 50
    return replace(landscape, loss=lambda x: min(landscape.loss(x), worst))


def small_defaults(seed: int) -> Landscape:
    """Draw a random landscape in which every other default is a mere 0.01, in a fitting range."""
    drawn = random_landscape(seed)
    default = np.array(drawn.default)
    shift = np.where(np.arange(len(default)) % 2, 0, default - 0.01)
    return replace(
        drawn,
        default=tuple((default - shift).tolist()),
        loss=lambda x: drawn.loss(x + shift),
        ranges={i: (-float(moved), 1 - float(moved)) for i, moved in enumerate(shift)},
    )
