"""The duel search on landscapes whose optimum is known."""

import numpy as np
import pytest

from experiments.search.landscapes import NAMED
from experiments.search.simulation import pairs_tally, play_leads, play_stage
from tests.search.problems import problem_of
from tuner.core.params import SWITCH, Param
from tuner.search.interface import Problem
from tuner.search.samplers import make_search
from tuner.search.unit_space import UnitSpace

PLANE = (Param("x", 0.3, 0, 1), Param("y", 0.3, 0, 1))


def tuned(space, elo, blocks, opponents=False, seed=1):
    problem = problem_of(space, opponents, seed)
    search = make_search("duel", problem)
    play_stage(search, blocks, elo, elo(problem.start), seed)
    return search


@pytest.mark.parametrize("landscape", NAMED, ids=lambda landscape: landscape.name)
def test_ten_thousand_games_end_near_the_optimum(landscape):
    search = tuned(landscape.space, lambda values: -landscape.regret(values), 5000)
    assert landscape.regret(search.recommend()) < 10


def test_four_hundred_games_already_gain():
    smooth = NAMED[0]
    searches = [tuned(smooth.space, lambda v: -smooth.regret(v), 170, seed=s) for s in range(80)]
    assert np.mean([smooth.regret(search.recommend()) for search in searches]) < 15


def test_ranges_far_too_wide_are_narrowed():
    cliff = NAMED[3]
    space = [Param(p.name, p.default, -1.5, 2.5) for p in cliff.space]
    search = tuned(space, lambda values: -cliff.regret(values), 2000)
    assert cliff.regret(search.recommend()) < 30


def test_forty_parameters():
    def elo(values):
        return -300 * sum((value - 0.6) ** 2 for value in values.values())

    search = tuned([Param(f"x{i}", 0.45, 0, 1) for i in range(40)], elo, 10_000)
    assert elo(search.recommend()) > -40


def test_choices_alone():
    space = [Param(f"s{i}", False, choices=SWITCH) for i in range(4)]
    space.append(Param("kind", "a", choices=tuple("abcde")))

    def elo(v):
        return 40 * (v["s0"] + v["s1"] - v["s2"] - v["s3"]) + 50 * (v["kind"] == "d")

    assert elo(tuned(space, elo, 2000).recommend()) == 130


def test_an_optimum_beyond_a_range_is_reported():
    best = tuned(PLANE, lambda v: 300 * v["x"] - 2000 * (v["y"] - 0.5) ** 2, 2000).recommend()
    assert (best["x"], UnitSpace(PLANE).at_edge(best)) == (1, ("x",))


@pytest.mark.parametrize("opponents", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_values_that_crash_are_not_recommended(opponents, seed):
    def elo(v):
        return -1e4 if v["x"] > 0.6 or v["n"] == 6 else 400 * v["x"] + 25 * v["n"]

    space = [Param("x", 0.3, 0, 1), Param("n", 3, 1, 6)]
    assert elo(tuned(space, elo, 2000, opponents, seed).recommend()) > 400 * 0.3 + 75 + 50


def test_a_start_that_loses_every_game_is_left():
    search = make_search("duel", problem_of(PLANE, opponents=True))
    play_stage(search, 2000, lambda v: -3000 if v["x"] < 0.52 else 0, 0, seed=1)
    assert search.recommend()["x"] > 0.52


def test_duels_that_go_in_circles_do_not_lead_away_from_beating_the_defaults():
    """Once x has moved, a higher y wins duels, though it loses to the defaults."""

    def elo(v):
        return 100 - 100 * ((v["x"] - 0.7) / 0.4) ** 2 - 600 * (v["y"] - 0.3) ** 2

    def lead(a, b):
        cycle = (a["y"] - 0.3) * (b["x"] - 0.3) - (a["x"] - 0.3) * (b["y"] - 0.3)
        return elo(a) - elo(b) + 1200 * cycle

    problem, rng = problem_of(PLANE), np.random.default_rng(1)
    search = make_search("duel", problem)
    search.extend(10_000)
    while pairings := search.ask():
        leads = [(lead(p.first, p.second or problem.start), p.blocks) for p in pairings]
        search.tell(pairings, [pairs_tally(rng, *contest) for contest in leads])
    assert elo(search.recommend()) > 90  # Duels alone settle near 50.


def test_an_arms_race_along_one_number_does_not_lead_away_from_beating_the_defaults():
    """Against the defaults x = 0.5 is best, but each duel is won by the higher x."""

    def lead(a, b):
        return 1000 * (a - b) * (0.4 - abs(a - b))

    search = make_search("duel", problem_of(PLANE))
    play_leads(search, 10_000, lambda p: lead(p.first["x"], (p.second or {"x": 0.3})["x"]), seed=1)
    assert lead(search.recommend()["x"], 0.3) > 25  # The best is 40.


def test_trials_are_valued_against_the_defaults_even_from_another_start():
    def elo(v):
        return -1000 * ((v["x"] - 0.6) ** 2 + (v["y"] - 0.5) ** 2)

    search = make_search("duel", Problem(PLANE, {"x": 0.8, "y": 0.6}, False, 2, 1))
    play_stage(search, 5000, elo, -130, seed=1)
    duellists = [trial for trial in search.last_trials() if "duel" in trial.user_attrs]
    assert duellists
    for trial in duellists:
        assert trial.value == pytest.approx(elo(trial.params) + 130, abs=25)


def test_a_short_extension_keeps_what_was_learnt():
    smooth = NAMED[0]
    search = tuned(smooth.space, lambda values: -smooth.regret(values), 20_000)
    play_stage(search, 100, lambda values: -smooth.regret(values), -54.6, seed=2)
    assert smooth.regret(search.recommend()) < 1
