"""The list of stored runs that `tuner show` prints."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tuner.store.database import Database
from tuner.store.log import Log
from tuner.store.runs import all_runs
from tuner.study.runs import saved_versions

if TYPE_CHECKING:
    pass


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
    found = []
    with database.reading():
        for run in all_runs(database):
            if run.kind == saved_versions.KIND:
                continue
            about = (run.name, run.kind, run.description["game"], Log(run).games())
            budget, verdict = run.notes("stage")[-1]["budget"], run.conclusion().get("verdict")
            found.append(RunSummary(*about, budget, run.is_finished(), verdict, run.created))
    return found
