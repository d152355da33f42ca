"""Whole runs that go well: every kind of run with a referee, and the two examples."""

import shutil
from pathlib import Path

import pytest

from tests.external.bots.projects import read_marked
from tests.external.mocks import script, study

STUDIES = Path(__file__).parents[2] / "studies"


def test_a_bot_that_ignores_its_parameter_shows_no_gain(cli, folder):
    tuned = cli("tune", study(folder, bot="echo 5"), "--games", 200).data
    assert (tuned["games"], tuned["verdict"]) == (200, "not_shown")


def test_results_do_not_depend_on_jobs_and_split_by_tag(cli, folder):
    arguments = (
        study(folder),
        "bot:power=60",
        "bot",
        "--games",
        400,
        "--sprt",
        "0,100",
        "--seed",
        1,
    )
    alone, parallel = (cli("match", *arguments, "--jobs", jobs).data for jobs in (1, 2))
    assert alone == parallel | {key: alone[key] for key in ("name", "warnings")}
    assert alone["sprt"]["decision"] == "H1"
    sizes = {s["value"]: s["games"] for s in alone["splits"] if s["by"] == "tag:size"}
    assert set(sizes) == {"16", "24"} and sum(sizes.values()) == alone["games"]


def test_sweep_and_league(cli, folder):
    path = study(folder, rest='[players.old]\nrun = "./bot 70"')
    rows = cli("sweep", path, "power=0,100", "--games", 40).data["rows"]
    assert rows[0]["score"] < 0.5 < rows[1]["score"]
    league = cli("league", path, "bot", "old", "exec:echo 500", "--games", 30).data
    assert [player["name"] for player in league["players"]] == ["exec:echo 500", "old", "bot"]


def test_a_psyleague_script_with_names_and_two_table_sizes(cli, folder):
    referee = r"""for name; do ranks="$ranks${ranks:+,}$((100 - $(bots/$name.exe) + $$ % 2))"; done
        echo "{\"ranks\": [$ranks], \"test_data\": {\"seed\": $$}}" """
    game = 'result = "ranks"\nbot_file = "bots/{name}.exe"\nplayers = [2, 3]'
    path = study(folder, referee=referee, command="./referee {players}", game=game)
    _, match, stderr = cli("match", path, "bot:power=21", "bot", "--games", 8)
    assert (match["games"], match["score"]) == (8, 1) and "unpaired" in stderr


def test_a_changed_referee_is_refused_by_name(cli, folder):
    path = study(folder)
    assert cli("tune", path, "--games", 40).status == 0
    script(folder / "referee", "echo 1")
    status, _, stderr = cli("tune", path, "--games", 80)
    assert status == 2 and "files.referee" in stderr


def test_a_function_game_in_worker_processes_keeps_json_clean(cli, folder):
    (folder / "luck.py").write_text("def roll(seed): return seed % 5")
    (folder / "arena.py").write_text(
        "def play(seats, seed):\n"
        "    import luck\n"
        "    print('noise')\n"
        "    return [seats[0]['x'] + luck.roll(seed), seats[1]['x'] + 2]"
    )
    path = folder / "f.toml"
    path.write_text('[game]\nfunction = "arena.py:play"\n[params]\nx = {default=1, low=0, high=9}')
    match = cli("match", path, "bot:x=9", "bot", "--games", 20, "--jobs", 2).data
    assert (match["games"], match["score"]) == (20, 1)


def test_check_on_the_command_line(cli, folder):
    status, report, stderr = cli("check", study(folder, referee="echo 12"))
    assert (status, report["ok"]) == (2, False) and "1 of 2 scores" in stderr


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_the_cpp_example_improves_and_its_values_are_written_back(cli, folder, quick_python):
    shutil.copytree(STUDIES / "cpp_bot", folder, dirs_exist_ok=True)
    path = folder / "pig.toml"
    tuned = cli("tune", path, "--games", 200, "--confirm", 60, "--only", "HOLD_AT").data
    assert tuned["verdict"] == "improved"
    assert cli("export", "pig", "--write").status == 0
    written = {param.name: param.default for param in read_marked(folder / "bot.cpp").params}
    assert written == {"CATCH_UP": 0.0} | tuned["params"]
