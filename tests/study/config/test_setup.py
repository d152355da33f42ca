"""Study files as people type and save them, and the other texts that we parse."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.arenas import HILL_STUDY
from tuner.core.errors import InputError
from tuner.study.config.setup import load_setup
from tuner.study.runs.budget import parse_duration
from tuner.study.tournaments.grid import expand_grid, parse_axes

seeded = settings(
    derandomize=True,
    max_examples=150,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)

CLEAN = f"""\
# Réglages d'Amélie: "C:\\temp" in a comment is fine
{HILL_STUDY}\
depth = {{ default = 3, low = 1, high = 8 }}
style = {{ default = "rusé", choices = ["rusé", "naïf"] }}
prune = {{ default = true }}
width = 12
[search]
games = 4000
"""


def meaning(path):
    setup = load_setup(path)
    return repr((setup.param_set, setup.bot.items, setup.search))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("= 4000", '= "4000"').replace("= 12", '= "12"').encode(),
        CLEAN.replace("= 0.4", '= "0.4"')
        .replace("= 8", '= "8"')
        .replace("true", '"true"')
        .encode(),
    ],
    ids=["bom", "crlf", "cr", "utf-16", "utf-16-be", "cp1252", "quoted", "quoted-params"],
)
def test_any_way_of_saving_means_the_same(hill, content):
    hill.write_text(CLEAN)
    clean = meaning(hill)
    hill.write_bytes(content)
    assert meaning(hill) == clean


def test_a_function_in_an_unknown_users_home_is_refused(hill):
    with pytest.raises(InputError, match="does not exist"):
        load_setup({"game": {"function": "~no-such-user/arena.py:play"}})


def test_the_kinds_of_parameter(hill):
    hill.write_text(CLEAN)
    space = load_setup(hill).param_set.space((), [2])
    assert [(param.name, param.kind) for param in space] == [
        ("x", "float"),
        ("y", "float"),
        ("depth", "int"),
        ("style", "choice"),
        ("prune", "choice"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.4", "0,4", r"line 5: .*decimal comma"),
        ("arena.py", r"bots\new\arena.py", r"line 2: .*Windows path"),
        ("arena.py", r"C:\Users\me\arena.py", r"line 2: .*Windows path"),
        ('"arena.py:play"', "\u201carena.py:play\u201d", r"line 2: .*straight quotation"),
        ("[params]", "[parms]", "Did you mean 'params'"),
        ("[game]", "[gme]", "Did you mean 'game'"),
        ("function", "functoin", r"in \[game\]. Did you mean 'function'"),
        ("high = 1.0 }\ny", "hihg = 1.0 }\ny", r"in \[params.x\]. Did you mean 'high'"),
        ("[game]", "[game]\ngames = 5", r"belongs under \[search\]"),
        ("[game]", "[game]\nplayers = 9", "from 2 to 8"),
        ("[game]", '[game]\nname = "greed"', "exactly one of"),
        ("[game]", '[game]\nresult = "ranks"', "does not go with function"),
        ("low = 0.0", "low = 2.0", r"low \(2\) is above high \(1\)"),
        ("low = 0.0", "low = nan", "finite"),
        ("low = 0.0", "low = 0.0, log = true", "log scale needs low above 0"),
        ("default = 0.4", "default = 4", "out of range"),
        ("default = 0.4, ", "", "needs a default"),
        ("[params]", '[players.bot]\nstrategy = "bot"\n[params]', "reserved"),
        ("[params]", "[search]\ngames = 1.5\n[params]", r"games = 1.5 in \[search\]"),
        ("[params]", "#" * 1_000_000, "limit for a study file"),
        ("[params]", "[params]\n" + "".join(f"p{n} = 1\n" for n in range(1001)), "limit is 1,000"),
        ("[params]", "a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(hill, old, new, message):
    hill.write_text(HILL_STUDY.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_setup(hill)


@seeded
@given(st.data())
def test_a_mangled_file_is_read_or_refused(hill, data):
    pieces = st.sampled_from([*"[]{}=,.\"'\\#\n-01e", "nan", "true", "\0", "é", "[]", "1979-05-27"])
    at = data.draw(st.integers(0, len(CLEAN)))
    new = "".join(data.draw(st.lists(pieces, max_size=3)))
    hill.write_text(CLEAN[:at] + new + CLEAN[at + data.draw(st.integers(0, 6)) :])
    with suppress(InputError):
        for param in load_setup(hill).param_set.params:
            assert param.coerce(param.default) == param.default


ANY = st.one_of(st.booleans(), st.integers(), st.floats(), st.text("01.a", max_size=3))
ENTRY = st.dictionaries(
    st.sampled_from(["default", "low", "high", "log", "choices"]), ANY | st.lists(ANY, max_size=3)
)


@seeded
@given(ANY | ENTRY)
def test_any_parameter_entry_is_read_or_refused(hill, entry):
    with suppress(InputError):
        setup = load_setup({"game": {"function": "arena.py:play"}, "params": {"x": entry}})
        (param,) = setup.param_set.params
        assert param.choices or param.low <= param.default <= param.high


@seeded
@given(st.text("xy=:,.-019e hm", max_size=14))
def test_any_player_axis_or_duration_is_read_or_refused(hill, text):
    setup = load_setup(hill)
    with suppress(InputError):
        assert 0 <= setup.registry.parse(f"bot:{text}", Path()).values["x"] <= 1
    with suppress(InputError):
        assert all(0 <= x <= 1 for x in expand_grid(setup.bot.bot, parse_axes([f"x={text}"]))["x"])
    with suppress(InputError):
        assert parse_duration(text) > 0


@seeded
@given(st.integers(0, 50), st.integers(0, 10), st.integers(1, 5))
def test_a_range_holds_both_ends_exactly(hill, first, steps, step):
    text = f"{first / 100}:{(first + steps * step) / 100}:{step / 100}"
    expected = [(first + index * step) / 100 for index in range(steps + 1)]
    assert expand_grid(load_setup(hill).bot.bot, {"x": text}) == {"x": expected}
