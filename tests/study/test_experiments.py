"""Matches, sweeps and leagues, on a game with known strengths."""

import pytest

import tuner
from tests.arenas import HILL, HILL_STUDY, logged_games, true_gain
from tuner.study.runs.logged_play import Monitor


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
    one, two = (tuner.match(hill, player, "bot", games=games, sprt=(0, 20), jobs=n) for n in (1, 2))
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


def test_a_sweep_traces_the_hill(hill):
    sweep = tuner.sweep(hill, {"x": "0.1:0.7:0.2"}, games=2000, jobs=1)
    assert sweep.axes == {"x": [0.1, 0.3, 0.5, 0.7]}
    for row in sweep.rows:
        assert row.elo == pytest.approx(true_gain(**row.params), abs=40)
    assert [row.near_best for row in sweep.rows] == [False, False, False, True]
    twins = tuner.sweep(hill, {"x": [0.65, 0.75], "y": [0.4, 1.0]}, games=1000, jobs=1)
    assert [row.near_best for row in twins.rows] == [True, False, True, False]


def test_a_league_rates_the_players_at_a_table_of_any_size(hill):
    players = {f"bot:x={x}": true_gain(x=x) for x in (0.7, 0.5, 0.3)}
    mean = sum(players.values()) / 3
    for seats in (2, 3):
        hill.write_text(HILL_STUDY.replace("[game]", f"[game]\nplayers = {seats}"))
        league = tuner.league(hill, *reversed(players), games=1200, jobs=1, db=":memory:")
        assert [(p.name, p.games) for p in league.players] == [(name, 2400) for name in players]
        for standing in league.players:
            assert standing.elo == pytest.approx(players[standing.name] - mean, abs=20)


def test_a_sweep_resumes_extends_and_refuses_a_changed_game(hill, monkeypatch):
    def sweep(**options):
        return tuner.sweep(hill, {"x": [0.3, 0.6]}, jobs=1, **options)

    def interrupt(monitor, games):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Monitor, "advance", interrupt)
        sweep(games=200)
    assert not tuner.load("hill").finished
    assert sweep() == sweep(games=200, db="unbroken.db")
    assert logged_games("studies/tuner.db") == logged_games("unbroken.db")
    assert [row.games for row in sweep(games=500).rows] == [500, 500]
    hill.with_name("arena.py").write_text(HILL + "\n# Changed.")
    with pytest.raises(tuner.InputError, match=r"arena\.py"):
        sweep()


def test_runs_without_names_keep_out_of_each_others_way(hill):
    def names():
        return [
            tuner.tune(hill, games=100, jobs=1).name,
            tuner.sweep(hill, {"x": [0.3]}, games=10, jobs=1).name,
            tuner.sweep(hill, {"x": [0.5]}, games=10, jobs=1).name,
            tuner.league(hill, "bot", "@hill", games=10, jobs=1).name,
        ]

    assert names() == names() == ["hill", "hill-x", "hill-x-2", "hill-league"]


def test_a_name_that_a_sweep_took_first_still_finds_the_study(hill, command):
    tuner.sweep(hill, {"x": [0.3]}, games=10, jobs=1)
    study = tuner.tune(hill, games=100, jobs=1)
    assert study.name == "hill-study"
    assert command("export", "hill").json == study.params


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


def test_neither_a_clock_in_a_tag_nor_one_more_block_hides_copies(hill):
    hill.with_name("arena.py").write_text(
        "import time, tuner\n"
        "def play(seats, seed):\n"
        "    return tuner.Outcome([s['x'] for s in seats], tags={'clock': time.time_ns()})"
    )
    assert tuner.match(hill, "bot:x=0.9", "bot", games=200, jobs=1).elo_low < 0
    for games in (200, 202):
        assert tuner.sweep(hill, {"x": [0.9]}, games=games, jobs=1).rows[0].elo_low < 0


def test_a_tag_that_differs_in_every_block_groups_nothing(hill):
    hill.with_name("arena.py").write_text(HILL.replace("tags={", 'tags={"turns": seed % 997, '))
    splits = tuner.match(hill, "bot:x=0.5", "bot", games=40, jobs=1).splits
    assert {split.by for split in splits} == {"opponent", "seat", "tag:map"}
