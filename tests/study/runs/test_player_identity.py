"""Two different bots never count as one player, and no live file is played without a word."""

import shutil
from pathlib import Path

import pytest

import tuner
from tests.study.runs.test_frozen import (
    after_first_games,
    interrupt,
    project,  # noqa: F401
    seen,
    strengths,
    study,
    write,
)
from tuner.project import mentions
from tuner.study.config.setup import load_setup


def relink():
    Path("nets/best").unlink()
    Path("nets/best").symlink_to("b")


EDITS = {
    "computed name": ("n=1; cat net_$n", {"net_1": "1"}, lambda: write({"net_1": "9"})),
    "sourced script": (". ./a.sh", {"a.sh": "echo 1"}, lambda: write({"a.sh": "echo 9"})),
    "new file": ("cat more.txt || echo 1", {}, lambda: write({"more.txt": "9"})),
    "deleted file": ("cat weights.txt || echo 9", {}, lambda: Path("weights.txt").unlink()),
    "mode": ("./a.sh || echo 1", {"a.sh": "echo 9"}, lambda: Path("a.sh").chmod(0o755)),
    "link": ("cat nets/best", {}, relink),
    "package named like output": (
        ". replay/a.sh",
        {"replay/a.sh": "echo 1"},
        lambda: write({"replay/a.sh": "echo 9"}),
    ),
}


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_makes_another_player_and_leaves_the_version_alone(kind):
    script, files, edit = EDITS[kind]
    write({"bot.sh": script, "nets/a": "1", "nets/b": "9"} | files)
    Path("nets/best").symlink_to("a")
    first = tuner.save("s.toml", "v1")
    edit()
    assert load_setup("s.toml").bot.id != first.record.id
    assert strengths("bot", "@v1") == {"1", "9"}


def test_computed_modules_and_a_programs_computed_files_are_mentions():
    script = b'importlib.import_module("plan" + name)'
    assert mentions.in_file("bot.py", script, {}).keys & {*mentions.keys_of("plan_b.py")}
    keys = mentions.keys_of("net3.bin")
    assert mentions.in_file("bot", b"\x7fELF\0net%d.bin\0", {".bin": ["net3.bin"]}).keys & {*keys}
    assert not mentions.in_file("bot", b"\x7fELF\0other.bin\0", {".bin": ["net3.bin"]}).keys & {
        *keys
    }


def test_a_log_with_a_computed_name_reaches_the_users_folder(caplog):
    write({"bot.sh": "n=0; f=${n}_bot.log; echo hello > $f; f=dump$n; echo > $f; echo 1"})
    strengths("bot", "bot")
    assert set(Path("0_bot.log").read_text().split()) == {"hello"}
    assert "writes dump0" in caplog.text


def test_an_edit_that_the_guess_misses_never_mixes_two_bots_on_a_ladder(caplog):
    write({"old.sh": "cat $(echo y | tr y z)$(echo y | tr y z)", "zz": "3"})
    study('run = "sh old.sh"', '[players.old]\nrun = "sh old.sh"')
    tuner.save("s.toml", "v1")
    tuner.ladder("s.toml", games=2, jobs=1)
    write({"zz": "9"})
    tuner.ladder("s.toml", games=2, jobs=1)
    assert seen() == {"3"}
    assert "old does not seem to read zz, so it plays on with its files from before" in caplog.text
    tuner.save("s.toml", "v2")
    players = tuner.ladder("s.toml", games=0).players
    assert len({player.id for player in players}) == 3


def test_versions_of_another_contest_stay_off_the_ladder(caplog):
    original = Path("s.toml").read_text()
    write({"other.sh": "echo 1; echo 2", "other.toml": original.replace("referee.sh", "other.sh")})
    write({"quick.toml": original.replace("{seed}", "{seed} --quick")})
    for source, name in (("s.toml", "v1"), ("other.toml", "w1"), ("quick.toml", "v2")):
        tuner.save(source, name)
    assert {player.name for player in tuner.ladder("s.toml", games=0).players} == {"v1", "v2"}
    assert "saved for another study file and referee: w1." in caplog.text


def test_a_function_that_finds_its_data_by_itself_reads_it_frozen(monkeypatch):
    reading = "float(open(max(os.listdir())).read())"
    write(
        {"arena.py": f"import os\ndef play(seats, seed):\n    return [{reading}, seed]", "zz": "1"}
    )
    after_first_games(monkeypatch, lambda: write({"zz": "9"}))
    source = {"game": {"function": "arena.py:play"}}
    name = tuner.match(source, "bot", "bot", games=2, jobs=1).name
    assert tuner.replay(name, 1, "../again").scores[0] == 1


def test_a_run_resumes_from_its_referees_folder_once_its_project_is_gone(tmp_path, monkeypatch):
    folder, db = Path.cwd(), tmp_path / "kept.db"
    study(referee=f"sh {Path('referee.sh').rename(tmp_path / 'referee.sh')}")
    after_first_games(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        tuner.match("s.toml", "bot", "bot:style=2", name="m", games=12, jobs=1, db=db)
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(folder)
    assert tuner.resume("m", jobs=1, db=db).games == 12
    assert seen() == {"1"}
