from collections import Counter

import pytest

import tuner
from tests.arenas import HILL, true_gain


def test_a_match_measures_the_true_gain_and_splits_it(hill):
    result = tuner.match(hill, "bot:x=0.5", "bot", games=4000, jobs=1)
    assert result.elo_low < true_gain(x=0.5) < result.elo_high
    assert result.players[0].score + result.players[1].score == pytest.approx(1)
    for grouping in ("seat", "tag:map"):
        parts = [split for split in result.splits if split.by == grouping]
        assert sum(part.games for part in parts) == 4000
        assert sum(part.games * part.score for part in parts) / 4000 == pytest.approx(result.score)


def test_more_players_than_seats_meet_the_first_in_turn(hill):
    result = tuner.match(hill, "bot", "bot:x=0.7", "bot:x=0.1", games=400, jobs=1)
    scores = {split.value: split.score for split in result.splits if split.by == "opponent"}
    assert scores["bot:x=0.7"] < 0.4 < 0.8 < scores["bot:x=0.1"]


@pytest.mark.parametrize(
    ("player", "games", "decision"),
    [("bot:x=0.6", None, "H1"), ("bot:x=0.35", None, "H0"), ("bot:x=0.41", 20, "undecided")],
)
def test_an_sprt_stops_at_the_same_game_for_any_jobs(hill, player, games, decision):
    one, two = (
        tuner.match(hill, player, "bot", games=games, sprt=(0, 20), seed=1, jobs=n) for n in (1, 2)
    )
    assert one == two
    assert one.sprt.decision == decision
    assert one.games < 2000


def test_level_blocks_bring_a_warning_and_an_interval(hill):
    result = tuner.match(hill, "bot", "bot", games=100, jobs=1)
    assert "may be identical" in result.warnings[0]
    assert result.elo_low < result.elo == 0 < result.elo_high


def test_copies_decide_no_sprt_but_a_rout_does(hill):
    arena = hill.with_name("arena.py")
    arena.write_text("def play(seats, seed): return [s['x'] for s in seats]")
    copies = tuner.match(hill, "bot:x=0.9", "bot", sprt=(0, 20), jobs=1)
    assert copies.sprt.decision == "undecided"
    assert "repeat" in copies.warnings[0]
    arena.write_text(
        "def play(seats, seed):\n"
        "    won = (seats[0]['x'] - seats[1]['x'] or seed % 2) > 0\n"
        "    return [int(won), int(not won)]"
    )
    assert tuner.match(hill, "bot:x=0.9", "bot", sprt=(0, 20), jobs=1).sprt.decision == "H1"


def test_a_text_tag_that_differs_in_every_block_groups_nothing(hill):
    hill.with_name("arena.py").write_text(HILL.replace("tags={", 'tags={"title": f"map {seed}", '))
    splits = tuner.match(hill, "bot:x=0.5", "bot", games=40, jobs=1).splits
    assert {split.by for split in splits} == {"opponent", "seat", "tag:map"}


def test_three_players_give_the_same_result_in_any_order_of_naming(hill):
    hill.with_name("arena.py").write_text(
        "def play(seats, seed):  # It pays to sit after the player with the largest x.\n"
        "    return [seats[n - 1]['x'] + seed * (n + 1) % 1009 / 2000 for n in range(3)]"
    )
    hill.write_text(hill.read_text().replace("[game]\n", "[game]\nplayers = 3\n"))
    one, two = (
        tuner.match(hill, "bot:x=0.1", *rest, games=120, seed=1, jobs=1)
        for rest in (["bot", "bot:x=0.9"], ["bot:x=0.9", "bot"])
    )
    assert (one.elo, one.elo_low, one.wins) == (two.elo, two.elo_low, two.wins)


def test_the_pairs_of_a_match_on_two_seats_are_counted(command, hill):
    arena = hill.with_name("arena.py")
    drawn = "    if luck.random() < 0.3:\n        return [0] * len(seats)\n    # Racing"
    arena.write_text(arena.read_text().replace("    # Racing", drawn))
    words = ("match", hill, "bot", "bot:x=0.6", "bot:x=0.5", "--name", "m", "--games", 200)
    ran, halves = command(*words, "--jobs", 1), Counter()
    for game in tuner.results("m").games:
        halves[game.seed, frozenset(game.seats)] += ("lost", "drawn", "won").index(game.result)
    expected = [[*halves.values()].count(total) for total in range(5)]
    assert all(expected) and tuner.load("m").to_dict()["pentanomial"] == expected
    assert str(expected) in " ".join(ran.out.split())
    hill.write_text(hill.read_text().replace("[params]", "players = 3\n[params]"))
    assert tuner.match(hill, "bot", "bot:x=0.6", games=6, jobs=1).pentanomial is None
