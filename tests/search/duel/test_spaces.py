"""The duel search in large and awkward spaces, and against a field."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from experiments.search.simulation import play_leads, play_stage
from tests.search.duel.test_search import PLANE, tuned
from tests.search.problems import problem_of
from tuner.core.params import SWITCH, Param
from tuner.search.samplers import make_search
from tuner.search.unit_space import UnitSpace


def numbers(count):
    return [Param(f"x{i}", 0.5, 0, 1) for i in range(count)]


def test_a_thousand_parameters_need_little_memory():
    tracemalloc.start()
    try:
        tuned(numbers(1000), lambda values: 500 * values["x0"], 40)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("opponents", [False, True])
def test_the_few_that_matter_are_found_among_many(opponents):
    def elo(v):
        return 60 * v["s0"] - sum(3000 * (v[f"x{i}"] - 0.62) ** 2 for i in range(4))

    space = [*numbers(60), *(Param(f"s{i}", False, choices=SWITCH) for i in range(3))]
    assert elo(tuned(space, elo, 6000, opponents).recommend()) > 10  # From -173, of at most 60.


def test_probes_stay_playable_where_every_number_is_steep():
    """Strength levels off far away, where duels would make every number look inert."""

    def elo(values):
        return 900 * np.expm1(-2 * sum((value - 0.52) ** 2 for value in values.values()))

    search = make_search("duel", problem_of(numbers(80)))
    history = play_stage(search, 3000, elo, -56, seed=1)
    assert np.mean([elo(pairing.first) for pairing, _ in history[-200:]]) > -450


@pytest.mark.parametrize("highs", [(1e4, 1e4, 1e4), (1e4, 100, 100)])
def test_ranges_a_hundred_times_too_wide_still_gain(highs):
    def elo(values):
        return sum(200 / (1 + ((value - 50) / 40) ** 2) for value in values.values()) - 480

    space = [Param(name, 30.0, 0, high) for name, high in zip("abc", highs, strict=True)]
    assert elo(tuned(space, elo, 1700).recommend()) > 80  # Of at most 120.


@pytest.mark.parametrize("low", [0, -1e9])
def test_a_range_of_a_billion_around_a_small_value_costs_little(low):
    """Even the worst values lose too little for calibration to notice."""

    def elo(values):
        return -min(180, ((values["x"] - 50) / 3) ** 2)

    space = [Param("x", 25.0, low, 1e9)]
    best = tuned(space, elo, 1700).recommend()
    assert 40 < best["x"] < 60
    assert not UnitSpace(space).at_edge(best)


def test_a_small_value_can_go_far_within_a_fitting_range():
    search = tuned([Param("x", 0.01, 0, 1)], lambda v: -400 * (v["x"] - 0.6) ** 2, 1000)
    assert search.recommend()["x"] == pytest.approx(0.6, abs=0.15)


def test_pairings_get_the_least_blocks_that_the_problem_asks_for():
    search = make_search("duel", replace(problem_of(PLANE), least_blocks=5))
    history = play_stage(search, 850, lambda values: 0, 0, seed=1)
    assert min(p.blocks for p, _ in history if "calibration" not in p.memo) >= 5


def test_a_small_study_plays_the_defaults_in_every_round():
    history = play_stage(make_search("duel", problem_of(PLANE)), 250, lambda values: 0, 0, seed=1)
    plain = [pairing.second is None for pairing, _ in history if not pairing.memo]
    assert all(any(plain[at : at + 20]) for at in range(0, len(plain) - 20, 20))


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1, 3), (1, 5)])
def test_a_short_integer_reaches_its_far_end(low, high):
    search = tuned([Param("depth", low, low, high)], lambda values: 60 * values["depth"], 1000)
    assert search.recommend() == {"depth": high}


def test_costly_candidates_are_fewer():
    def contests(costly):
        search = make_search("duel", replace(problem_of(numbers(50)), costly_candidates=costly))
        return len(play_stage(search, 2500, lambda values: 0, 0, seed=1))

    assert contests(True) <= 500 < 1500 < contests(False) <= 2100


def test_a_huge_stage_begins_with_small_rounds():
    search = make_search("duel", problem_of([Param("on", True, choices=SWITCH)]))
    search.extend(10**9)
    assert sum(pairing.blocks for pairing in search.ask()) <= 400


def test_a_field_outweighs_what_duels_prefer():
    """A higher y wins duels, and loses to the field."""

    def field(v):
        return 100 - 600 * (v["x"] - 0.7) ** 2 - 1500 * (v["y"] - 0.3) ** 2

    def lead(pairing):
        a, b = pairing.first, pairing.second
        return field(a) if b is None else field(a) - field(b) + 600 * (a["y"] - b["y"])

    search = make_search("duel", replace(problem_of(PLANE, opponents=True), self_share=0.3))
    history = play_leads(search, 10_000, lead, seed=1)
    assert sum(pairing.second is not None for pairing, _ in history) > len(history) / 6
    assert field(search.recommend()) > 88  # Duels alone settle at 40.
