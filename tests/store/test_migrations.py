"""An older database moves to the newest format on its first write, and is whole at every moment."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import optuna
import pytest

from tests.arenas import query
from tuner.store.database import Database
from tuner.store.schema import FORMAT_2, FORMAT_3

FIXTURE = Path(__file__).with_name("format_1") / "tuner.db"
FIXTURE_2 = Path(__file__).with_name("format_2") / "tuner.db"
KILLED_WRITER = """
import os, signal, sqlite3, sys
from tuner.store.database import Database

connect, left = sqlite3.connect, int(sys.argv[2])

def count(statement):
    global left
    left -= statement.startswith(("CREATE", "UPDATE", "COMMIT"))
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)

def watched(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda text: "TEMP" in text or count(text))
    return connection

sqlite3.connect = watched
with Database(sys.argv[1]).writing("any"):
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def db(tmp_path):
    return Path(shutil.copy(FIXTURE, tmp_path))


def dump(db):
    with closing(sqlite3.connect(db)) as connection:
        return set(connection.iterdump())


def format_of(db):
    return query(db, "SELECT value FROM tuner_meta WHERE key = 'format'")[0][0]


def test_writing_adds_tables_and_keeps_every_row(db, tmp_path):
    before = dump(db)
    for path in (db, tmp_path / "new.db"):
        with Database(path).writing("any"):
            pass
    assert before - dump(db) == {"""INSERT INTO "tuner_meta" VALUES('format','1');"""}
    ours = "SELECT sql FROM sqlite_master WHERE name LIKE 'tuner%' ORDER BY name"
    assert query(db, ours) == query(tmp_path / "new.db", ours)
    assert format_of(db) == "3"
    assert optuna.load_study(study_name="extended", storage=f"sqlite:///{db}").trials


@pytest.mark.parametrize("writable", [True, False])
def test_reading_finds_the_new_tables_empty_and_changes_nothing(db, monkeypatch, writable):
    monkeypatch.setattr(os, "access", lambda path, mode: writable)
    database = Database(db)
    with database.reading():
        assert database.value("SELECT count(*) FROM tuner_snapshots") == 0
        assert database.value("SELECT count(*) FROM tuner_runs") > 0
    assert db.read_bytes() == FIXTURE.read_bytes()


@pytest.mark.parametrize("step", range(1, len(FORMAT_2 + FORMAT_3) + 4))
def test_a_kill_at_any_statement_leaves_one_format_whole(db, step):
    before = dump(db)
    killed = subprocess.run([sys.executable, "-c", KILLED_WRITER, db, str(step)], check=False)
    assert killed.returncode == -signal.SIGKILL
    is_committed = step > len(FORMAT_2 + FORMAT_3) + 2
    assert format_of(db) == ("3" if is_committed else "1")
    assert is_committed or dump(db) == before
    with Database(db).writing("any"):
        pass
    assert len(before - dump(db)) == 1
    assert query(db, "PRAGMA integrity_check") == [("ok",)]


def test_format_2_keeps_every_row_and_learns_which_runs_use_which_snapshots(tmp_path):
    db = Path(shutil.copy(FIXTURE_2, tmp_path))
    before = dump(db)
    with Database(db).writing("any"):
        pass
    assert before - dump(db) == {"""INSERT INTO "tuner_meta" VALUES('format','2');"""}
    mentioned = """SELECT id, digest FROM tuner_runs, tuner_snapshots
        WHERE instr(description, digest)
        OR EXISTS (SELECT 1 FROM tuner_notes WHERE run = id AND instr(content, digest))"""
    uses = query(db, "SELECT * FROM tuner_snapshot_uses")
    assert uses and sorted(uses) == sorted(query(db, mentioned))


def test_files_of_format_2_stay_until_the_last_run_that_uses_them_is_deleted(command):
    shutil.copy(FIXTURE_2.with_name("range.sh"), ".")
    db = ("--db", shutil.copy(FIXTURE_2, "."))
    others = query(db[1], "SELECT name FROM tuner_runs WHERE name != 'ladder'")
    for (name,) in others:
        assert command("delete", name, "--yes", *db).status == 0
    for game in command("results", "ladder", *db, "--json").json["games"][::10]:
        assert command("replay", "ladder", game["id"], *db, "--json").json["same"]
    assert command("delete", "ladder", "--yes", *db).status == 0
    assert query(db[1], "SELECT 1 FROM tuner_files UNION SELECT 1 FROM tuner_snapshots") == []
