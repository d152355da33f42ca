"""Start, resume or extend a study: plan its next stage, and open its run and its workers."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from tuner.core.errors import InputError, RunError, TunerError
from tuner.engine.runner import Runner
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Workers
from tuner.search.samplers import make_search
from tuner.store.runs import Run, get_run
from tuner.store.trials import OptunaTrials, check_optuna_accepts
from tuner.study.config.setup import Setup
from tuner.study.runs.budget import MIN_CONFIRM_BLOCKS
from tuner.study.runs.context import RunContext
from tuner.study.runs.controls import TIMING_SECONDS, TIMING_SHARE, measure_rate, players_to_blame
from tuner.study.runs.frozen import as_started
from tuner.study.runs.lifecycle import choose_name, open_run
from tuner.study.runs.study_records import StudyConclusion, StudyStage
from tuner.study.runs.trial_games import open_tried_workers
from tuner.study.tuning import builds, stages
from tuner.study.tuning.outcome import dashboard
from tuner.study.tuning.spec import StudySpec, TuneOptions, make_spec, stored_options, stored_spec
from tuner.study.tuning.stage_play import StagePlayer, driver_beside

log = logging.getLogger(__name__)


def tune(setup: Setup, options: TuneOptions, context: RunContext) -> str:
    """Start, resume or extend a study, play it to its verdict, and return its name."""
    database, play = context.database, partial(_play_study, context)
    name, stored = choose_name(database, "study", options.name, setup.name, "study")
    spec = make_spec(as_started(setup, stored), options, database, stored)
    seconds = stages.asked_seconds(spec)
    with database.reading():
        if stored is None:
            check_optuna_accepts(database, name)
        planned = StudyStage.all(stored) if stored else []
        current = stored and stages.unfinished_stage(stored)
        is_open = stored and current and stages.has_open_size(stored, current)
        is_searching = stored and current and stages.is_searching(stored, current)
    if has_played := is_open or (current and seconds is not None):
        # What is left for another stage is known only once this one is over.
        play(spec, name, lambda *workers: None, seconds)
        is_in_time = seconds is None or is_searching or stages.is_covered(planned, seconds)
        if options.games is None and is_in_time:
            return name
        with database.reading():
            planned = StudyStage.all(get_run(database, name))

    def time_games(limit: float, real: Workers, cheap: Workers) -> StudyStage | None:
        if stages.is_covered(planned, limit):
            return None
        searched = builds.cheapened(spec)
        rate = _measure_rate(searched, cheap, limit)
        real_rate = _measure_rate(spec, real, limit) if spec.cheap else rate
        # The defaults have been built. The search's build and the recommended values follow.
        build = builds.build_seconds(spec, {})
        building = min(build, context.stopwatch.total()) + 2 * build
        return stages.timed_stage(spec, planned, limit, (rate, real_rate), building)

    if seconds is None:
        stage = stages.next_stage(spec, name, planned)  # Refuses a bad budget before a slow build.
        if stage or not has_played:
            play(spec, name, lambda *workers: stage, None)
    else:
        play(spec, name, partial(time_games, seconds), None)
    return name


def confirm_further(run: Run, setup: Setup, games: int | None, context: RunContext) -> None:
    """Add games to a stored study's last confirmation, or finish those that were added before."""
    spec, stage = stored_spec(run, setup), None
    with run.database.reading():
        last, conclusion = StudyStage.latest(run), StudyConclusion.of(run)
        is_confirming = _only_confirms(run)
    if conclusion is None and not is_confirming:
        raise InputError(
            f"{run.name!r} has no verdict yet. `tuner resume` goes on with it, and "
            "`tuner finish` ends its search now."
        )
    if conclusion is None:
        if games not in (None, last.confirm_games):
            log.warning(
                f"{run.name!r} first finishes the {last.confirm_games:,} games that were added "
                "before. Confirm again for more."
            )
    elif not conclusion.params:
        raise InputError(f"{run.name!r} has no values to confirm. {conclusion.reason}")
    else:
        so_far = max(conclusion.confirmation.games, MIN_CONFIRM_BLOCKS * spec.sizes.confirm)
        stage = stages.confirming_stage(spec, last, so_far if games is None else games)

    def add_stage(run: Run) -> None:
        if stage and stage.number == len(StudyStage.all(run)):  # No other process added one.
            stage.store(run, stage.number)
        dashboard.publish(run)

    players = (spec.setup.bot, *spec.opponents)
    with open_run(run.name, spec.request(), spec.setup, players, context, add_stage) as driver:
        if _only_confirms(driver.run):
            StagePlayer(spec, driver, None, context).play_stages()


def resume_study(run: Run, setup: Setup, context: RunContext) -> None:
    """Play what an unfinished study lacks, given its stored set-up."""
    with run.database.reading():
        is_confirming = _only_confirms(run)
    if is_confirming:
        confirm_further(run, setup, None, context)
    else:
        tune(setup, stored_options(run), context)


def _only_confirms(run: Run) -> bool:
    """Return whether a study is unfinished, and has no search left to play."""
    return not run.is_finished() and run.is_concluded(StudyStage.last_search(run).number)


def _measure_rate(spec: StudySpec, workers: Workers, limit: float) -> float:
    players, runner = (spec.defaults, *spec.reference), Runner(workers, Seeds("timing"))
    seconds = min(TIMING_SECONDS, TIMING_SHARE * limit)
    return measure_rate(runner, players, spec.search_seatings, seconds)


def _play_study(
    context: RunContext,
    spec: StudySpec,
    name: str,
    plan: Callable[[Workers, Workers], StudyStage | None],
    new_limit: float | None,
) -> None:
    """Add the stage from `plan`, if any, and play all. `new_limit` is for a running stage.

    `plan` gets the workers of the real game, and those of the search's.
    """
    stage: StudyStage | None = None
    cheap_workers: Workers | None = None

    def plan_stage(workers: Workers) -> None:
        nonlocal stage, cheap_workers
        if spec.cheap:
            cheap_workers = stack.enter_context(_cheap_workers(spec, context))
        stage = plan(workers, cheap_workers or workers)

    def add_stage(run: Run) -> None:
        OptunaTrials(run).create()
        if new_limit is not None:
            stages.limit_running_stage(run, new_limit)
        if stage and stage.number == len(StudyStage.all(run)):  # No other process added one.
            stage.store(run, stage.number)
            stages.announce(spec, stage)
        dashboard.publish(run)

    make_search(spec.sampler, spec.problem)  # Refuses a bad sampler before a slow build.
    players, request = (spec.setup.bot, *spec.opponents, *spec.pool), spec.request()
    with ExitStack() as stack:
        driver = stack.enter_context(
            open_run(
                name, request, spec.setup, players, context, add_stage, before_storing=plan_stage
            )
        )
        if driver.run.is_finished() and OptunaTrials(driver.run).rounds():
            return
        searcher = driver
        if spec.cheap and cheap_workers:
            driver.admitted.append(spec.cheap.bot)
            if players_to_blame(driver.runner, (), spec.control) is None:
                raise RunError(
                    "The real game gives no result, so the search could get no verdict. "
                    f"`tuner check {spec.setup.source}` shows why."
                )
            searcher = driver_beside(driver, cheap_workers)
        StagePlayer(spec, driver, searcher, context).play_stages()


@contextmanager
def _cheap_workers(spec: StudySpec, context: RunContext) -> Iterator[Workers]:
    """Yield the workers for a search with a [cheap] table, and name that in their refusal."""
    cheap = builds.cheapened(spec)
    players = (cheap.setup.bot, *cheap.opponents)
    with ExitStack() as stack:
        try:
            options, database = context.worker_options, context.database
            workers = stack.enter_context(
                open_tried_workers(cheap.setup.game, players, options, database)
            )
        except TunerError as error:
            kind = InputError if isinstance(error, InputError) else RunError
            raise kind(f"With the keys of [cheap]: {error}") from None
        yield workers
