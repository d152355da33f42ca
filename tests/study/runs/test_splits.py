import random

from tuner.study.runs.splits import splits_of

SEATINGS = ((0, 1), (1, 0))
WINS, LOSSES = ((0, 1), (1, 0)), ((1, 0), (0, 1))


def tagged(*values, name="map"):
    return tuple(((name, str(value)),) for value in values)


def by_tag(outcomes):
    return [split for split in splits_of("AB", SEATINGS, outcomes) if split.by.startswith("tag")]


def test_a_tag_that_cuts_through_blocks_has_honest_intervals():
    rng, splits = random.Random(1), []
    for _ in range(20):
        blocks = []
        for _ in range(1500):  # The map decides both games, and the tag says nothing of it.
            value = rng.randrange(25)
            other = rng.randrange(25) if rng.random() < 0.1 else value
            blocks.append((rng.choice([WINS, LOSSES]), tagged(value, other), 1))
        splits += by_tag(blocks)
    missed = sum(not split.elo_low < 0 < split.elo_high for split in splits)
    assert 0.02 < missed / len(splits) < 0.075
    assert sum(split.games for split in splits) == 20 * 3000


def test_a_tag_that_tells_the_ending_is_marked_and_a_perfect_score_is_unbounded():
    endings = [(WINS, "won", "won"), (LOSSES, "lost", "lost"), ((WINS[0],) * 2, "won", "lost")]
    lost, won = by_tag([(ranks, tagged(*own, name="end"), 50) for ranks, *own in endings])
    assert won.label == "end (may follow the result)"
    assert (won.games, won.score, won.elo_high) == (150, 1, None)
    assert (lost.score, lost.elo_low) == (0, None)


def test_a_tag_of_the_map_is_not_marked():
    splits = by_tag([(WINS, tagged(1, 1), 50), (LOSSES, tagged(2, 2), 50)])
    assert [split.label for split in splits] == ["map", "map"]
