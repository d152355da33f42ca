"""Intervals for the mean score: the usual one where it holds, and a cautious one elsewhere."""

import math
from statistics import NormalDist

from tuner.stats.constrained_mle import lagrange_multiplier
from tuner.stats.sample import Sample

NORMAL = NormalDist()
LEVEL = 0.5
MIN_DECISIVE = 30
"""Blocks that are not level, below which the normal approximation flatters."""
MIN_UNUSUAL = 5
"""Blocks outside the fullest bin, below which the variance is a guess."""
SCORE_MARGIN = 0.001
HALVINGS = 48


def critical_value(alpha: float) -> float:
    """The standard errors on each side of a two-sided interval."""
    return -NORMAL.inv_cdf(alpha / 2)


def score_interval(sample: Sample, alpha: float) -> tuple[float, float]:
    """Fishtest's interval for an ordinary sample, and otherwise the cautious one."""
    if _is_ordinary(sample):
        reach = critical_value(alpha) * _standard_error(sample)
        if reach + SCORE_MARGIN <= sample.mean <= 1 - SCORE_MARGIN - reach:
            return sample.mean - reach, sample.mean + reach
    return cautious_interval(sample, alpha)


def cautious_interval(sample: Sample, alpha: float) -> tuple[float, float]:
    """Gaffke's bounds for a mean in [0, 1]. For wins and losses alone, they are Clopper-Pearson's.

    Each is a quantile of the Bayesian bootstrap, after adding one block that goes the other way.
    """
    return _lower_bound(sample.occupied, alpha / 2), 1 - _lower_bound(_mirror(sample), alpha / 2)


def superiority(sample: Sample) -> float:
    """The likelihood that the true mean lies above a half."""
    if _is_ordinary(sample):
        return NORMAL.cdf((sample.mean - LEVEL) / _standard_error(sample))
    doubt = _chance_below(sample.occupied, LEVEL)
    opponents_doubt = _chance_below(_mirror(sample), LEVEL)
    return LEVEL + (opponents_doubt - doubt) / 2


def _is_ordinary(sample: Sample) -> bool:
    decisive = sum(count for value, count in sample.occupied if value != LEVEL)
    return decisive >= MIN_DECISIVE and sample.blocks - max(sample.counts) >= MIN_UNUSUAL


def _standard_error(sample: Sample) -> float:
    return math.sqrt(sample.variance / sample.blocks)


def _mirror(sample: Sample) -> list[tuple[float, int]]:
    return [(1 - value, count) for value, count in reversed(sample.occupied)]


def _lower_bound(bins: list[tuple[float, int]], risk: float) -> float:
    low, high = 0.0, max((value for value, _ in bins), default=0.0)
    if not high:
        return 0.0
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if _chance_below(bins, middle) < risk else (low, middle)
    return low


def _chance_below(bins: list[tuple[float, int]], mean: float) -> float:
    """The chance that the bootstrap's mean, with one lost block added, is at most this one.

    By Barndorff-Nielsen's saddlepoint formula, which is within a few percent from one block up.
    """
    counts = [1, *(count for _, count in bins)]
    offsets = [-mean, *(value - mean for value, _ in bins)]
    if max(offsets) <= 0:
        return 1.0
    tilted = lagrange_multiplier(counts, offsets)
    shifts = [(count, tilted * offset) for count, offset in zip(counts, offsets, strict=True)]
    root = math.sqrt(max(0.0, 2 * sum(count * math.log1p(shift) for count, shift in shifts)))
    if root < 1e-4:  # The formula is 0 / 0 at the centre.
        return 0.5
    spread = math.sqrt(sum(count * (shift / (1 + shift)) ** 2 for count, shift in shifts))
    return NORMAL.cdf(-math.copysign(1, tilted) * (root + math.log(spread / root) / root))
