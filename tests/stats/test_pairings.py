from itertools import combinations

import pytest

from tuner.stats.elo import score_of
from tuner.stats.pairings import choose_pairs, round_blocks
from tuner.stats.sample import Sample


def round_robin(elos, blocks):
    wins = {
        (a, b): round(blocks * score_of(elos[a] - elos[b]))
        for a, b in combinations(range(len(elos)), 2)
    }
    return {pair: Sample.from_histogram({1: n, 0: blocks - n}, 2) for pair, n in wins.items()}


def test_a_newcomer_gets_the_games():
    chosen = choose_pairs(7, round_robin([0, 30, 60, 90, 120, 200], 200), range(7), 100, 2)
    assert sum(chosen.values()) == 100
    assert all(6 in pair for pair in chosen)


def test_a_close_race_for_first_gets_more_than_one_for_last():
    chosen = choose_pairs(6, round_robin([200, 198, 100, 100, 2, 0], 200), range(6), 1000, 2)
    assert chosen[0, 1] == max(chosen.values()) > 2 * chosen.get((4, 5), 0)


def test_retired_players_and_barred_pairs_get_no_game():
    assert set(choose_pairs(4, {}, [0, 2, 3], 50, 2, {(2, 3)})) == {(0, 2), (0, 3)}
    assert choose_pairs(2, {}, [0, 1], 50, 2, {(0, 1)}) == {}


def test_rounds_spend_the_budget_exactly_and_are_few():
    sizes = []
    while blocks := round_blocks(500_001, sum(sizes), 2):
        sizes.append(blocks)
    assert sum(sizes) == 500_001
    assert sizes[0] == 32
    assert len(sizes) < 25


@pytest.mark.parametrize("elos", [[9000, 100, 50, 0], [100, 50, 0, -9000], [9050, 9000, 50, 0]])
def test_a_gulf_that_no_games_can_measure_does_not_take_them_all(elos):
    chosen = choose_pairs(4, round_robin(elos, 100), range(4), 500, 2)
    assert sum(n for (a, b), n in chosen.items() if abs(elos[a] - elos[b]) > 1000) < 250


@pytest.mark.parametrize("wins", [0, 1, 6])
def test_a_newcomer_that_is_surely_far_behind_gets_no_more_games(wins):
    results = round_robin([0, 70, 140, 142], 600)
    results[0, 4] = Sample.from_histogram({0: wins, 1: 150 - wins}, 2)
    chosen = choose_pairs(5, results, range(5), 500, 2)
    assert not any(4 in pair for pair in chosen)
    assert chosen[2, 3] == max(chosen.values())


def test_losses_to_the_strongest_do_not_show_that_a_newcomer_is_far_behind_the_weakest():
    results = round_robin([0, 200, 400, 600, 800], 2000)
    results[4, 5] = Sample.from_histogram({1: 150}, 2)
    assert any(5 in pair for pair in choose_pairs(6, results, range(6), 100, 2))


def test_a_wide_gap_is_still_measured_if_it_leads_to_the_anchor_or_is_all_that_is_left():
    results = round_robin([0, 10], 5000) | {(0, 2): Sample.from_histogram({1: 190, 0: 10}, 2)}
    assert set(choose_pairs(3, results, range(3), 100, 2)) == {(0, 1)}
    assert any(2 in pair for pair in choose_pairs(3, results, range(3), 100, 2, anchor=2))
    assert choose_pairs(3, results, [0, 2], 100, 2) == {(0, 2): 100}


def test_nothing_is_played_where_one_of_two_players_never_scores():
    assert choose_pairs(2, {(0, 1): Sample.from_histogram({1: 200}, 2)}, [0, 1], 100, 2) == {}
