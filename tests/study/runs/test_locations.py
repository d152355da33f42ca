"""A project that is copied or renamed with its database works, and never touches the original."""

import json
import shutil
from pathlib import Path

import pytest

import tuner
from tests.arenas import query
from tuner.study.runs.context import Monitor

REFEREE = (
    'echo "$3" >> games.log\necho $(($($1) * 10 + $3 % 7)); echo $(($($2) * 10 + $3 / 7 % 7))\n'
)
BOT = "POWER=1 # tune 1..9\necho $POWER\n"
STUDY = """[game]
referee = "sh referee.sh {{p1}} {{p2}} {{seed}}"
[bot]
source = "{}"
run = "sh {{source}}"
"""
DB = "studies/tuner.db"


@pytest.fixture(autouse=True)
def first(tmp_path, monkeypatch):
    folder = tmp_path / "first"
    (folder / "bot").mkdir(parents=True)
    monkeypatch.chdir(folder)
    Path("bot/referee.sh").write_text(REFEREE)
    Path("bot/bot.sh").write_text(BOT)
    Path("bot/s.toml").write_text(STUDY.format("bot.sh"))
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def go_to_copy(first, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first, first.with_name("second")))


def forget_locations():
    """Leave the descriptions as format 2 wrote them."""
    folder = "json_extract(description, '$.location.folder')"
    older = f"json_set(description, '$.frozen.folder', {folder})"
    query(DB, f"UPDATE tuner_runs SET description = json_remove({older}, '$.location')")


@pytest.mark.parametrize("how", ["relative", "absolute", "format 2"])
def test_values_are_written_into_the_copy(first, monkeypatch, how):
    if how == "absolute":
        Path("bot/s.toml").write_text(STUDY.format(first / "bot/bot.sh"))
    power = tuner.tune("bot/s.toml", games=60, jobs=1).params["POWER"]
    if how == "format 2":
        forget_locations()
    go_to_copy(first, monkeypatch)
    before = contents(first)
    tuner.load("s").write()
    assert power > 1 and Path("bot/bot.sh").read_text().startswith(f"POWER={power} ")
    assert contents(first) == before


@pytest.mark.parametrize("is_format_2", [False, True])
def test_a_run_resumes_with_the_copys_referee(first, monkeypatch, is_format_2):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Monitor, "advance", interrupt)
        tuner.match("bot/s.toml", "bot", "bot:POWER=2", name="m", games=40, jobs=1)
    if is_format_2:
        forget_locations()
    go_to_copy(first, monkeypatch)
    before = contents(first)
    assert tuner.resume("m", jobs=1).games == 40
    assert contents(first) == before


def test_versions_stay_on_the_copys_ladder_when_its_referee_is_edited(first, monkeypatch):
    for name in ("v1", "v2"):
        tuner.save("bot/s.toml", name)
    go_to_copy(first, monkeypatch)
    Path("bot/referee.sh").write_text(REFEREE + "# Edited.\n")
    ladder = tuner.ladder("bot/s.toml", games=0)
    assert {player.name for player in ladder.players} == {"v1", "v2"}


def test_a_database_that_moved_alone_edits_its_project_only_from_within(first, monkeypatch):
    tuner.tune("bot/s.toml", games=60, jobs=1)
    db = shutil.copytree("studies", first.parent / "backup/studies") / "tuner.db"
    monkeypatch.chdir(db.parents[1])
    with pytest.raises(tuner.InputError, match="give this command in its folder"):
        tuner.load("s", db=db).write()
    assert (first / "bot/bot.sh").read_text() == BOT
    monkeypatch.chdir(first / "bot")
    tuner.load("s", db=db).write()
    assert Path("bot.sh").read_text() != BOT


def test_a_study_of_format_1_is_written_into_the_project_where_it_is_now(command):
    fixture = Path(__file__).parents[2] / "store/format_1_unfinished"
    shutil.copytree(fixture, ".", dirs_exist_ok=True)
    ran = command("export", "marked", "--write", "--db", "tuner.db")
    assert f"AIM={json.loads(ran.out)['AIM']} " in Path("bot.sh").read_text()
    assert Path("bot.sh").read_text() != (fixture / "bot.sh").read_text()


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_version_uses_the_copys_pinned_files_and_logs_there(first, monkeypatch, is_renamed):
    Path("bot/bot.sh").write_text(". ./power.env; echo played >> bot.log; echo $POWER\n")
    Path("bot/power.env").write_text("POWER=1\n")
    Path("bot/s.toml").write_text(STUDY.format("bot.sh"))
    tuner.save("bot/s.toml", "v1", check=False)
    go_to_copy(first, monkeypatch)
    (first / "bot/power.env").write_text("POWER=2\n")
    if is_renamed:
        shutil.rmtree(first)
    before = contents(first)
    assert tuner.match("bot/s.toml", "@v1", "@v1", games=2, jobs=1).games == 2
    assert Path("bot/bot.log").exists() and contents(first) == before
    Path("bot/power.env").write_text("POWER=3\n")
    with pytest.raises(tuner.InputError, match=r"@v1 .*second/bot/power\.env has changed"):
        tuner.match("bot/s.toml", "@v1", "@v1", games=2, jobs=1)
