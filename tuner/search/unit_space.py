"""Converts parameter values to the models' coordinates: numbers in [0, 1], choices as indices."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuner.core.params import Param, Value, Values

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

SIGNIFICANT_DIGITS = 4
"""Floats are rounded to about this many digits of their range, so that they are easy to read."""
EDGE_MARGIN = 0.005
"""A value within this share of an end of its range counts as at the edge."""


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
    """Encodes values as `Points` and decodes them. A one-valued parameter gets no column."""

    def __init__(self, space: Sequence[Param]) -> None:
        self.space = tuple(space)
        self.numbers = tuple(p for p in space if not p.choices and p.low < p.high)
        self.choices = tuple(p for p in space if len(p.choices) > 1)
        self.is_integer = np.array([p.kind == "int" for p in self.numbers], dtype=bool)

    def encode(self, rows: Sequence[Values]) -> Points:
        """Scale each row of values.

        A value outside its range lies outside [0, 1]. An unlisted choice counts as the first.
        """
        numbers = [[to_unit(p, float(row[p.name])) for p in self.numbers] for row in rows]
        choices = [[_choice_index(p, row[p.name]) for p in self.choices] for row in rows]
        return Points(
            np.array(numbers, dtype=float).reshape(len(rows), len(self.numbers)),
            np.array(choices, dtype=np.intp).reshape(len(rows), len(self.choices)),
        )

    def decode(self, points: Points) -> list[dict[str, Value]]:
        """Return the legal values nearest to each point."""
        pinned = {p.name: p.choices[0] if p.choices else p.coerce(p.low) for p in self.space}
        return [
            pinned
            | {p.name: from_unit(p, unit) for p, unit in zip(self.numbers, units, strict=True)}
            | {p.name: p.choices[index] for p, index in zip(self.choices, indices, strict=True)}
            for units, indices in zip(points.numbers.tolist(), points.choices.tolist(), strict=True)
        ]

    def integer_steps(self, units: Array) -> Array:
        """Return each axis's distance between neighbouring integers at a point, or 0 for floats."""
        steps = np.zeros(len(self.numbers))
        for axis in np.flatnonzero(self.is_integer):
            param = self.numbers[axis]
            value = int(from_unit(param, units[axis]))
            steps[axis] = to_unit(param, value + 0.5) - to_unit(param, value - 0.5)
        return steps

    def at_edge(self, values: Values) -> tuple[str, ...]:
        """Return the names of the numbers that lie at an end of their range."""
        units = self.encode([values]).numbers[0]
        pairs = zip(self.numbers, units, strict=True)
        return tuple(
            param.name for param, unit in pairs if not EDGE_MARGIN < unit < 1 - EDGE_MARGIN
        )


def to_unit(param: Param, value: float) -> float:
    """Scale a value so that its range becomes [0, 1], in logarithms on a log scale."""
    if not param.log:
        return (value - param.low) / (param.high - param.low)
    if value <= 0:  # A default of zero, below a range on a log scale.
        return -1.0
    return math.log(value / param.low) / math.log(param.high / param.low)


def from_unit(param: Param, unit: float) -> int | float:
    """Return the legal, rounded value at a place in [0, 1]. Places beyond it give the ends."""
    span = param.high - param.low
    if not 0 < unit < 1:
        value = param.low if unit <= 0 else param.high
        return round(value) if param.kind == "int" else float(value)
    if param.log:
        value = param.low * (param.high / param.low) ** unit
        span = value * math.log(param.high / param.low)
    else:
        value = param.low + span * unit
    if param.kind == "int":
        return round(value)
    rounded = round(float(value), SIGNIFICANT_DIGITS - math.floor(math.log10(span)))
    return float(min(max(rounded, param.low), param.high)) + 0.0


def _choice_index(param: Param, value: Value) -> int:
    return param.choices.index(value) if value in param.choices else 0
