import tuner


def test_neither_a_clock_in_a_tag_nor_one_more_block_hides_copies(hill):
    hill.with_name("arena.py").write_text(
        "import time, tuner\n"
        "def play(seats, seed):\n"
        "    return tuner.Outcome([s['x'] for s in seats], tags={'clock': time.time_ns()})"
    )
    assert tuner.match(hill, "bot:x=0.9", "bot", games=200, jobs=1).elo_low < 0
    for games in (200, 202):
        assert tuner.sweep(hill, {"x": [0.9]}, games=games, jobs=1).rows[0].elo_low < 0


SORE_LOSER = """
import random
def play(seats, seed):
    luck = random.Random(f"{seed} {seats}")
    loser = luck.randrange(2)
    assert seats[loser]["x"] != 0.9 or luck.random() > 0.2
    return [int(seat != loser) for seat in range(2)]
"""


def test_dropping_ones_own_losses_buys_no_gain(hill):
    hill.with_name("arena.py").write_text(SORE_LOSER)
    options = {"games": 2000, "jobs": 1}
    match = tuner.match(hill, "bot:x=0.9", "bot", sprt=(0, 10), **options)
    assert match.elo_low < 0 < 20 < match.elo
    assert match.sprt.decision == "undecided"
    assert all(row.near_best for row in tuner.sweep(hill, {"x": [0.5, 0.9]}, **options).rows)
    leader = tuner.league(hill, "bot", "bot:x=0.9", **options).players[0]
    assert leader.elo_low < 0 < leader.elo
