"""A function game in a large repository is its own files, and none of its neighbours."""

import sys

import pytest

import tuner
from tests.arenas import HILL
from tests.study.runs.test_frozen import write
from tuner.study.config.setup import load_setup

NEIGHBOURS = {
    ".git/HEAD": "main",
    "tools/release.py": 'open(".git/HEAD")',
    "notes.txt": "",
    "net.bin": "",
    "tuner/__init__.py": "import_module(name)",
}


@pytest.fixture(autouse=True)
def repository(hill):
    write(NEIGHBOURS)


def frozen(study):
    return load_setup(study).freezer.snapshots["function"]


def test_code_that_reads_nothing_is_frozen_alone_even_in_a_clone_of_tuner(
    hill, caplog, monkeypatch
):
    monkeypatch.setattr(sys, "path", [*sys.path])  # Later tests must not import this clone.
    write({"arena.py": f"from tuner import Outcome\nimport rules\n{HILL}", "rules.py": ""})
    assert set(frozen(hill).files) == {"arena.py", "rules.py"}
    assert set(load_setup(hill).game.identity()["files"]) == {"arena.py", "rules.py"}
    assert not caplog.text


@pytest.mark.parametrize("line", ["HERE = __file__", "def load(name): return open(name)"])
def test_code_that_may_find_a_file_by_itself_gets_the_folder(hill, line):
    write({"arena.py": HILL + line})
    assert "net.bin" in frozen(hill).files
    assert set(frozen(hill).counted) == {"arena.py"}


def test_files_under_bot_says_what_makes_the_player(hill):
    write({"arena.py": HILL + "HERE = __file__"})
    hill.write_text(hill.read_text() + '[bot]\nfiles = ["net.bin"]\n')
    assert set(frozen(hill).counted) == {"arena.py", "net.bin"}
    assert tuner.match(hill, "bot", "bot:x=0.7", games=4, jobs=1).games == 4


def test_a_computed_import_counts_neighbours(hill, caplog):
    write({"arena.py": HILL + "def load(name): return __import__(name)"})
    assert "tools/release.py" in frozen(hill).counted
    assert not caplog.text
