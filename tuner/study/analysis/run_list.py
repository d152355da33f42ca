"""The list of stored runs that `tuner show` prints."""

from dataclasses import dataclass

from tuner.store.database import Database
from tuner.store.log import Log
from tuner.store.runs import Run, all_runs
from tuner.study.runs import saved_versions
from tuner.study.runs.records import Request, Stage
from tuner.study.runs.study_records import StudyConclusion


@dataclass(frozen=True)
class RunSummary:
    """One row of the list of stored runs."""

    name: str
    kind: str
    game: str
    games: int
    budget: int
    finished: bool
    verdict: str | None
    created: str


def summaries(database: Database) -> list[RunSummary]:
    """Return a row for each stored run that is not a version, the oldest first."""
    with database.reading():
        return [summary_of(run) for run in all_runs(database) if run.kind != saved_versions.KIND]


def summary_of(run: Run) -> RunSummary:
    conclusion = StudyConclusion.of(run) if run.kind == "study" else None
    return RunSummary(
        name=run.name,
        kind=run.kind,
        game=Request.of(run).game,
        games=Log(run).games(),
        budget=Stage.latest(run).budget,
        finished=run.is_finished(),
        verdict=conclusion.verdict if conclusion else None,
        created=run.created,
    )
