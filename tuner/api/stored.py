"""Reading stored runs."""

import os
from typing import Any

from tuner.api.results import LeagueResult, StudyResult, SweepResult
from tuner.core.files import DEFAULT_DB
from tuner.store.database import Database
from tuner.study.runs.lifecycle import stored_run
from tuner.study.tournaments.leagues import read_league
from tuner.study.tournaments.sweeps import read_sweep
from tuner.study.tuning.records import read_study

Db = str | os.PathLike[str]

_KINDS: dict[str, Any] = {
    "study": (read_study, StudyResult),
    "sweep": (read_sweep, SweepResult),
    "league": (read_league, LeagueResult),
}


def load(name: str, *, db: Db = DEFAULT_DB) -> StudyResult | SweepResult | LeagueResult:
    """A stored study, sweep or league as it stands now, finished or not."""
    result: StudyResult | SweepResult | LeagueResult = read_result(Database(db), name)
    return result


def load_study(name: str, db: Db) -> StudyResult:
    result: StudyResult = read_result(Database(db), name, "study")
    return result


def read_result(database: Database, name: str, kind: str | None = None) -> Any:
    with stored_run(database, name, kind) as run:
        read, result_type = _KINDS[run.kind]
        return result_type(**vars(read(run)))
