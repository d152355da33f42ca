"""A player is its code and its values: through edits, rebuilds, resumes and a deleted folder."""

import json
import os
import random
import shutil
import sys
from pathlib import Path

import pytest

import tuner
from tests.arenas import HILL, logged_games, query
from tuner.project import selection
from tuner.study.config.setup import load_setup
from tuner.study.runs.context import Monitor

DB = Path("studies/tuner.db")
REFEREE = """a=$($1); b=$($2)
echo "$a $b" >> "$SEEN"
echo "$a $b" > "game$3.txt"
echo $((a * 10 + $3 % 7)); echo $((b * 10 + $3 / 7 % 7))
"""
STYLE = "[params]\nstyle = { default = 1, low = 1, high = 3 }\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "contest" / "my bot"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SEEN", str(tmp_path / "seen"))
    write({"referee.sh": REFEREE, "bot.sh": "cat weights.txt", "weights.txt": "1"})
    study()
    return folder


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")


def study(bot='run = "sh bot.sh {style}"', rest=STYLE, referee="sh referee.sh"):
    write({"s.toml": f'[game]\nreferee = "{referee} {{p1}} {{p2}} {{seed}}"\n[bot]\n{bot}\n{rest}'})


def seen():
    """The strengths that the bots have printed since the last call."""
    path = Path(os.environ["SEEN"])
    found = set(path.read_text().split())
    path.unlink()
    return found


def strengths(*players):
    tuner.match("s.toml", *players, games=2, jobs=1)
    return seen()


def after_first_games(monkeypatch, action):
    waiting = [action]
    monkeypatch.setattr(Monitor, "advance", lambda *_: waiting and waiting.pop()())


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_header_edited_during_a_study_reaches_no_candidate(monkeypatch):
    main = '#include "e.h"\nint puts(const char*);\nint S = 1; // tune 1..3\nint main() {puts(E);}'
    write({"bot.c": main, "e.h": '#define E "1"'})
    study('source = "bot.c"\nbuild = "cc {source} -o {program}"\nrun = "{program}"', "")
    after_first_games(monkeypatch, lambda: write({"e.h": '#define E "9"'}))
    assert tuner.tune("s.toml", games=40, jobs=1).verdict == "not_shown"
    assert seen() == {"1"}


def test_a_program_replaced_during_a_match_plays_no_game(monkeypatch):
    write({"bot": "#!/bin/sh\necho 1"})
    Path("bot").chmod(0o755)
    study(f"run = \"'{Path.cwd()}/bot'\"", "")
    after_first_games(monkeypatch, lambda: write({"bot": "#!/bin/sh\necho 9"}))
    tuner.match("s.toml", "bot", "exec:./bot", games=12, jobs=1)
    assert seen() == {"1"}


def test_an_old_study_plays_its_own_code_and_repeats_as_a_stored_result(caplog):
    first = tuner.tune("s.toml", name="v6", games=40, jobs=1)
    seen()
    assert tuner.tune("s.toml", name="v6", jobs=1) == first
    assert "changed" not in caplog.text  # The referee's game files are not the bot's.
    write({"weights.txt": "9"})
    assert tuner.tune("s.toml", name="v6", jobs=1) == first
    assert "changed since 'v6' began (weights.txt). That run keeps" in caplog.text
    assert "this is its stored result" in caplog.text
    assert strengths("bot", "@v6") == {"9", "1"}
    assert strengths("bot", "bot:@v6") == {"9"}


RUNS = {
    "study": lambda **options: tuner.tune("s.toml", games=40, **options),
    "match": lambda **options: tuner.match("s.toml", "bot", "exec:sh bot.sh", games=12, **options),
    "sweep": lambda **options: tuner.sweep("s.toml", {"style": [2, 3]}, games=6, **options),
    "league": lambda **options: tuner.league("s.toml", "bot", "bot:style=2", games=12, **options),
}


@pytest.mark.parametrize("kind", RUNS)
def test_each_kind_of_run_resumes_its_code_with_or_without_its_files(kind, monkeypatch, caplog):
    RUNS[kind](name="r", jobs=1, db="unbroken.db")
    after_first_games(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        RUNS[kind](name="r", jobs=1)
    shutil.copy(DB, "second.db")
    write({"weights.txt": "9"})
    RUNS[kind](name="r", jobs=1)
    assert "That run keeps its frozen code" in caplog.text
    for name in ("s.toml", "bot.sh", "weights.txt"):
        Path(name).unlink()
    tuner.resume("r", jobs=1, db="second.db")
    assert logged_games(DB) == logged_games("second.db") == logged_games("unbroken.db")
    assert seen() == {"1"}


def test_a_run_stops_when_its_referee_changes(monkeypatch):
    after_first_games(monkeypatch, lambda: write({"referee.sh": "echo 77; echo 0"}))
    with pytest.raises(tuner.RunError, match=r"referee\.sh has changed"):
        tuner.match("s.toml", "bot", "bot:style=2", name="m", games=40, jobs=1)
    assert "77" not in str([scores for *_, scores in logged_games(DB)])
    with pytest.raises(tuner.InputError, match=r"referee\.sh"):
        tuner.resume("m")


def test_a_function_game_keeps_its_code_and_its_data(hill, monkeypatch, caplog):
    write({"arena.py": HILL.replace("0.7", 'float(open("peak.txt").read())'), "peak.txt": "0.7"})
    unbroken = tuner.tune(hill, games=200, jobs=1, db="unbroken.db")
    after_first_games(monkeypatch, lambda: write({"peak.txt": "wrong"}))
    assert tuner.tune(hill, games=200, jobs=1) == unbroken
    write({"peak.txt": "0.2"})
    with pytest.raises(tuner.InputError, match=r"has changed \(peak.txt\).* bot:@hill"):
        tuner.match(hill, "bot", "@hill", games=2, jobs=1)
    assert tuner.match(hill, "bot", "bot:@hill", games=2, jobs=1).games == 2


def test_a_study_of_format_1_warns_that_it_plays_todays_code(command):
    shutil.copytree(
        Path(__file__).parents[2] / "store/format_1_unfinished", ".", dirs_exist_ok=True
    )
    words = [
        "match",
        "marked.toml",
        "bot",
        "@marked",
        "--games",
        2,
        "--jobs",
        1,
        "--db",
        "tuner.db",
    ]
    assert "has changed" not in command(*words).err
    Path("bot.sh").write_text(Path("bot.sh").read_text() + "# Edited.\n")
    assert "which has changed: files.bot.sh" in command(*words).err


def test_a_crowded_folder_hides_no_data_from_a_bot_with_a_params_file():
    write({f"{'az'[n % 2]}{n}.out": "" for n in range(600)})
    write({f"book{n}.dat": "e4" for n in range(8)} | {"bot.sh": "cat book*.dat | grep -c e4"})
    study('run = "sh bot.sh"\nparams_file = "p.json"')
    assert strengths("bot", "bot:style=2") == {"8"}


def test_parent_folders_links_and_hidden_files_still_work():
    write({"../lib/a.sh": "A=1", "../data/b": "2", "../../c": "3", ".env": "D=4"})
    write({"bot.sh": ". ../lib/a.sh; . ./.env; echo $A$(cat data/b)$(cat ../../c)$D"})
    Path("data").symlink_to("../data")
    Path("loop").symlink_to(".")
    Path("broken").symlink_to("nowhere")
    os.mkfifo("pipe")
    tuner.save("s.toml", "v1")
    write({"../lib/a.sh": "A=5", "../data/b": "6"})
    assert strengths("bot", "@v1") == {"5634", "1234"}


@pytest.mark.parametrize("start", ["$1", f"{sys.executable} $1"])
def test_a_referee_may_run_or_interpret_a_python_file(start):
    write({"bot.py": f"#!{sys.executable}\nprint(open('weights.txt').read())"})
    write({"referee.sh": REFEREE.replace("$1", start)})
    Path("bot.py").chmod(0o755)
    study('run = "./bot.py"', "")
    tuner.save("s.toml", "v1")
    write({"weights.txt": "9"})
    assert strengths("@v1", "@v1") == {"1"}


def test_a_bot_still_reads_what_the_referee_writes_for_it():
    start = 'echo 2 > map.txt; echo 3 > "seed$3.txt"; a=$($1 "seed$3.txt"); b=$a'
    write({"referee.sh": REFEREE.replace("a=$($1); b=$($2)", start)})
    write({"bot.sh": 'echo $(cat weights.txt)$(cat map.txt)$(cat "$2")'})
    assert strengths("bot", "bot") == {"123"}


def test_a_bot_that_writes_into_its_folder_spoils_no_later_run():
    write({"bot.sh": "cat weights.txt; cp five weights.txt; echo x >> trace.txt", "five": "5"})
    first = tuner.save("s.toml", "v1")
    assert strengths("@v1", "@v1") == strengths("@v1", "@v1") == {"1", "5"}
    assert Path("weights.txt").read_text() == "1\n"
    assert not Path("trace.txt").exists()
    assert tuner.save("s.toml", "v2").record.id == first.record.id


def test_only_what_a_bot_may_use_makes_another_player(caplog):
    first = tuner.save("s.toml", "v1", check=False)
    write({"rival.sh": "echo 2", "notes.md": "Ideas", "referee.sh": "# New."})
    second = tuner.save("s.toml", "v2", check=False)
    assert second.record.id == first.record.id and second.id != first.id
    assert "only in files that the bot does not seem to use: notes.md, referee.sh" in caplog.text
    write({"weights.txt": "2"})
    assert tuner.save("s.toml", "v3", check=False).record.id != first.record.id


def test_past_the_limit_the_code_is_frozen_and_the_rest_is_named(monkeypatch, caplog):
    monkeypatch.setattr(selection, "MAX_FILES", 20)
    write({f"old/{n}.json": "" for n in range(30)})
    write({"bot.sh": "echo $(cat weights.txt)$(ls o?d | wc -l)"})
    assert tuner.save("s.toml", "v1", check=False).files < 25
    assert "not stored" in caplog.text and "old/3.json" in caplog.text
    write({"weights.txt": "9"})
    assert strengths("bot", "@v1") == {"930", "130"}
    Path("old/3.json").unlink()
    with pytest.raises(tuner.InputError, match=r"old/3\.json has changed or gone"):
        strengths("bot", "@v1")


def test_files_adds_to_what_is_stored_and_makes_the_id():
    write({"../far/a/b.txt": ""})
    study('run = "sh bot.sh {style}"\nfiles = ["../far/**"]')
    first = tuner.save("s.toml", "v1")
    write({"weights.txt": "9"})
    assert strengths("bot", "@v1") == {"9", "1"}
    assert load_setup("s.toml").bot.id == first.record.id
    write({"../far/a/b.txt": "new"})
    assert load_setup("s.toml").bot.id != first.record.id
    study('run = "sh bot.sh {style}"\nfiles = ["scr/**"]')
    with pytest.raises(tuner.InputError, match="matches no file"):
        tuner.save("s.toml", "v2")


def listing(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()}


def test_the_database_alone_restores_a_version_without_secrets(command, project, monkeypatch):
    monkeypatch.chdir(project)
    write({".env": "KEY=1", "kaggle.json": "{}", ".git/HEAD": "", "venv/pyvenv.cfg": ""})
    write({"../lib/a.sh": "A=1", "bot.sh": ". ../lib/a.sh"})
    Path("key").symlink_to(".env")
    Path("alias").symlink_to(project / "weights.txt")
    command("save", "s.toml", "v0", "--no-check")
    shutil.copy(DB, "backup.db")
    saved = command("save", "s.toml", "v1", "-m", "first", "--no-check", "--json").json
    assert (saved["name"], saved["files"], saved["note"]) == ("v1", 5, "first")
    assert "never overwritten" in command("save", "s.toml", "v1").err
    monkeypatch.chdir(project.parents[1])
    shutil.move(project / "studies", "studies")
    shutil.rmtree("contest")
    assert command("restore", "v1", "out", "--json").json["bytes"] == saved["bytes"]
    own = {"s.toml", "bot.sh", "weights.txt", "referee.sh", "alias", "_outside/lib/a.sh"}
    assert listing("out") == own
    assert Path("out/alias").readlink() == Path("weights.txt")
    assert sorted(map(str, Path().iterdir())) == ["out", "studies"]
    assert "not an empty folder" in command("restore", "v1", "out").err


def test_a_study_is_restored_with_its_values():
    write({"bot.sh": "POWER=1 # tune 1..9\necho $POWER"})
    study('source = "bot.sh"\nrun = "sh {source} {style}"', "[params]\nstyle = 2")
    found = tuner.tune("s.toml", games=100, jobs=1).params
    tuner.restore("s", "../out")
    assert found["POWER"] > 1
    assert Path("../out/bot.sh").read_text().startswith(f"POWER={found['POWER']} ")
    assert json.loads(Path("../out/tuner-values.json").read_text()) == {"style": 2}


def test_content_is_stored_once_and_goes_with_its_last_user(command, project, monkeypatch):
    monkeypatch.chdir(project)
    Path("net.bin").write_bytes(random.Random(1).randbytes(300_000))
    for number in (1, 2):
        write({"weights.txt": str(number)})
        tuner.save("s.toml", f"v{number}", check=False)
    assert query(DB, "SELECT count(*) FROM tuner_files") == [(6,)]
    assert [own["name"] for own in command("show", "--json").json["versions"]] == ["v1", "v2"]
    tuner.match("s.toml", "@v1", "@v2", name="m", games=2, jobs=1)
    for name in ("v1", "v2"):
        command("delete", name, "--yes")
    assert query(DB, "SELECT count(*) FROM tuner_files") == [(6,)]
    command("delete", "m", "--yes")
    assert query(DB, "SELECT count(*) FROM tuner_files") == [(0,)]


def test_a_version_of_a_built_in_strategy_is_its_values():
    source = {"game": {"name": "greed"}, "params": {"falloff": 2.25}}
    assert tuner.save(source, "v1").files == 0
    assert tuner.save("greed", "v2").id != tuner.load("v1").id
    tuner.restore("v1", "out")
    assert json.loads(Path("out/tuner-values.json").read_text())["falloff"] == 2.25
    with pytest.raises(tuner.InputError, match="for greed"):
        tuner.match("s.toml", "bot", "@v1")
