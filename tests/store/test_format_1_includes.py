"""An unfinished study of the first release, which read no markers in the files that a bot imports.

Never write the files in format_1_includes/ again.
"""

import shutil
from pathlib import Path

import pytest

from tests.arenas import logged_games

DB = ("--db", "tuner.db")


@pytest.mark.parametrize("words", [("tune", "includes.toml"), ("resume", "includes")])
def test_it_resumes_with_its_stored_parameters(tmp_path, command, words):
    shutil.copytree(Path(__file__).with_name("format_1_includes"), tmp_path, dirs_exist_ok=True)
    before = logged_games(tmp_path / "tuner.db")
    result = command(*words, *DB, "--jobs", 1, "--json").json
    assert list(result["params"]) == ["OFFER"]
    assert set() < set(before) < set(logged_games(tmp_path / "tuner.db"))
