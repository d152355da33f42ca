"""Elo with its interval, normalized Elo and the likelihood of superiority."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from tuner.stats.bounds import LEVEL, cautious_interval, score_interval, superiority
from tuner.stats.sample import Sample

ELO_PER_LOGIT = 400 / math.log(10)
NELO_PER_DEVIATION = 800 / math.log(10)
MIN_SCORE = 1e-15


@dataclass(frozen=True)
class Estimate:
    games: int
    score: float
    elo: float
    """Finite: a perfect score counts as if a quarter of a point had been dropped."""
    elo_low: float | None
    """None where the games set no bound."""
    elo_high: float | None
    nelo: float
    los: float
    all_level: bool
    """Every block was level, so the players may be identical."""


def elo_of(score: float) -> float:
    """Logistic Elo. Finite even for a score of 0 or 1."""
    return ELO_PER_LOGIT * math.log(max(score, MIN_SCORE) / max(1 - score, MIN_SCORE))


def score_of(elo: float) -> float:
    odds = math.exp(-abs(elo) / ELO_PER_LOGIT)
    return 1 / (1 + odds) if elo >= 0 else odds / (1 + odds)


def estimate(sample: Sample, alpha: float = 0.05) -> Estimate:
    """The first player's lead, with a two-sided interval that misses with chance `alpha`."""
    low, high = score_interval(sample, alpha)
    return Estimate(
        games=sample.games,
        score=sample.mean,
        elo=_point_elo(sample),
        elo_low=_finite(_bound_elo(low)),
        elo_high=_finite(_bound_elo(high)),
        nelo=_normalized_elo(sample),
        los=superiority(sample),
        all_level=[value for value, _ in sample.occupied] == [LEVEL],
    )


def paired_gain(
    blocks: Mapping[tuple[float, float], int], games_per_block: int, alpha: float = 0.05
) -> Estimate:
    """Elo(a) - Elo(b), from the two arms' scores in blocks on the same seeds against opponents.

    The arms' own intervals are joined by Zou and Donner's method (MOVER), which stays sound where
    an arm wins nearly everything. `games_per_block` counts both arms' games, and `score` is a's.
    """
    scores_a: Counter[float] = Counter()
    scores_b: Counter[float] = Counter()
    leads: Counter[float] = Counter()
    for (score_a, score_b), count in blocks.items():
        scores_a[score_a] += count
        scores_b[score_b] += count
        leads[round(LEVEL + (score_a - score_b) / 2, 12)] += count
    arm_a, arm_b, lead = (
        Sample.from_histogram(histogram, games_per_block)
        for histogram in (scores_a, scores_b, leads)
    )
    gain = _point_elo(arm_a) - _point_elo(arm_b)
    (below_a, above_a), (below_b, above_b) = _reaches(arm_a, alpha), _reaches(arm_b, alpha)
    correlation = _correlation(blocks)
    low = gain - _joined(below_a, above_b, correlation)
    high = gain + _joined(above_a, below_b, correlation)

    # A sign is claimed only if the block-by-block differences show it too.
    middle = (arm_a.mean + arm_b.mean) / 2
    least, most = (bound - LEVEL for bound in score_interval(lead, alpha))
    if least <= 0 < low:
        low = _bound_elo(middle + least) - _bound_elo(middle - least)
    if high < 0 <= most:
        high = _bound_elo(middle + most) - _bound_elo(middle - most)
    return replace(
        estimate(lead, alpha),
        score=arm_a.mean,
        elo=gain,
        elo_low=_finite(low),
        elo_high=_finite(high),
    )


def _point_elo(sample: Sample) -> float:
    if 0 < sample.mean < 1:
        return elo_of(sample.mean)
    return math.copysign(elo_of(0.25 / (sample.games + 1)), sample.mean - LEVEL)


def _bound_elo(score: float) -> float:
    return elo_of(score) if 0 < score < 1 else math.copysign(math.inf, score - LEVEL)


def _finite(elo: float) -> float | None:
    return elo if math.isfinite(elo) else None


def _normalized_elo(sample: Sample) -> float:
    lead = sample.mean - LEVEL
    if not lead:
        return 0.0
    # Where all blocks are alike, the variance is what one level block among them would give.
    variance = sample.variance or lead**2 * sample.blocks / (sample.blocks + 1) ** 2
    return NELO_PER_DEVIATION * lead / math.sqrt(sample.games_per_block * variance)


def _reaches(sample: Sample, alpha: float) -> tuple[float, float]:
    """How far an arm's interval reaches below and above its Elo."""
    low, high = cautious_interval(sample, alpha)
    elo = _point_elo(sample)
    return elo - _bound_elo(low), _bound_elo(high) - elo


def _joined(first: float, second: float, correlation: float) -> float:
    if math.inf in (first, second):
        return math.inf
    return math.sqrt(first**2 + second**2 - 2 * correlation * first * second)


def _correlation(blocks: Mapping[tuple[float, float], int]) -> float:
    """Between the arms, with one block added that each alone wins: it never reaches 1."""
    rows = [(a, b, count) for (a, b), count in sorted(blocks.items())] + [(0, 1, 1), (1, 0, 1)]
    total = sum(count for _, _, count in rows)
    mean_a = sum(a * count for a, _, count in rows) / total
    mean_b = sum(b * count for _, b, count in rows) / total
    joint = sum((a - mean_a) * (b - mean_b) * count for a, b, count in rows)
    spread_a = sum((a - mean_a) ** 2 * count for a, _, count in rows)
    spread_b = sum((b - mean_b) ** 2 * count for _, b, count in rows)
    return joint / math.sqrt(spread_a * spread_b)
