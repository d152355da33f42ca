import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from tuner.stats.elo import estimate, score_of
from tuner.stats.ratings import rate
from tuner.stats.sample import Sample


def test_two_players_share_their_match_result():
    sample = Sample.from_counts([50, 287, 610, 387, 73])
    first, second = rate(2, {(0, 1): sample})
    match = estimate(sample)
    assert first.elo == pytest.approx(-second.elo)
    assert 2 * first.elo == pytest.approx(match.elo, abs=0.05)
    assert 2 * first.elo_low == pytest.approx(match.elo_low, abs=0.1)


def test_intervals_cover_the_truth_when_a_blocks_games_are_copies():
    rng, truth, covered = np.random.default_rng(3), [150, 20, -70, -100], []
    for _ in range(100):
        results = {
            (a, b): Sample.from_histogram(
                Counter(map(float, rng.random(80) < score_of(truth[a] - truth[b]))), 2
            )
            for a, b in combinations(range(4), 2)
        }
        ratings = zip(rate(4, results), truth, strict=True)
        covered += [rating.elo_low < elo < rating.elo_high for rating, elo in ratings]
    assert 0.92 < np.mean(covered) < 0.98


def test_sweeps_level_blocks_and_absent_players_stay_finite():
    sweep, level = Sample.from_counts([0, 0, 0, 0, 500]), Sample.from_counts([0, 0, 500, 0, 0])
    ratings = rate(4, {(0, 1): sweep, (0, 2): sweep, (1, 2): level})
    assert all(-math.inf < r.elo_low < r.elo < r.elo_high < math.inf for r in ratings)
    assert ratings[0].elo > ratings[1].elo + 800
    assert ratings[3].elo_high - ratings[3].elo_low > 2000
    assert sum(rating.elo for rating in ratings) == pytest.approx(0, abs=1e-6)
    assert [rating.elo for rating in rate(2, {})] == [0, 0]
