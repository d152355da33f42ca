"""Start, resume or extend a study, and take it through its stages: search, confirm, check."""

import logging
from collections.abc import Callable
from functools import partial

from tuner.core.params import Value
from tuner.engine.runner import Runner
from tuner.engine.seatings import duels
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Workers
from tuner.store.runs import Run, get_run
from tuner.store.trials import OptunaTrials, check_optuna_accepts
from tuner.study.config.setup import Setup
from tuner.study.runs.context import RunContext, Stopwatch
from tuner.study.runs.controls import measure_rate, seconds_for
from tuner.study.runs.driver import Driver
from tuner.study.runs.frozen import as_started
from tuner.study.runs.gains import stage_gains
from tuner.study.runs.lifecycle import choose_name, open_run
from tuner.study.runs.study_records import FinishRequest, StudyConclusion, StudyStage
from tuner.study.tuning import builds, stages
from tuner.study.tuning.confirming import CheckingPool, Confirming
from tuner.study.tuning.outcome import dashboard
from tuner.study.tuning.running_stage import RunningStage
from tuner.study.tuning.searching import Searching
from tuner.study.tuning.spec import StudySpec, TuneOptions, make_spec, stored_options

log = logging.getLogger(__name__)

COMPARISON_SHARE = 0.1
"""The most of a confirmation's time that comparing the one build with a true build may take."""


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
        play(spec, name, lambda workers: None, seconds)
        is_in_time = seconds is None or is_searching or stages.is_covered(planned, seconds)
        if options.games is None and is_in_time:
            return name
        with database.reading():
            planned = StudyStage.all(get_run(database, name))

    def time_games(limit: float, workers: Workers) -> StudyStage | None:
        if stages.is_covered(planned, limit):
            return None
        players, runner = (spec.defaults, *spec.reference), Runner(workers, Seeds("timing"))
        rate = measure_rate(runner, players, spec.search_seatings, limit)
        # The defaults have been built. The search's build and the recommended values follow.
        build = builds.build_seconds(spec, {})
        building = min(build, context.stopwatch.total()) + 2 * build
        return stages.timed_stage(spec, planned, limit, rate, building)

    if seconds is None:
        stage = stages.next_stage(spec, name, planned)  # Refuses a bad budget before a slow build.
        if stage or not has_played:
            play(spec, name, lambda workers: stage, None)
    else:
        play(spec, name, partial(time_games, seconds), None)
    return name


def resume_study(run: Run, setup: Setup, context: RunContext) -> None:
    """Play what an unfinished study lacks, given its stored set-up."""
    tune(setup, stored_options(run), context)


def _play_study(
    context: RunContext,
    spec: StudySpec,
    name: str,
    plan: Callable[[Workers], StudyStage | None],
    new_limit: float | None,
) -> None:
    """Add the stage from `plan`, if any, and play all. `new_limit` is for a running stage."""
    stage: StudyStage | None = None

    def plan_stage(workers: Workers) -> None:
        nonlocal stage
        stage = plan(workers)

    def add_stage(run: Run) -> None:
        OptunaTrials(run).create()
        if new_limit is not None:
            stages.limit_running_stage(run, new_limit)
        if stage and stage.number == len(StudyStage.all(run)):  # No other process added one.
            stage.store(run, stage.number)
        dashboard.publish(run)

    spec.new_search()  # Refuses a bad sampler before a slow build.
    players = (spec.setup.bot, *spec.opponents, *spec.pool)
    with open_run(
        name, spec.request(), spec.setup, players, context, add_stage, before_storing=plan_stage
    ) as driver:
        if not (driver.run.is_finished() and OptunaTrials(driver.run).rounds()):
            _Tuning(spec, driver).play_stages(context.stopwatch)


class _Tuning:
    """Takes one open study through its stages, reusing every round that the log holds."""

    def __init__(self, spec: StudySpec, driver: Driver) -> None:
        self._spec, self._driver = spec, driver
        self._build = builds.search_build(spec, driver)
        self._search = self._build.new_search()

    def play_stages(self, stopwatch: Stopwatch) -> None:
        """Play whatever is missing, and store each stage's conclusion."""
        driver, run = self._driver, self._driver.run
        planned = StudyStage.all(run)
        driver.monitor.begin(planned[-1].budget, driver.log.games())
        build_seconds = builds.build_seconds(self._spec, {})
        for stage in planned:
            running = RunningStage(stage, self._spec.sizes, driver, stopwatch, build_seconds)
            if stage.duration is not None and not running.is_over:
                driver.has_luck(self._spec.defaults)  # There will be no time for it at the end.
            driver.monitor.phase("Searching")
            Searching(self._build.spec, running, self._search, driver).play()
            if running.is_over:  # It was only told again, to rebuild the sampler.
                continue
            conclusion = self._check_pool(running, self._confirm(running))
            with run.database.transaction():
                running.change()
                conclusion.store(run, stage.number)
                if is_cut_short := FinishRequest.last(run):
                    FinishRequest.delete(run)
                    StudyStage.delete(run, stage.number + 1)
                dashboard.publish(run)
            if is_cut_short:
                return

    def _confirm(self, running: RunningStage) -> StudyConclusion:
        """Play the recommended values on fresh seeds, and return the verdict."""
        driver = self._driver
        logged = driver.log.entries(purpose="confirm", stage=running.stage.number)
        values = logged[0].subject["params"] if logged else self._search.recommend()
        driver.monitor.phase("Confirming")
        if not logged:
            self._prepare(running, values)
        confirming = Confirming(self._spec, running, values, driver)
        driver.play(confirming)
        (contest,) = confirming.contests
        if running.stage.confirm is not None and contest.blocks < running.stage.confirm_blocks:
            games = contest.blocks * len(contest.seatings)
            log.warning(f"The time limit ended the confirmation after {games:,} games.")
        running.change(confirm_blocks=contest.blocks)
        return confirming.conclusion()

    def _prepare(self, running: RunningStage, values: dict[str, Value]) -> None:
        """Build and try the recommended values now, as the confirmation may use all the time."""
        spec, driver = self._spec, self._driver
        builds.build_seconds(spec, values)
        games = 2 * builds.BLOCKS * len(duels([0], [1], spec.setup.game.seats))
        if seconds_for(driver.runner, games) <= COMPARISON_SHARE * running.seconds_to_confirm():
            builds.compare_builds(spec, self._build.spec, driver, values)
        if running.stage.duration is not None and not driver.has_luck(spec.defaults):
            driver.has_luck(spec.candidate(values, "recommended"))

    def _check_pool(self, running: RunningStage, conclusion: StudyConclusion) -> StudyConclusion:
        """Play any pool check, and return the conclusion with the gains by opponent and by tag."""
        driver, values = self._driver, conclusion.params
        if running.stage.pool_blocks and values and self._spec.pool:
            checking = CheckingPool(self._spec, running, values, driver)
            driver.monitor.phase("Checking the pool")
            driver.play(checking)
            running.change(pool_blocks=max(contest.blocks for contest in checking.contests))
        gains = stage_gains(driver.log, running.stage.number, bool(values))
        return conclusion.changed(**gains._asdict())
