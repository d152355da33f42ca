import tomllib

import pytest

from tuner.core.errors import InputError
from tuner.core.params import Param
from tuner.study.config.space import merge_params
from tuner.study.runs.fingerprint import of_space

NAMES = ["PST[0]", "PST[1]", "PST[10]", "PSTX", "KING_A", "KING_B[0]", "eval.GREED", "search.GREED"]
DECLARED = tuple(Param(name, 10, 0, 100) for name in NAMES)


def space(text="", only=(), declared=DECLARED):
    merged = merge_params(declared, tomllib.loads(text), owner="bot", closed=False)
    return {param.name: param for param in merged.space(only, [2])}


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ("PST", NAMES[:3]),
        ("PST[1]", ["PST[1]"]),
        ("PST[?]", NAMES[:2]),
        ("KING_*", NAMES[4:6]),
        ("*.GREED", NAMES[6:]),
    ],
)
def test_only_and_params_take_tables_and_patterns(wanted, names):
    assert list(space(only=[wanted])) == list(space(f'"{wanted}" = {{}}')) == names


def test_a_pattern_that_matches_nothing_is_refused():
    for given in ({"only": ["QUEEN_*"]}, {"text": '"QUEEN_*" = {}'}):
        with pytest.raises(InputError, match="QUEEN_"):
            space(**given)


def test_a_members_entry_wins_over_its_tables():
    text = '"PST[0]" = 0\n"PST[1]" = {high = 70}\nPST = {low = 5, high = 50}'
    for only in ((), ["PST"]):
        ranges = {name: (p.low, p.high) for name, p in space(text, only).items()}
        assert ranges == {"PST[1]": (5, 70), "PST[10]": (5, 50)}


def test_a_dotted_name_needs_no_quotes():
    assert list(space("eval.GREED = {}")) == ["eval.GREED"]


def test_steps_count_from_low_and_end_at_or_below_high():
    rate = space("rate = {default = 0.25, low = 0, high = 1, step = 0.3}", declared=())["rate"]
    assert [rate.nearest(x) for x in (-1, 0.31, 0.5, 5)] == [0, 0.3, 0.6, 0.9]
    assert [rate.coerce(x) for x in (0.25, "0.6", 0.3 * 3)] == [0.25, 0.6, 0.9]
    assert rate.describe_range() == "0 to 0.9 in steps of 0.3"
    with pytest.raises(InputError, match=r"not one of its steps.*nearest is 0\.6"):
        rate.coerce(0.5)


@pytest.mark.parametrize("keys", ["step=0", "step=-1", "step=0.5", "step=200", "step=1, log=true"])
def test_a_bad_step_is_refused(keys):
    with pytest.raises(InputError, match="step"):
        space(f"PSTX = {{low = 1, {keys}}}")


def test_a_step_is_in_the_fingerprint_only_where_set():
    found = of_space(tuple(space("PSTX = {step = 5}\nKING_A = {}").values()))
    assert found["PSTX"] == found["KING_A"] | {"step": 5} != found["KING_A"]


def test_more_than_a_thousand_parameters_need_only():
    many = tuple(Param(f"T[{n}]", 0, 0, 1) for n in range(1001))
    assert len(space(only=["T[?]"], declared=many)) == 10
    with pytest.raises(InputError, match="limit is 1,000"):
        space(declared=many)


@pytest.mark.parametrize(
    ("text", "is_warned"), [("", True), ("DEPTH = {high = 16}", False), ("DEPTH = 12", False)]
)
def test_a_value_outside_its_markers_range_is_warned_of(caplog, text, is_warned):
    space(text, declared=(Param("DEPTH", 12, 1, 8, limits=(1, 12)), *DECLARED))
    assert ("DEPTH = 12 (1 to 8)" in caplog.text) == is_warned
