import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stats.test_elo import COUNTS
from tuner.core.errors import InputError
from tuner.stats.elo import score_of
from tuner.stats.sample import Sample
from tuner.stats.sprt import SCALES, Sprt


def test_wins_and_losses_alone_give_walds_ratio():
    p0, p1 = score_of(0), score_of(20)
    wald = 70 * math.log(p1 / p0) + 50 * math.log((1 - p1) / (1 - p0))
    assert Sprt(0, 20).llr(Sample.from_counts([50, 0, 70])) == pytest.approx(wald, abs=1e-3)


def test_decisions_at_walds_bounds():
    test = Sprt(0, 5, alpha=0.05, beta=0.1)
    assert (test.lower, test.upper) == pytest.approx((math.log(0.1 / 0.95), math.log(18)))
    assert [test.decide(llr) for llr in (test.lower, 0, test.upper)] == ["H0", "undecided", "H1"]
    assert test.llr(Sample.from_histogram({}, 2)) == 0


@pytest.mark.parametrize(("truth", "wrong"), [(0, "H1"), (60, "H0")])
def test_errors_are_as_rare_as_promised_on_three_seats(truth, wrong):
    rng, test, decisions = np.random.default_rng(2), Sprt(0, 60), []
    for _ in range(150):
        counts, decision = np.zeros(7, int), "undecided"
        while decision == "undecided":
            counts[rng.binomial(6, score_of(truth))] += 1
            sample = Sample.from_histogram({wins / 6: int(n) for wins, n in enumerate(counts)}, 6)
            decision = test.decide(test.llr(sample))
        decisions.append(decision)
    assert decisions.count(wrong) <= 12


@settings(derandomize=True, max_examples=200, deadline=None)
@given(COUNTS, st.integers(-2000, 1500), st.integers(1, 500), st.sampled_from(SCALES))
def test_every_accepted_test_has_a_finite_ratio(counts, elo0, gap, scale):
    assert math.isfinite(Sprt(elo0, elo0 + gap, scale).llr(Sample.from_counts(counts)))


def test_extreme_normalized_bounds_still_decide():
    test = Sprt(-1500, -500, "normalized")
    assert test.decide(test.llr(Sample.from_counts([144, 3, 1, 0, 0]))) == "H0"


@pytest.mark.parametrize(
    "arguments",
    [
        (5, 0),
        (5, 5),
        (math.nan, 5),
        (0, math.inf),
        (0, 1e5),
        (0, 5, "bayes"),
        (0, 5, "logistic", 0),
        (0, 5, "logistic", 0.05, 0.7),
    ],
)
def test_unusable_hypotheses_are_refused(arguments):
    with pytest.raises(InputError):
        Sprt(*arguments)


@pytest.mark.parametrize("scale", ["logistic", "normalized"])
def test_the_likely_blocks_left_are_near_those_of_simulated_tests(scale):
    """On average over changes of all sizes. For any one size, an early guess can be twofold off."""
    test, luck = Sprt(0, 30, scale), random.Random(1)
    guessed = needed = 0
    for _ in range(100):
        wins, guess, won = 0, None, 1 / (1 + 10 ** (-luck.gauss(15, 60) / 400))
        for games in range(10, 100_000, 10):
            wins += sum(luck.random() < won for _ in range(10))
            sample = Sample.from_counts([games - wins, 0, wins])
            if test.decide(llr := test.llr(sample)) != "undecided":
                break
            guess = test.blocks_left(sample, llr) if games == 150 else guess
        if guess is not None:
            guessed, needed = guessed + guess, needed + games - 150
    assert 0.6 < guessed / needed < 1.6
