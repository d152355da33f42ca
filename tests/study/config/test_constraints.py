import json
from pathlib import Path

import pytest

import tuner
from tuner.core.errors import InputError
from tuner.core.params import Param
from tuner.study.config.constraints import parse_constraints, restricted

NAMES = ("A", "B", "PST[0]", "eval.GREED", "Skill Level", "my-weight")
PARAMS = [*(Param(name, 0.0, -9.0, 9.0) for name in NAMES), Param("mode", 1, choices=(1, 2))]
ARENA = """\
import json
import random


def play(seats, seed):
    with open({log!r}, "a") as log:
        log.writelines(json.dumps(dict(values)) + "\\n" for values in seats)
    luck = random.Random(f"{{seed}} {{seats}}")
    return [3 * (v["a"] + v["b"]) + v["low"] - v["high"] + luck.gauss(0, 1) for v in seats]
"""
STUDY = """\
[game]
function = "arena.py:play"
[params]
a = { default = 0.2, low = 0.0, high = 1.0 }
b = { default = 0.3, low = 0.0, high = 1.0 }
low = { default = 2, low = 0, high = 9 }
high = { default = 5, low = 0, high = 9 }
[search]
"""
RULES = ["a + b <= 1", "low < high"]


def holds(text, **values):
    return all(
        own.holds(dict.fromkeys(NAMES, 0) | values) for own in parse_constraints([text], PARAMS)
    )


@pytest.fixture
def played(tmp_path, monkeypatch):
    """Writes a study whose best values lie on both constraints. Returns all values that played."""
    monkeypatch.chdir(tmp_path)
    Path("arena.py").write_text(ARENA.format(log=str(tmp_path / "played.log")))
    constrain(RULES)
    return lambda: [json.loads(line) for line in Path("played.log").read_text().splitlines()]


def constrain(texts):
    Path("s.toml").write_text(f"{STUDY}constraints = {json.dumps(texts)}\n")


def all_legal(rows):
    return rows and all(v["a"] + v["b"] <= 1 + 1e-12 and v["low"] < v["high"] for v in rows)


@pytest.mark.parametrize(
    ("text", "meets", "breaks"),
    [
        ("A < B", {"B": 1}, {}),
        (" A >=\n B", {}, {"B": 1}),
        ("0 < A <= B < 2", {"A": 1, "B": 1}, {"A": 1, "B": 2}),
        ("A + B <= 0.3", {"A": 0.1, "B": 0.2}, {"A": 0.1, "B": 0.21}),
        ("-(A - 2 * (B + 1)) * 3 > 6", {"B": 1}, {"A": 2, "B": 1}),
        ("A / 3 >= B", {"A": 3, "B": 1}, {"A": 2.9, "B": 1}),
        ("PST[ 0 ] > eval.GREED", {"PST[0]": 1}, {"eval.GREED": 1}),
        ("'Skill Level' > 'my-weight'", {"Skill Level": 1}, {}),
        pytest.param(" + ".join(["A"] * 900) + " <= 900", {"A": 1}, {"A": 1.001}, id="long"),
    ],
)
def test_a_constraint_means_what_it_says(text, meets, breaks):
    assert holds(text, **meets)
    assert not holds(text, **breaks)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A * B < 1", "'A * B' is not linear"),
        ("1 / A < 1", "not linear"),
        ("A ** 2 < 1", "not linear"),
        ("abs(A) < 1", "not linear"),
        ("A / 0 < 1", "divides by 0"),
        ("A == B", "Compare with"),
        ("A < 1 and B < 1", "one comparison"),
        ("A <", "cannot be read"),
        ("A - A < 1", "limits no parameter"),
        ("A < 1e999", "number above"),
        ("eval.GRED < 1", "Did you mean 'eval.GREED'"),
        ("PST < 1", "such as PST[0]"),
        ("my-weight < 1", "in quotes: 'my-weight'"),
        ("mode < 2", "is a choice"),
        pytest.param("-" * 9000 + "A < 1", "too deeply", id="deep"),
    ],
)
def test_a_bad_constraint_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError) as error:
        parse_constraints([text], PARAMS)
    assert cause in str(error.value)


def test_a_parameter_that_is_not_tuned_moves_into_the_bound():
    constraints = parse_constraints(["A + 2 * B <= 1", "B < 5"], PARAMS)
    (only,) = restricted(constraints, PARAMS[:1], {"B": 0.35})
    assert (only.terms, only.bound) == ((("A", 1.0),), 0.3)


@pytest.mark.parametrize("sampler", ["duel", "tpe", "cmaes", "random"])
def test_no_sampler_plays_or_recommends_values_that_break_one(played, sampler):
    study = tuner.tune("s.toml", games=300, sampler=sampler, jobs=1)
    assert all_legal([*played(), study.params])
    assert max(v["a"] + v["b"] for v in played()) > 0.8


def test_only_and_check_and_a_sweep_keep_to_them(played, command):
    study = tuner.tune("s.toml", games=300, only=["a", "low"], jobs=1)
    assert study.params["low"] <= 4
    assert command("check", "s.toml", "--jobs", 1).status == 0
    sweep = command("sweep", "s.toml", "low=1,5", "high=5,6", "--games", 4, "-o", "s.png", "--json")
    assert [list(row["params"].values()) for row in sweep.json["rows"]] == [[1, 5], [1, 6], [5, 6]]
    assert "rule out 1 of the cells" in sweep.err
    assert "break the constraint 'low < high'" in command("sweep", "s.toml", "low=5,6").err
    assert all_legal(played())


def test_constraints_that_cannot_be_kept_are_refused_before_any_game(played, command):
    constrain([])
    assert tuner.tune("s.toml", name="free", games=1000, jobs=1).params["a"] > 0.4
    Path("played.log").unlink()
    for texts, words, cause in [
        (["a < b", "b < a"], [], "No values within"),
        (["a > 0.5"], [], "The defaults break the constraint 'a > 0.5': a = 0.2"),
        (["4 < low < 5"], [], "No values within"),
        (["a < 0.4"], ["--from", "@free"], "The values of @free break"),
        (["a < 0.4"], ["--name", "free"], "constraints is now set"),
    ]:
        constrain(texts)
        assert cause in command("tune", "s.toml", *words).err
    assert not Path("played.log").exists()
