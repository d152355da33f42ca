import json
import math
import subprocess
import sys
from collections import Counter
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta, binom

from tuner.core.errors import InputError
from tuner.stats.elo import elo_of, estimate, paired_gain, score_of
from tuner.stats.sample import Sample
from tuner.stats.sprt import Sprt

COUNT = st.one_of(st.integers(0, 3), st.integers(0, 200), st.integers(0, 10**9))
COUNTS = st.one_of(*(st.lists(COUNT, min_size=n, max_size=n) for n in (3, 5))).filter(any)


def ends(result):
    return (
        -math.inf if result.elo_low is None else result.elo_low,
        math.inf if result.elo_high is None else result.elo_high,
    )


def assert_presentable(result):
    for number in astuple(result):
        assert number is None or (math.isfinite(number) and str(number) != "-0.0")
    low, high = ends(result)
    assert low < result.elo < high
    assert 0 <= result.los <= 1


def test_every_reference_case(shared):
    reference = json.loads((shared / "methods/statistics-cases.json").read_text())
    for case in reference["cases"]:
        expected, bounds = case["expected"], case["input"]["sprt"]
        sample = Sample.from_counts(case["input"]["counts"])
        result = estimate(sample)
        assert_presentable(result)
        for key in ("score", "elo", "elo_low", "elo_high", "nelo", "los"):
            if not case["degenerate"]:
                tolerance = reference["tolerance"][key]
                assert getattr(result, key) == pytest.approx(expected[key], abs=tolerance), case
        test = Sprt(bounds["elo0"], bounds["elo1"], bounds["model"])
        llr = test.llr(sample)
        assert math.isfinite(llr)
        if expected["llr"] is not None:
            assert llr == pytest.approx(expected["llr"], abs=reference["tolerance"]["llr"]), case
            assert test.decide(llr) == expected["decision"].replace("continue", "undecided")


def test_a_match_worked_by_hand():
    result = estimate(Sample.from_counts([40, 0, 60]))
    reach = 1.959964 * math.sqrt(0.6 * 0.4 / 100)
    assert result.elo == pytest.approx(400 * math.log10(1.5))
    assert [score_of(end) for end in ends(result)] == pytest.approx([0.6 - reach, 0.6 + reach])
    assert (result.games, result.all_level) == (100, False)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(COUNTS)
def test_any_counts_give_presentable_figures_that_mirror(counts):
    result, mirrored = (estimate(Sample.from_counts(side)) for side in (counts, counts[::-1]))
    assert_presentable(result)
    assert result.elo == pytest.approx(-mirrored.elo, abs=1e-3)
    assert ends(result)[0] == pytest.approx(-ends(mirrored)[1], abs=1e-2)
    assert result.los == pytest.approx(1 - mirrored.los)


@pytest.mark.parametrize(("losses", "wins"), [(0, 1), (0, 10), (3, 9), (12, 2), (0, 5550)])
def test_few_or_one_sided_games_get_clopper_pearson_bounds(losses, wins):
    result = estimate(Sample.from_counts([losses, 0, wins]))
    exact = elo_of(beta.ppf(0.025, wins, losses + 1))
    assert result.elo_low == pytest.approx(exact, abs=5, rel=0.02)
    assert (result.elo_high is None) == (losses == 0)


@pytest.mark.parametrize("level", [0, 500])
def test_few_decisive_blocks_claim_a_lead_no_more_often_than_promised(level):
    for decisive in range(1, 30):
        claims = [
            wins
            for wins in range(decisive // 2, decisive + 1)
            if ends(estimate(Sample.from_counts([decisive - wins, level, wins])))[0] > 0
        ]
        assert binom.pmf(claims, decisive, 0.5).sum() <= 0.025
        assert claims or decisive < 6


def test_level_blocks_are_flagged_and_leave_room_for_rare_wins():
    result = estimate(Sample.from_counts([0, 0, 200, 0, 0]))
    assert (result.all_level, result.los, result.elo, result.nelo) == (True, 0.5, 0, 0)
    # 200 level pairs are no surprise if one pair in a hundred is a double win.
    assert result.elo_high > elo_of(0.505)


def test_no_games_bound_nothing():
    for result in (estimate(Sample.from_histogram({}, 2)), paired_gain({}, 4)):
        assert astuple(result) == (0, 0.5, 0, None, None, 0, 0.5, False)


def test_histograms_of_pairs_are_pentanomial():
    assert Sample.from_histogram({0.5: 3, 1.0: 2}, 2) == Sample.from_counts([0, 0, 3, 0, 2])
    assert Sample.from_histogram({1 / 3: 4, 2 / 3: 2}, 6).mean == pytest.approx(4 / 9)


@pytest.mark.parametrize("counts", [[], [1, 2], [0, 0, 0], [1, -1, 3], [1, 2.5, 3], [1, "2", 3]])
def test_bad_counts_are_refused(counts):
    with pytest.raises(InputError):
        Sample.from_counts(counts)


@pytest.mark.parametrize(
    ("score_a", "score_b", "shared_luck", "blocks"),
    [(0.6, 0.5, 0, 300), (0.6, 0.55, 0.9, 300), (0.995, 0.9, 0.5, 100), (0.5, 0.5, 0.5, 6)],
)
def test_paired_intervals_cover_the_truth(score_a, score_b, shared_luck, blocks):
    rng = np.random.default_rng(1)
    covered = 0
    for _ in range(100):
        luck_a, other = rng.random((2, blocks, 2))
        luck_b = np.where(rng.random((blocks, 2)) < shared_luck, luck_a, other)
        scores = zip((luck_a < score_a).mean(1), (luck_b < score_b).mean(1), strict=True)
        result = paired_gain(Counter((float(a), float(b)) for a, b in scores), 4)
        assert_presentable(result)
        low, high = ends(result)
        covered += low < elo_of(score_a) - elo_of(score_b) < high
    assert covered >= 91


def test_pairing_finds_a_gain_that_the_arms_alone_would_hide():
    result = paired_gain({(0.0, 0.0): 240, (1.0, 1.0): 240, (1.0, 0.5): 20}, 4)
    assert result.elo == pytest.approx(elo_of(0.52) - elo_of(0.5))
    assert 0 < result.elo_low < result.elo_high < 30
    assert (result.games, result.score) == (2000, 0.52)


def test_arms_that_hardly_differ_show_no_gain():
    same = {(0.0, 0.0): 100, (1.0, 1.0): 100}
    assert paired_gain(same, 4).all_level
    for blocks in (same, {**same, (1.0, 0.0): 5}, {(1.0, 1.0): 50}, {(1.0, 0.0): 4}):
        result = paired_gain(blocks, 4)
        assert_presentable(result)
        assert ends(result)[0] < 0


def test_the_light_modules_stay_light():
    code = "import sys, tuner.stats.sprt; sys.exit(bool({'scipy', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
