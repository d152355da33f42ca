import csv
import io
import json
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import tuner
from tests.arenas import HILL_STUDY

INTERVAL = {"games", "elo", "elo_low", "elo_high"}


def test_the_json_of_each_command_has_its_keys(hill, command):
    study = command("tune", hill, "--games", 1000, "--jobs", 1, "--json").json
    assert study.keys() >= {"name", "games", "params", "verdict"}
    assert study["confirmation"].keys() >= INTERVAL
    assert command("show", "hill", "--json").json == study
    assert command("export", "hill").json == study["params"]

    effects = command("importance", "hill", "--json").json["params"]
    assert [effect["name"] for effect in effects] == ["x", "y"]
    assert effects[0].keys() >= {"elo", "detected"}

    match = command("match", hill, "@hill", "bot", "--sprt", "-5,5", "--jobs", 1, "--json").json
    assert match.keys() >= INTERVAL | {"score", "los", "referee_failures"}
    assert match["sprt"]["decision"] == "H1"
    assert [(p["name"], p["failures"]) for p in match["players"]] == [("@hill", 0), ("bot", 0)]

    sweep = command("sweep", hill, "x=0,1", "--games", 20, "--jobs", 1, "--json").json
    assert sweep["rows"][0].keys() >= INTERVAL | {"params", "score"}
    league = command("league", hill, "bot", "@hill", "--jobs", 1, "--json").json
    assert league["players"][0].keys() >= INTERVAL
    assert [player["name"] for player in league["players"]] == ["@hill", "bot"]
    listed = command("show", "--json").json["runs"]
    assert [(run["kind"], run["games"]) for run in listed] == [
        ("study", 1000),
        ("match", match["games"]),
        ("sweep", 40),
        ("league", 200),
    ]


def test_a_study_ends_with_its_table_and_verdict(hill, command):
    ran = command("tune", hill, "--games", 1001, "--jobs", 1, "--name", "[bold]a")
    assert "Study [bold]a: 1,002 games" in ran.out
    assert ["x", "0.4"] in [line.split()[:2] for line in ran.out.splitlines()]
    assert ran.out.splitlines()[-1].startswith("Verdict: improved. +")
    assert "rounded to 1002" in ran.err
    assert "games/s" in ran.err
    assert command("show", "[bold]a").out == ran.out


def test_the_stored_command_plays_the_study_again(hill, command):
    study = tuner.tune(hill, games=400, only="x", seed=9, sampler="random", jobs=1)
    words = shlex.split(study.stages[0].command)[1:]
    assert command(*words, "--db", "again.db", "--jobs", 1, "--json").json == study.to_dict()


def test_stats_of_counts(command):
    found = command("stats", "25,0,75", "--sprt", "0,50", "--json").json
    assert found["score"] == 0.75
    assert found["elo"] == pytest.approx(190.85, abs=0.01)  # 400 log10(3)
    assert found["sprt"]["decision"] == "H1"
    assert command("stats", "0,0,9", "--json").json["elo_high"] is None


def test_exports_keep_text_as_text(hill, command):
    choices = ['=1+2 "$(id)"', "-it's\\"]
    hill.write_text(
        HILL_STUDY
        + f"z = {{ default = {json.dumps(choices[0])}, choices = {json.dumps(choices)} }}"
    )
    params = tuner.tune(hill, games=24, jobs=1).params

    def export(format):
        ran = command("export", "hill", "--format", format)
        assert "has not shown" in ran.err
        return ran.out

    assert tomllib.loads(export("toml")) == params
    assert shlex.split(export("args")) == [w for n, v in params.items() for w in (f"--{n}", str(v))]
    script = export("env") + 'printf %s "$Z"'
    assert subprocess.check_output(["sh", "-c", script], text=True) == params["z"]
    rows = list(csv.DictReader(io.StringIO(export("csv"))))
    assert {row["z"] for row in rows} <= {f"'{choice}" for choice in choices}
    assert all(0 <= float(row["x"]) <= 1 for row in rows)


def test_delete_asks_first(hill, command, monkeypatch):
    tuner.sweep(hill, {"x": [0.1]}, games=2, jobs=1)
    for answer, status, runs in (("", 2, 1), ("n\n", 0, 1), ("y\n", 0, 0)):
        monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
        assert command("delete", "hill").status == status
        assert len(command("show", "--json").json["runs"]) == runs


def test_help_imports_nothing_heavy():
    code = "import sys, tuner.cli; tuner.cli.run(['--help']); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"numba", "numpy", "optuna", "pandas", "matplotlib", "pydantic"}


def test_every_public_name_exists():
    assert all(callable(getattr(tuner, name)) for name in tuner.__all__)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tune gred", "Did you mean 'greed'"),
        ("tune missing.toml", "missing.toml"),
        ("tune greed --only fallof", "Did you mean 'falloff'"),
        ("tune greed --games 10", "too small"),
        ("tune greed --games -5", "too small"),
        ("tune greed --games 100 --confirm 100", "leaves too little"),
        ("tune greed --games 100 --time 1h", "not both"),
        ("tune greed --time soon", "duration"),
        ("tune greed --sampler tpx", "Did you mean 'tpe'"),
        ("tune greed --jobs 0", "--jobs"),
        ("tune greed --seed -1", "seed"),
        ("tune greed --name ''", "name"),
        ("tune greed --from @nothing", "no run 'nothing'"),
        ("tune greed --db .", "not a file"),
        ("tune greed --db /dev/null/runs.db", "not a folder"),
        ("match greed gravty gravity", "Did you mean 'gravity'"),
        ("match greed gravity", "from 2 to"),
        ("match greed gravity:falloff=99 gravity", "out of range"),
        ("match greed gravity:falloff=nan gravity", "finite"),
        ("match greed gravity:falloff=2,5 gravity", "with a point"),
        ("match greed gravity gravity --sprt 5,0", "elo"),
        ("match greed gravity exec:./bot", "no protocol"),
        ("sweep greed falloff=1:4:0.000001", "limit"),
        ("sweep greed falloff=4:1:1", "step above 0"),
        ("sweep greed falloff", "P=1,2,3"),
        ("league greed gravity gravity", "twice"),
        ("games gred", "Did you mean 'greed'"),
        ("show nothing", "no run 'nothing'"),
        ("stats 1,2", "3 counts"),
        ("stats 1,x,3", "whole numbers"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(command, line, message):
    ran = command(*shlex.split(line))
    assert (ran.status, ran.out) == (2, "")
    assert message.lower() in ran.err.lower()
    assert not list(Path().iterdir())


def test_a_rout_is_worded_as_a_bound(command):
    assert "in 44 games: at least +" in command("stats", "0,0,44").out
