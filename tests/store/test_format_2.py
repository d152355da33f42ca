"""A database of format 2, with what its release showed for each of its runs and versions.

The files in format_2/ stand for what users have stored: never write them again. shown.json leaves
out the warnings, whose wording may change. v1 was saved with 1 in sight.txt, and v2 with 12.
"""

import json
import shutil
from pathlib import Path

import optuna
import pytest

from tests.arenas import logged_games, query
from tests.store.test_format_1 import DB, assert_holds

FIXTURE = Path(__file__).with_name("format_2")
SHOWN = json.loads((FIXTURE / "shown.json").read_text())
PLAYED = [name for name, run in SHOWN.items() if run["kind"] != "version"]


@pytest.fixture
def db(tmp_path):
    """The database and the referee, without the study file or the bot's files."""
    shutil.copy(FIXTURE / "range.sh", tmp_path)
    return Path(shutil.copy(FIXTURE / "tuner.db", tmp_path))


def test_each_run_shows_what_it_showed_and_reading_changes_nothing(db, command):
    assert query(db, "SELECT value FROM tuner_meta WHERE key = 'format'") == [("2",)]
    for name, shown in SHOWN.items():
        assert_holds(command("show", name, *DB, "--json").json, shown)
    assert db.read_bytes() == (FIXTURE / "tuner.db").read_bytes()


@pytest.mark.parametrize("name", PLAYED)
def test_each_runs_games_are_listed_and_replay_from_its_frozen_code(db, command, name):
    games = command("results", name, *DB, "--json").json["games"]
    assert sum(game["purpose"] != "shares" for game in games) == SHOWN[name]["games"]
    assert command("replay", name, games[-1]["id"], *DB, "--json").json["same"]


@pytest.mark.parametrize(
    ("name", "sight", "draw"), [("v1", 1, 30), ("v2", 12, 30), ("finished", 1, 51)]
)
def test_frozen_files_are_restored(db, command, name, sight, draw):
    assert command("restore", name, "bow", *DB).status == 0
    assert Path("bow/sight.txt").read_text() == f"{sight}\n"
    assert Path("bow/archer.sh").read_text().startswith(f"DRAW={draw} # tune")


def test_the_finished_study_keeps_its_trials_and_its_shares(db, command):
    trials = optuna.load_study(study_name="finished", storage=f"sqlite:///{db}").trials
    assert sum(trial.user_attrs["games"] for trial in trials) == 100
    found = command("importance", "finished", "--games", 0, *DB, "--json").json
    assert (found["games"], found["shares"][0]["params"]) == (40, ["DRAW"])


def test_the_unfinished_study_goes_on_to_its_verdict(db, command):
    before = logged_games(db)
    study = command("resume", "unfinished", *DB, "--jobs", 1, "--json").json
    assert study["verdict"] is not None and study["games"] == study["budget"] == 60
    assert set(before) < set(logged_games(db))


def test_the_ladder_goes_on_with_the_same_players(db, command, tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    ladder = command("ladder", "archery.toml", "--games", 4, *DB, "--jobs", 1, "--json").json
    assert (ladder["games"], ladder["anchor"]) == (44, "v1")
    assert {(own["name"], own["id"], own["retired"]) for own in ladder["players"]} == {
        (own["name"], own["id"], False) for own in SHOWN["ladder"]["players"]
    }
