"""The ranges, scales and steps of numeric parameters, as arrays with a column for each."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from tuner.core.params import Param

Array = NDArray[np.float64]

SIGNIFICANT_DIGITS = 4
"""Floats are rounded to about this many digits of their range, so that they are easy to read."""
RANGE_PER_VALUE = 100
"""For that, a range counts as at most so many times the value or its default, unless that is 0."""
MAX_DECIMALS = 300
"""The most decimal places, either way, whose power of ten is still a float."""


class Scales:
    """Maps values to [0, 1] and back, in logarithms on a log scale, and rounds them."""

    def __init__(self, params: Sequence[Param]) -> None:
        self.low = np.array([p.low for p in params], dtype=float)
        self.high = np.array([p.high for p in params], dtype=float)
        self.steps = np.array([p.spacing for p in params], dtype=float)
        """The distance between neighbouring values, or 0 for a float without a step."""
        self._log = np.array([p.log for p in params], dtype=bool)
        self._spans = self.high - self.low
        self._spans[self._log] = np.log(self.high[self._log] / self.low[self._log])
        self._default_sizes = np.array([abs(float(p.default)) or np.inf for p in params])
        self._step_decimals = np.array([_step_decimals(p) for p in params], dtype=float)

    def units(self, values: Array) -> Array:
        """Scale values. One outside its range lies outside [0, 1], and 0 on a log scale at -1."""
        units = (values - self.low) / self._spans
        ratios = values[..., self._log] / self.low[self._log]
        logs = np.log(np.where(ratios > 0, ratios, 1)) / self._spans[self._log]
        units[..., self._log] = np.where(ratios > 0, logs, -1)
        return units

    def values(self, units: Array) -> Array:
        """Return the values at these places, not rounded. Places beyond [0, 1] give the ends."""
        offsets = units.clip(0, 1) * self._spans
        values = self.low + offsets
        values[..., self._log] = self.low[self._log] * np.exp(offsets[..., self._log])
        return np.where(units < 1, values, self.high)

    def stretch(self, values: Array) -> Array:
        """Return how fast each value grows with its place in [0, 1]."""
        return self._spans * np.where(self._log, values, 1)

    def resolution(self, values: Array) -> Array:
        """Return the distance from each value to the next that `rounded` can give."""
        return np.where(self.steps > 0, self.steps, 10.0 ** -self._decimals(values))

    def rounded(self, values: Array) -> Array:
        """Return the nearest legal values: within the range, on a step, and with few digits."""
        values = values.clip(self.low, self.high)
        counts = np.round((values - self.low) / np.where(self.steps > 0, self.steps, np.inf))
        stepped = np.where(self.steps > 0, self.low + counts * self.steps, values)
        decimals = self._decimals(values)
        up, down = 10.0 ** decimals.clip(0), 10.0 ** (-decimals).clip(0)
        short = (np.round(stepped * up / down) * down / up).clip(self.low, self.high)
        return np.where((self.low < values) & (values < self.high), short, values) + 0.0

    def _decimals(self, values: Array) -> Array:
        sizes = np.maximum(np.abs(values), self._default_sizes)
        stretch = np.minimum(self.stretch(values), RANGE_PER_VALUE * sizes)
        free = SIGNIFICANT_DIGITS - np.floor(np.log10(stretch))
        return np.where(self.steps > 0, self._step_decimals, free).clip(-MAX_DECIMALS, MAX_DECIMALS)


def _step_decimals(param: Param) -> int:
    """Return the decimal places that a parameter's steps need."""
    numbers = (param.low, param.step) if param.step and param.kind == "float" else (0,)
    return max(-int(Decimal(str(number)).as_tuple().exponent) for number in numbers)
