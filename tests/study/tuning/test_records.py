import sqlite3
from contextlib import closing

import tuner
from tests.arenas import HILL_STUDY


def test_a_stored_interval_is_not_recomputed(hill, monkeypatch):
    hill.write_text(HILL_STUDY + '[search]\nopponents = ["bot:x=0.5"]\n')
    study = tuner.tune(hill, games=400, jobs=1)
    monkeypatch.setattr("tuner.study.runs.estimates.ALPHA", 0.5)
    assert tuner.load("hill") == study
    assert study.confirmation.confidence == 0.95

    with closing(sqlite3.connect("studies/tuner.db")) as connection, connection:
        connection.execute(
            "UPDATE tuner_notes SET content = json_remove(content, '$.confirmation', '$.pool')"
        )
    assert tuner.load("hill").confirmation.confidence == 0.5
    monkeypatch.setattr("tuner.study.runs.estimates.ALPHA", 0.05)
    assert tuner.load("hill") == study


def test_stored_pool_checks_are_not_recomputed(tmp_path, monkeypatch):
    database = tmp_path / "pool.db"
    monkeypatch.setattr("tuner.study.runs.budget.POOL_SHARE", 0.5)
    monkeypatch.setattr("tuner.study.runs.budget.POOL_BLOCKS", (1, 2))
    study = tuner.tune("greed", games=200, jobs=1, db=database)
    assert study.pool
    monkeypatch.delattr("tuner.study.runs.estimates.gain_between_arms")
    assert tuner.load(study.name, db=database).pool == study.pool
