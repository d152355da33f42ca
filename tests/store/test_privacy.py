"""The database is its owner's alone, git leaves it be, and what is deleted is gone."""

import os
import shutil
from pathlib import Path

import pytest

import tuner
from tests.repositories import commit_all, git, needs_git
from tuner.store.database import Database

DB = Path("studies/tuner.db")
STUDY = '[game]\nreferee = "sh referee.sh {p1} {p2}"\n[bot]\nrun = "sh bot.sh"\n'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.toml").write_text(STUDY)
    Path("referee.sh").write_text("$1; $2\n")
    Path("bot.sh").write_text("echo 1\n")
    before = os.umask(0o022)
    yield
    os.umask(before)


def shared_files(folder):
    return [path.name for path in Path(folder).glob("tuner.db*") if path.stat().st_mode & 0o077]


def test_a_new_database_and_its_side_files_are_private():
    with Database(DB).writing("any"):
        assert len([*DB.parent.glob("tuner.db*")]) == 4
        assert shared_files("studies") == []


def test_an_older_database_becomes_private_with_its_first_write():
    shutil.copyfile(Path(__file__).with_name("format_1") / "tuner.db", "tuner.db")
    Path("tuner.db.locks").mkdir()
    assert len(shared_files(".")) == 2
    with Database("tuner.db").writing("any"):
        assert shared_files(".") == []


@needs_git
@pytest.mark.parametrize("db", [DB, "runs.db", "my [old] runs/a*.db"])
@pytest.mark.parametrize("repository_first", [True, False])
def test_git_takes_the_users_files_and_never_the_database(db, repository_first):
    Path(db).parent.mkdir(exist_ok=True)
    notes = Path(db).with_name("a-note.db")
    notes.write_text("mine")
    if repository_first:
        git("init")
    tuner.save("s.toml", "v1", db=db)
    git("init")
    commit_all()
    tracked = set(git("ls-files").splitlines()) - {str(Path(db).with_name(".gitignore"))}
    assert tracked == {"s.toml", "referee.sh", "bot.sh", str(notes)}


@needs_git
def test_a_version_outlives_a_change_of_branch_and_the_users_rules_stay_as_they_are():
    git("init", "-b", "main")
    DB.parent.mkdir()
    Path("studies/.gitignore").write_text("*.png")
    tuner.save("s.toml", "v1")
    commit_all()
    git("checkout", "-b", "idea")
    Path("bot.sh").write_text("echo 2\n")
    tuner.save("s.toml", "v2")
    commit_all()
    git("checkout", "main")
    tuner.restore("v2", "out")
    assert Path("out/bot.sh").read_text() == "echo 2\n"
    assert Path("studies/.gitignore").read_text() == "*.png"
    assert Path(".git/info/exclude").read_text().count("/studies/tuner.db\n") == 1


@needs_git
def test_the_owner_of_a_tracked_database_is_told_how_to_untrack_it(caplog):
    git("init")
    tuner.save("s.toml", "v1")
    assert "git tracks" not in caplog.text
    git("add", "--force", str(DB))
    tuner.save("s.toml", "v2")
    assert f"git rm --cached {DB.resolve()}" in caplog.text


def test_deleting_a_version_leaves_none_of_its_bytes(command):
    tuner.save("s.toml", "kept")
    noise, note = os.urandom(50_000), os.urandom(8).hex()
    Path("net.bin").write_bytes(noise)  # It does not compress, so it is stored as it is.
    Path("bot.sh").write_text("test -s net.bin && echo 2\n")
    tuner.save("s.toml", "gone", note=note)
    marks = [note.encode(), *(noise[at : at + 16] for at in range(0, 50_000, 1000))]

    def found():
        held = b"".join(path.read_bytes() for path in DB.parent.iterdir() if path.is_file())
        return sum(mark in held for mark in marks)

    assert found() > 40
    size = DB.stat().st_size
    assert command("delete", "gone", "--yes").status == 0
    assert found() == 0
    assert DB.stat().st_size < size - 40_000
    assert tuner.restore("kept", "out").files
