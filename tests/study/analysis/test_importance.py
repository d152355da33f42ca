import json
import math
from dataclasses import asdict

import numpy as np
import pytest

from experiments.search.landscapes import NAMED
from experiments.search.simulation import pairs_tally, play_stage
from tests.search.problems import MIXED, problem_of, strength
from tuner.core.params import Param
from tuner.search.interface import Pairing
from tuner.search.samplers import make_search
from tuner.study.analysis.importance import fit_importance


def study_of(space, elo, blocks, sampler="duel", opponents=False, seed=1):
    problem = problem_of(space, opponents, seed)
    search = make_search(sampler, problem)
    history = play_stage(search, blocks, elo, elo(problem.start), seed)
    defaults = None if opponents else {param.name: param.default for param in space}
    centre = search.recommend()
    return centre, fit_importance(problem.space, centre, defaults, history)


def test_real_parameters_rank_above_inert_ones():
    sparse = NAMED[2]
    _, effects = study_of(sparse.space, lambda values: -sparse.regret(values), 8500)
    assert {effect.name for effect in effects[:4]} == {"x0", "x3", "x5", "x8"}
    assert all(effect.detected for effect in effects[:4])
    assert effects[0].name == "x0"


@pytest.mark.parametrize(
    ("sampler", "opponents"), [("duel", False), ("duel", True), ("random", False)]
)
def test_figures_and_curves_match_a_known_landscape_in_any_units(sampler, opponents):
    def elo(v):
        return (
            -1000 * (v["small"] - 0.5) ** 2
            - 1000 * (v["large"] / 800 - 0.5) ** 2
            - 30 * (v["kind"] == "b")
        )

    space = [
        Param("small", 0.4, 0, 1),
        Param("large", 300.0, 0, 800),
        Param("kind", "a", choices=("a", "b")),
    ]
    centre, found = study_of(space, elo, 100_000, sampler, opponents)
    effects = {effect.name: effect for effect in found}
    # A tenth of the range costs 10 Elo at the top, and beside it the slope adds to that.
    truths = {"kind": 30}
    for name, span in {"small": 1, "large": 800}.items():
        truths[name] = math.hypot(10, 200 * (centre[name] / span - 0.5))
    for name, truth in truths.items():
        assert effects[name].elo == pytest.approx(truth, rel=0.25)
    curve = effects["small"].curve
    truths = [-1000 * (x - 0.5) ** 2 for x in curve.values]
    errors = [fitted - truth for fitted, truth in zip(curve.elo, truths, strict=True)]
    assert max(errors) - min(errors) < 15
    assert effects["kind"].curve.values == ("a", "b")


def test_inert_parameters_are_seldom_detected():
    space = [Param(f"x{i}", 0.5, 0, 1) for i in range(8)]
    effects = [e for seed in range(10) for e in study_of(space, lambda v: 0, 100, seed=seed)[1]]
    assert sum(effect.detected for effect in effects) <= 3


@pytest.mark.parametrize("blocks", [0, 1, 5, 300])
def test_short_histories_give_plain_consistent_figures(blocks):
    _, effects = study_of(MIXED, strength, blocks)
    json.dumps([asdict(effect) for effect in effects], allow_nan=False)
    assert sorted(effect.name for effect in effects) == sorted(param.name for param in MIXED)
    assert [effect.elo for effect in effects] == sorted((e.elo for e in effects), reverse=True)
    for effect in effects:
        assert 0 <= effect.elo_low <= effect.elo <= effect.elo_high < math.inf
        assert effect.detected == (effect.elo > 0)
        curve = effect.curve
        assert all(a <= b <= c for a, b, c in zip(curve.low, curve.elo, curve.high, strict=True))


def test_one_parameter_stands_out_among_a_thousand():
    space = tuple(Param(f"x{i}", 0.5, 0, 1) for i in range(1000))
    names, rng = [param.name for param in space], np.random.default_rng(1)
    history = []
    for sides in rng.uniform(0.4, 0.6, (300, 2, 1000)).tolist():
        pairing = Pairing(*(dict(zip(names, side, strict=True)) for side in sides), 5)
        history.append((pairing, pairs_tally(rng, 1000 * (sides[0][7] - sides[1][7]), 5)))
    effects = fit_importance(space, dict.fromkeys(names, 0.5), None, history)
    assert (effects[0].name, effects[0].elo) == ("x7", pytest.approx(100, abs=30))
    assert sum(effect.detected for effect in effects) < 25
