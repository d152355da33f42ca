import time
from datetime import datetime

import optuna
import pytest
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
    assert [params["x"] for params, _, _ in before[:-1]] == list(result.to_frame()["x"])
    assert len(before) > 10

    optuna.delete_study(study_name="hill", storage=url)
    assert tuner.tune(hill, jobs=1) == result
    assert trials() == before


@pytest.mark.parametrize("sampler", ["duel", "tpe"])
def test_optunas_best_is_the_latest_recommendation_and_never_a_probe(hill, sampler):
    for games in (1000, 3000):
        result = tuner.tune(hill, games=games, sampler=sampler, jobs=1)
        study = optuna.load_study(study_name="hill", storage="sqlite:///studies/tuner.db")
        assert result.verdict == "improved"
        assert (study.best_params, study.best_value) == (result.params, result.confirmation.elo)
        assert [trial.number for trial in study.trials] == [*range(len(result.to_frame()) + 1)]


def test_optunas_best_is_the_defaults_where_no_gain_is_shown(hill):
    result = tuner.tune(hill, games=24, jobs=1)
    study = optuna.load_study(study_name="hill", storage="sqlite:///studies/tuner.db")
    assert result.verdict == "not_shown"
    assert (study.best_params, study.best_value) == (result.defaults, 0)


def test_optuna_shows_a_trial_at_the_local_time_at_which_it_played(hill):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "JST-9")
            time.tzset()
            before = datetime.now()
            tuner.tune(hill, games=40, jobs=1)
            study = optuna.load_study(study_name="hill", storage="sqlite:///studies/tuner.db")
            assert before <= study.trials[0].datetime_complete <= datetime.now()
    finally:
        time.tzset()


def test_a_file_from_optuna_2_is_refused_with_the_command_that_upgrades_it(hill, command):
    optuna.create_study(storage="sqlite:///old.db")
    query("old.db", "ALTER TABLE trial_values DROP COLUMN value_type")  # Optuna 3 added it.
    refused = command("tune", hill, "--games", 40, "--db", "old.db")
    assert refused.status == 2
    assert "optuna storage upgrade --storage sqlite:///" in refused.err
