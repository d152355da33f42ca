"""What is deleted leaves the cache too, and an older database's private files can be erased."""

import gc
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
import zstandard

import tuner
from tests.arenas import query
from tuner.project import cache
from tuner.project.digests import digest_of
from tuner.store import private_files

STUDY = '[game]\nreferee = "sh referee.sh {p1} {p2}"\n[bot]\nrun = "sh bot.sh"\n'
DB = "studies/tuner.db"
KEY = "-----BEGIN " + "PRIVATE KEY-----"


@pytest.fixture(autouse=True)
def project(command, monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache" / "candidates")
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    Path("s.toml").write_text(STUDY)
    Path("referee.sh").write_text("$1; $2\n")
    Path("bot.sh").write_text("cat net.txt\n")
    Path("net.txt").write_text(f"{int.from_bytes(os.urandom(4))}\n")


def holders(mark):
    """The files in the cache, and the stored contents, that hold a text."""
    cached = [path for path in Path("../cache").rglob("*") if path.is_file()]
    cached = [path for path in cached if not path.is_symlink()]
    stored = [packed for (packed,) in query(DB, "SELECT content FROM tuner_files") if packed]
    contents = [*map(Path.read_bytes, cached), *map(zstandard.decompress, stored)]
    return sum(mark.encode() in content for content in contents)


def test_a_versions_files_leave_the_cache_with_their_last_user(command):
    mark = Path("net.txt").read_text()
    tuner.save("s.toml", "v1")
    Path("net.txt").write_text("1\n")
    assert command("match", "s.toml", "bot", "@v1", "--games", 2, "--name", "m").status == 0
    assert "Its files stay in the database for m." in command("delete", "v1", "--yes").err
    assert holders(mark) >= 2
    gc.collect()  # The match has run in this process, and would still hold its copies.
    assert command("delete", "m", "--yes").status == 0
    assert holders(mark) == 0


def test_an_erased_file_that_the_bot_reads_is_pinned(command):
    mark = Path("net.txt").read_text()
    tuner.save("s.toml", "v1")
    assert command("delete", "--file", "./net.txt", "--yes").status == 0
    assert holders(mark) == 0
    Path("net.txt").chmod(0o600)
    match = ("match", "s.toml", "@v1", "@v1", "--games", 2)
    assert command(*match).status == 0
    assert holders(mark) == 0
    Path("net.txt").write_text("1\n")
    ran = command(*match)
    assert ran.status == 2 and "@v1" in ran.err and "net.txt has changed" in ran.err


def test_a_wrong_request_deletes_nothing(command):
    tuner.save("s.toml", "v1")
    assert "Did you mean 'net.txt'" in command("delete", "--file", "net.tx", "--yes").err
    for words in ([], ["v1", "--file", "net.txt"]):
        assert "either the name" in command("delete", *words, "--yes").err
    assert tuner.restore("v1", "../out").files == 4


def format_2_with(files):
    """Add files to each snapshot of the fixture, as its release would have stored them."""
    shutil.copytree(Path(__file__).parents[2] / "store/format_2", ".", dirs_exist_ok=True)
    Path("studies").mkdir()
    shutil.move("tuner.db", DB)
    entries = {}
    for row, (name, text) in enumerate(files.items(), 1000):
        content = zstandard.compress(text.encode())
        digest = digest_of(text.encode())
        query(DB, "INSERT INTO tuner_files VALUES (?, ?, ?)", row, digest, content)
        entries[name] = [row, len(text), False, False]
    for digest, packed in query(DB, "SELECT * FROM tuner_snapshots"):
        manifest = json.loads(zstandard.decompress(packed)) | {"origin": str(Path.cwd())}
        manifest["files"] |= entries
        packed = zstandard.compress(json.dumps(manifest, separators=(",", ":")).encode())
        query(DB, "UPDATE tuner_snapshots SET manifest = ? WHERE digest = ?", packed, digest)


def test_the_owner_of_an_older_database_is_told_and_the_advice_works(command):
    private = {"api token.txt": "made-up 1", "deploy": f"{KEY} made-up 2", "login": "made-up 3"}
    format_2_with(private | {"notes.md": "Ideas", "tokenizer.json": "{}"})
    Path("login").write_text("made-up 4")
    Path("login").chmod(0o600)

    def notice(*words):
        private_files._searched.clear()  # As in a new process.
        return command(*words).err

    assert "seem private: api token.txt, deploy, login." in notice("show", "v1")
    assert "seem private" in notice("save", "s.toml", "v3", "--no-check")
    advice = notice("show").partition("To erase them: tuner ")[2]
    assert command(*shlex.split(advice), "--yes").status == 0
    assert holders("made-up") == 0 and b"made-up" not in Path(DB).read_bytes()
    assert notice("show") == ""
    assert command("match", "archery.toml", "@v1", "@v2", "--games", 2).status == 0
    assert command("restore", "v1", "../out").status == 0
    assert Path("../out/notes.md").exists() and not Path("../out/deploy").exists()
    assert not any(path.stat().st_mode & 0o077 for path in Path("../out").rglob("*"))
