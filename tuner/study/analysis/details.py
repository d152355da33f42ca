"""Read the list of runs, and the details of a run that are too slow to load with its result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tuner.core.errors import InputError
from tuner.core.params import Value
from tuner.store.database import Database
from tuner.store.log import Log
from tuner.store.runs import all_runs
from tuner.store.trials import OptunaTrials, Trial
from tuner.study.runs import saved_versions
from tuner.study.runs.failures import FailureReport, logged_failures
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.repeats import distinct_outcomes
from tuner.study.runs.splits import Split, splits_of
from tuner.study.tournaments.ladders import Ladder
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.sweeps import Sweep
from tuner.study.tuning.outcome.records import Study

if TYPE_CHECKING:
    from tuner.external.bots.markers import SourceChange
    from tuner.study.analysis.importance import Effect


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


@dataclass(frozen=True)
class Checkpoint:
    """The state of the search at the end of a round."""

    round: int
    games: int
    """The games planned up to here, in all stages."""
    params: dict[str, Value]
    """What the search would have recommended."""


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


def effects(study: Study) -> "list[Effect]":
    """Each tuned parameter's importance and response curve, most important first."""
    from tuner.study.analysis.importance import fit_importance
    from tuner.study.tuning.history import search_history

    with _log_of(study) as log:
        history = search_history(log)
    centre = {param.name: study.params[param.name] for param in study.space}
    defaults = {name: study.defaults[name] for name in centre}
    return fit_importance(study.space, centre, None if study.opponents else defaults, history)


def splits(study: Study) -> tuple[Split, ...]:
    """How the recommended values did in the latest confirmation."""
    if study.confirmation is None or not study.confirmation.games:
        return ()
    with _log_of(study) as log:
        entry = log.confirmation(len(study.stages) - 1)
        outcomes = () if entry.copies else distinct_outcomes(log, entry)
        return splits_of(entry.names, entry.seatings, outcomes)


def trials(study: Study) -> list[Trial]:
    with _log_of(study) as log:
        return OptunaTrials(log.run).trials()


def checkpoints(study: Study) -> list[Checkpoint]:
    with _log_of(study) as log:
        entries, notes = log.entries(), log.run.notes("progress")
    games, by_round = 0, {}
    for entry in entries:
        games += entry.blocks * len(entry.seatings)
        by_round[entry.round] = games
    return [Checkpoint(note["round"], by_round[note["round"]], note["params"]) for note in notes]


def failures(
    record: Study | Sweep | League | Ladder, limit: int | None = None
) -> list[FailureReport]:
    with _log_of(record) as log:
        return list(islice(logged_failures(log), limit))


def write_source(study: Study, dry_run: bool) -> "SourceChange":
    """Put a study's values into the tuned bot's source, as it is today."""
    from tuner.external.bots.markers import write_values
    from tuner.external.bots.sources import read_sources

    with _log_of(study) as log:
        about = log.run.description
    frozen = about.get("frozen", {})  # A study of format 1 has only its single source's path.
    table = frozen["tables"].get("bot", {}) if frozen else {"source": about["marked_source"]}
    if table.get("source") is None:
        raise InputError(
            f"{study.name!r} has no source file to write to: --write needs source under [bot], "
            "with constants marked `tune LOW..HIGH`."
        )
    folder = Path(frozen.get("folder", ""))
    sources = read_sources(folder, table["source"], table.get("build"), main_only=not frozen)
    return write_values(
        sources.home, sources.project, study.params, declared=study.defaults, dry_run=dry_run
    )


@contextmanager
def _log_of(record: Study | Sweep | League | Ladder) -> Iterator[Log]:
    with stored_run(record._database, record.name) as run:
        yield Log(run)
