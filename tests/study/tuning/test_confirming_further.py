"""`tuner confirm`: more fresh games for a finished study's values."""

import shlex

import pytest

import tuner
from tests.arenas import logged_games
from tests.report.test_reports import stop_after
from tuner.report.next_steps import next_steps

DB = "studies/tuner.db"


def test_the_games_are_added_to_the_verdict_and_none_is_searched(command, hill):
    first = tuner.tune(hill, games=200, confirm=40, jobs=1)
    hill.unlink()
    study = command("confirm", "hill", "--games", 400, "--jobs", 1, "--json").json
    assert study["params"] == first.params and study["games"] == study["budget"] == 600
    assert study["stages"][0] == first.to_dict()["stages"][0]
    games = list(tuner.results("hill").games)
    fresh = [game for game in games if game.purpose == "confirm"]
    assert len({game.seed for game in games}) == 300
    gain = study["confirmation"]
    assert gain["games"] == len(fresh) == sum(part["games"] for part in study["by_tag"]) == 440
    assert gain["score"] == pytest.approx(sum(game.result == "won" for game in fresh) / 440)
    assert gain["confidence"] == 0.9875 and study["verdict"] == "improved"
    assert study["stages"][1]["command"] == "tuner confirm hill --games 400"
    assert tuner.confirm("hill", jobs=1).confirmation.games == 880
    assert tuner.replay("hill", games[-1].id).same


def test_a_later_search_is_judged_on_its_own_games(hill):
    tuner.tune(hill, games=200, jobs=1)
    tuner.confirm("hill", games=100, jobs=1)
    study = tuner.tune(hill, games=500, confirm=60, jobs=1)
    assert study.games == 500 and study.confirmation.games == 60
    assert [stage.searches for stage in study.stages] == [True, False, True]
    assert tuner.confirm("hill", games=20, jobs=1).confirmation.games == 80


def test_the_shares_of_the_gain_outlive_it(hill):
    before = tuner.tune(hill, games=400, jobs=1).measure_importance(200, jobs=1)
    after = tuner.confirm("hill", games=100, jobs=1).importance()
    assert after.to_dict()["games"] == before.to_dict()["games"]
    assert all(param.gain is not None for param in after.params)


@pytest.mark.parametrize("again", ["confirm hill --games 300", "resume hill", "finish hill"])
def test_an_interrupted_one_ends_as_an_unbroken_one(command, hill, monkeypatch, again):
    for db in (DB, "whole.db"):
        tuner.tune(hill, games=100, jobs=1, db=db)
    whole = tuner.confirm("hill", games=300, jobs=1, db="whole.db")
    with monkeypatch.context() as patch:
        stop_after(patch, 0)
        assert command("confirm", "hill", "--games", 300, "--jobs", 1).status == 130
    assert next_steps(tuner.load("hill"))[0].command == "tuner resume hill"
    assert command(*shlex.split(again), "--jobs", 1).status == 0
    assert logged_games(DB) == logged_games("whole.db")
    assert tuner.load("hill").confirmation == whole.confirmation


def test_what_cannot_be_confirmed_is_refused_and_nothing_is_stored(command, hill, monkeypatch):
    tuner.match(hill, "bot", "bot:x=0.5", name="duel", games=4, jobs=1)
    assert "not a study" in command("confirm", "duel").err
    with monkeypatch.context() as patch:
        stop_after(patch, 0)
        command("tune", hill, "--games", 100, "--jobs", 1)
    assert "has no verdict yet" in command("confirm", "hill").err
    tuner.resume("hill", jobs=1)
    for games in (0, -5, 10**10):
        assert command("confirm", "hill", "--games", games).status == 2
    assert len(tuner.load("hill").stages) == 1
