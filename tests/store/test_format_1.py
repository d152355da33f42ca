"""Databases that the first release wrote, with what that release showed for each of their runs.

The files in format_1/ and format_1_unfinished/ stand for what users have stored: never write them
again. shown.json leaves out the warnings, whose wording may change. ended.json is what that
release showed after it had resumed each run to its end.
"""

import json
import shutil
from pathlib import Path

import optuna
import pytest

from tests.arenas import logged_games, query

FIXTURE = Path(__file__).with_name("format_1")
SHOWN = json.loads((FIXTURE / "shown.json").read_text())
UNFINISHED = Path(__file__).with_name("format_1_unfinished")
SHOWN_UNFINISHED = json.loads((UNFINISHED / "shown.json").read_text())
ENDED = json.loads((UNFINISHED / "ended.json").read_text())
DB = ("--db", "tuner.db")


@pytest.fixture
def db(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    return tmp_path / "tuner.db"


@pytest.fixture
def unfinished_db(db):
    shutil.copytree(UNFINISHED, db.parent, dirs_exist_ok=True)
    return db


def swap_level_players(result, first, second):
    """Put two players in their order of entry, where a release let rounding errors decide."""
    rows = result["players"]
    at = [row["name"] for row in rows].index(second)
    assert rows[at + 1]["name"] == first
    assert rows[at]["elo"] == pytest.approx(rows[at + 1]["elo"], rel=0, abs=1e-9)
    rows[at], rows[at + 1] = rows[at + 1], rows[at]


def assert_holds(now, then):
    """A release may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then)


def test_the_fixture_is_in_format_1(db):
    assert query(db, "SELECT value FROM tuner_meta WHERE key = 'format'") == [("1",)]


@pytest.mark.parametrize("name", SHOWN)
def test_each_run_shows_what_it_showed(db, command, name):
    assert_holds(command("show", name, *DB, "--json").json, SHOWN[name])


def test_optuna_and_the_report_open_a_study(db, command):
    trials = optuna.load_study(study_name="extended", storage=f"sqlite:///{db}").trials
    assert sum(trial.user_attrs["games"] for trial in trials) > 300
    assert command("report", "extended", *DB, "-o", "page.html").status == 0
    assert "improved" in Path("page.html").read_text().lower()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("interrupted", ["tune", "hill.toml"]),
        ("extended", ["tune", "hill.toml", "--games", 1000]),
        ("sweep", ["sweep", "hill.toml", "x=0.1,0.5,0.9", "--games", 60]),
        ("league", ["league", "hill.toml", "bot", "bot:risky=true", "bot:x=0.7", "--games", 60]),
        ("greed", ["tune", "greed", "--only", "falloff,lookahead", "--games", 400]),
    ],
)
def test_each_run_goes_on_and_keeps_its_games(db, command, name, words):
    before = logged_games(db)
    result = command(*words, "--name", name, *DB, "--jobs", 1, "--json").json
    if result["kind"] == "study":
        assert result["verdict"] in ("improved", "not_shown", "worse")
        assert 0.95 * result["budget"] <= result["games"] <= result["budget"]
    else:
        assert result["finished"]
        assert 0.95 * 180 <= result["games"] <= 180  # The game drops one seed in 97.
    assert result["games"] > SHOWN[name]["games"]
    assert set(before) < set(logged_games(db))


@pytest.mark.parametrize("name", SHOWN_UNFINISHED)
def test_each_unfinished_run_shows_what_it_showed(unfinished_db, command, name):
    assert_holds(command("show", name, *DB, "--json").json, SHOWN_UNFINISHED[name])


def test_an_unfinished_league_ends_as_it_did_in_its_release(unfinished_db, command):
    before = logged_games(unfinished_db)
    words = ["league", "greed", "gravity", "gravity_tuned", "thief", "--name", "presets"]
    assert_holds(command(*words, *DB, "--jobs", 1, "--json").json, ENDED["presets"])
    assert set(before) < set(logged_games(unfinished_db))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("duel", ["tune", "hill.toml"]),
        ("marked", ["tune", "marked.toml"]),
        ("cmaes", ["tune", "hill.toml", "--only", "x,depth"]),
    ],
)
def test_an_unfinished_study_goes_on_with_other_probes(unfinished_db, command, name, words):
    before = logged_games(unfinished_db)
    result = command(*words, "--name", name, *DB, "--jobs", 1, "--json").json
    assert result["verdict"] in ("improved", "not_shown", "worse")
    assert result["budget"] == ENDED[name]["budget"]
    assert 0.95 * result["budget"] <= result["games"] <= result["budget"]
    assert set(before) < set(logged_games(unfinished_db))
