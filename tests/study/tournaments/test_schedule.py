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
