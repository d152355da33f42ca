"""No sampler plays or recommends values that are off a step or break a constraint."""

from dataclasses import replace

import numpy as np
import pytest

from experiments.search.simulation import play_stage
from tests.search.problems import problem_of
from tuner.core.constraints import Constraint
from tuner.core.errors import InputError
from tuner.core.params import Param
from tuner.search.samplers import SAMPLER_NAMES, make_search
from tuner.search.unit_space import Points, UnitSpace

SPACE = (
    Param("retreat", 2, 0, 10),
    Param("attack", 5, 0, 10),
    Param("a", 0.3, 0, 1),
    Param("b", 0.33, 0.1, 1, step=0.05),
    Param("rate", 0.1, 0.001, 1, log=True),
    Param("even", 4, 0, 20, step=2),
)
CONSTRAINTS = (
    Constraint((("retreat", 1), ("attack", -1)), 0, strict=True),
    Constraint((("a", 1), ("b", 1), ("rate", 0.5)), 1),
    Constraint((("attack", 1), ("even", 1)), 11),
)
PROBLEM = replace(problem_of(SPACE), constraints=CONSTRAINTS)


def assert_legal(v):
    assert v["retreat"] < v["attack"] <= 11 - v["even"]
    assert round(v["a"] + v["b"] + v["rate"] / 2, 12) <= 1
    assert v["b"] in [n / 20 for n in range(2, 21)]
    assert v["even"] in range(0, 21, 2)


def elo(v):
    """Pulls against every constraint. The best legal values give 0."""
    shares = -600 * ((v["a"] - 0.8) ** 2 + (v["b"] - 0.6) ** 2 - 0.08)
    return shares + 15 * (v["retreat"] - 9) - 5 * v["attack"] + 50


def test_any_point_decodes_to_legal_values():
    numbers = np.random.default_rng(1).uniform(-0.2, 1.2, (500, len(SPACE)))
    for values in UnitSpace(SPACE, CONSTRAINTS).decode(Points(numbers, np.zeros((500, 0), int))):
        assert_legal(values)


@pytest.mark.parametrize("sampler", SAMPLER_NAMES)
def test_every_sampler_keeps_to_them(sampler):
    search = make_search(sampler, PROBLEM)
    history = play_stage(search, 60, elo, 0, seed=1)
    for pairing, _ in history:
        assert_legal(pairing.first)
        assert_legal(pairing.second or pairing.first)
    assert_legal(search.recommend())
    assert search.last_trials()


def test_the_duel_search_slides_along_a_constraint():
    search = make_search("duel", PROBLEM)
    play_stage(search, 5000, elo, elo(PROBLEM.start), seed=1)
    assert elo(search.recommend()) > -70  # From -226.


def test_a_sum_held_from_both_sides_is_met_exactly():
    space = [Param("a", 1, 0, 30), Param("b", 1, 0, 30)]
    both = [Constraint((("a", 7 * s), ("b", 11 * s)), 100 * s) for s in (1, -1)]
    assert UnitSpace(space, both).legal({"a": 30, "b": 0}) == {"a": 8, "b": 4}


def test_constraints_that_nothing_meets_are_refused():
    impossible = Constraint((("retreat", 1),), 0, strict=True, text="retreat < 0")
    with pytest.raises(InputError, match="retreat < 0"):
        make_search("duel", replace(PROBLEM, constraints=(impossible,)))
