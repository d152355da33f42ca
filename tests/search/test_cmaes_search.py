import base64
import json
import lzma
import os
import pickle
from dataclasses import replace

import numpy as np
import optuna
import pytest

from experiments.search.simulation import pairs_tally, play_stage
from tests.search.problems import NUMBERS, problem_of, strength
from tuner.core.params import Param
from tuner.search.interface import Pairing
from tuner.search.samplers import make_search


class MakesFolder:
    """Unpickling it makes a folder, which shows that it was loaded."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.makedirs, (self.path, 0o777, True)


def resume_poisoned_log(sampler, folder):
    """Tell a log shaped like the first release's: the start, then a generation with a pickle."""
    problem, rng = problem_of(NUMBERS), np.random.default_rng(1)
    state = {"cma:optimizer:0": pickle.dumps(MakesFolder(folder)).hex(), "cma:generation": 0}
    notes = base64.b64encode(lzma.compress(json.dumps([{}, [state] * 20]).encode())).decode()
    generation = [Pairing(problem.start | {"share": n / 20}, None, 2) for n in range(20)]
    generation[0] = replace(generation[0], memo={"notes": notes})
    search = make_search(sampler, problem)
    search.extend(200)
    for pairings in ([Pairing(problem.start, None, 2)], generation):
        search.tell(pairings, [pairs_tally(rng, strength(p.first), 2) for p in pairings])
    return search


def test_a_pickle_in_an_old_memo_is_never_loaded(tmp_path):
    search = resume_poisoned_log("cmaes", tmp_path / "loaded")
    rng, blocks = np.random.default_rng(2), 42
    while pairings := search.ask():
        search.tell(pairings, [pairs_tally(rng, strength(p.first), p.blocks) for p in pairings])
        blocks += sum(pairing.blocks for pairing in pairings)
        assert not any(pairing.memo for pairing in pairings)
    assert blocks == 200
    assert not (tmp_path / "loaded").exists()


def test_optunas_own_cmaes_sampler_would_load_that_pickle(tmp_path):
    """Shows that the test above can fail, and the limit that docs/methods/search.md states."""
    search = resume_poisoned_log(
        lambda seed: optuna.samplers.CmaEsSampler(seed=seed), tmp_path / "loaded"
    )
    search.ask()
    assert (tmp_path / "loaded").exists()


def test_the_recommendation_is_the_weighted_mean_of_the_better_half():
    search = make_search("cmaes", problem_of([Param("x", 0.5, 0, 1)]))
    history = play_stage(search, 20_000, lambda values: 100 * values["x"], 50, seed=1)
    ranked = sorted(history[-20:], key=lambda contest: -contest[1].score())
    weights = np.log(10.5 / np.arange(1, 11))
    mean = np.average([pairing.first["x"] for pairing, _ in ranked[:10]], weights=weights)
    assert search.recommend()["x"] == pytest.approx(mean, abs=1e-4)


@pytest.mark.parametrize("high", [1, 2])
def test_an_integer_with_few_values_leaves_its_start(high):
    search = make_search("cmaes", problem_of([Param("n", 0, 0, high), Param("x", 0.5, 0, 1)]))
    play_stage(search, 2000, lambda values: 150 * values["n"], 150, seed=1)
    assert search.recommend()["n"] == high
