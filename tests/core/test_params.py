from enum import IntEnum
from typing import Annotated, NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuner.core.errors import InputError
from tuner.core.matchups import failed_last, ranks_from_scores
from tuner.core.params import Choice, Param, Tune, declared_params, format_value
from tuner.core.players import Bot


class Policy(IntEnum):
    UCB = 0
    GREEDY = 1


class Declared(NamedTuple):
    greed: Annotated[float, Tune(0, 1, "Help", limits=(-1, 2), usual=True)] = 1
    depth: Annotated[int, Tune(1, 8)] = 3
    prune: Annotated[bool, Choice()] = True
    policy: Annotated[Policy, Choice()] = Policy.GREEDY


BOT = Bot("demo", declared_params(Declared))


def test_a_declaration_gives_typed_defaults():
    assert repr(BOT.player().values) == repr(
        {"greed": 1.0, "depth": 3, "prune": True, "policy": "greedy"}
    )


def test_text_becomes_each_parameters_type():
    player = BOT.player({"greed": "2", "depth": "4.0", "prune": "off", "policy": "ucb"})
    assert repr(player.values) == repr({"greed": 2.0, "depth": 4, "prune": False, "policy": "ucb"})


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"gred": 1}, "Did you mean 'greed'"),
        ({"greed": 2.5}, "from -1 to 2"),
        ({"greed": "nan"}, "finite"),
        ({"greed": "0,5"}, "with a point"),
        ({"greed": True}, "takes a number"),
        ({"depth": 2.5}, "whole number"),
        ({"policy": "ucv"}, "Did you mean 'ucb'"),
        ({"prune": "maybe"}, "false, true"),
    ],
)
def test_a_bad_value_is_explained(values, message):
    with pytest.raises(InputError, match=message):
        BOT.player(values)


def test_a_field_without_a_mark_is_refused():
    class Bare(NamedTuple):
        greed: float = 1.0

    with pytest.raises(InputError, match="Declare greed"):
        declared_params(Bare)


@settings(derandomize=True, max_examples=100)
@given(st.floats(-1e300, 1e300))
def test_a_written_value_reads_back_exactly(value):
    assert Param("x", 0.0, -1e300, 1e300).coerce(format_value(value)) == value


def test_ranks_share_places_and_put_failures_last():
    assert ranks_from_scores([5, 9, 5, 1]) == (1, 0, 1, 3)
    assert failed_last((1, 0, 1, 3), {1, 2}) == (0, 2, 2, 1)
    assert failed_last((0, 1), {0, 1}) == (0, 0)
