"""Draws in proportion to a power. Sums and products only, so every processor draws alike."""

import math
from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.streams import uniform
from tuner.games.rift.state import SLOTS

LOG_ZERO = -math.inf
"""The logarithm of zero."""

OPTIONS = np.dtype(
    [
        ("logs", np.float64, SLOTS),  # The base-2 logarithm of each entry's value.
        ("weights", np.float64, SLOTS),
        ("zones", np.int64, SLOTS),
    ]
)

_LN_2 = 0.6931471805599453
_MANTISSA_BITS = 52
_ONE = 1023 << _MANTISSA_BITS
_HALF_ROOT_2 = 0x3FE6A09E667F3BCD
_NEGLIGIBLE = -60.0


@kernel
def draw(game: Any, options: Any, entries: int, power: float) -> int:
    """Draw one of the first `entries` options, in proportion to its value to this power.

    Return its zone, or -1 if all the values are zero.
    """
    top = LOG_ZERO
    for entry in range(entries):
        top = max(top, options["logs"][entry])
    if top == LOG_ZERO:
        return -1
    total = 0.0
    for entry in range(entries):
        total += exp2(power * (options["logs"][entry] - top))
        options["weights"][entry] = total
    mark = uniform(game) * total
    passed = 0
    for entry in range(entries - 1):
        passed += options["weights"][entry] <= mark
    return options["zones"][passed]


@inlined
def log2(number: float) -> float:
    """Return the base-2 logarithm, good to 1e-9, and LOG_ZERO for a number that is not positive."""
    bits = np.float64(number).view(np.int64)
    exponent = (bits - _HALF_ROOT_2) >> _MANTISSA_BITS
    near_one = np.int64(bits - (exponent << _MANTISSA_BITS)).view(np.float64)
    ratio = (near_one - 1.0) / (near_one + 1.0)
    square = ratio * ratio
    series = 1.0 + square * (1 / 3 + square * (1 / 5 + square * (1 / 7 + square * (1 / 9))))
    return float(exponent + (2.0 / _LN_2) * ratio * series) if number > 0.0 else LOG_ZERO


@inlined
def exp2(exponent: float) -> float:
    """Return 2 to an exponent of at most 0, good to 4e-6 of the result, or 0 if negligible."""
    clamped = max(exponent, _NEGLIGIBLE)
    nearest = int(clamped - 0.5)
    rest = (clamped - nearest) * _LN_2
    series = 1 + rest * (1 + rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24 + rest * (1 / 120)))))
    scale = np.int64(_ONE + (nearest << _MANTISSA_BITS)).view(np.float64)
    return float(series * scale) if exponent > _NEGLIGIBLE else 0.0
