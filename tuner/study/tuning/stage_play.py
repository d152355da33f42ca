"""Take an open study through its stages: search, confirm, check."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

from tuner.core.params import Value
from tuner.engine.drops import RefereeDown
from tuner.engine.runner import Runner
from tuner.engine.seatings import duels
from tuner.engine.seeds import Seeds
from tuner.engine.worker_options import open_workers
from tuner.engine.workers import Workers
from tuner.study.runs.context import RunContext
from tuner.study.runs.controls import forecast_rate, seconds_for
from tuner.study.runs.driver import Driver
from tuner.study.runs.gains import stage_gains
from tuner.study.runs.study_records import FinishRequest, StudyConclusion, StudyRequest, StudyStage
from tuner.study.tuning import builds
from tuner.study.tuning.confirming import CheckingLonger, CheckingPool, Confirming
from tuner.study.tuning.outcome import dashboard
from tuner.study.tuning.running_stage import RunningStage
from tuner.study.tuning.searching import Searching
from tuner.study.tuning.spec import StudySpec

log = logging.getLogger(__name__)

COMPARISON_SHARE = 0.1
"""The most of a confirmation's time that comparing the one build with a true build may take."""


def driver_beside(driver: Driver, workers: Workers) -> Driver:
    """Return a driver that plays the same run in the game of other workers."""
    runner = Runner(workers, Seeds(StudyRequest.of(driver.run).seed_key))
    runner.pinned_files.on_logs = driver.runner.pinned_files.on_logs
    return Driver(driver.log, runner, driver.monitor)


class StagePlayer:
    """Takes one open study through its stages, reusing every round that the log holds."""

    def __init__(
        self, spec: StudySpec, driver: Driver, searcher: Driver | None, context: RunContext
    ) -> None:
        """`driver` plays the real game, and `searcher` the search's, unless no search is left."""
        self._spec, self._driver, self._searcher, self._context = spec, driver, searcher, context
        self._cheap = builds.cheapened(spec)
        if searcher:
            self._build = builds.search_build(self._cheap, searcher)
            self._search = self._build.new_search()

    def play_stages(self) -> None:
        """Play whatever is missing, and store each stage's conclusion."""
        driver, run, stopwatch = self._driver, self._driver.run, self._context.stopwatch
        planned = StudyStage.all(run)
        driver.monitor.begin(planned[-1].budget, driver.log.games())
        build_seconds = builds.build_seconds(self._spec, {})
        for stage in planned:
            running = RunningStage(stage, self._spec.sizes, driver, stopwatch, build_seconds)
            if stage.duration is not None and not running.is_over:
                driver.has_luck(self._spec.defaults)  # There will be no time for it at the end.
            if stage is planned[-1] and driver.monitor.is_shown and not running.is_over:
                with suppress(RefereeDown):  # The games that count will find its cause.
                    self._foresee(running)
            if stage.searches and self._searcher:
                driver.monitor.phase("Searching")
                Searching(self._build.spec, running, self._search, self._searcher).play()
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

    def _foresee(self, running: RunningStage) -> None:
        """Time the games that are slower than the search's, so that the time left includes them."""
        stage, workers = running.stage, self._driver.runner.workers
        longer = stage.longer_blocks * self._spec.sizes.confirm
        real_rate = longer_rate = None
        if stage.duration is None and self._spec.cheap:
            real_rate = self._time(workers, stage.confirm_games - longer)
        if stage.duration is None and longer:
            with self._longer_workers() as workers:
                longer_rate = self._time(workers, longer)
        forecast = partial(running.seconds_to_end, real_rate=real_rate, longer_rate=longer_rate)
        self._driver.monitor.foresee(forecast)

    def _time(self, workers: Workers, games: int) -> float:
        """Return the rate of so many of the confirmation's games, and say how long they take."""
        spec = self._spec
        self._driver.monitor.phase("Timing the confirmation")
        rate = forecast_rate(workers, spec.defaults, spec.opponents, games)
        limit = workers.game.describe_limit((spec.setup.bot, *spec.opponents))
        log.warning(
            f"After the search, {games:,} games {f'with {limit}' if limit else 'without [cheap]'} "
            f"will take about {timedelta(seconds=round(games / rate))}."
        )
        return rate

    @contextmanager
    def _longer_workers(self) -> Iterator[Workers]:
        setup, options = self._spec.setup, self._context.worker_options
        game = setup.game.longer()
        assert game is not None
        with open_workers(game, (setup.bot, *self._spec.opponents), options) as workers:
            workers.may_block = False
            yield workers

    def _confirm(self, running: RunningStage) -> StudyConclusion:
        """Play the recommended values on fresh seeds, and return the verdict."""
        driver, stage = self._driver, running.stage
        driver.monitor.phase("Confirming")
        if logged := driver.log.entries(purpose="confirm", stage=stage.number):
            values = logged[0].subject["params"]
        elif not stage.searches:
            values = driver.log.confirmation(stage.number - 1).subject["params"]
        else:
            self._prepare(running, values := self._search.recommend())
        confirming = Confirming(self._spec, running, values, driver)
        driver.play(confirming)
        contests, conclusion = confirming.contests, confirming.conclusion()
        if stage.has_longer:
            driver.monitor.phase("Confirming at a longer limit")
            with self._longer_workers() as workers:
                beside = driver_beside(driver, workers)
                longer = CheckingLonger(self._spec, running, values, beside)
                beside.play(longer, in_seed_order=True)
            contests, conclusion = (*contests, *longer.contests), longer.judged(conclusion)
        blocks = sum(contest.blocks for contest in contests)
        if stage.confirm is not None and blocks < stage.confirm_blocks:
            games = blocks * self._spec.sizes.confirm
            log.warning(f"The time limit ended the confirmation after {games:,} games.")
        running.change(confirm_blocks=blocks)
        return conclusion

    def _prepare(self, running: RunningStage, values: dict[str, Value]) -> None:
        """Build and try the recommended values now, as the confirmation may use all the time."""
        spec, driver = self._spec, self._driver
        builds.build_seconds(spec, values)
        games = 2 * builds.BLOCKS * len(duels([0], [1], spec.setup.game.seats))
        searcher = self._searcher or driver
        if seconds_for(searcher.runner, games) <= COMPARISON_SHARE * running.seconds_to_confirm():
            builds.compare_builds(self._cheap, self._build.spec, searcher, values)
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
