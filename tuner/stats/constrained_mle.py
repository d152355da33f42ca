"""Maximum likelihood for a distribution with a given mean. The SPRT and Gaffke's bounds use it."""

from collections.abc import Sequence

MAX_STEPS = 200
PRECISION = 1e-15


def lagrange_multiplier(weights: Sequence[float], offsets: Sequence[float]) -> float:
    """Find the t for which the weights w / (1 + t d) give the offsets d a mean of zero.

    The weights are positive, and the offsets have both signs. Newton's method, kept in a bracket.
    """
    low, high = -1 / max(offsets), -1 / min(offsets)
    multiplier = 0.0
    for _ in range(MAX_STEPS):
        excess = slope = 0.0
        for weight, offset in zip(weights, offsets, strict=True):
            ratio = offset / (1 + multiplier * offset)
            excess += weight * ratio
            slope += weight * ratio * ratio
        low, high = (multiplier, high) if excess > 0 else (low, multiplier)
        step = excess / slope
        if min(abs(step), (high - low) / 4) <= PRECISION * max(1.0, abs(multiplier)):
            break
        multiplier = multiplier + step if low < multiplier + step < high else (low + high) / 2
    return multiplier
