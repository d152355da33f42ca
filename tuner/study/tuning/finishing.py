"""`tuner finish`: end a study's search where it is, whichever process is playing it."""

import logging
from collections.abc import Callable

from tuner.core.errors import InputError
from tuner.store.database import Database
from tuner.store.runs import Run, get_run
from tuner.study.runs import budget
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.study_records import FinishRequest
from tuner.study.tuning import stages

log = logging.getLogger(__name__)


def finish(
    database: Database, name: str, confirm: int | None, resume: Callable[[Run], None]
) -> str:
    """Take a study to its verdict without more search, and return its name.

    The request is a note in the database. A process that is playing the study reads it and does
    the rest. If there is none, or it stops first, this one does so through `resume`.
    """
    if confirm is not None:
        budget.whole_blocks(confirm, 1, "--confirm")
    with stored_run(database, name, "study") as run:
        name = run.name
        if run.is_finished():
            log.warning(f"{name!r} is finished: this is its stored result.")
            return name
    with database.writing(), database.transaction():
        _store_request(get_run(database, name), confirm)
    waiting = f"{name!r} is playing in another process. Waiting for its verdict."
    database.wait_for_run(name, lambda: log.warning(waiting))
    with stored_run(database, name, "study") as run:
        if run.is_finished():
            return name
    try:
        resume(run)
    except InputError:  # A refusal leaves the study as it was.
        with database.writing():
            FinishRequest.delete(run)
        raise
    return name


def _store_request(run: Run, confirm: int | None) -> None:
    if (stage := stages.unfinished_stage(run)) is None:
        return
    if not stages.is_searching(run, stage):
        log.warning(f"The search of {run.name!r} is over. Its confirmation keeps its size.")
    FinishRequest(confirm=confirm).store(run, 0)
