"""A database of format 2, whose runs know a dict's members by their places.

The files in format_2_members/ stand for what users have stored: never write them again.
The study `spring` and the version `v1` froze two more lines, `SHADE = 2  # tune SHADE` and one with
a typographic minus, which marked nothing then. `v2` is gardener.py as it is.
"""

import shutil
from pathlib import Path

import pytest

import tuner
from tests.store.test_format_1 import DB
from tuner.study.config.setup import load_setup

FIXTURE = Path(__file__).with_name("format_2_members")
FAST = ("--jobs", 1, "--json", *DB)


@pytest.fixture
def garden(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    return tmp_path


def use_keys(garden):
    study = garden / "garden.toml"
    text = study.read_text().replace('"WEIGHTS[1]"', "WEIGHTS.water")
    study.write_text(text.replace('"WEIGHTS[0]"', '"WEIGHTS.soil"'))


def swap_keys(garden):
    head, soil, water, *rest = (garden / "gardener.py").read_text().splitlines(keepends=True)
    (garden / "gardener.py").write_text("".join([head, water, soil, *rest]))


def test_a_study_file_is_told_the_new_name(garden, command):
    refused = command("tune", "garden.toml", *FAST)
    assert refused.status == 2 and "Write WEIGHTS.water in its place" in refused.err


def test_the_study_goes_on_with_its_own_parameters(garden, command):
    resumed = command("resume", "spring", *FAST).json
    assert list(resumed["space"]) == ["WEIGHTS[0]", "WEIGHTS[1]"] and resumed["games"] == 40
    use_keys(garden)
    repeated = command("tune", "garden.toml", "--name", "spring", "--games", 80, *FAST).json
    assert repeated["space"] == resumed["space"] and repeated["games"] == 80


def test_an_unedited_bot_keeps_its_id_and_stored_players_play(garden, command):
    use_keys(garden)
    assert load_setup("garden.toml").bot.id == "8a1a54fbbe7a06c3"  # That of v2's player.
    assert command("match", "garden.toml", "@v1", "@spring", "--games", 2, *FAST).status == 0


def test_values_follow_their_keys(garden, command):
    use_keys(garden)
    swap_keys(garden)
    started = tuner.tune("garden.toml", start_from="spring", games=24, jobs=1, db="tuner.db")
    assert list(started.params) == ["WEIGHTS.water", "WEIGHTS.soil"]
    assert command("export", "spring", "--write", *DB).status == 0
    assert '"water": 42,\n    "soil": 900' in (garden / "gardener.py").read_text()


def test_a_comment_that_was_a_remark_does_not_stop_the_export(garden, command):
    bot = garden / "gardener.py"
    bot.write_text(bot.read_text() + "pass  # tune SOON\n")
    assert command("export", "spring", "--write", *DB).status == 0
    assert '"water": 42' in bot.read_text()
