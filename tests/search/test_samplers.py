"""What every search promises the tuning loop."""

import json
import math
from dataclasses import asdict

import numpy as np
import optuna
import pytest

from experiments.search.simulation import pairs_tally, play_stage
from tests.search.problems import MIXED, NUMBERS, problem_of, strength
from tuner.core.errors import InputError
from tuner.core.tally import Tally
from tuner.search.interface import MAX_PENDING, Pairing
from tuner.search.samplers import SAMPLER_NAMES, make_search


def search_of(sampler, opponents=False):
    return make_search(sampler, problem_of(NUMBERS if sampler == "cmaes" else MIXED, opponents))


def genetic(seed):
    return optuna.samplers.NSGAIISampler(population_size=10, seed=seed)


@pytest.mark.parametrize("opponents", [False, True])
@pytest.mark.parametrize("sampler", SAMPLER_NAMES)
def test_stages_of_any_size_spend_exactly_their_blocks_on_legal_values(sampler, opponents):
    search = search_of(sampler, opponents)
    for blocks in (1, 3, 0, 37):
        history = play_stage(search, blocks, strength, -100, seed=blocks)
        assert sum(pairing.blocks for pairing, _ in history) == blocks
        assert all(pairing.blocks > 0 for pairing, _ in history)
        assert not opponents or all(pairing.second is None for pairing, _ in history)
        sides = [side for p, _ in history for side in (p.first, p.second) if side]
        for values in [*sides, search.recommend()]:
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
                assert resumed.ask() == pairings
            resumed.tell(pairings, tallies)
        assert resumed.recommend() == unbroken.recommend()


@pytest.mark.parametrize("blocks", [150, 300, 700])
@pytest.mark.parametrize("sampler", SAMPLER_NAMES)
def test_overlapping_rounds_spend_exactly_a_stage_that_is_resized(sampler, blocks):
    search, rng = search_of(sampler), np.random.default_rng(1)
    search.extend(300)
    pending, told = [], []
    while True:
        while len(pending) <= MAX_PENDING and (pairings := search.ask(pending)):
            assert pairings not in pending
            pending.append(pairings)
        if not pending:
            break
        told.append(pending.pop(0))
        search.tell(told[-1], [pairs_tally(rng, strength(p.first), p.blocks) for p in told[-1]])
        if len(told) == 1:
            search.resize(blocks)
    assert sum(pairing.blocks for pairings in told for pairing in pairings) == blocks
    assert all(pairing.blocks > 0 for pairings in told for pairing in pairings)


@pytest.mark.parametrize("sampler", SAMPLER_NAMES)
def test_with_every_block_dropped_the_start_stands(sampler):
    search = make_search(sampler, problem := problem_of(NUMBERS))
    search.extend(60)
    while pairings := search.ask():
        search.tell(pairings, [Tally(2, dropped=pairing.blocks) for pairing in pairings])
        assert all(trial.user_attrs["games"] == 0 for trial in search.last_trials())
    assert search.recommend() == problem.start


@pytest.mark.parametrize(
    ("sampler", "opponents", "regret"),
    [("duel", False, 6), ("duel", True, 12), ("cmaes", False, 30), ("tpe", False, 40)],
)
def test_the_optimum_of_a_mixed_space_is_found(sampler, opponents, regret):
    search = search_of(sampler, opponents)
    play_stage(search, 3000, strength, -50, seed=1)
    assert strength(search.recommend()) > 100 - regret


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
