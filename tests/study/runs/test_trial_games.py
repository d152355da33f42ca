"""New frozen code shows that it can play before any game counts, and before `save` succeeds."""

import os
from pathlib import Path

import pytest

import tuner
from tests.arenas import logged_blocks

DB = Path("studies/tuner.db")
REFEREE = 'echo "$3" >> "$CALLS"\na=$($1); b=$($2)\necho "${a:--1}"; echo "${b:--1}"\n'
STYLE = "[params]\nstyle = { default = 1, low = 1, high = 3 }\n"
RUNS = {
    "study": ["tune", "s.toml", "--games", 40],
    "match": ["match", "s.toml", "bot", "bot:style=2", "--games", 4],
    "sweep": ["sweep", "s.toml", "style=2,3", "--games", 4],
    "league": ["league", "s.toml", "bot", "bot:style=2", "--games", 4],
}


@pytest.fixture(autouse=True)
def project(command, tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    Path("referee.sh").write_text(REFEREE)
    Path("bot.sh").write_text("echo $1\n")
    study()


def study(keys=""):
    game = '[game]\nreferee = "sh referee.sh {p1} {p2} {seed}"\n'
    Path("s.toml").write_text(f'{game}[bot]\nrun = "sh bot.sh {{style}}"\n{keys}\n{STYLE}')


def calls():
    path = Path(os.environ["CALLS"])
    count = len(path.read_text().split()) if path.exists() else 0
    path.unlink(missing_ok=True)
    return count


def test_a_snapshot_plays_one_game_once_and_it_is_not_counted(command):
    DB.parent.mkdir()
    assert command(*RUNS["match"], "--jobs", 1, "--json").json["games"] == 4
    with_trial = calls()
    assert command(*RUNS["match"], "--jobs", 1, "--json").json["games"] == 4
    assert calls() == with_trial - 1


@pytest.mark.parametrize("kind", RUNS)
def test_code_that_cannot_play_stops_each_kind_of_run_with_no_loss(command, kind):
    Path("bot.sh").write_text("echo 'no weights' >&2\n")
    ran = command(*RUNS[kind], "--jobs", 1)
    assert ran.status == 1
    assert all(text in ran.err for text in ("frozen copy", "no weights", "`files`"))
    assert logged_blocks(DB) == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_value_or_a_seed_that_fails_is_no_fault_of_the_copy(jobs):
    Path("bot.sh").write_text('[ "$1" = 3 ] || echo 1\n')
    assert tuner.match("s.toml", "bot:style=3", "bot:style=2", games=4, jobs=jobs).score == 0
    Path("bot.sh").write_text("echo 1\n")
    Path("referee.sh").write_text("echo $(($3 % 2 - 1)); echo $((0 - $3 % 2))\n")  # Losers fail.
    assert tuner.save("s.toml", "v1").name == "v1"


def test_a_path_outside_the_copy_is_not_said_to_be_lacking(command):
    Path("bot.sh").write_text('echo "cannot use $CALLS" >&2\n')
    ran = command(*RUNS["match"], "--jobs", 1)
    assert "cannot use" in ran.err and "its output names" not in ran.err


def test_a_file_that_the_copy_lacks_is_named_and_files_adds_it(command):
    Path("../net7").write_text("1\n")
    Path("bot.sh").write_text('up=..; cat "$up/net$((3 + 4))"\n')
    ran = command(*RUNS["match"])
    assert ran.status == 1 and 'files = ["../net7"]' in ran.err
    study('files = ["../net7"]')
    assert command(*RUNS["match"], "--json").json["failures"] == []


def test_save_plays_one_game_unless_told_not_to(command):
    assert (command("save", "s.toml", "v1").status, calls()) == (0, 1)
    assert (command("save", "s.toml", "v2", "--no-check").status, calls()) == (0, 0)
    tuner.save("s.toml", "v3", check=False)
    assert calls() == 0


def test_a_version_that_does_not_build_is_stored_and_save_exits_1(command):
    Path("make.sh").write_text("echo 'error: no such header' >&2; exit 1\n")
    study('source = ["bot.sh", "make.sh"]\nbuild = "sh make.sh"')
    ran = command("save", "s.toml", "v1")
    assert ran.status == 1
    assert all(text in ran.err for text in ("no such header", "`files`", "saved all the same")), ran
    assert tuner.load("v1").files


def test_an_unchecked_version_is_tried_before_it_plays(command):
    tuner.save("s.toml", "good")
    Path("bot.sh").write_text("exit 1\n")
    tuner.save("s.toml", "broken", check=False)
    for words in (["match", "s.toml", "@good", "@broken"], ["ladder", "s.toml"]):
        ran = command(*words, "--games", 4, "--jobs", 1)
        assert ran.status == 1 and "broken cannot finish a game" in ran.err
    assert logged_blocks(DB) == 0
