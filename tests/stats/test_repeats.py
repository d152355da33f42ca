import random

import pytest

from tuner.stats.repeats import distinct_places, find_pattern


def fine(rng):
    return (rng.randrange(1000), rng.randrange(1000))


def three_outcomes(rng):
    return rng.choice([(1, 0), (0.5, 0.5), (0, 1)])


def block(game, deal):
    return tuple(game(random.Random(f"{deal} {seating}")) for seating in range(2))


def counted(ending_of, blocks, trial=0):
    seeds = random.Random(trial).sample(range(1, 2**31), blocks)
    endings = [ending_of(seed, place) for place, seed in enumerate(seeds)]
    return [seeds[place] for place in distinct_places(find_pattern(seeds, endings), seeds, endings)]


@pytest.mark.parametrize("game", [fine, three_outcomes])
@pytest.mark.parametrize(("size", "blocks"), [(3, 60), (10, 60), (100, 150), (700, 900)])
def test_a_book_by_remainder_counts_each_opening_once(game, size, blocks):
    kept = counted(lambda seed, _: block(game, seed % size), blocks)
    everything = counted(lambda seed, _: block(fine, seed), blocks)
    assert sorted(seed % size for seed in kept) == sorted({seed % size for seed in everything})


@pytest.mark.parametrize(
    ("size", "blocks"),
    [(2, 20), (3, 500), (4, 40), (4, 500), (10, 60), (100, 75), (100, 900), (3000, 900)],
)
def test_fine_scores_show_a_book_however_the_seed_picks_from_it(size, blocks):
    def opening(seed):
        return random.Random(seed).randrange(size)

    kept = counted(lambda seed, _: block(fine, opening(seed)), blocks)
    everything = counted(lambda seed, _: block(fine, seed), blocks)
    assert sorted(map(opening, kept)) == sorted(set(map(opening, everything)))


def test_an_ending_that_many_openings_share_keeps_its_weight():
    def ending(seed, _):
        opening = random.Random(seed).randrange(100)
        return ((1000, 0), (0, 1000)) if opening < 40 else block(fine, opening)

    assert 90 <= len(counted(ending, 1000)) <= 110


def test_a_clock_counts_each_deal_once():
    assert len(counted(lambda _, place: block(fine, place // 40), 200)) == 5
    assert 40 <= len(counted(lambda _, place: block(three_outcomes, place // 10), 500)) <= 60


def same_deal(game):
    """Both games of a block have the same luck, and the first player a small bonus."""

    def ending(rng):
        a, b = game(rng)
        return (a + 1, b), (a, b + 1)

    return ending


def apart(game):
    return lambda rng: (game(rng), game(rng))


POINTS = [(100, 20), (50, 50), (20, 100)]
COARSE = {
    "three outcomes": apart(three_outcomes),
    "a rout": apart(lambda rng: (1, 0) if rng.random() < 0.97 else (0, 1)),
    "dice": apart(lambda rng: (rng.randrange(4), rng.randrange(4))),
    "shared dice": same_deal(lambda rng: (rng.randrange(10), rng.randrange(10))),
    "shared large dice": same_deal(lambda rng: (rng.randrange(60), rng.randrange(60))),
    "shared zero sum": same_deal(lambda rng: (own := rng.randrange(300), 300 - own)),
    "knock-outs": apart(lambda rng: three_outcomes(rng) if rng.random() < 0.5 else fine(rng)),
    "the seed picks the winner": lambda rng: (points := rng.choice(POINTS), points[::-1]),
    "wins and draws": lambda rng: (points := rng.choice(POINTS[:2]), points[::-1]),
    "places of five": lambda rng: (tuple(rng.sample(range(5), 5)),) * 2,
}


@pytest.mark.parametrize("name", COARSE)
def test_different_games_all_count_however_coarse_their_scores(name):
    for trial, blocks in enumerate([8, 15, 30, 60, 120, 250, 500] * 2):
        kept = counted(lambda seed, _: COARSE[name](random.Random(seed)), blocks, trial)
        assert len(kept) == blocks
