import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

import tuner
from tests.arenas import query
from tuner.store.database import Database
from tuner.store.runs import create_run
from tuner.store.trials import OptunaTrials


def test_our_rows_are_those_that_optuna_writes(tmp_path):
    shapes = {
        "greed": FloatDistribution(0.1, 2.0, log=True),
        "depth": IntDistribution(1, 8),
        "policy": CategoricalDistribution(("ucb", "it's", False)),
    }
    trials = [
        optuna.trial.create_trial(
            params={"greed": 0.3, "depth": 2, "policy": policy},
            distributions=shapes,
            value=-12.5,
            user_attrs={"games": 40, "round": 0},
        )
        for policy in ("it's", False)
    ]
    theirs, ours = tmp_path / "theirs.db", tmp_path / "ours.db"
    url = f"sqlite:///{theirs}"
    optuna.create_study(storage=url, study_name="s", direction="maximize").add_trials(trials)
    database = Database(ours)
    with database.writing("s"):
        mirror = OptunaTrials(create_run(database, "s", "study", {}, {}))
        mirror.create()
        mirror.add_round(0, trials)
        assert [trial.params for trial in mirror.trials()] == [trial.params for trial in trials]

    for statement in (
        "SELECT * FROM studies",
        "SELECT * FROM study_directions",
        "SELECT * FROM version_info",
        "SELECT * FROM alembic_version",
        "SELECT trial_id, number, study_id, state, length(datetime_start) FROM trials",
        "SELECT * FROM trial_params",
        "SELECT * FROM trial_values",
        "SELECT * FROM trial_user_attributes",
        "SELECT name, sql FROM sqlite_master WHERE tbl_name LIKE 'trial%' ORDER BY name",
    ):
        assert query(ours, statement) == query(theirs, statement)


def test_optuna_opens_a_study_and_the_log_restores_it_once_deleted(hill):
    url = "sqlite:///studies/tuner.db"

    def trials():
        study = optuna.load_study(study_name="hill", storage=url)
        return [(trial.params, trial.value, trial.user_attrs) for trial in study.trials]

    result = tuner.tune(hill, games=400, jobs=1)
    before = trials()
    assert [params["x"] for params, _, _ in before] == list(result.to_frame()["x"])
    assert len(before) > 10

    optuna.delete_study(study_name="hill", storage=url)
    assert tuner.tune(hill, jobs=1) == result
    assert trials() == before
