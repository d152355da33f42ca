"""`git:REV` plays the project as a commit has it, and leaves the repository as it was."""

import os
import shutil
from pathlib import Path

import pytest

import tuner
from tests.repositories import commit_all, git, needs_git
from tuner.project import selection
from tuner.study.runs.context import Monitor

pytestmark = needs_git

REFEREE = """a=$($1); b=$($2)
printf '%s\\n' "$a" "$b" >> "$SEEN"
echo $((${a:--9} * 10 + $3 % 7)); echo $((${b:--9} * 10 + $3 / 7 % 7))
"""


@pytest.fixture(autouse=True)
def project(command, tmp_path, monkeypatch):
    folder = tmp_path / "my repo" / "bot"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SEEN", str(tmp_path / "seen"))
    git("init", "-b", "main", "..")
    write({"referee.sh": REFEREE, "bot.sh": "echo 1"})
    study()


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")


def study(bot='run = "sh bot.sh"'):
    write({"s.toml": f'[game]\nreferee = "sh referee.sh {{p1}} {{p2}} {{seed}}"\n[bot]\n{bot}'})


def seen():
    """The strengths that the bots have printed since the last call."""
    path = Path(os.environ["SEEN"])
    found = set(path.read_text().split())
    path.unlink()
    return found


def strength(player):
    tuner.match("s.toml", player, player, games=2, jobs=1)
    (found,) = seen()
    return found


def repository_state():
    skipped = ("exclude", "tuner.db")
    files = (
        p for p in Path("..").rglob("*") if p.is_file() and not any(s in str(p) for s in skipped)
    )
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_branches_tags_and_commits_play_and_the_repository_is_untouched(command):
    first = commit_all()
    git("tag", "-a", "v1.0", "-m", "First")
    write({"bot.sh": ". ../lib/two.sh", "../lib/two.sh": "echo 2"})
    commit_all()
    git("checkout", "-b", "idea/x")
    shutil.rmtree("../lib")
    write({"bot.sh": "echo 8"})
    git("add", "bot.sh")
    write({"bot.sh": "echo 9"})
    before = repository_state()
    players = ["git:v1.0", f"git:{first[:8]}", "git:HEAD~1", "git:main", "git:idea/x", "bot"]
    assert [*map(strength, players)] == ["1", "1", "1", "2", "2", "9"]
    ran = command("match", "s.toml", "bot", "git:main", "--sprt", "0,50", "--jobs", 1, "--json")
    assert (
        ran.json["score"] == 1 and f"git:main is commit {git('rev-parse', 'main')[:10]}" in ran.err
    )
    assert repository_state() == before


def test_ignored_files_are_todays_and_untracked_ones_are_absent():
    script = (
        "echo $(cat net.txt)$(cat extra.txt 2>/dev/null)$(. ./.env; echo $LAST)$(v/bin/python3)"
    )
    write({".gitignore": "net.txt\n.env\nv/", "net.txt": "1", ".env": "LAST=3", "bot.sh": script})
    write({"v/pyvenv.cfg": "", "v/bin/python3": "#!/bin/sh\necho 4"})
    Path("v/bin/python3").chmod(0o755)
    commit_all()
    write({"net.txt": "7", "extra.txt": "2"})
    assert (strength("git:main"), strength("bot")) == ("734", "7234")


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_rebuilds_an_ignored_program_from_the_revisions_sources():
    write({"Makefile": "built.sh: bot.sh\n\tcp bot.sh built.sh", ".gitignore": "built.sh"})
    study('source = ["bot.sh"]\nbuild = "make"\nrun = "sh built.sh"')
    commit_all()
    write({"bot.sh": "echo 9", "built.sh": "echo 9"})
    assert (strength("git:main"), strength("bot")) == ("1", "9")


def test_without_a_build_todays_program_never_plays_as_a_revision():
    write({"built.sh": "cat net.txt", "net.txt": "1", ".gitignore": "built.sh"})
    study('run = "sh built.sh"')
    commit_all()
    with pytest.raises(tuner.InputError, match=r"git ignores built\.sh.* build under \[bot\]"):
        strength("git:main")


def test_a_revision_has_its_own_marked_values_and_todays_table():
    write({"bot.sh": "OLD=1 # tune 1..9\nBOTH=2 # tune 1..9\necho $OLD$BOTH$1"})
    commit_all()
    write({"bot.sh": "BOTH=5 # tune 1..9\nNEW=6 # tune 1..9\necho $BOTH$NEW$1"})
    study('source = "bot.sh"\nrun = "sh {source} {style}"\n[params]\nstyle = 3\nNEW = 7')
    assert [*map(strength, ["bot", "git:main", "git:main:OLD=4,style=8"])] == ["573", "123", "428"]


def test_a_submodule_is_at_the_revisions_commit():
    write({"../../engine/power.txt": "1", "bot.sh": "cat engine/power.txt"})
    for words in (["init"], ["add", "-A"], ["commit", "-m", "One"]):
        git("-C", "../../engine", *words)
    git("-c", "protocol.file.allow=always", "submodule", "add", Path("../../engine").resolve())
    commit_all()
    write({"engine/power.txt": "2"})
    git("-C", "engine", "commit", "-am", "Two")
    assert (strength("git:main"), strength("bot")) == ("1", "2")


def test_a_tracked_file_that_is_not_stored_plays_only_while_it_is_unchanged(monkeypatch):
    monkeypatch.setattr(selection, "MAX_BYTES", 2000)
    write({"bot.sh": ". ./my.env; echo $POWER", "my.env": "POWER=1", "book.bin": "x" * 3000})
    commit_all()
    assert strength("git:main") == "1"
    write({"my.env": "POWER=2"})
    with pytest.raises(tuner.InputError, match=r"git:main .*my\.env"):
        strength("git:main")


@pytest.mark.parametrize("by_command", [False, True])
def test_a_resumed_run_plays_the_commit_that_it_began_with(monkeypatch, by_command):
    def interrupt(*_):
        raise KeyboardInterrupt

    commit_all()
    write({"bot.sh": "echo 5"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Monitor, "advance", interrupt)
        tuner.match("s.toml", "bot", "git:main", name="m", games=20, jobs=1)
    seen()
    commit_all()
    if by_command:
        tuner.match("s.toml", "bot", "git:main", name="m", games=20, jobs=1)
    else:
        shutil.rmtree("../.git")
        tuner.resume("m", jobs=1)
    assert seen() == {"1", "5"}


def test_a_revision_is_an_opponent_a_named_player_and_an_anchor(command):
    commit_all()
    write({"bot.sh": "echo $((4 + $1))"})
    bot = 'run = "sh bot.sh {x}"\n[params]\nx = { default = 1, low = 1, high = 2 }\n'
    study(bot + '[search]\nopponents = ["git:main"]')
    assert command("tune", "s.toml", "--games", 40, "--jobs", 1).status == 0
    assert "1" in seen()
    assert command("check", "s.toml", "--jobs", 1, "--time", "5s").status != 2
    study(bot + '[players.old]\nstrategy = "git:main"')
    seen()
    assert strength("old") == "1"
    study(bot)
    tuner.save("s.toml", "v1")
    ladder = tuner.ladder("s.toml", games=4, anchor="git:main", jobs=1)
    assert [player.name for player in ladder.players] == ["v1", "git:main"]


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        ("git:mian", "has no branch, tag or commit 'mian'. It has main."),
        ("git:", "has no branch, tag or commit ''"),
        ("git:--all", "has no branch, tag or commit '--all'"),
        ("git:main~1", "git:main~1 cannot play: it has none of the files that the bot runs"),
    ],
)
def test_a_wrong_revision_is_named(command, player, cause):
    git("commit", "--allow-empty", "-m", "Empty")
    commit_all()
    ran = command("match", "s.toml", "bot", player)
    assert ran.status == 2 and cause in ran.err


def test_without_a_repository_a_revision_is_refused_and_a_version_has_no_commit(command):
    assert tuner.save("s.toml", "unborn").git is None
    shutil.rmtree("../.git")
    assert "is in no git work tree" in command("match", "s.toml", "bot", "git:main").err
    assert command("save", "s.toml", "v1", "--json").json["git"] is None


def test_a_version_records_its_commit(command):
    write({"../other/bot.py": "print(1)"})
    commit = commit_all()
    write({"../other/bot.py": "print(2)"})
    clean = {"commit": commit, "branch": "main", "dirty": False}
    assert command("save", "s.toml", "v1", "--json").json["git"] == clean
    assert tuner.save("s.toml", "v2").git == clean
    git("checkout", "--detach")
    write({"bot.sh": "echo 2"})
    tuner.save("s.toml", "v3")
    assert command("show", "v3", "--json").json["git"] == clean | {"branch": None, "dirty": True}
    assert f"commit {commit[:10]}, with uncommitted changes" in command("show", "v3").out
