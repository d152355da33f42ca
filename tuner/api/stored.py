"""Read a stored run from the database, as the result of its kind."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from tuner.api import resumers
from tuner.api.results.ladder import LadderResult
from tuner.api.results.study import StudyResult
from tuner.api.results.tournaments import LeagueResult, MatchResult, SweepResult
from tuner.api.results.version import Version
from tuner.core.files import DEFAULT_DB
from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.logged_play import RunContext
from tuner.study.runs.saved_versions import read_version
from tuner.study.tournaments.ladder_play import resume_ladder
from tuner.study.tournaments.ladders import read_ladder
from tuner.study.tournaments.leagues import read_league
from tuner.study.tournaments.matches import read_match
from tuner.study.tournaments.sweeps import read_sweep
from tuner.study.tuning.outcome.records import read_study

Db = str | os.PathLike[str]
Result = TypeVar("Result")


class Kind(NamedTuple):
    """One kind of stored run."""

    read: Callable[[Run], Any]
    result_type: type
    resume: Callable[[Run, Setup, RunContext], None] | None
    """Plays what an unfinished run lacks, given its `stored_setup`."""


KINDS = {
    "study": Kind(read_study, StudyResult, resumers.resume_study),
    "match": Kind(read_match, MatchResult, resumers.resume_match),
    "sweep": Kind(read_sweep, SweepResult, resumers.resume_sweep),
    "league": Kind(read_league, LeagueResult, resumers.resume_league),
    "ladder": Kind(read_ladder, LadderResult, resume_ladder),
    "version": Kind(read_version, Version, None),
}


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


def load_as(result_type: type[Result], database: Database, name: str) -> Result:
    """Read a stored run, and refuse one of another kind."""
    (kind,) = (kind for kind, own in KINDS.items() if own.result_type is result_type)
    result: Result = _read(database, name, kind)
    return result


def _read(database: Database, name: str, kind: str | None) -> Any:
    with stored_run(database, name, kind) as run:
        read, result_type, _ = KINDS[run.kind]
        return result_type(**vars(read(run)))
