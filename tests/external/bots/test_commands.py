import json
import pickle
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.external.bots.projects import builds_in, read_marked
from tests.external.mocks import pids_in, script, seeded, wait_until
from tuner.core.errors import InputError
from tuner.core.params import SWITCH, Param
from tuner.external.bots.commands import check_program, launch, make_command, plain_command
from tuner.external.bots.markers import write_values
from tuner.external.process.run import run_program
from tuner.external.process.templates import fill, split_command
from tuner.external.process.tree import Interrupted, end_all

PYTHON = shlex.quote(sys.executable)
GREED = Param("greed", 0.35, 0.0, 1.0)
DEPTH = Param("depth", 3, 1, 8)
PRUNE = Param("prune", True, choices=SWITCH)


def output(player):
    finished = run_program(launch(player), 20)
    assert finished.status == 0, finished.stderr_tail
    return finished.stdout.decode()


def built_bot(folder, build='cp "$1" "$2"'):
    if not (folder / "build.sh").exists():
        script(folder / "bot.sh", 'POWER=3 # tune 1..9\necho "$POWER" "$@"')
        script(folder / "build.sh", build)
    return make_command(
        "bot",
        run="{program} {depth}",
        source="bot.sh",
        build="./build.sh {source} {program}",
        folder=folder,
        params=(DEPTH,),
    )


def test_arguments_and_environment(folder):
    bot = make_command(
        "bot",
        run="A={depth} './my bot' --greed={greed} {prune} {prune:d} {{depth}} '{\"a\": 1}' ${X}",
        env={"B": "{greed}!"},
        params=(GREED, DEPTH, PRUNE),
        folder=folder,
    )
    assert launch(bot.player({"greed": 0.1 + 0.2, "depth": 4.0}))[:3] == (
        ("./my bot", "--greed=0.30000000000000004", "true", "1", "{depth}", '{"a": 1}', "${X}"),
        {"A": "4", "B": "0.30000000000000004!"},
        folder,
    )


@seeded
@given(st.lists(st.text(st.sampled_from("ab \"'\\$;|&<>(){}`*\n#é"), max_size=6)), st.text())
def test_quoted_words_and_values_stay_whole(words, value):
    words = [word for word in words if "\\\n" not in word]
    parsed, settings = split_command(shlex.join(["./bot", *words]) + " x={v}", "run")
    assert (list(parsed[:-1]), settings) == (["./bot", *words], {})
    assert fill(parsed[-1], {"v": value + "{v}"}) == f"x={value}{{v}}"


def test_each_candidate_has_its_own_file(folder):
    bot = make_command("bot", run="cat {params_file}", params=(DEPTH, PRUNE), folder=folder)
    launch(bot.player({"depth": 1}))
    assert json.loads(output(bot.player({"depth": 5}))) == {"depth": 5, "prune": True}
    assert json.loads(output(bot.player({"depth": 1}))) == {"depth": 1, "prune": True}


def test_a_bot_that_reads_a_fixed_name_gets_its_own_folder(folder):
    script(folder / "bot", "cat config.json")
    (folder / "config.json").write_text("mine")
    bot = make_command(
        "bot", run="./bot", params=(DEPTH,), params_file="config.json", folder=folder
    )
    assert [json.loads(output(bot.player({"depth": n})))["depth"] for n in (2, 7)] == [2, 7]
    assert (folder / "config.json").read_text() == "mine"


def test_a_marked_script_needs_no_build_and_finds_its_neighbours(folder):
    (folder / "bot.py").write_text("import helper\nX = 1  # tune 0..9\nprint(X + helper.Y)")
    (folder / "helper.py").write_text("Y = 10")
    bot = make_command("bot", run=f"{PYTHON} -S {{source}}", source="bot.py", folder=folder)
    assert output(bot.player({"X": 5})) == "15\n"


@pytest.mark.parametrize(
    "keys",
    [
        {"run": "sh {source}", "source": "bot.sh"},
        {"run": "sh bot.sh", "params_file": "config.json"},
    ],
)
def test_a_cached_candidate_finds_a_file_that_was_added_later(folder, keys):
    (folder / "bot.sh").write_text('X=1 # tune 0..9\ncat "$(dirname "$0")/book.txt"')
    launch(make_command("bot", folder=folder, **keys).player())
    (folder / "book.txt").write_text("e4")
    player = make_command("bot", folder=folder, **keys).player()
    assert output(player) == "e4"


def test_the_study_file_wins_over_a_marker(folder):
    (folder / "bot.sh").write_text("depth=1 # tune 0..2\nwidth=1 # tune 0..2\necho $depth")
    bot = make_command("bot", run="sh {source}", source="bot.sh", params=(DEPTH,), folder=folder)
    assert bot.params == (DEPTH, Param("width", 1, 0, 2))
    assert output(bot.player()) == "3\n"


def test_each_candidate_is_built_once_even_in_parallel(folder, own_cache):
    bot = built_bot(folder)
    values = [{"POWER": power, "depth": depth} for power in (4, 5) for depth in (1, 2, 3, 4)]
    with ThreadPoolExecutor(8) as pool:
        outputs = list(pool.map(output, map(bot.player, values)))
    assert outputs == [f"{v['POWER']} {v['depth']}\n" for v in values]
    assert builds_in(own_cache) == 2
    assert bot.needs_build(("POWER",)) and not bot.needs_build(("depth",))


def test_a_later_run_builds_again_only_if_more_than_a_log_changed(folder, own_cache):
    for edited, builds in (("first.log", 1), ("game.log", 1), ("net.bin", 2), ("hidden.h", 3)):
        (folder / edited).write_text("new")
        launch(built_bot(folder).player())
        assert builds_in(own_cache) == builds


def test_an_interrupted_build_is_never_used(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PIDS", str(tmp_path / "pids"))
    build = 'echo half > "$2"; [ -e $PIDS ] || { echo $$ > $PIDS; sleep 99; }; cp -p "$1" "$2"'
    player = built_bot(folder, build).player()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(launch, player)
        wait_until(lambda: pids_in(tmp_path / "pids"))
        end_all()
        assert isinstance(first.exception(), Interrupted)
    assert output(player) == "3 3\n"


@pytest.mark.parametrize(
    ("build", "message"),
    [("echo 'error: oops' >&2; exit 1", r"(?s)status 1.*build\.sh.*oops"), ("true", "wrote no")],
)
def test_a_failed_build(folder, build, message):
    with pytest.raises(InputError, match=message):
        check_program(built_bot(folder, build).player())


def test_identity_follows_the_program_but_not_its_place_or_values(folder, tmp_path):
    def identity(place):
        build = "cc {source} -o {program}"
        return make_command(
            "b", run="{program}", source="b.c", build=build, folder=place
        ).identity()

    (folder / "b.c").write_text('#include "eval.h"\nint X = 1; // tune 0..9\n')
    (folder / "eval.h").write_text("// first")
    before = identity(folder)
    assert set(before["files"]) == {"b.c", "eval.h"}
    write_values(folder, read_marked(folder / "b.c"), {"X": 7})
    assert identity(shutil.copytree(folder, tmp_path / "moved")) == before
    (folder / "eval.h").write_text("// second")
    assert identity(folder)["files"]["eval.h"] != before["files"]["eval.h"]


def test_logs_are_no_program_files(folder):
    for name in ("a.jar", "b.jar", "game.log"):
        (folder / name).write_text("x")
    bot = plain_command("java -cp a.jar:b.jar Main --log game.log {x}", folder)
    assert set(bot.identity()["files"]) == {"a.jar", "b.jar"}
    assert launch(bot.player()).argv[-1] == "{x}"


def test_a_cluster_is_told_of_the_source_and_the_build_script(folder):
    assert built_bot(folder).files() == [folder / "bot.sh", folder / "build.sh"]


def test_commands_are_values(folder):
    bot = built_bot(folder)
    assert {pickle.loads(pickle.dumps(bot)), built_bot(folder)} == {bot}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"run": "./bot {gred}"}, "Did you mean 'greed'"),
        ({"run": "./bot"}, "greed never reaches bot"),
        ({"run": "./bot {greed:d}"}, "only format"),
        ({"run": "./bot '{greed}"}, "closing quotation"),
        ({"run": "./bot {greed} 2> log"}, "without a shell"),
        ({"run": "cd x && ./bot {greed}"}, "without a shell"),
        ({"run": " "}, "names no program"),
        ({"run": "{program} {greed}"}, "nothing builds"),
        ({"run": "{source} {greed}"}, "names none"),
        ({"run": "./bot {greed}", "env": {"A=B": "1"}}, "cannot set"),
        ({"run": "./bot", "params_file": "../x"}, "plain name"),
        ({"run": "python old.py {greed}", "source": "bot.py"}, "X never reaches bot"),
        ({"run": "{source}", "source": "bot.py", "params": (Param("X", 1.0, 0, 2),)}, "not fit"),
        ({"run": "./bot {source}", "source": "absent.py"}, "Cannot read .*absent.py"),
    ],
)
def test_mistakes_are_found_before_anything_runs(folder, keys, message):
    (folder / "bot.py").write_text("X = 1  # tune 0..2")
    with pytest.raises(InputError, match=message):
        make_command("bot", **{"params": (GREED,), "folder": folder} | keys)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("./absent", "does not exist"),
        ("no-such-program-anywhere", "not on the PATH"),
        ("plain", r"Write \./plain"),
        ("./plain", "chmod"),
        ("./windows", "line endings"),
        (f"{PYTHON} absent.py", "needs absent.py"),
    ],
)
def test_missing_programs(folder, command, message):
    (folder / "plain").write_text("")
    script(folder / "windows", "").write_bytes(b"#!/bin/sh\r\n")
    with pytest.raises(InputError, match=message):
        check_program(plain_command(command, folder).player())
