"""Read the details of a run that are too slow to load with its result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from tuner.core.params import Value
from tuner.store.log import Log
from tuner.store.trials import OptunaTrials, Trial
from tuner.study.runs.failures import FailureReport, logged_failures
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.repeats import distinct_outcomes
from tuner.study.runs.splits import Split, splits_of
from tuner.study.runs.study_records import Progress
from tuner.study.tournaments.tournament import Tournament
from tuner.study.tuning.outcome.studies import Study

if TYPE_CHECKING:
    from tuner.study.analysis.importance import Effect


@dataclass(frozen=True)
class Checkpoint:
    """The state of the search at the end of a round."""

    round: int
    games: int
    """The games planned up to here, in all stages."""
    params: dict[str, Value]
    """What the search would have recommended."""


def effects(study: Study) -> "list[Effect]":
    """Return each tuned parameter's importance and response curve, most important first."""
    from tuner.study.analysis.importance import fit_importance
    from tuner.study.tuning.history import search_history

    with _log_of(study) as log:
        history = search_history(log)
    centre = {param.name: study.params[param.name] for param in study.space}
    defaults = {name: study.defaults[name] for name in centre}
    reference = None if study.opponents else defaults
    return fit_importance(study.space, centre, reference, history, study.left_out)


def splits(study: Study) -> tuple[Split, ...]:
    """Return how the recommended values did in the latest confirmation."""
    if study.confirmation is None or not study.confirmation.games:
        return ()
    with _log_of(study) as log:
        entry, *added = log.confirmations(len(study.stages) - 1)
        outcomes = () if entry.is_one_game else distinct_outcomes(log, entry, *added)
        return splits_of(entry.names, entry.seatings, outcomes)


def trials(study: Study) -> list[Trial]:
    with _log_of(study) as log:
        return OptunaTrials(log.run).trials()


def checkpoints(study: Study) -> list[Checkpoint]:
    with _log_of(study) as log:
        entries, notes = log.entries(), Progress.all(log.run)
    games, by_round = 0, {}
    for entry in entries:
        games += entry.blocks * len(entry.seatings)
        by_round[entry.round] = games
    return [Checkpoint(note.round, by_round[note.round], note.params) for note in notes]


def failures(record: Study | Tournament, limit: int | None = None) -> list[FailureReport]:
    with _log_of(record) as log:
        return list(islice(logged_failures(log), limit))


@contextmanager
def _log_of(record: Study | Tournament) -> Iterator[Log]:
    with stored_run(record._database, record.name) as run:
        yield Log(run)
