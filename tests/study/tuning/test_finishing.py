import json
from pathlib import Path

import pytest

import tuner
from tests.arenas import HILL_STUDY, logged_games, query, start, true_gain, wait_for_blocks
from tests.report.test_reports import stop_after
from tuner.study.runs.context import Monitor

DB = "studies/tuner.db"


def interrupted(after, call, *arguments, **options):
    """Run a command up to a Ctrl+C after so many games."""

    def advance(monitor, games):
        monitor.played = getattr(monitor, "played", 0) + games
        if monitor.played >= after:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Monitor, "advance", advance)
        patch.setattr("tuner.engine.runner.MAX_BATCH_GAMES", 20)
        call(*arguments, **options, jobs=1)
    return tuner.load("hill").games


@pytest.mark.parametrize("sampler", ["duel", "tpe", "cmaes"])
def test_it_confirms_what_was_found_without_the_study_file(hill, sampler):
    searched = interrupted(1700, tuner.tune, hill, games=6000, sampler=sampler)
    hill.unlink()
    study = tuner.finish("hill", jobs=1)
    gain = study.confirmation
    assert study.games == study.budget == searched + gain.games
    assert gain.games == pytest.approx(0.15 * study.games, abs=2)
    assert study.verdict == ("improved" if gain.elo_low > 0 else "not_shown")
    assert abs(gain.elo - true_gain(**study.params)) < gain.elo_high - gain.elo_low
    assert query(DB, "SELECT count(*) - count(DISTINCT seed) FROM tuner_blocks") == [(0,)]
    assert tuner.finish("hill") == study


def test_it_ends_the_largest_study_while_another_process_plays_it(hill, command):
    other = start("tune", hill, "--games", 10**9, "--jobs", 1, "--json")
    try:
        wait_for_blocks(Path(DB), 100, other)
        finished = command("finish", "hill", "--confirm", 100, "--json").json
        out, _ = other.communicate(timeout=120)
    finally:
        other.kill()
    assert finished == json.loads(out)
    assert finished["confirmation"]["games"] == 100
    assert finished["games"] == finished["budget"]


def test_a_confirmation_keeps_its_size_once_it_has_begun(hill):
    interrupted(300, tuner.tune, hill, games=6000)
    interrupted(100, tuner.finish, "hill")
    assert tuner.finish("hill", confirm=120, jobs=1).confirmation.games == 200


def test_a_study_that_is_confirming_ends_as_it_would_have(hill):
    unbroken = tuner.tune(hill, games=1000, jobs=1, db="unbroken.db")
    interrupted(900, tuner.tune, hill, games=1000)
    assert tuner.finish("hill", jobs=1) == unbroken
    assert logged_games(DB) == logged_games("unbroken.db")


def test_only_another_budget_searches_on(hill):
    hill.write_text(HILL_STUDY + "[search]\ngames = 6000\n")
    interrupted(300, tuner.tune, hill)
    first = tuner.finish("hill", jobs=1)
    assert tuner.tune(hill, jobs=1) == first
    second = tuner.tune(hill, games=1500, jobs=1)
    assert second.games == 1500
    assert second.stages[0] == first.stages[0]


def test_stages_that_have_not_begun_are_dropped(hill):
    interrupted(100, tuner.tune, hill, games=1000)
    interrupted(100, tuner.tune, hill, games=5000)
    study = tuner.finish("hill", jobs=1)
    assert (len(study.stages), study.confirmation.games) == (1, 150)


@pytest.mark.parametrize("confirm", [0, -5, 2.5, 10**10])
def test_a_bad_size_leaves_the_study_as_it_was(hill, confirm):
    interrupted(100, tuner.tune, hill, games=400)
    with pytest.raises(tuner.InputError, match="--confirm"):
        tuner.finish("hill", confirm=confirm)
    assert tuner.resume("hill", jobs=1).games == 400


def test_a_resumed_study_keeps_its_budget_whatever_its_file_says(hill, monkeypatch):
    hill.write_text(hill.read_text() + "[search]\ngames = 400\n")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, 0)
        tuner.tune(hill, games=100, jobs=1)
    assert tuner.resume("hill", jobs=1).games == 100
