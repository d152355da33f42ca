"""DuelSampler, used as other Optuna samplers are, says at once what to do."""

import pytest
from optuna.distributions import FloatDistribution

from tests.search.duel.test_sampler import SPACE, new_study
from tuner.core.errors import InputError


def test_optimize_stops_at_its_second_trial():
    study, _ = new_study()
    with pytest.raises(InputError, match=r"in pairs.*DuelSampler\.tell"):
        study.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=50)
    assert len(study.trials) == 2


def test_a_refused_duel_leaves_its_trials_open():
    study, sampler = new_study()
    sound, empty = study.ask(SPACE), study.ask()
    study.enqueue_trial({"fear": 0.5})
    extra = study.ask(SPACE | {"fear": FloatDistribution(0, 1)})
    for second, advice in ((empty, r"study\.ask"), (extra, "fear is not among"), (sound, "pair")):
        with pytest.raises(InputError, match=advice):
            sampler.tell(study, sound, second, 1, 2)
    assert not any(trial.state.is_finished() or trial.user_attrs for trial in study.trials)
