"""What every search promises the tuning loop."""

import json
import math
from dataclasses import asdict

import numpy as np
import optuna
import pytest

from experiments.benchmarks.search_seam import pairs_tally, spend
from tuner.core.errors import InputError
from tuner.core.params import SWITCH, Param
from tuner.core.tally import Tally
from tuner.search.interface import Pairing, Problem
from tuner.search.samplers import SAMPLER_NAMES, make_search

NUMBERS = (
    Param("share", 0.4, 0, 1),
    Param("rate", 0.01, 1e-4, 1, log=True),
    Param("depth", 3, 1, 8),
    Param("pinned", 2.0, 2, 2),
    Param("outside", 0, 10, 1000, log=True, limits=(0, 1000)),
)
MIXED = (*NUMBERS, Param("policy", "a", choices=("a", "b", "c")), Param("on", True, choices=SWITCH))


def problem_of(space, opponents=False, seed=1):
    start = {p.name: p.default if p.choices else max(p.default, p.coerce(p.low)) for p in space}
    return Problem(tuple(space), start, opponents, 2, seed)


def search_of(sampler, opponents=False):
    return make_search(sampler, problem_of(NUMBERS if sampler == "cmaes" else MIXED, opponents))


def strength(values):
    return (
        -1000 * (values["share"] - 0.65) ** 2
        - 50 * math.log10(values["rate"] / 0.05) ** 2
        - 12 * (values["depth"] - 5) ** 2
        + 60 * (values.get("policy", "b") == "b")
        + 40 * (not values.get("on"))
    )


def contests(pairings):
    """Without memos: CMA-ES pickles an array that it has not filled yet, so their bytes vary."""
    return [(pairing.first, pairing.second, pairing.blocks) for pairing in pairings]


def genetic(seed):
    return optuna.samplers.NSGAIISampler(population_size=10, seed=seed)


@pytest.mark.parametrize("opponents", [False, True])
@pytest.mark.parametrize("sampler", SAMPLER_NAMES)
def test_stages_of_any_size_spend_exactly_their_blocks_on_legal_values(sampler, opponents):
    search = search_of(sampler, opponents)
    for blocks in (1, 3, 0, 37):
        history = spend(search, blocks, strength, -100, seed=blocks)
        assert sum(pairing.blocks for pairing, _ in history) == blocks
        assert all(pairing.blocks > 0 for pairing, _ in history)
        assert not opponents or all(pairing.second is None for pairing, _ in history)
        sides = [side for p, _ in history for side in (p.first, p.second) if side]
        for values in [*sides, search.recommend().values]:
            for param in MIXED[: len(values)]:
                value = values[param.name]
                assert type(value) is type(param.default)
                assert value in param.choices or param.low <= value <= param.high
        assert all(math.isfinite(trial.value) for trial in search.last_trials())


@pytest.mark.parametrize("sampler", [*SAMPLER_NAMES, genetic])
def test_a_search_rebuilt_from_its_log_goes_on_exactly(sampler):
    stages, rng, log = (90, 30), np.random.default_rng(1), []
    unbroken = search_of(sampler)
    for stage, blocks in enumerate(stages):
        unbroken.extend(blocks)
        while pairings := unbroken.ask():
            assert unbroken.ask() == pairings
            tallies = [pairs_tally(rng, strength(p.first) + 100, p.blocks) for p in pairings]
            unbroken.tell(pairings, tallies)
            log.append(
                (stage, [Pairing(**json.loads(json.dumps(asdict(p)))) for p in pairings], tallies)
            )

    for cut in (2, len(log) - 2):
        resumed, begun = search_of(sampler), -1
        for number, (stage, pairings, tallies) in enumerate(log):
            if stage > begun:
                resumed.extend(stages[stage])
                begun = stage
            if number >= cut:
                assert contests(resumed.ask()) == contests(pairings)
            resumed.tell(pairings, tallies)
        assert resumed.recommend() == unbroken.recommend()


@pytest.mark.parametrize("sampler", SAMPLER_NAMES)
def test_with_every_block_dropped_the_start_stands(sampler):
    search = make_search(sampler, problem := problem_of(NUMBERS))
    search.extend(60)
    while pairings := search.ask():
        search.tell(pairings, [Tally(2, dropped=pairing.blocks) for pairing in pairings])
        assert all(trial.user_attrs["games"] == 0 for trial in search.last_trials())
    assert search.recommend().values == problem.start


@pytest.mark.parametrize(
    ("sampler", "opponents", "regret"),
    [("duel", False, 6), ("duel", True, 12), ("cmaes", False, 30), ("tpe", False, 40)],
)
def test_the_optimum_of_a_mixed_space_is_found(sampler, opponents, regret):
    search = search_of(sampler, opponents)
    spend(search, 3000, strength, -50, seed=1)
    assert strength(search.recommend().values) > 100 - regret


def test_the_race_picks_a_better_trial_than_luck_does():
    space, raced, luckiest = [Param("x", 0.2, 0, 1)], [], []
    for seed in range(8):
        search = make_search("random", problem_of(space, seed=seed))
        history = spend(search, 1000, lambda values: 150 * values["x"], 75, seed)
        sampled = [(tally.score(), p.first["x"]) for p, tally in history if "racer" not in p.memo]
        luckiest.append(max(sampled, key=lambda trial: trial[0])[1])
        raced.append(search.recommend().values["x"])
    assert np.mean(raced) > max(0.8, np.mean(luckiest))


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        ("dual", "Did you mean 'duel'"),
        ("cmaes", "policy is a choice"),
        (optuna.samplers.RandomSampler(), "function of a seed"),
        (lambda seed: None, "not an Optuna sampler"),
    ],
)
def test_unusable_samplers_are_refused(sampler, message):
    with pytest.raises(InputError, match=message):
        make_search(sampler, problem_of(MIXED))
