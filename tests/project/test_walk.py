"""No link, pattern or mention leads into a common folder, a pipe or a tree without end."""

import glob
import os
import tempfile
from pathlib import Path

import pytest

import tuner
from tests.project.test_sealing import assert_pinned, manifest
from tests.study.runs.test_frozen import project, strengths, study, write  # noqa: F401
from tuner.project import rules, walk


@pytest.fixture
def common(tmp_path, monkeypatch):
    write({tmp_path / "home/diary.txt": "", tmp_path / "scratch/diary.txt": ""})
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))


@pytest.mark.parametrize(
    "pattern", ["*", "**", "**/*.c", "*/b/*", "a/**/b/*.[ch]", "**/.h*/*", "*/../?.c", "../*/a/*"]
)
def test_patterns_match_as_in_the_standard_library(pattern):
    write(dict.fromkeys(["x.c", ".x.c", "a/y.c", "a/b/z.h", "a/c/b/z.c", "a/.hid/w.c"], ""))
    Path("link").symlink_to("a")
    expected = {Path.cwd() / name for name in glob.glob(pattern, recursive=True)}  # noqa: PTH207
    assert set(walk.matching(Path.cwd(), pattern)) == set(filter(Path.is_file, expected))


def test_a_pattern_follows_no_loop_of_links():
    Path("a").symlink_to(".")
    Path("b").symlink_to(".")
    assert list(walk.matching(Path.cwd(), "**/*.txt")) == [Path.cwd() / "weights.txt"]


def test_a_pattern_that_searches_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(walk, "MAX_SEARCHED_ENTRIES", 20)
    write({f"../data/{number}/a": "" for number in range(15)})
    study('run = "sh bot.sh"\nfiles = ["../data"]', "")
    with pytest.raises(tuner.InputError, match="over 20 files and folders"):
        manifest()


@pytest.mark.parametrize("entry", ["~", "~/**", "../../scratch", "../.."])
def test_all_of_a_common_folder_is_refused(common, entry):
    study(f'run = "sh bot.sh"\nfiles = ["{entry}"]', "")
    with pytest.raises(tuner.InputError, match="stands for all of"):
        manifest()


def test_a_common_folder_is_not_stored_for_a_link_a_variable_or_a_mention(common, tmp_path):
    Path("mine").symlink_to(Path.home())
    write({"bot.sh": "ls ../../scratch"})
    study(f'run = "sh bot.sh"\nenv = {{ TMPDIR = "{tmp_path}/scratch" }}', "")
    assert not [path for path in (*manifest().files, *manifest().pins) if "diary" in path]


def test_a_project_at_the_top_owns_no_system_folder():
    assert rules.is_system("/proc/1/status", Path("/"))
    assert not rules.is_system("/usr/src/app/lib/a.py", Path("/usr/src/app/bot"))
    assert not rules.is_system("/library/nets", Path("/library/bot"))


def test_a_pipe_that_the_bot_names_is_linked_and_never_read():
    os.mkfifo(".pipe")
    os.mkfifo("requests")
    write({"bot.sh": 'test -p .pipe && test -p "$1" && echo 1'})
    study('run = "sh bot.sh requests"', "")
    assert strengths("bot", "bot") == {"1"}


def test_a_file_that_a_shell_in_the_command_finds_at_home_is_pinned(common):
    write({Path.home() / "w.txt": "1"})
    study("run = \"sh -c 'cat $HOME/w.txt'\"", "")
    assert_pinned(Path.home() / "w.txt")
