"""The tuning loop: search, confirm, check the pool. It resumes by replaying the log."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

from tuner.core.params import Value
from tuner.core.players import Player
from tuner.engine.runner import Runner
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Workers
from tuner.search.unit_space import UnitSpace
from tuner.store.log import LoggedContest, PlannedContest
from tuner.store.runs import Run, get_run
from tuner.store.trials import OptunaTrials, check_optuna_accepts
from tuner.study.config.setup import Setup
from tuner.study.runs.budget import MIN_CONFIRM_BLOCKS
from tuner.study.runs.controls import measure_rate
from tuner.study.runs.frozen import as_started
from tuner.study.runs.lifecycle import RunRequest, choose_name, open_run
from tuner.study.runs.logged_play import LoggedPlay, RunContext
from tuner.study.tuning import builds, failure_causes, stages
from tuner.study.tuning.confirmation import evidence, judge
from tuner.study.tuning.outcome import dashboard
from tuner.study.tuning.outcome.records import measure_stage
from tuner.study.tuning.rounds import PlayersOf, Rounds, ShouldStop
from tuner.study.tuning.running_stage import RunningStage, Stopwatch
from tuner.study.tuning.searching import Searching
from tuner.study.tuning.spec import StudySpec, TuneOptions, make_spec
from tuner.study.tuning.stages import Stage

log = logging.getLogger(__name__)

Conclusion = dict[str, Any]
"""A stage's conclusion note. Each phase may add to it, and the later ones read it."""


def tune(setup: Setup, options: TuneOptions, context: RunContext) -> str:
    """Start, resume or extend a study, to its verdict. Returns its name."""
    stopwatch, database = Stopwatch(), context.database
    name, stored = choose_name(database, "study", options.name, setup.name, "study")
    spec = make_spec(as_started(setup, stored), options, database, stored)
    seconds = stages.asked_seconds(spec)
    play = partial(_play_study, spec, name, context, stopwatch)
    with database.reading():
        if stored is None:
            check_optuna_accepts(database, name)
        planned = stages.read_stages(stored) if stored else []
        current = stored and stages.unfinished_stage(stored)
        is_open = stored and current and stages.has_open_size(stored, current)
        is_searching = stored and current and stages.is_searching(stored, current)
    if has_played := is_open or (current and seconds is not None):
        # What is left for another stage is known only once this one is over.
        play(lambda workers: None, seconds)
        is_in_time = seconds is None or is_searching or stages.is_covered(planned, seconds)
        if options.games is None and is_in_time:
            return name
        with database.reading():
            planned = stages.read_stages(get_run(database, name))

    def time_games(limit: float, workers: Workers) -> Stage | None:
        if stages.is_covered(planned, limit):
            return None
        players, runner = (spec.defaults, *spec.reference), Runner(workers, Seeds("timing"))
        rate = measure_rate(runner, players, spec.search_seatings, limit)
        return stages.timed_stage(spec, name, planned, limit, rate)

    if seconds is None:
        stage = stages.next_stage(spec, name, planned)  # Refuses a bad budget before a slow build.
        if stage or not has_played:
            play(lambda workers: stage, None)
    else:
        play(partial(time_games, seconds), None)
    return name


def _play_study(
    spec: StudySpec,
    name: str,
    context: RunContext,
    stopwatch: Stopwatch,
    plan: Callable[[Workers], Stage | None],
    new_limit: float | None,
) -> None:
    """Add the stage from `plan`, if any, and play all. `new_limit` is for a running stage."""

    def store(run: Run, stage: Stage | None) -> None:
        OptunaTrials(run).create()
        if new_limit is not None:
            stages.limit_running_stage(run, new_limit)
        if stage and stage.number == len(run.notes("stage")):  # No other process added one.
            stages.store_stage(run, stage)
        dashboard.publish(run)

    setup = spec.setup
    spec.new_search()  # Refuses a bad sampler before a slow build.
    players = (setup.bot, *spec.opponents, *spec.pool)
    about = (spec.fingerprint(), spec.description())
    request = RunRequest(name, "study", *about, setup.game, players, spec.seed_key, setup)
    with open_run(request, context, plan, store) as logged_play:
        run = logged_play.log.run
        if not (run.is_finished() and OptunaTrials(run).rounds()):
            _Tuning(spec, logged_play).play_stages(stopwatch)


class _Tuning:
    """Takes one open study through its stages, reusing every round that the log holds."""

    def __init__(self, spec: StudySpec, logged_play: LoggedPlay) -> None:
        self._spec = spec
        self._build = builds.search_build(spec, logged_play)
        self._search = self._build.new_search()
        self._logged_play = logged_play
        self._log, self._run = logged_play.log, logged_play.log.run
        self._rounds = Rounds(spec, logged_play)
        self._searching = Searching(self._build.spec, self._search, self._log, self._rounds)
        self._phases = [self._search_stage, self._confirm, self._check_against_pool]
        """What each stage does, in order. A finished stage goes through them too, from its log."""

    def play_stages(self, stopwatch: Stopwatch) -> None:
        """Play whatever is missing, and store each stage's conclusion."""
        run, planned = self._run, stages.read_stages(self._run)
        self._logged_play.monitor.begin(planned[-1].budget, self._log.games())
        for stage, stored in zip_longest(planned, run.notes("conclusion")):
            running = RunningStage(stage, self._spec, self._logged_play, stopwatch, bool(stored))
            conclusion = stored or {}
            for phase in self._phases:
                phase(running, conclusion)
            if stored:
                continue
            conclusion |= measure_stage(self._log, stage.number, conclusion["params"])
            with run.database.transaction():
                running.change()
                run.add_note("conclusion", stage.number, conclusion)
                if is_cut_short := run.notes(stages.FINISH_TOPIC):
                    run.delete_notes(stages.FINISH_TOPIC)
                    run.delete_notes("stage", stage.number + 1)
                dashboard.publish(run)
            if is_cut_short:
                return

    def _search_stage(self, running: RunningStage, conclusion: Conclusion) -> None:
        self._logged_play.monitor.phase("Searching")
        self._searching.play_stage(running)

    def _confirm(self, running: RunningStage, conclusion: Conclusion) -> None:
        """Play the recommended values against the defaults, or both against the opponents."""
        spec = self._spec

        def plan() -> list[PlannedContest]:
            best = self._search.recommend()
            subject = {"params": best, "at_edge": UnitSpace(spec.space).at_edge(best)}
            names, blocks = _names(self._arms(best, spec.opponents)), running.confirmation_blocks()
            return [PlannedContest("confirm", names, spec.confirm_seatings, blocks, subject)]

        def players_of(entry: LoggedContest) -> tuple[Player, ...]:
            return self._arms(entry.subject["params"], spec.opponents)

        self._logged_play.monitor.phase("Confirming")
        self._rounds.take_up(running.stage.number, "confirm", plan)
        (entry,) = self._play_round(players_of, running.should_end_confirmation)
        if conclusion:
            return
        if running.stage.confirm is not None and entry.blocks < running.stage.confirm_blocks:
            games = entry.blocks * len(entry.seatings)
            log.warning(f"The time limit ended the confirmation after {games:,} games.")
        running.change(confirm_blocks=entry.blocks)
        conclusion |= self._decide(running.stage, entry)
        if (best := conclusion["params"]) and not running.should_end(0.0):
            builds.compare_builds(spec, self._build.spec, self._logged_play, best)

    def _decide(self, stage: Stage, entry: LoggedContest) -> dict[str, Any]:
        """Return the conclusion: the values to recommend, none if withdrawn, and the verdict."""
        values, opponents = entry.subject["params"], self._spec.opponents
        players = self._arms(values, opponents)
        tally = self._log.tally(entry)
        failing_arm = failure_causes.arm_causing_drops(
            self._logged_play.runner, players[:2], opponents, entry, tally
        )
        note: dict[str, Any] = entry.subject | {"verdict": "not_shown"}
        if failing_arm == 0:
            return note | {"params": {}, "at_edge": [], "reason": failure_causes.WITHDRAWN}
        if failing_arm == 1:
            return note | {"reason": failure_causes.DEFAULTS_FAIL}
        self._logged_play.mark_copies([entry], [players])
        tally, tries = evidence(self._log, self._log.entries(entry.round)[0])
        verdict, reason = judge(tally, stage.number, bool(opponents), tries)
        return note | {"verdict": verdict, "reason": reason}

    def _check_against_pool(self, running: RunningStage, conclusion: Conclusion) -> None:
        """Play the recommended values and the defaults against the game's other strategies."""
        stage, values = running.stage, conclusion["params"]

        def plan() -> list[PlannedContest]:
            seatings, blocks = self._spec.arm_seatings(1), stage.pool_blocks
            lineups = [_names(self._arms(values, [rival])) for rival in self._spec.pool]
            return [PlannedContest("pool", names, seatings, blocks) for names in lineups]

        def players_of(entry: LoggedContest) -> tuple[Player, ...]:
            return self._arms(values, [self._spec.setup.registry.built_in[entry.names[2]]])

        if stage.pool_blocks and values and self._rounds.take_up(stage.number, "pool", plan):
            self._logged_play.monitor.phase("Checking the pool")
            entries = self._play_round(players_of, running.should_end)
            running.change(pool_blocks=max(entry.blocks for entry in entries))

    def _arms(self, values: dict[str, Value], opponents: Sequence[Player]) -> tuple[Player, ...]:
        """Return the recommended values, the defaults and the opponents, in that order."""
        return (self._spec.candidate(values, "recommended"), self._spec.defaults, *opponents)

    def _play_round(self, players_of: PlayersOf, is_time_up: ShouldStop) -> list[LoggedContest]:
        """Play the pending round, and return it. A time limit keeps its first blocks, all of them.

        No started game is thrown away, as that would favour the results of short games.
        """
        if not (played := list(self._rounds.play(players_of, is_time_up))):
            self._rounds.cut(MIN_CONFIRM_BLOCKS)
            played = list(self._rounds.play(players_of))
        return played[0]


def _names(players: Sequence[Player]) -> tuple[str, ...]:
    return tuple(player.name for player in players)
