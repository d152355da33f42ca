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
