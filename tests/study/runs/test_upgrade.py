"""Rows of earlier releases that the stored fixtures lack, made by editing a fixture's copy."""

import shutil
from pathlib import Path

import pytest

import tuner
from tests.arenas import query

FORMAT_1 = Path(__file__).parents[2] / "store" / "format_1"


@pytest.fixture
def old(tmp_path, monkeypatch):
    shutil.copytree(FORMAT_1, tmp_path / "old")
    monkeypatch.chdir(tmp_path / "old")
    return "tuner.db"


def test_a_run_that_counted_the_files_of_a_clone_still_resumes(old):
    counted = """json_set(fingerprint, '$.game.files."tuner/__init__.py"', '00',
        '$.game.files."tuner/core/game.py"', '11')"""
    query(old, f"UPDATE tuner_runs SET fingerprint = {counted} WHERE name = 'interrupted'")
    assert tuner.resume("interrupted", db=old, jobs=1).verdict is not None


def test_a_finished_study_whose_time_became_games_has_used_that_time(old):
    timed = "json_set(content, '$.seconds', 60 * (number + 1))"
    query(old, f"UPDATE tuner_notes SET content = {timed} WHERE topic = 'stage'")
    before = tuner.load("extended", db=old)
    assert tuner.tune("hill.toml", name="extended", time="2m", db=old, jobs=1) == before
