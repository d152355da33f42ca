"""The one copier: real files with their modes and times, edits, and mending a copy."""

import os
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

from tests.study.runs.test_frozen import project, write  # noqa: F401
from tuner.project.checkout import checkout, frozen_copy
from tuner.project.needs import Needs
from tuner.project.selection import take_manifest


@pytest.fixture
def manifest():
    write({"bot.sh": "cat weights.txt .env", ".env": "1"})
    Path("empty").mkdir()
    Path("weights.txt").chmod(0o664)
    os.utime("weights.txt", (1000, 2000))
    return take_manifest(Needs(Path.cwd(), (("sh", "bot.sh"),)))


def test_a_copy_has_modes_times_and_empty_folders(manifest, tmp_path):
    copy = checkout(manifest, tmp_path / "copy", {"bot.sh": b"new", "s.toml": None})
    status = copy.place("weights.txt").lstat()
    assert (status.st_mode, status.st_mtime) == (0o100664, 2000)
    names = {path.name for path in copy.folder.iterdir()}
    assert names == {"bot.sh", "weights.txt", "referee.sh", "empty", ".env"}
    assert copy.place("bot.sh").read_text() == "new"
    assert copy.place(".env").is_symlink()
    assert not checkout(manifest, tmp_path / "build", real_pins=True).place(".env").is_symlink()


def test_a_second_checkout_mends_only_what_differs(manifest, tmp_path):
    first = checkout(manifest, tmp_path / "copy", {"bot.sh": b"new", "added": b""})
    edited = first.place("bot.sh").stat().st_mtime_ns
    copy = checkout(manifest, tmp_path / "copy")
    assert copy.place("bot.sh").read_text() == Path("bot.sh").read_text()
    assert copy.place("bot.sh").stat().st_mtime_ns > edited
    assert copy.place("weights.txt").stat().st_mtime == 2000
    assert not copy.place("added").exists()


def test_a_frozen_copy_needs_no_original_and_is_replaced_once_written_to(manifest):
    copy = frozen_copy(manifest)
    digest = manifest.files["weights.txt"].digest
    Path("weights.txt").unlink()
    assert pickle.loads(pickle.dumps(copy)).manifest.read(digest) == b"1\n"
    write({copy.place("logs/a.txt"): "", copy.place("table"): ""})
    assert copy.written() == ["table"]
    assert not frozen_copy(copy.manifest).place("table").exists()


def test_an_unsealed_manifest_keeps_its_live_links_but_a_build_gets_copies(manifest, tmp_path):
    write({"../later": "2", "obj/old.o": "", "obj/keep": ""})
    unsealed = replace(manifest, live={".": ["obj"]}, pins={}, folders=())
    copy = frozen_copy(unsealed)
    assert copy.place("../later").read_text() == "2\n"
    assert copy.place(".env").is_symlink() and copy.place("obj").is_symlink()
    built = checkout(unsealed, tmp_path / "build", real_pins=True)
    assert not built.place("obj").is_symlink()
    assert [path.name for path in built.place("obj").iterdir()] == ["keep"]


def test_a_file_that_a_program_is_still_writing_is_copied_as_it_was(manifest):
    write({"weights.txt": "1\n2"})
    assert frozen_copy(manifest).place("weights.txt").read_text() == "1\n"
