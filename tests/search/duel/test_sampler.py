"""DuelSampler on a plain Optuna study."""

import numpy as np
import optuna
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from tuner.core.errors import InputError
from tuner.search.duel import DuelSampler
from tuner.stats.elo import score_of

SPACE = {
    "x": FloatDistribution(0, 1),
    "depth": IntDistribution(1, 9),
    "policy": CategoricalDistribution([None, "ucb"]),
}


def strength(v):
    return -1500 * (v["x"] - 0.7) ** 2 - 15 * (v["depth"] - 6) ** 2 + 60 * (v["policy"] == "ucb")


def play_duels(study, sampler, duels):
    for _ in range(duels):
        a, b = study.ask(SPACE), study.ask(SPACE)
        chance = score_of(strength(a.params) - strength(b.params))
        sampler.tell(study, a, b, np.random.default_rng(a.number).binomial(20, chance), 20)


def new_study(storage=None):
    sampler = DuelSampler(SPACE, {"x": 0.4, "depth": 4}, seed=1)
    options = {"storage": storage, "study_name": "duels", "load_if_exists": True}
    return optuna.create_study(direction="maximize", sampler=sampler, **options), sampler


def test_the_sampler_tunes_a_plain_study_and_resumes_from_its_trials():
    study, sampler = new_study()
    play_duels(study, sampler, 160)
    assert strength(sampler.recommend(study)) > 50

    storage = optuna.storages.InMemoryStorage()
    for duels in (50, 110):
        resumed, other = new_study(storage)
        play_duels(resumed, other, duels)
        other.recommend(resumed)
    assert [(t.params, t.value) for t in resumed.trials] == [
        (t.params, t.value) for t in study.trials
    ]


def test_a_study_whose_pairs_are_all_mirrored_is_not_read_as_holding_checks():
    """The first release stored such studies. Read as checks, last pairs would widen the probes."""
    space = {f"x{i}": FloatDistribution(0, 1) for i in range(6)}
    sampler, rng = DuelSampler(space, seed=1), np.random.default_rng(1)
    study = optuna.create_study(direction="maximize", sampler=sampler)

    def loss(trial):
        return 1500 * sum((value - 0.5) ** 2 for value in trial.params.values())

    for _ in range(160):
        signs, shift = rng.choice([-0.08, 0.08], 6), rng.uniform(-0.03, 0.03, 6)
        for side in (signs, -signs):
            study.enqueue_trial(dict(zip(space, (0.5 + shift + side).tolist(), strict=True)))
        a, b = study.ask(space), study.ask(space)
        sampler.tell(study, a, b, rng.binomial(40, score_of(loss(b) - loss(a))), 40)
    assert np.mean([loss(study.ask(space)) for _ in range(38)]) < 250  # Read as checks: 335.


def test_the_sampler_learns_from_games_against_a_reference_with_draws():
    study, sampler = new_study()
    for _ in range(400):
        trial = study.ask(SPACE)
        points = (
            np.random.default_rng(trial.number).binomial(60, score_of(strength(trial.params))) / 2
        )
        sampler.tell(study, trial, None, points, 30)
    assert strength(sampler.recommend(study)) > 50


def test_the_sampler_explains_misuse():
    study, sampler = new_study()
    trial = study.ask(SPACE)
    with pytest.raises(InputError, match="0 to 10 points"):
        sampler.tell(study, trial, None, 11, 10)
    with pytest.raises(InputError, match="not among"):
        trial.suggest_float("other", 0, 1)
    study.tell(trial, 0.5)
    with pytest.raises(InputError, match=r"DuelSampler\.tell"):
        sampler.recommend(study)
    with pytest.raises(InputError, match="out of range"):
        DuelSampler(SPACE, {"x": 2})


def test_the_sampler_keeps_to_steps_among_many_parameters():
    space = {f"x{i}": FloatDistribution(0, 1, step=0.05) for i in range(13)}
    space["n"] = IntDistribution(1, 31, step=3)
    sampler = DuelSampler(space, seed=np.int64(1))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for _ in range(80):
        a, b = study.ask(space), study.ask(space)
        sampler.tell(study, a, b, 100 * score_of(10 * (a.params["n"] - b.params["n"])), 100)
    best = sampler.recommend(study)
    assert best["n"] in range(19, 32, 3)
    assert {trial.params["x0"] for trial in study.trials} <= {n / 20 for n in range(21)}
