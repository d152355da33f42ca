"""The verdict on a recommendation, from fresh games alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tuner.core.tally import Tally
from tuner.core.wording import counted
from tuner.stats.elo import Estimate
from tuner.store.log import Log, LoggedContest
from tuner.study.runs import estimates
from tuner.study.runs.repeats import (
    distinct_tally,
    repeat_warnings,
    shares_games,
    tally_of_other_openings,
)

Verdict = Literal["improved", "not_shown", "worse"]
LONGER = "longer"
"""The purpose of a confirmation's games at a longer limit."""
FRESH_SHARE = 0.5
"""The share of a confirmation that must have new openings, for a verdict on those alone."""
SEEN = (
    "The search has played the confirmation's openings too, so the interval is widened to allow "
    "for the luckiest of its {tries:,} contests."
)


@dataclass(frozen=True)
class Confirmation:
    """The gain of the recommended values over the defaults. An unbounded end is None."""

    games: int
    elo: float
    elo_low: float | None
    elo_high: float | None
    confidence: float
    """The interval's level: 0.95 in a study's first stage, higher later and on a small book."""
    los: float
    score: float
    """The mean score of the recommended values."""
    recommended: Estimate | None = None
    default: Estimate | None = None
    """With opponents: how each of the two arms did against them."""


@dataclass(frozen=True)
class LongerGain(Confirmation):
    """The same gain at a limit several times as long."""

    limit: str = ""

    def overturns(self, gain: Confirmation) -> bool:
        """Return whether the values lose here, and clearly lie below 0 or below that gain."""
        floor = max(gain.elo_low or 0.0, 0.0)
        return self.elo < 0 and self.elo_high is not None and self.elo_high < floor


def stage_alpha(stage: int, is_pooled: bool = False) -> float:
    """Return the error rate of a stage's interval. `is_pooled`: it counts earlier stages' games.

    It falls so that the chance of a false gain in any stage stays under 5%. A pooled stage gets
    half, as its size may have been chosen after seeing those games. The worst such choices are
    worked out in `experiments/statistics/repeated_confirmation.py`.
    """
    return estimates.ALPHA / (1 + stage**3) / (2 if is_pooled else 1)


def evidence(log: Log, contests: Sequence[LoggedContest]) -> tuple[Tally, int]:
    """Return a confirmation's tally without repeats, and among how many tries it is the best.

    That is 1 on fresh games. But the search may have met the same openings, and found values that
    are merely lucky there. Those openings are left out, which the seeds decide and no result. If
    they are unknown or too many, as in a small book, every contest of the search counts as a try.
    """
    tally = distinct_tally(log, *contests)
    searched = [e for e in log.entries(purpose="search") if e.stage <= contests[0].stage]
    is_seen = tally.repeat_cause == "book" or any(shares_games(log, c, searched) for c in contests)
    if not is_seen:
        return tally, 1
    fresh = tally_of_other_openings(log, contests, searched)
    if fresh and fresh.games >= FRESH_SHARE * tally.games:
        return fresh, 1
    return tally, max(len(searched), 1)


def confirm(tally: Tally, alpha: float, has_arms: bool, tries: int = 1) -> Confirmation:
    """Estimate the gain from a confirmation's `evidence`. `has_arms`: both played opponents."""
    alpha /= tries
    found = at_face_value(tally, alpha, has_arms)
    if not estimates.lead_could_be_luck(tally, alpha):
        return found
    # The interval may miss 0 by a hair. Stretched to it, it keeps the verdict's error rate.
    low, high = found.elo_low, found.elo_high
    return replace(found, elo_low=low and min(low, 0.0), elo_high=high and max(high, 0.0))


def judge(tally: Tally, alpha: float, has_arms: bool, tries: int = 1) -> tuple[Verdict, str | None]:
    """Return the verdict, with a reason unless it simply follows from the interval."""
    verdict = _by_interval(confirm(tally, alpha, has_arms, tries))
    notes = repeat_warnings([tally])
    if tally.blocks and not tally.failures and all(a == b for a, b, *_ in tally.blocks):
        notes.append(estimates.ALL_LEVEL)
    elif tries > 1:
        notes.append(SEEN.format(tries=tries))
    if verdict == "not_shown" and tally.dropped:
        without_drops = _by_interval(confirm(replace(tally, dropped=0), alpha, has_arms, tries))
        if without_drops != verdict or tally.dropped > tally.blocks.total():
            notes.append(
                f"The referee dropped {counted(tally.dropped, 'block')} of the confirmation: "
                "enough to overturn its result."
            )
    return verdict, " ".join(notes) or None


def at_face_value(tally: Tally, alpha: float, has_arms: bool) -> Confirmation:
    """Estimate the gain with the plain interval, whose error rate is `alpha`."""
    gain = (estimates.gain_between_arms if has_arms else estimates.strength)(tally, alpha)
    arms = [estimates.arm(tally, player, alpha) for player in (0, 1)] if has_arms else []
    return Confirmation(
        tally.played, gain.elo, gain.elo_low, gain.elo_high, 1 - alpha, gain.los, gain.score, *arms
    )


def _by_interval(gain: Confirmation) -> Verdict:
    if gain.elo_low is not None and gain.elo_low > 0:
        return "improved"
    return "worse" if gain.elo_high is not None and gain.elo_high < 0 else "not_shown"
