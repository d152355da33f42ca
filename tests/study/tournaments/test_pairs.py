"""Sweeps and leagues."""

import pytest

import tuner
from tests.arenas import HILL, HILL_STUDY, logged_games, true_gain
from tuner.study.runs.context import Monitor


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


def test_a_sweep_resumes_extends_and_keeps_its_code(hill, monkeypatch):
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
    hill.with_name("arena.py").write_text(HILL + "\nplay = None")
    assert [row.games for row in sweep(games=600).rows] == [600, 600]


@pytest.fixture
def breaking(hill):
    """The hill, with a game that raises whenever a player has x = 0.3."""
    check = "    assert all(seat['x'] != 0.3 for seat in seats), 'no such x'\n    luck ="
    hill.with_name("arena.py").write_text(HILL.replace("    luck =", check))
    return hill


@pytest.mark.parametrize("games", [2, 40])
def test_a_sweep_names_a_value_that_breaks_the_game_and_plays_the_others(breaking, games):
    sweep = tuner.sweep(breaking, {"x": [0.2, 0.3, 0.5, 0.7]}, games=games, jobs=1)
    assert sweep.finished and [row.games for row in sweep.rows] == [games, 0, games, games]
    assert not sweep.rows[1].near_best
    assert "kept failing with x=0.3," in sweep.warnings[0]
    assert "no such x" in sweep.failures[0].reason
    assert sweep.report("sweep.html").exists()
    assert not any(len(set(line.get_xdata())) > 2 for line in sweep.plot().lines)


def test_a_league_goes_on_without_a_player_that_breaks_the_game(breaking):
    others = ("bot:x=0.1", "bot:x=0.7", "bot")
    league = tuner.league(breaking, "bot:x=0.3", *others, games=200, jobs=1)
    *rated, broken = league.players
    assert (broken.name, broken.games, broken.elo_low) == ("bot:x=0.3", 0, None)
    assert "kept failing with bot:x=0.3," in league.warnings[0]
    assert [player.name for player in rated] == ["bot:x=0.7", "bot", "bot:x=0.1"]
    assert sum(player.elo for player in rated) == pytest.approx(0, abs=1)
    assert 0 < rated[0].elo_low < rated[0].elo_high < 400
    assert league.report("league.html").exists()


def test_a_sweep_in_which_every_value_breaks_the_game_fails(breaking):
    with pytest.raises(tuner.RunError, match=r"kept failing with x=0\.3"):
        tuner.sweep(breaking, {"x": [0.3]}, games=40, jobs=1)
