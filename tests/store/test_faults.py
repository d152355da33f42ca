"""Whatever goes wrong, the database stays whole and the same command goes on."""

import json
import os
import random
import resource
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import optuna
import pytest

import tuner
from tests.arenas import logged_blocks, logged_games, query, start, wait_for_blocks
from tuner.store.database import Database

DB = Path("runs.db")
SLOWED = os.environ | {"HILL_PAUSE": "0.001"}


def tune_words(hill, games):
    return ("tune", hill, "--games", games, "--jobs", 1, "--db", DB, "--json")


def assert_ends_as_if_unbroken(hill, games):
    assert query(DB, "PRAGMA integrity_check") == [("ok",)]
    resumed = tuner.tune(hill, games=games, jobs=1, db=DB)
    unbroken = tuner.tune(hill, games=games, jobs=1, db="unbroken.db")
    assert resumed == unbroken
    assert resumed.games == games
    assert logged_games(DB) == logged_games("unbroken.db")
    assert resumed.to_frame().equals(unbroken.to_frame())


def test_twenty_kills_at_random_moments(hill):
    luck = random.Random(5)
    for kill in range(20):
        run = start(*tune_words(hill, 8000), env=SLOWED)
        if kill < 2:  # While the file and its tables are being made.
            while not DB.exists():
                time.sleep(0.001)
        else:
            wait_for_blocks(DB, kill * 180, run)
        time.sleep(luck.uniform(0, 0.1))
        run.kill()
        run.communicate()
        assert run.returncode == -signal.SIGKILL
    assert_ends_as_if_unbroken(hill, 8000)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_exits_130_and_keeps_the_games(hill, how):
    run = start(*tune_words(hill, 6000), env=SLOWED)
    wait_for_blocks(DB, 100, run)
    with pytest.raises(tuner.InputError, match="already running"):
        tuner.tune(hill, games=6000, jobs=1, db=DB)
    run.send_signal(how)
    out, err = run.communicate()
    assert (run.returncode, out) == (130, "")
    assert "resumes" in err
    assert "Traceback" not in err
    unfinished = tuner.load("hill", db=DB)
    assert (unfinished.verdict, unfinished.confirmation) == (None, None)
    assert 200 <= unfinished.games < 6000
    assert_ends_as_if_unbroken(hill, 6000)


def test_several_runs_create_one_database_at_once(hill):
    runs = [start(*tune_words(hill, 200), "--name", name) for name in "abc"]
    outputs = [run.communicate() for run in runs]
    assert [run.returncode for run in runs] == [0, 0, 0], outputs
    assert len({json.dumps(json.loads(out)["params"]) for out, _ in outputs}) == 1
    assert sorted(optuna.get_all_study_names(f"sqlite:///{DB}")) == ["a", "b", "c"]
    assert query(DB, "PRAGMA journal_mode") == [("wal",)]


def test_a_reader_that_holds_a_transaction_open_blocks_nothing(hill):
    tuner.tune(hill, games=200, jobs=1, db=DB)
    with closing(sqlite3.connect(DB)) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM tuner_blocks").fetchone() == (100,)
        assert tuner.tune(hill, games=600, jobs=1, db=DB).games == 600
        assert reader.execute("SELECT count(*) FROM tuner_blocks").fetchone() == (100,)


def test_a_file_that_cannot_grow_fails_the_run_and_keeps_its_games(hill):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    run = start(*tune_words(hill, 6000), preexec_fn=limit_file_size)
    _, err = run.communicate()
    assert run.returncode == 1
    assert "free some space" in err
    assert "Traceback" not in err
    assert logged_blocks(DB) > 0
    assert_ends_as_if_unbroken(hill, 6000)


def test_a_full_disk_is_named(hill, monkeypatch):
    connect = Database._connect

    def connect_to_a_small_disk(database, mode):
        connection = connect(database, mode)
        connection.execute("PRAGMA max_page_count = 70")
        return connection

    with monkeypatch.context() as patch, pytest.raises(tuner.RunError, match="disk is full"):
        patch.setattr(Database, "_connect", connect_to_a_small_disk)
        tuner.tune(hill, games=6000, jobs=1, db=DB)
    assert_ends_as_if_unbroken(hill, 6000)


def make_text(hill):
    DB.write_text("my notes\n" * 100)


def make_foreign(hill):
    query(DB, "CREATE TABLE customers (name TEXT)")


def make_newer(hill):
    tuner.tune(hill, games=200, jobs=1, db=DB)
    query(DB, "UPDATE tuner_meta SET value = '4' WHERE key = 'format'")


def make_truncated(hill):
    tuner.tune(hill, games=200, jobs=1, db=DB)
    DB.write_bytes(DB.read_bytes()[:50_000])


def make_overwritten(hill):
    tuner.tune(hill, games=200, jobs=1, db=DB)
    [(page,)] = query(DB, "SELECT rootpage FROM sqlite_master WHERE name = 'tuner_blocks'")
    with DB.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (make_text, "not a tuner database"),
        (make_foreign, "another program's database"),
        (make_newer, "newer release"),
        (make_truncated, "damaged"),
        (make_overwritten, "damaged"),
    ],
)
def test_a_file_that_we_cannot_use_is_left_as_it_is(hill, command, make, cause):
    make(hill)
    before, param_set = DB.read_bytes(), sorted(Path().rglob("*"))
    for words in (tune_words(hill, 400), ("show", "hill", "--db", DB)):
        ran = command(*words)
        assert (ran.status, ran.out) == (2, "")
        assert cause in ran.err
    assert DB.read_bytes() == before
    assert sorted(Path().rglob("*")) == param_set


def test_a_users_other_optuna_studies_are_left_alone(hill, command):
    url = f"sqlite:///{DB}"
    theirs = optuna.create_study(storage=url, study_name="theirs")
    theirs.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=3)
    before, content = theirs.trials, DB.read_bytes()

    refused = command(*tune_words(hill, 200), "--name", "theirs")
    assert refused.status == 2
    assert "did not make" in refused.err
    assert DB.read_bytes() == content
    assert command(*tune_words(hill, 200)).json["games"] == 200
    assert command("delete", "theirs", "--yes", "--db", DB).status == 2
    assert command("delete", "hill", "--yes", "--db", DB).status == 0

    assert optuna.get_all_study_names(url) == ["theirs"]
    assert optuna.load_study(study_name="theirs", storage=url).trials == before
    for table in ("tuner_blocks", "tuner_contests", "tuner_notes", "tuner_tags"):
        assert query(DB, f"SELECT count(*) FROM {table}") == [(0,)]
