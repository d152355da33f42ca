"""Moves numbers that break a linear constraint to nearby ones that meet them all."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tuner.core.constraints import Constraint
from tuner.core.errors import InputError
from tuner.core.params import Values
from tuner.search.scales import Array, Scales

SWEEPS = 40
"""The most passes over the constraints, in projecting and again in mending what rounding broke."""
TOLERANCE = 1e-12
"""The share of a sum's terms within which floats cannot tell whether it passes its bound."""


class Repair:
    """Repairs rows of values, whose columns are `names`. `pinned` holds all other parameters."""

    def __init__(
        self,
        constraints: Sequence[Constraint],
        names: Sequence[str],
        scales: Scales,
        pinned: Values,
    ) -> None:
        self._constraints, self._names = tuple(constraints), tuple(names)
        self._scales, self._pinned = scales, dict(pinned)
        columns = {name: column for column, name in enumerate(names)}
        self._weights = np.zeros((len(constraints), len(names)))
        self._bounds = np.array([constraint.bound for constraint in constraints], dtype=float)
        for row, constraint in enumerate(constraints):
            for name, weight in constraint.terms:
                if name in columns:
                    self._weights[row, columns[name]] += weight
                else:
                    self._bounds[row] -= weight * float(pinned[name])

    def projected(self, values: Array, freedom: Array | float) -> Array:
        """Return nearby values that meet the constraints, not rounded.

        Each axis takes a part of the move that grows with its `freedom`, a share of its range.
        """
        scales = self._scales
        ease = (scales.stretch(values) * freedom) ** 2
        for _ in range(SWEEPS):
            excess, doubt = self._excess(values)
            broken = np.flatnonzero((excess > doubt).any(0))
            if not len(broken):
                break
            for weights, bound in zip(self._weights[broken], self._bounds[broken], strict=True):
                push = weights * ease * self._can_relieve(values, weights)
                effect = np.where(push.any(1), push @ weights, np.inf)
                moves = push * ((values @ weights - bound).clip(0) / effect)[:, None]
                values = (values - moves).clip(scales.low, scales.high)
        return values

    def legal(self, values: Array, freedom: Array | float) -> Array:
        """Return nearby rounded values that meet the constraints.

        Raises:
            InputError: No values do.
        """
        legal = self._rounded(self.projected(values, freedom))
        for row in np.flatnonzero(self._broken(legal).any(1)):
            solved = self._rounded(self._solved(values[row])[None])
            if self._broken(solved).any():
                raise self._impossible()
            legal[row] = solved[0]
        return legal

    def _rounded(self, wanted: Array) -> Array:
        """Round, and while that breaks a constraint, take the step that strays least."""
        scales = self._scales
        values = scales.rounded(wanted)
        for _ in range(SWEEPS):
            broken = self._broken(values)
            rows = np.flatnonzero(broken.any(1))
            if not len(rows) or not self._names:
                break
            current, weights = values[rows], self._weights[broken[rows].argmax(1)]
            stepped = scales.rounded(current - np.sign(weights) * scales.resolution(current))
            strays = np.abs(stepped - wanted[rows]) / scales.stretch(current)
            columns = np.where(self._can_relieve(current, weights), strays, np.inf).argmin(1)
            values[rows, columns] = stepped[np.arange(len(rows)), columns]
        return values

    def _solved(self, wanted: Array) -> Array:
        """Find the nearest values by an integer program, which is slow but misses none."""
        from scipy.optimize import milp

        scales = self._scales
        origin = scales.rounded(wanted)
        grain = scales.resolution(origin)
        # The unknowns are the grains by which each value rises, and those by which it falls.
        weights = np.hstack([self._weights * grain, -self._weights * grain])
        least = np.abs(weights).min(1, where=weights != 0, initial=np.inf)
        least[np.isinf(least)] = 1
        strict = np.array([constraint.strict for constraint in self._constraints])
        room = (self._bounds - self._weights @ origin) / least - 1e-3 * strict
        limits = np.concatenate([scales.high - origin, origin - scales.low]) / np.tile(grain, 2)
        if not len(limits):
            raise self._impossible()
        result = milp(
            np.tile(grain / scales.stretch(origin), 2),
            integrality=1,
            bounds=(0, limits + 1e-6),
            constraints=(weights / least[:, None], -np.inf, room),
        )
        if result.x is None:
            raise self._impossible()
        rises, falls = np.split(result.x, 2)
        return np.asarray(origin + (rises - falls) * grain)

    def _excess(self, values: Array) -> tuple[Array, Array]:
        """Return by how much each row passes each bound, and the doubt in that figure."""
        sizes = np.abs(values) @ np.abs(self._weights).T + np.abs(self._bounds)
        return values @ self._weights.T - self._bounds, TOLERANCE * sizes

    def _broken(self, values: Array) -> NDArray[np.bool_]:
        """Return whether each row breaks each constraint. Close calls are settled exactly."""
        excess, doubt = self._excess(values)
        broken = excess > 0
        for row, place in zip(*np.nonzero(np.abs(excess) <= doubt), strict=True):
            named = self._pinned | dict(zip(self._names, values[row].tolist(), strict=True))
            broken[row, place] = not self._constraints[place].holds(named)
        return broken

    def _can_relieve(self, values: Array, weights: Array) -> NDArray[np.bool_]:
        """Return which values have room in their range to lower a weighted sum."""
        can_fall, can_rise = values > self._scales.low, values < self._scales.high
        return ((weights > 0) & can_fall) | ((weights < 0) & can_rise)

    def _impossible(self) -> InputError:
        listed = "; ".join(map(str, self._constraints))
        return InputError(
            f"No values within the parameters' ranges meet the constraints: {listed}. "
            "Loosen one, or widen a range."
        )
