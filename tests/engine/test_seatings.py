from collections import Counter
from itertools import pairwise

import pytest

from tuner.core.matchups import MAX_SEED
from tuner.engine.seatings import balanced, block_scores, duels, game_score, mixed
from tuner.engine.seeds import Seeds


def spelled(seatings):
    return {"".join("ABCD"[player] for player in seating) for seating in seatings}


def test_the_seatings_of_small_tables():
    assert spelled(balanced([0, 1], [2])) == {"AB", "BA"}
    assert spelled(balanced([0, 1, 2], [3])) == {"ABC", "BCA", "CAB"}
    assert spelled(balanced([0, 1], [3])) == {"AAB", "ABA", "BAA", "ABB", "BBA", "BAB"}
    assert spelled(duels([0, 1], [2], [2])) == {"AC", "CA", "BC", "CB"}


@pytest.mark.parametrize("seats", range(2, 9))
def test_every_player_has_every_seat_equally_often(seats):
    for players in range(2, seats + 1):
        seatings = balanced(range(players), [seats])
        counts = Counter(pair for seating in seatings for pair in enumerate(seating))
        assert len(counts) == seats * players
        assert len(set(counts.values())) == 1
        assert len(set(seatings)) == len(seatings)


def test_a_players_own_copies_do_not_count():
    # A holds first and last place: it beats B once and loses to B once.
    assert game_score((0, 0, 1), (0, 2, 1), 0) == 0.5
    assert game_score((0, 0, 1), (0, 1, 2), 0) == 1
    assert game_score((0, 1, 2), (1, 1, 0), 0) == 0.25


def test_a_block_scores_each_player_over_its_own_games():
    seatings = ((0, 2), (2, 0), (1, 2), (2, 1))
    assert block_scores(seatings, ((0, 1), (0, 0), (1, 0), (0, 1))) == (0.75, 0, 0.625)


def test_seeds_never_repeat_and_stay_in_range():
    seeds = Seeds("key")
    drawn = [seeds[place] for place in (*range(100_000), *range(MAX_SEED - 1000, MAX_SEED))]
    assert len(set(drawn)) == len(drawn)
    assert min(drawn) >= 1
    assert max(drawn) <= MAX_SEED
    assert sum(seed % 2 for seed in drawn) / len(drawn) == pytest.approx(0.5, abs=0.01)
    assert not set(drawn[:100]) & {Seeds("other")[place] for place in range(100)}


@pytest.mark.parametrize("openings", [1, 2, 7, 256, 1000])
def test_seeds_use_a_whole_book_before_any_opening_again(openings):
    seeds = Seeds("key").for_book(openings)
    drawn = [seeds[place] for place in range(2 * openings)]
    assert len(set(drawn)) == len(drawn)
    assert all(1 <= seed <= MAX_SEED for seed in (*drawn, seeds[MAX_SEED - 1]))
    for lap in (drawn[:openings], drawn[openings:]):
        assert sorted(seed % openings for seed in lap) == list(range(openings))


def test_two_runs_share_only_the_openings_that_chance_gives_them():
    first, second = (
        {Seeds(key).for_book(10_000)[place] % 10_000 for place in range(500)} for key in "ab"
    )
    assert 10 <= len(first & second) <= 45  # 25 are expected.


def test_the_user_is_told_once_when_the_book_runs_out(caplog):
    seeds = Seeds("key").for_book(5)
    assert all(seeds[place] for place in (*range(5), MAX_SEED - 1))
    assert not caplog.messages
    assert all(seeds[place] for place in range(5, 20))
    assert len(caplog.messages) == 1
    assert "run out after 5 openings" in caplog.text


@pytest.mark.parametrize("seats", range(3, 9))
def test_different_players_are_seated_alike_however_they_are_named(seats):
    for players in range(3, seats + 1):
        names = "ABCDEFGH"[:players]
        rows = [
            sorted("".join(order[player] for player in row) for row in mixed(order, seats))
            for order in (names, names[0] + names[:0:-1], names[1:] + names[0])
        ]
        assert rows[0] == rows[1] == rows[2]
        places = Counter(pair for row in rows[0] for pair in enumerate(row))
        assert len(places) == seats * players
        assert len(set(places.values())) == 1
    follows = Counter(pair for row in rows[0] for pair in pairwise(row))
    assert len(follows) == seats * (seats - 1)
    assert len(set(follows.values())) == 1
