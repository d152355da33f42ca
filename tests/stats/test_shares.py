"""The design and the fit of the shares, against landscapes whose Shapley values are known."""

import numpy as np
import pytest

from experiments.statistics.share_coverage import SETTINGS, simulate
from tuner.stats.elo import score_of
from tuner.stats.shares import contest_sizes, draw_subsets, fit_shares


def noiseless_fit(elo, changes, gain):
    subsets = draw_subsets(np.random.default_rng(1), 2000, [*map(str, range(changes))])
    scores = np.array([[score_of(elo(own) - elo(~own))] for own in subsets])
    return fit_shares(subsets, scores, np.full(len(subsets), 100.0), gain)


def test_what_two_changes_bring_together_is_split_between_them():
    fit = noiseless_fit(lambda x: 80 * x[0] - 20 * x[1] + 60 * x[1] * x[2], 4, (120, 5))
    assert fit.shares == pytest.approx([80, 10, 30, 0], abs=0.01) and fit.is_additive
    assert fit.total(range(4)) == pytest.approx((120, 110.2, 129.8), abs=0.05)


def test_three_that_need_each_other_are_flagged_and_give_an_inert_change_no_effect():
    fit = noiseless_fit(lambda x: 200 * x[:3].all(), 5, (200, 1))
    assert not fit.is_additive and fit.unadjusted_sum.elo == pytest.approx(150, abs=15)
    assert fit.shares.sum() == pytest.approx(200) and fit.total([4]).low < 0


def test_a_change_that_decides_every_game_leaves_finite_shares_and_doubt_about_the_rest():
    fit = noiseless_fit(lambda x: 10**6 * x[0], 3, None)
    assert fit.total([0]).low > 800 and fit.total([1]).low < -50 < 50 < fit.total([1]).high


@pytest.mark.parametrize("setting", [SETTINGS[0], *SETTINGS[2:4]], ids=lambda own: own.label)
def test_about_95_percent_of_intervals_hold_the_truth(setting):
    held = [hit for seed in range(40) for hit in simulate(setting, seed)["hold"]]
    assert 0.92 <= np.mean(held) <= 0.98


def test_shrinking_takes_the_luck_out_of_the_largest_of_many_inert_shares():
    random = np.random.default_rng(2)
    subsets = draw_subsets(random, 2000, [*map(str, range(100))])
    scores = random.binomial(2, np.where(subsets[:, :1], score_of(100), score_of(-100))) / 2
    fit = fit_shares(subsets, scores, np.full(2000, 2.0), (100, 5))
    assert np.sort(fit.shares[1:])[-10:].sum() > 80 > 2 * np.sort(fit.shrunk()[1:])[-10:].sum()
    real, *inert = fit.detected([[n] for n in range(100)])
    assert real and sum(inert) <= 1
    assert fit.shrunk()[0] == pytest.approx(100, abs=15)


@pytest.mark.parametrize(("is_costly", "contests"), [(False, 2000), (True, 84)])
def test_all_blocks_are_spread_evenly_and_over_few_contests_if_each_needs_builds(
    is_costly, contests
):
    sizes = contest_sizes(5001, 10, is_costly)
    assert (len(sizes), sum(sizes), max(sizes) - min(sizes)) == (contests, 5001, 1)
