"""Elo with its interval, normalized Elo and the likelihood of superiority."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from tuner.stats.bounds import EVEN_SCORE, cautious_interval, score_interval, superiority
from tuner.stats.sample import Sample

ELO_PER_LOGIT = 400 / math.log(10)
NELO_PER_DEVIATION = 800 / math.log(10)
"""The normalized Elo of a lead of one standard deviation a game."""
MIN_SCORE = 1e-15
"""How near 0 or 1 a score is taken to be at most, so that its Elo is finite."""


@dataclass(frozen=True)
class Estimate:
    """One player's measured lead over another, with its interval."""

    games: int
    score: float
    elo: float
    """The lead. A perfect score counts as if a quarter point were dropped, to keep it finite."""
    elo_low: float | None
    """The interval's lower end. Either end is None where the games set no bound."""
    elo_high: float | None
    nelo: float
    """Normalized Elo: the lead relative to the spread of the results."""
    los: float
    """The likelihood of superiority: that the true lead is above 0."""
    all_level: bool
    """Whether every block was level, in which case the players may be identical."""


def elo_of(score: float) -> float:
    """Convert a mean score to logistic Elo, which is finite even for a score of 0 or 1."""
    return ELO_PER_LOGIT * math.log(max(score, MIN_SCORE) / max(1 - score, MIN_SCORE))


def score_of(elo: float) -> float:
    """Convert a lead in logistic Elo to the expected score."""
    odds = math.exp(-abs(elo) / ELO_PER_LOGIT)
    return 1 / (1 + odds) if elo >= 0 else odds / (1 + odds)


def estimate(sample: Sample, alpha: float = 0.05) -> Estimate:
    """Estimate the first player's lead, with an interval that misses with chance `alpha`."""
    low, high = score_interval(sample, alpha)
    return Estimate(
        games=sample.games,
        score=sample.mean,
        elo=_point_elo(sample),
        elo_low=_none_if_infinite(_bound_elo(low)),
        elo_high=_none_if_infinite(_bound_elo(high)),
        nelo=_normalized_elo(sample),
        los=superiority(sample),
        all_level=[value for value, _ in sample.occupied] == [EVEN_SCORE],
    )


def paired_gain(
    blocks: Mapping[tuple[float, float], int], games_per_block: int, alpha: float = 0.05
) -> Estimate:
    """Estimate Elo(a) - Elo(b) from two arms' scores against opponents, on the same seeds.

    The arms' own intervals are joined by Zou and Donner's method (MOVER), which stays sound where
    an arm wins nearly everything. `games_per_block` counts both arms' games, and `score` is a's.
    """
    scores_a: Counter[float] = Counter()
    scores_b: Counter[float] = Counter()
    leads: Counter[float] = Counter()
    for (score_a, score_b), count in blocks.items():
        scores_a[score_a] += count
        scores_b[score_b] += count
        leads[round(EVEN_SCORE + (score_a - score_b) / 2, 12)] += count
    arm_a, arm_b, lead = (
        Sample.from_histogram(histogram, games_per_block)
        for histogram in (scores_a, scores_b, leads)
    )
    gain = _point_elo(arm_a) - _point_elo(arm_b)
    (below_a, above_a), (below_b, above_b) = _margins(arm_a, alpha), _margins(arm_b, alpha)
    correlation = _correlation(blocks)
    low = gain - _joint_margin(below_a, above_b, correlation)
    high = gain + _joint_margin(above_a, below_b, correlation)

    # A sign is claimed only if the block-by-block differences show it too.
    middle = (arm_a.mean + arm_b.mean) / 2
    least, most = (bound - EVEN_SCORE for bound in score_interval(lead, alpha))
    if least <= 0 < low:
        low = _bound_elo(middle + least) - _bound_elo(middle - least)
    if high < 0 <= most:
        high = _bound_elo(middle + most) - _bound_elo(middle - most)
    return replace(
        estimate(lead, alpha),
        score=arm_a.mean,
        elo=gain,
        elo_low=_none_if_infinite(low),
        elo_high=_none_if_infinite(high),
    )


def _point_elo(sample: Sample) -> float:
    """Return the sample's Elo, with a quarter of a point moved if its score is 0 or 1."""
    if 0 < sample.mean < 1:
        return elo_of(sample.mean)
    return math.copysign(elo_of(0.25 / (sample.games + 1)), sample.mean - EVEN_SCORE)


def _bound_elo(score: float) -> float:
    """Convert an interval's end to Elo, which is infinite at a score of 0 or 1."""
    return elo_of(score) if 0 < score < 1 else math.copysign(math.inf, score - EVEN_SCORE)


def _none_if_infinite(elo: float) -> float | None:
    return elo if math.isfinite(elo) else None


def _normalized_elo(sample: Sample) -> float:
    lead = sample.mean - EVEN_SCORE
    if not lead:
        return 0.0
    # Where all blocks are alike, the variance is what one level block among them would give.
    variance = sample.variance or lead**2 * sample.blocks / (sample.blocks + 1) ** 2
    return NELO_PER_DEVIATION * lead / math.sqrt(sample.games_per_block * variance)


def _margins(sample: Sample, alpha: float) -> tuple[float, float]:
    """Return how far an arm's interval reaches below and above its Elo."""
    low, high = cautious_interval(sample, alpha)
    elo = _point_elo(sample)
    return elo - _bound_elo(low), _bound_elo(high) - elo


def _joint_margin(first: float, second: float, correlation: float) -> float:
    """Combine a margin of each arm into a margin of their difference."""
    if math.inf in (first, second):
        return math.inf
    return math.sqrt(first**2 + second**2 - 2 * correlation * first * second)


def _correlation(blocks: Mapping[tuple[float, float], int]) -> float:
    """Return the arms' correlation, kept below 1 by adding a block that each alone wins."""
    rows = [(a, b, count) for (a, b), count in sorted(blocks.items())] + [(0, 1, 1), (1, 0, 1)]
    total = sum(count for _, _, count in rows)
    mean_a = sum(a * count for a, _, count in rows) / total
    mean_b = sum(b * count for _, b, count in rows) / total
    joint = sum((a - mean_a) * (b - mean_b) * count for a, b, count in rows)
    spread_a = sum((a - mean_a) ** 2 * count for a, _, count in rows)
    spread_b = sum((b - mean_b) ** 2 * count for _, b, count in rows)
    return joint / math.sqrt(spread_a * spread_b)
