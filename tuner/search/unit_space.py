"""The search space as the models see it: each number scaled to [0, 1], each choice as an index."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuner.core.params import Param, Value, Values

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

FIGURES = 4
"""Floats are rounded to about one part in 10 ** FIGURES of their range, to be fit to read."""
EDGE = 0.005


class Points(NamedTuple):
    """Sets of values, one in each row."""

    numbers: Array
    choices: Indices

    def joined(self, other: "Points") -> "Points":
        return Points(
            np.vstack([self.numbers, other.numbers]), np.vstack([self.choices, other.choices])
        )

    def take(self, rows: Indices) -> "Points":
        return Points(self.numbers[rows], self.choices[rows])


class UnitSpace:
    def __init__(self, space: Sequence[Param]) -> None:
        self.space = tuple(space)
        self.numbers = tuple(p for p in space if not p.choices and p.low < p.high)
        self.choices = tuple(p for p in space if len(p.choices) > 1)
        self.is_integer = np.array([p.kind == "int" for p in self.numbers], dtype=bool)

    def encode(self, rows: Sequence[Values]) -> Points:
        """A value outside its range lies outside [0, 1]. An unlisted choice counts as the first."""
        numbers = [[to_unit(p, float(row[p.name])) for p in self.numbers] for row in rows]
        choices = [[_index(p, row[p.name]) for p in self.choices] for row in rows]
        return Points(
            np.array(numbers, dtype=float).reshape(len(rows), len(self.numbers)),
            np.array(choices, dtype=np.intp).reshape(len(rows), len(self.choices)),
        )

    def decode(self, points: Points) -> list[dict[str, Value]]:
        """The nearest legal values."""
        only = {p.name: p.choices[0] if p.choices else p.coerce(p.low) for p in self.space}
        return [
            only
            | {p.name: from_unit(p, unit) for p, unit in zip(self.numbers, units, strict=True)}
            | {p.name: p.choices[index] for p, index in zip(self.choices, indices, strict=True)}
            for units, indices in zip(points.numbers.tolist(), points.choices.tolist(), strict=True)
        ]

    def steps(self, units: Array) -> Array:
        """The distance between neighbouring integers at a point, and 0 for floats."""
        steps = np.zeros(len(self.numbers))
        for axis in np.flatnonzero(self.is_integer):
            param = self.numbers[axis]
            value = int(from_unit(param, units[axis]))
            steps[axis] = to_unit(param, value + 0.5) - to_unit(param, value - 0.5)
        return steps

    def at_edge(self, values: Values) -> tuple[str, ...]:
        units = self.encode([values]).numbers[0]
        pairs = zip(self.numbers, units, strict=True)
        return tuple(param.name for param, unit in pairs if not EDGE < unit < 1 - EDGE)


def to_unit(param: Param, value: float) -> float:
    if not param.log:
        return (value - param.low) / (param.high - param.low)
    if value <= 0:  # A default of zero, below a range on a log scale.
        return -1.0
    return math.log(value / param.low) / math.log(param.high / param.low)


def from_unit(param: Param, unit: float) -> int | float:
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
    rounded = round(float(value), FIGURES - math.floor(math.log10(span)))
    return float(min(max(rounded, param.low), param.high)) + 0.0


def _index(param: Param, value: Value) -> int:
    return param.choices.index(value) if value in param.choices else 0
