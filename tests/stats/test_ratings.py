from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from tuner.stats.elo import estimate, score_of
from tuner.stats.ratings import fit, strongest_first
from tuner.stats.sample import Sample


def rate(players, results):
    return fit(players, results).ratings()


def test_two_players_share_their_match_result():
    sample = Sample.from_counts([50, 287, 610, 387, 73])
    first, second = rate(2, {(0, 1): sample})
    match = estimate(sample)
    assert first.elo == pytest.approx(-second.elo)
    assert 2 * first.elo == pytest.approx(match.elo, abs=0.05)
    assert 2 * first.elo_low == pytest.approx(match.elo_low, abs=0.1)


@pytest.mark.parametrize("wins", range(51, 60))
def test_level_players_stay_in_their_order_of_entry(wins):
    even, ahead = Sample.from_counts([50, 0, 50]), Sample.from_counts([100 - wins, 0, wins])
    results = {(a, b): ahead if b == 4 else even for a, b in combinations(range(5), 2)}
    ratings = rate(5, results)
    assert sorted(range(5), key=lambda at: strongest_first(ratings[at].elo)) == [0, 1, 2, 3, 4]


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


def test_a_perfect_score_has_no_upper_bound_and_leaves_the_others_as_they_were():
    rest = {(1, 2): Sample.from_counts([100, 0, 300]), (2, 3): Sample.from_counts([100, 0, 300])}
    sweeps = {(0, other): Sample.from_counts([0, 0, 400]) for other in (1, 2, 3)}
    top, *others = rate(4, rest | sweeps)
    alone = rate(3, {(a - 1, b - 1): sample for (a, b), sample in rest.items()})
    assert top.elo_high is None
    assert others[0].elo + 500 < top.elo_low < top.elo < 2000
    assert top.elo + sum(rating.elo for rating in others) == pytest.approx(0, abs=1e-6)
    for rating, own in zip(others, alone, strict=True):
        assert rating.elo - others[1].elo == pytest.approx(own.elo, abs=3)
        assert rating.elo_high - rating.elo == pytest.approx(own.elo_high - own.elo, abs=1)


def test_a_group_that_never_lost_to_the_rest_has_no_upper_bound_either():
    even, sweep = Sample.from_counts([50, 0, 50]), Sample.from_counts([0, 0, 100])
    results = {(0, 1): even, (1, 2): sweep, (2, 3): even, (3, 4): even, (4, 5): sweep}
    ends = [
        (r.elo_low is not None, r.elo_high is not None) for r in fit(7, results, True).ratings()
    ]
    assert ends == [*[(True, False)] * 2, *[(True, True)] * 3, (False, True), (False, False)]
    assert [rating.elo for rating in rate(2, {})] == [0, 0]


def test_an_anchor_gives_the_interval_of_a_match_against_it():
    sample = Sample.from_counts([50, 287, 610, 387, 73])
    first, anchor, last = fit(3, {(0, 1): sample, (1, 2): sample}, is_sparse=True).ratings(1)
    match = estimate(sample)
    assert (anchor.elo, anchor.elo_low, anchor.elo_high) == (0, 0, 0)
    assert (first.elo_low, first.elo_high) == pytest.approx(
        (match.elo_low, match.elo_high), abs=0.1
    )
    assert last.elo_high == pytest.approx(-match.elo_low, abs=0.1)


def test_the_chance_of_being_best_of_two_is_the_likelihood_of_superiority():
    sample = Sample.from_counts([50, 287, 610, 300, 63])
    chances = fit(2, {(0, 1): sample}, is_sparse=True).chances_of_best([0, 1])
    assert chances == pytest.approx([estimate(sample).los, 1 - estimate(sample).los], abs=0.01)


def test_many_thin_pairings_do_not_shrink_a_sparse_fit():
    rng, truth = np.random.default_rng(5), np.linspace(300, -300, 40)
    results = {
        (a, b): Sample.from_histogram({rng.binomial(2, score_of(truth[a] - truth[b])) / 2: 1}, 2)
        for a, b in combinations(range(40), 2)
    }
    elos = [rating.elo for rating in fit(40, results, is_sparse=True).ratings()]
    assert np.polyfit(truth, elos, 1)[0] == pytest.approx(1, abs=0.1)
