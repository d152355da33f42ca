"""Elo estimates from a tally, and warnings about the failures behind it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from tuner.core.tally import Tally
from tuner.core.wording import counted
from tuner.stats.bounds import could_be_luck
from tuner.stats.elo import Estimate, estimate, paired_gain
from tuner.stats.sample import Sample

ALPHA = 0.05
"""The error rate of an interval: 0.05 gives 95%."""
ALL_LEVEL = "Every block was level: the players may be identical, or their parameters ignored."
DECISIVE_SHARE = 0.02
"""The smallest share of failed games that is said to be able to decide a result."""


def sample_of(tally: Tally, player: int = 0) -> Sample:
    """Return one player's block scores as a statistical sample."""
    return Sample.from_histogram(tally.histogram(player), tally.games_per_block)


def extremes(tally: Tally) -> tuple[Tally, Tally]:
    """Return two tallies: the first player losing every dropped block, and winning them all."""
    worst, best = (
        Tally(tally.games_per_block, tally.blocks + Counter({scores: tally.dropped}))
        for scores in ((0.0, 1.0), (1.0, 0.0))
    )
    return worst, best


def strength(tally: Tally, alpha: float = ALPHA) -> Estimate:
    """Estimate the first player's Elo against the others."""
    return _allowing_for_drops(lambda case: estimate(sample_of(case), alpha), tally)


def arm(tally: Tally, player: int, alpha: float = ALPHA) -> Estimate:
    """Estimate the Elo of one arm: player 0 or 1, each of which played half of every block."""
    histogram = tally.histogram(player)
    return estimate(Sample.from_histogram(histogram, tally.games_per_block // 2), alpha)


def gain_between_arms(tally: Tally, alpha: float = ALPHA) -> Estimate:
    """Estimate player 0's Elo above player 1, from their games on the same seeds and opponents."""

    def gain(case: Tally) -> Estimate:
        pairs: Counter[tuple[float, float]] = Counter()
        for scores, count in sorted(case.blocks.items()):
            pairs[scores[0], scores[1]] += count
        return paired_gain(pairs, case.games_per_block, alpha)

    return _allowing_for_drops(gain, tally)


def lead_could_be_luck(tally: Tally, alpha: float) -> bool:
    """Whether equal players would show the gap between players 0 and 1 more often than `alpha`."""
    leads: Counter[float] = Counter()
    for (first, second, *_), count in tally.blocks.items():
        leads[round(0.5 + (first - second) / 2, 12)] += count
    return could_be_luck(Sample.from_histogram(leads, tally.games_per_block), alpha)


def _allowing_for_drops(measure: Callable[[Tally], Estimate], tally: Tally) -> Estimate:
    """Widen an estimate to cover any result of the dropped blocks, which may be no fair sample."""
    found = measure(tally)
    if not (tally.dropped and tally.blocks):
        return found
    worst, best = map(measure, extremes(tally))
    los = min(max(worst.los, 0.5), best.los)
    return replace(found, elo_low=worst.elo_low, elo_high=best.elo_high, los=los)


def failure_warnings(names: Sequence[str], tally: Tally) -> list[str]:
    """Return a sentence for each player that failed, for referee failures and for time-outs."""
    dropped = tally.dropped + tally.repeated_drops
    games = max(tally.played + dropped * tally.games_per_block, 1)
    decisive = max(DECISIVE_SHARE, abs(tally.score() - 0.5) / 2) * games
    lines = []
    for player, count in sorted(tally.failures.items()):
        weight = " That is often enough to decide the result." if count >= decisive else ""
        lines.append(
            f"{names[player]} failed (a crash, a time-out or an illegal reply) in {count:,} of "
            f"{tally.played:,} games, and was ranked last in them.{weight}"
        )
    if tally.referee_failures:
        allowance = " Intervals and tests allow for any result in those." if dropped else ""
        lines.append(
            f"The referee gave no result {counted(tally.referee_failures, 'time')}, "
            f"which dropped {counted(dropped, 'block')}.{allowance}"
        )
    if tally.timeouts * tally.games_per_block >= DECISIVE_SHARE * games:
        lines.append(
            f"{counted(tally.timeouts, 'game')} timed out: often enough to decide the result. "
            "Raise timeout under [game], or lower --jobs."
        )
    return lines
