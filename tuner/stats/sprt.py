"""The generalized sequential probability ratio test, as fishtest and fastchess run it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tuner.core.errors import InputError, unknown
from tuner.stats.constrained_mle import lagrange_multiplier
from tuner.stats.elo import NELO_PER_DEVIATION, score_of
from tuner.stats.sample import Sample

SCALES = ("logistic", "normalized")
EMPTY_BIN_COUNT = 0.001
"""The blocks that an empty bin counts for, so that every hypothesis stays possible."""
MAX_ELO = 2000
"""The largest bound, above or below 0, that a test may have."""
MAX_REFITS = 50
"""The most iterations of a fit on the normalized scale."""
REFIT_TOLERANCE = 1e-9
DRIFT_SPREAD = 3.0
"""How far the true lead is expected to lie from the bounds' middle, in widths of the bounds."""

Decision = Literal["H0", "H1", "undecided"]


@dataclass(frozen=True)
class Sprt:
    """A sequential test between H0, that the lead is `elo0`, and H1, that it is `elo1`."""

    elo0: float
    elo1: float
    scale: str = "logistic"
    alpha: float = 0.05
    """The chance of accepting H1 where H0 holds."""
    beta: float = 0.05
    """The chance of accepting H0 where H1 holds."""

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise unknown("scale", self.scale, SCALES)
        for elo in (self.elo0, self.elo1):
            if not abs(elo) <= MAX_ELO:
                raise InputError(
                    f"An SPRT bound lies from -{MAX_ELO} to {MAX_ELO} Elo, not at {elo:g}."
                )
        if self.elo0 >= self.elo1:
            raise InputError(
                f"The SPRT's first bound ({self.elo0:g}) must be below its second "
                f"({self.elo1:g}), as in 0,10."
            )
        for name, risk in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < risk < 0.5:
                raise InputError(f"{name} must lie between 0 and 0.5, as 0.05 does, not {risk:g}.")

    @property
    def lower(self) -> float:
        """Return the log-likelihood ratio at or below which H0 is accepted."""
        return math.log(self.beta / (1 - self.alpha))

    @property
    def upper(self) -> float:
        """Return the log-likelihood ratio at or above which H1 is accepted."""
        return math.log((1 - self.beta) / self.alpha)

    def llr(self, sample: Sample) -> float:
        """Return the log-likelihood ratio of H1 to H0."""
        if not sample.blocks:
            return 0.0
        counts = [count or EMPTY_BIN_COUNT for count in sample.counts]
        total = sum(counts)
        seen = [count / total for count in counts]
        under_h0, under_h1 = (self._likeliest(sample, seen, elo) for elo in (self.elo0, self.elo1))
        terms = zip(counts, under_h0, under_h1, strict=True)
        return sum(count * math.log(q1 / q0) for count, q0, q1 in terms)

    def decide(self, llr: float) -> Decision:
        """Return the hypothesis that this ratio accepts, or "undecided"."""
        if llr >= self.upper:
            return "H1"
        return "H0" if llr <= self.lower else "undecided"

    def blocks_left(self, sample: Sample, llr: float) -> float | None:
        """Estimate how many more blocks the test needs. None while all blocks scored alike.

        The ratio moves like a Brownian motion, and this is its mean time to reach a bound. Its
        drift is the one seen so far, pulled towards 0 while the blocks are few.
        """
        if not sample.variance:
            return None
        if self.decide(llr) != "undecided":
            return 0.0
        if self.scale == "logistic":
            variance = (score_of(self.elo1) - score_of(self.elo0)) ** 2 / sample.variance
        else:
            variance = sample.games_per_block * ((self.elo1 - self.elo0) / NELO_PER_DEVIATION) ** 2
        drift = abs(llr) / (sample.blocks + 1 / (DRIFT_SPREAD**2 * variance))
        behind, ahead = llr - self.lower, self.upper - llr
        if llr < 0:
            behind, ahead = ahead, behind
        pull = 2 * drift / variance
        if pull < 1e-6:
            return behind * ahead / variance
        reaches_ahead = math.expm1(-pull * behind) / math.expm1(-pull * (behind + ahead))
        return (reaches_ahead * ahead - (1 - reaches_ahead) * behind) / drift

    def _likeliest(self, sample: Sample, seen: list[float], elo: float) -> list[float]:
        """Return the distribution over the bins that has this Elo and best explains the counts."""
        if self.scale == "logistic":
            return _constrained_fit(seen, [value - score_of(elo) for value in sample.values])
        deviations = elo * math.sqrt(sample.games_per_block) / NELO_PER_DEVIATION
        fitted = _first_guess(sample.values, deviations)
        for _ in range(MAX_REFITS):
            previous = fitted
            fitted = _constrained_fit(seen, _offsets(sample.values, previous, deviations))
            if math.dist(previous, fitted) < REFIT_TOLERANCE:
                break
        return fitted


def _constrained_fit(seen: Sequence[float], offsets: Sequence[float]) -> list[float]:
    """Return the likeliest distribution, given these shares, whose mean offset is zero."""
    multiplier = lagrange_multiplier(seen, offsets)
    return [share / (1 + multiplier * offset) for share, offset in zip(seen, offsets, strict=True)]


def _offsets(values: Sequence[float], shares: Sequence[float], deviations: float) -> list[float]:
    """Linearise, at `shares`, the condition "the mean lies so many deviations above a half"."""
    bins = list(zip(values, shares, strict=True))
    mean = sum(value * share for value, share in bins) / sum(shares)
    spread = math.sqrt(sum((value - mean) ** 2 * share for value, share in bins) / sum(shares))
    return [
        value - 0.5 - deviations * spread / 2 * (1 + ((value - mean) / spread) ** 2)
        for value in values
    ]


def _first_guess(values: Sequence[float], deviations: float) -> list[float]:
    """Return a distribution to start the fit from.

    It is uniform, as in fishtest, but leans to one end where that could never meet the bound.
    """
    shares = [1.0] * len(values)
    while True:
        offsets = _offsets(values, shares, deviations)
        if min(offsets) < 0 < max(offsets):
            return shares
        shares[-1 if deviations > 0 else 0] *= 2
