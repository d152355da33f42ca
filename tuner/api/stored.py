"""Read a stored run from the database, as the result of its kind."""

import os
from typing import Any, TypeVar

from tuner.api.results import LeagueResult, MatchResult, StudyResult, SweepResult
from tuner.core.files import DEFAULT_DB
from tuner.store.database import Database
from tuner.study.runs.lifecycle import stored_run
from tuner.study.tournaments.leagues import read_league
from tuner.study.tournaments.matches import read_match
from tuner.study.tournaments.sweeps import read_sweep
from tuner.study.tuning.records import read_study

Db = str | os.PathLike[str]
Result = TypeVar("Result")

_KINDS: dict[str, tuple[Any, type]] = {
    "study": (read_study, StudyResult),
    "match": (read_match, MatchResult),
    "sweep": (read_sweep, SweepResult),
    "league": (read_league, LeagueResult),
}
"""For each kind of stored run, the function that reads it and the class of its result."""


def load(
    name: str, *, db: Db = DEFAULT_DB
) -> StudyResult | MatchResult | SweepResult | LeagueResult:
    """Read a stored run, finished or not.

    Args:
        name: The run's name, as `tuner show` lists it.
        db: The SQLite file.

    Returns:
        The result of the run's kind, as it stands now.

    Raises:
        InputError: There is no such run, or `db` is not one of tuner's databases.
    """
    result: StudyResult | MatchResult | SweepResult | LeagueResult = _read(Database(db), name, None)
    return result


def load_as(result_type: type[Result], database: Database, name: str) -> Result:
    """Read a stored run, and refuse one of another kind."""
    (kind,) = (kind for kind, (_, own_type) in _KINDS.items() if own_type is result_type)
    result: Result = _read(database, name, kind)
    return result


def _read(database: Database, name: str, kind: str | None) -> Any:
    with stored_run(database, name, kind) as run:
        read, result_type = _KINDS[run.kind]
        return result_type(**vars(read(run)))
