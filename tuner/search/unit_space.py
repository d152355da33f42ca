"""Converts parameter values to the models' coordinates: numbers in [0, 1], choices as indices."""

from collections.abc import Sequence
from operator import call
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuner.core.constraints import Constraint
from tuner.core.params import Param, Value, Values
from tuner.search.repair import Repair
from tuner.search.scales import Scales

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

EDGE_MARGIN = 0.005
"""A value within this share of an end of its range counts as at the edge.

In a generous range, the margin is at most a tenth of the default.
"""


class Points(NamedTuple):
    """Sets of values in the models' coordinates, one in each row."""

    numbers: Array
    choices: Indices

    def joined(self, other: "Points") -> "Points":
        """Return these rows followed by the other's."""
        return Points(
            np.vstack([self.numbers, other.numbers]), np.vstack([self.choices, other.choices])
        )

    def take(self, rows: Indices) -> "Points":
        return Points(self.numbers[rows], self.choices[rows])


class UnitSpace:
    """Encodes values as `Points` and decodes them.

    A one-valued parameter gets no column, and nor does one that is `held` at a value.
    """

    def __init__(
        self,
        space: Sequence[Param],
        constraints: Sequence[Constraint] = (),
        held: Values | None = None,
    ) -> None:
        self.space, self.constraints = tuple(space), tuple(constraints)
        held = dict(held or {})
        free = [param for param in space if param.name not in held]
        self.numbers = tuple(p for p in free if not p.choices and p.low < p.high)
        self.choices = tuple(p for p in free if len(p.choices) > 1)
        self._scales, self._names = Scales(self.numbers), [p.name for p in self.numbers]
        self._types = [int if p.kind == "int" else float for p in self.numbers]
        self._lowest = {p.name: p.choices[0] if p.choices else p.coerce(p.low) for p in space}
        self._lowest |= held
        self._repair = Repair(constraints, self._names, self._scales, self._lowest)

    def encode(self, rows: Sequence[Values]) -> Points:
        """Scale each row of values.

        A value outside its range lies outside [0, 1]. An unlisted choice counts as the first.
        """
        numbers = np.array([[row[name] for name in self._names] for row in rows], dtype=float)
        choices = [[_choice_index(p, row[p.name]) for p in self.choices] for row in rows]
        return Points(
            self._scales.units(numbers.reshape(len(rows), len(self.numbers))),
            np.array(choices, dtype=np.intp).reshape(len(rows), len(self.choices)),
        )

    def decode(self, points: Points, freedom: Array | float = 1.0) -> list[dict[str, Value]]:
        """Return the legal values nearest to each point: in range, on steps and within constraints.

        To meet a constraint, each number moves in proportion to the square of its `freedom`.
        """
        values = self._scales.values(points.numbers)
        if self.constraints:
            values = self._repair.legal(values, freedom)
        else:
            values = self._scales.rounded(values)
        return [
            self._lowest
            | dict(zip(self._names, map(call, self._types, numbers), strict=True))
            | {p.name: p.choices[index] for p, index in zip(self.choices, indices, strict=True)}
            for numbers, indices in zip(values.tolist(), points.choices.tolist(), strict=True)
        ]

    def legal(self, values: Values) -> dict[str, Value]:
        """Return values within their ranges as they are if they are legal, or else the nearest."""
        stepped = {p.name: p.nearest(float(values[p.name])) for p in self.numbers if p.step}
        values = {**values, **stepped}
        if all(constraint.holds(values) for constraint in self.constraints):
            return values
        repaired = self.decode(self.encode([values]))[0]
        return values | {
            name: repaired[name] for constraint in self.constraints for name in constraint.names
        }

    def inside(self, units: Array, freedom: Array | float = 1.0) -> Array:
        """Return a place near `units` that is within the ranges and constraints, not rounded."""
        if not self.constraints:
            return units.clip(0, 1)
        values = self._repair.projected(self._scales.values(units[None]), freedom)
        return self._scales.units(values[0])

    def steps(self, units: Array) -> Array:
        """Return each axis's distance between neighbouring values at a place, or 0 if none."""
        scales = self._scales
        return scales.steps / scales.stretch(scales.rounded(scales.values(units)))

    def value_sizes(self, rows: Sequence[Values]) -> Array:
        """Return each number's greatest size in these rows, as a share of its range.

        It is 1 where a size says nothing: for 0, and on a log scale.
        """
        sizes = [max(abs(float(row[p.name])) for row in rows) for p in self.numbers]
        pairs = zip(self.numbers, sizes, strict=True)
        return np.array([size / (p.high - p.low) if size and not p.log else 1 for p, size in pairs])

    def at_edge(self, values: Values) -> tuple[str, ...]:
        """Return the names of the numbers that lie at an end of their range."""
        units = self.encode([values]).numbers[0]
        sizes = self.value_sizes([{param.name: param.default for param in self.numbers}])
        margins = np.minimum(EDGE_MARGIN, sizes / 10)
        is_inside = (margins < units) & (units < 1 - margins)
        return tuple(
            p.name for p, inside in zip(self.numbers, is_inside, strict=True) if not inside
        )


def values_at(param: Param, units: ArrayLike) -> list[Value]:
    """Return one number's legal values at these places in [0, 1]. Places beyond give the ends."""
    scales = Scales([param])
    values = scales.rounded(scales.values(np.reshape(units, (-1, 1))))
    return [int(value) if param.kind == "int" else value for value in values.ravel().tolist()]


def _choice_index(param: Param, value: Value) -> int:
    return param.choices.index(value) if value in param.choices else 0
