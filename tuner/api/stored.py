"""Read a stored run from the database, as the result of its kind."""

from typing import Any, TypeVar

from tuner.api.kinds import KINDS
from tuner.api.results.ladder import LadderResult
from tuner.api.results.study import StudyResult
from tuner.api.results.tournaments import LeagueResult, MatchResult, SweepResult
from tuner.api.results.version import Version
from tuner.core.files import DEFAULT_DB
from tuner.store.database import Database, Db
from tuner.study.runs.lifecycle import stored_run

Loaded = TypeVar("Loaded")


def load(
    name: str, *, db: Db = DEFAULT_DB
) -> StudyResult | MatchResult | SweepResult | LeagueResult | LadderResult | Version:
    """Read a stored run, finished or not, or a version.

    Args:
        name: The run's name, as `tuner show` lists it.
        db: The SQLite file.

    Returns:
        The result of the run's kind, as it stands now.

    Raises:
        InputError: There is no such run, or `db` is not one of tuner's databases.
    """
    result: StudyResult | MatchResult | SweepResult | LeagueResult | LadderResult | Version = _read(
        Database(db), name, None
    )
    return result


def load_as(result_type: type[Loaded], database: Database, name: str) -> Loaded:
    """Read a stored run, and refuse one of another kind."""
    (kind,) = (kind for kind, row in KINDS.items() if row.result_type is result_type)
    result: Loaded = _read(database, name, kind)
    return result


def _read(database: Database, name: str, kind: str | None) -> Any:
    with stored_run(database, name, kind) as run:
        row = KINDS[run.kind]
        return row.result_type(**vars(row.read(run)))
