"""A database of format 2 in which a run of each kind was interrupted.

The files in format_2_unfinished/ stand for what users have stored: never write them again.
shown.json is what that release showed, and ended.json what it showed after resuming each run.
Both leave out the warnings, whose wording may change. `onward` started from the values of `first`.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.arenas import logged_games, query
from tests.store.test_format_1 import DB, assert_holds, swap_level_players

FIXTURE = Path(__file__).with_name("format_2_unfinished")
SHOWN = json.loads((FIXTURE / "shown.json").read_text())
ENDED = json.loads((FIXTURE / "ended.json").read_text())
swap_level_players(ENDED["league"], "bot", "veteran")
COMMANDS = {
    "sprt": ["match", "curling.toml", "@v2", "@v1", "--sprt", "0,60"],
    "sweep": ["sweep", "curling.toml", "WEIGHT=20,50,80"],
    "league": ["league", "curling.toml", "bot", "@v1", "veteran"],
}


@pytest.fixture
def db(tmp_path):
    """The database and the referee, without the study file or the bots' files."""
    shutil.copy(FIXTURE / "pitch.sh", tmp_path)
    return Path(shutil.copy(FIXTURE / "tuner.db", tmp_path))


def resume(command, db, name):
    before = logged_games(db)
    result = command("resume", name, *DB, "--jobs", 1, "--json").json
    assert set(before) < set(logged_games(db))
    return result


def test_each_run_shows_what_it_showed(db, command):
    assert query(db, "SELECT value FROM tuner_meta WHERE key = 'format'") == [("2",)]
    for name, shown in SHOWN.items():
        assert_holds(command("show", name, *DB, "--json").json, shown)


@pytest.mark.parametrize("name", ENDED)
def test_each_runs_last_game_replays(db, command, name):
    games = command("results", name, *DB, "--json").json["games"]
    assert len(games) == SHOWN[name]["games"]
    assert command("replay", name, games[-1]["id"], *DB, "--json").json["same"]


@pytest.mark.parametrize("name", ["sprt", "sweep", "league", "ladder"])
def test_a_resumed_tournament_ends_as_it_did_in_its_release(db, command, name):
    assert_holds(resume(command, db, name), ENDED[name])


@pytest.mark.parametrize("name", COMMANDS)
def test_the_same_command_resumes_too(db, command, name):
    shutil.copytree(FIXTURE, db.parent, dirs_exist_ok=True)
    result = command(*COMMANDS[name], "--name", name, *DB, "--jobs", 1, "--json").json
    assert_holds(result, ENDED[name])


def test_a_study_that_started_from_another_goes_on(db, command):
    """The search may change, so only the plan is compared."""
    study = resume(command, db, "onward")
    assert study["verdict"] is not None and study["games"] == study["budget"] == 100
    assert "--from @first" in study["stages"][0]["command"]


def test_a_timed_study_goes_on_to_its_verdict(db, command):
    study = resume(command, db, "timed")
    assert study["verdict"] is not None and study["games"] > SHOWN["timed"]["games"]


def test_the_ladder_keeps_its_players_and_their_games(db, command):
    shutil.copytree(FIXTURE, db.parent, dirs_exist_ok=True)
    ladder = command("ladder", "curling.toml", "--games", 0, *DB, "--json").json
    then = {player["name"]: player for player in SHOWN["ladder"]["players"]}
    assert {player["name"] for player in ladder["players"]} == {"v1", "v2", "veteran"}
    for player in ladder["players"]:
        assert (player["id"], player["retired"]) == (then[player["name"]]["id"], False)
        assert player["games"] >= then[player["name"]]["games"]
