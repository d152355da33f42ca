"""Confidence intervals for the mean score: normal for large samples, and Gaffke's for the rest."""

import math
from statistics import NormalDist

from tuner.stats.constrained_mle import lagrange_multiplier
from tuner.stats.sample import Sample

NORMAL = NormalDist()
EVEN_SCORE = 0.5
MIN_DECISIVE = 30
"""The fewest won or lost blocks for the normal approximation. With fewer it is too narrow."""
MIN_OUTSIDE_MODE = 5
"""The fewest blocks outside the commonest score for the variance to be trusted."""
SCORE_MARGIN = 0.001
"""How near a score of 0 or 1 a normal interval may end."""
BISECTION_STEPS = 48


def critical_value(alpha: float) -> float:
    """Return how many standard errors a two-sided interval spans on each side."""
    return -NORMAL.inv_cdf(alpha / 2)


def score_interval(sample: Sample, alpha: float) -> tuple[float, float]:
    """Return fishtest's normal interval where it holds, and otherwise `cautious_interval`."""
    if _fits_normal(sample):
        margin = critical_value(alpha) * _standard_error(sample)
        if margin + SCORE_MARGIN <= sample.mean <= 1 - SCORE_MARGIN - margin:
            return sample.mean - margin, sample.mean + margin
    return cautious_interval(sample, alpha)


def cautious_interval(sample: Sample, alpha: float) -> tuple[float, float]:
    """Return Gaffke's bounds for the mean. For wins and losses alone, they are Clopper-Pearson's.

    Each is a quantile of the Bayesian bootstrap, after adding one block that goes the other way.
    """
    risk = alpha / 2
    return _lower_bound(sample.occupied, risk), 1 - _lower_bound(_opponent_bins(sample), risk)


def superiority(sample: Sample) -> float:
    """Return the likelihood of superiority (LOS): that the true mean lies above a half."""
    if _fits_normal(sample):
        return NORMAL.cdf((sample.mean - EVEN_SCORE) / _standard_error(sample))
    doubt = _chance_below(sample.occupied, EVEN_SCORE)
    opponents_doubt = _chance_below(_opponent_bins(sample), EVEN_SCORE)
    return EVEN_SCORE + (opponents_doubt - doubt) / 2


def could_be_luck(sample: Sample, alpha: float) -> bool:
    """Return whether equal players show so large a lead, either way, more often than `alpha`.

    Between equal players each block's lead is as likely to have the other sign. This is that
    sign-flip test, with a continuity correction. The normal interval has none, so that it errs
    more often than `alpha` at some sizes. Gaffke's bounds never do, and are not tested again.
    """
    if not _fits_normal(sample):
        return False
    leads = [(value - EVEN_SCORE, count) for value, count in sample.occupied if value != EVEN_SCORE]
    total = abs(sum(lead * count for lead, count in leads)) - min(abs(lead) for lead, _ in leads)
    return total < critical_value(alpha) * math.sqrt(sum(lead**2 * n for lead, n in leads))


def _fits_normal(sample: Sample) -> bool:
    """Return whether the sample is large and varied enough for the normal approximation."""
    decisive = sum(count for value, count in sample.occupied if value != EVEN_SCORE)
    return decisive >= MIN_DECISIVE and sample.blocks - max(sample.counts) >= MIN_OUTSIDE_MODE


def _standard_error(sample: Sample) -> float:
    return math.sqrt(sample.variance / sample.blocks)


def _opponent_bins(sample: Sample) -> list[tuple[float, float]]:
    """Return the occupied bins as the other player scores them."""
    return [(1 - value, count) for value, count in reversed(sample.occupied)]


def _lower_bound(bins: list[tuple[float, float]], risk: float) -> float:
    """Find by bisection the mean at which `_chance_below` equals `risk`."""
    low, high = 0.0, max((value for value, _ in bins), default=0.0)
    if not high:
        return 0.0
    for _ in range(BISECTION_STEPS):
        middle = (low + high) / 2
        low, high = (middle, high) if _chance_below(bins, middle) < risk else (low, middle)
    return low


def _chance_below(bins: list[tuple[float, float]], mean: float) -> float:
    """Return the chance that the bootstrap's mean, with one lost block added, is at most `mean`.

    By Barndorff-Nielsen's saddlepoint formula, which is within a few percent from one block up.
    """
    counts = [1, *(count for _, count in bins)]
    offsets = [-mean, *(value - mean for value, _ in bins)]
    if max(offsets) <= 0:
        return 1.0
    multiplier = lagrange_multiplier(counts, offsets)
    shifts = [(count, multiplier * offset) for count, offset in zip(counts, offsets, strict=True)]
    root = math.sqrt(max(0.0, 2 * sum(count * math.log1p(shift) for count, shift in shifts)))
    if root < 1e-4:  # The formula is 0 / 0 at the centre.
        return 0.5
    spread = math.sqrt(sum(count * (shift / (1 + shift)) ** 2 for count, shift in shifts))
    return NORMAL.cdf(-math.copysign(1, multiplier) * (root + math.log(spread / root) / root))
