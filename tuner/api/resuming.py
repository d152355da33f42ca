"""The public functions that go on with a stored run: resume, finish and confirm."""

import logging
from dataclasses import replace
from typing import Any

from tuner.api.kinds import KINDS, resume_study
from tuner.api.results.study import StudyResult
from tuner.api.running import run_context
from tuner.api.stored import load_as
from tuner.core.errors import InputError, RunError
from tuner.core.files import DEFAULT_DB
from tuner.store.database import Db
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs.context import RunContext
from tuner.study.runs.frozen import stored_setup
from tuner.study.runs.lifecycle import stored_run

log = logging.getLogger(__name__)


def resume(
    name: str,
    *,
    db: Db = DEFAULT_DB,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> Any:
    """Go on with a stored run of any kind, with its frozen code. It needs no study file.

    Args:
        name: The run's name, as `tuner show` lists it. A finished run plays no game.
        db: The SQLite file.
        jobs: How many games are played at once. Default: the usable cores.
        cluster: The address of a Dask scheduler to play on, in place of this machine.
        progress: Whether to show a progress bar. Default: only in a terminal or a notebook.

    Returns:
        The result of the run's kind, as `load` gives it.

    Raises:
        InputError: There is no such run, or its referee has changed.
        RunError: The games could not be played or stored. Those that finished are kept.
    """
    with run_context(db, jobs, cluster, progress) as context:
        with stored_run(context.database, name) as run:
            kind, is_over = KINDS[run.kind], run.is_finished()
        if kind.resume is None:
            raise InputError(f"{name!r} is a {run.kind}, which has no games to go on with.")
        if is_over and run.kind == "study" and _resume_shares(name, context):
            log.warning(f"{name!r} is finished. `tuner importance` shows its shares of the gain.")
        elif is_over:
            log.warning(f"{name!r} is finished: this is its stored result.")
        else:
            kind.resume(run, _without_options(stored_setup(run)), context)
    return load_as(kind.result_type, context.database, name)


def finish(
    name: str,
    *,
    confirm: int | None = None,
    db: Db = DEFAULT_DB,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> StudyResult:
    """End a study's search where it is, confirm its values on fresh games, and give the verdict.

    It needs no study file. If another process is playing the study, that one confirms, on its own
    workers, and this call waits for it.

    Args:
        name: The study's name. A finished study plays no game.
        confirm: The confirmation's games. Default: the study's own `confirm`, or else 15% of the
            games played by then, at least 200 and at most as many as were planned. A confirmation
            that has begun keeps its size.
        db: The SQLite file.
        jobs: How many games are played at once. Default: the usable cores.
        cluster: The address of a Dask scheduler to play on, in place of this machine.
        progress: Whether to show a progress bar. Default: only in a terminal or a notebook.

    Returns:
        The recommended values, with the verdict and the confirmation that it rests on.

    Raises:
        InputError: There is no such study, `confirm` is wrong, or the referee has changed.
        RunError: The games could not be played or stored. Those that finished are kept.
    """
    from tuner.study.tuning import finishing

    with run_context(db, jobs, cluster, progress) as context:

        def go_on(run: Run) -> None:
            resume_study(run, _without_options(stored_setup(run)), context)

        name = finishing.finish(context.database, name, confirm, go_on)
    return load_as(StudyResult, context.database, name)


def confirm(
    name: str,
    *,
    games: int | None = None,
    db: Db = DEFAULT_DB,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> StudyResult:
    """Add fresh games to a finished study's confirmation, with no more search, and judge them all.

    Each call gets a wider interval, so that the chance of ever seeing a false "improved" stays
    under 5%. It needs no study file. After an interruption, it plays only the games that are left.

    Args:
        name: The study's name.
        games: How many games to add. Default: as many as the verdict rests on so far.
        db: The SQLite file.
        jobs: How many games are played at once. Default: the usable cores.
        cluster: The address of a Dask scheduler to play on, in place of this machine.
        progress: Whether to show a progress bar. Default: only in a terminal or a notebook.

    Returns:
        The same values, with the new verdict. The earlier ones stay in `stages`.

    Raises:
        InputError: There is no such study, it is still searching, or the referee has changed.
        RunError: The games could not be played or stored. Those that finished are kept.
    """
    from tuner.study.tuning.study_play import confirm_further

    with run_context(db, jobs, cluster, progress) as context:
        with stored_run(context.database, name, "study") as run:
            name = run.name
        context.database.check_writable()
        confirm_further(run, stored_setup(run), games, context)
    return load_as(StudyResult, context.database, name)


def _resume_shares(name: str, context: RunContext) -> bool:
    """Play any games that a finished study's shares still lack, and say whether there were any."""
    from tuner.study.analysis import shares_play

    study = load_as(StudyResult, context.database, name)
    if not shares_play.is_interrupted(study):
        return False
    if obstacle := shares_play.measure_shares(study, None, context):
        raise RunError(f"The games for the shares of {name!r} cannot go on. {obstacle}")
    return True


def _without_options(setup: Setup) -> Setup:
    """Drop the study file's defaults for options: the stored run says what they were."""
    unset = dict.fromkeys(("games", "confirm", "sampler", "seed"))
    search = setup.search.model_copy(update=unset)
    return replace(setup, search=search, file=setup.file.model_copy(update={"search": search}))
