"""The tuning loop: search, confirm, check the pool. It resumes by replaying the log."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import groupby, zip_longest
from typing import Any

from tuner.core.params import Value
from tuner.core.players import Player
from tuner.engine.drops import RefereeDown
from tuner.engine.runner import Runner
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Workers
from tuner.search.interface import Pairing, Search
from tuner.search.unit_space import UnitSpace
from tuner.store.log import LoggedContest, PlannedContest
from tuner.store.runs import Run
from tuner.store.trials import OptunaTrials, check_optuna_accepts
from tuner.study.config.setup import Setup
from tuner.study.runs.budget import measure_rate
from tuner.study.runs.frozen import as_started
from tuner.study.runs.lifecycle import RunRequest, choose_name, is_finished, open_run
from tuner.study.runs.logged_play import LoggedPlay, RunContext
from tuner.study.tuning import failure_causes, stages
from tuner.study.tuning.confirmation import judge
from tuner.study.tuning.history import pairing_of, search_tally, subject_of
from tuner.study.tuning.records import measure_stage
from tuner.study.tuning.spec import StudySpec, TuneOptions, make_spec
from tuner.study.tuning.stages import Stage


def tune(setup: Setup, options: TuneOptions, context: RunContext) -> str:
    """Start, resume or extend a study, to its verdict. Returns its name."""
    database = context.database
    name, stored = choose_name(database, "study", options.name, setup.name, "study")
    setup = as_started(setup, stored)
    spec = make_spec(setup, options, database, stored)
    search = spec.new_search()
    with database.reading():
        planned = stages.read_stages(stored) if stored else []
        if stored is None:
            check_optuna_accepts(database, name)
    seconds = stages.asked_seconds(spec, planned)
    if seconds is None:  # Refuse a bad budget before a slow build.
        untimed = stages.next_stage(spec, name, planned, stages.asked_games(spec), None)

    def plan(workers: Workers) -> Stage | None:
        if seconds is None:
            return untimed
        players = (spec.defaults, *spec.reference)
        rate = measure_rate(Runner(workers, Seeds("timing")), players, spec.search_seatings)
        return stages.next_stage(spec, name, planned, stages.games_in(seconds, rate, spec), seconds)

    players = (setup.bot, *spec.opponents, *spec.pool)
    about = (spec.fingerprint(), spec.description())
    request = RunRequest(name, "study", *about, setup.game, players, spec.seed_key, setup)
    with open_run(request, context, plan, _store_stage) as logged_play:
        _Tuning(spec, search, logged_play).finish()
    return name


def _store_stage(run: Run, stage: Stage | None) -> None:
    """Store a new stage, unless another process added one meanwhile."""
    OptunaTrials(run).create()
    if stage is not None and stage.number == len(stages.read_stages(run)):
        run.add_note("stage", stage.number, asdict(stage))


class _Tuning:
    """Takes one open study through its stages, reusing every round that the log holds."""

    def __init__(self, spec: StudySpec, search: Search, logged_play: LoggedPlay) -> None:
        self._spec = spec
        self._run = run = logged_play.log.run
        self._search = search
        self._logged_play = logged_play
        self._log = logged_play.log
        self._trials = OptunaTrials(run)
        self._rounds = [list(own) for _, own in groupby(self._log.entries(), lambda e: e.round)]
        self._next_round = 0
        self._noted = {note["round"] for note in run.notes("progress")}

    def finish(self) -> None:
        """Play whatever is missing, and store each stage's conclusion."""
        planned = stages.read_stages(self._run)
        conclusions = self._run.notes("conclusion")
        if is_finished(self._run) and self._trials.rounds():
            return
        self._logged_play.monitor.begin(planned[-1].budget, self._log.games())
        for stage, stored in zip_longest(planned, conclusions):
            self._search_stage(stage)
            confirmation = self._confirm(stage)
            note = stored or self._decide(stage, confirmation)
            self._check_against_pool(stage, note["params"])
            if not stored:
                figures = measure_stage(self._log, stage.number, note["params"])
                self._run.add_note("conclusion", stage.number, note | figures)

    def _round(
        self, stage: Stage, purpose: str, plan: Callable[[], Sequence[PlannedContest]]
    ) -> list[LoggedContest]:
        """Return the next round, from the log or else from `plan`. Empty once its phase ends."""
        if self._next_round < len(self._rounds):
            entries = self._rounds[self._next_round]
            if (entries[0].stage, entries[0].purpose) != (stage.number, purpose):
                return []
        else:
            entries = self._log.add_round(stage.number, self._next_round, plan())
        self._next_round += bool(entries)
        return entries

    def _search_stage(self, stage: Stage) -> None:
        self._logged_play.monitor.phase("Searching")
        self._search.extend(stage.search_blocks)
        while entries := self._round(stage, "search", self._ask):
            pairings = [pairing_of(entry) for entry in entries]
            entries = self._play(entries, [self._probes(pairing) for pairing in pairings])
            self._search.tell(pairings, [search_tally(self._log, entry) for entry in entries])
            self._record(entries[0].round)

    def _ask(self) -> list[PlannedContest]:
        seatings = self._spec.search_seatings
        return [
            PlannedContest("search", _names(self._probes(p)), seatings, p.blocks, subject_of(p))
            for p in self._search.ask()
        ]

    def _probes(self, pairing: Pairing) -> tuple[Player, ...]:
        """Return a pairing's players: two probes, or one probe and the reference players."""
        first = self._spec.candidate(dict(pairing.first), "probe")
        if pairing.second is None:
            return (first, *self._spec.reference)
        return (first, self._spec.candidate(dict(pairing.second), "probe"))

    def _record(self, number: int) -> None:
        """Store a search round's trials and the best values so far, unless they are stored."""
        with self._run.database.transaction():
            if number >= self._trials.rounds():
                self._trials.add_round(number, self._search.last_trials())
            if number not in self._noted:
                note = {"round": number, "params": self._search.recommend()}
                self._run.add_note("progress", number, note)

    def _confirm(self, stage: Stage) -> LoggedContest:
        """Play the recommended values against the defaults, or both against the opponents."""

        def plan() -> list[PlannedContest]:
            best = self._search.recommend()
            subject = {"params": best, "at_edge": UnitSpace(self._spec.space).at_edge(best)}
            names = _names(self._arms(best, self._spec.opponents))
            seatings = self._spec.confirm_seatings
            return [PlannedContest("confirm", names, seatings, stage.confirm_blocks, subject)]

        self._logged_play.monitor.phase("Confirming")
        entries = self._round(stage, "confirm", plan)
        players = self._arms(entries[0].subject["params"], self._spec.opponents)
        return self._play(entries, [players])[0]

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
        copies = self._log.entries(entry.round)[0].copies
        verdict, reason = judge(tally, stage.number, bool(opponents), copies)
        return note | {"verdict": verdict, "reason": reason}

    def _check_against_pool(self, stage: Stage, values: dict[str, Value]) -> None:
        """Play the recommended values and the defaults against the game's other strategies."""

        def plan() -> list[PlannedContest]:
            seatings, blocks = self._spec.arm_seatings(1), stage.pool_blocks
            lineups = [_names(self._arms(values, [rival])) for rival in self._spec.pool]
            return [PlannedContest("pool", names, seatings, blocks) for names in lineups]

        if stage.pool_blocks and values:
            self._logged_play.monitor.phase("Checking the pool")
            entries = self._round(stage, "pool", plan)
            built_in = self._spec.setup.registry.built_in
            self._play(entries, [self._arms(values, [built_in[e.names[2]]]) for e in entries])

    def _arms(self, values: dict[str, Value], opponents: Sequence[Player]) -> tuple[Player, ...]:
        """Return the recommended values, the defaults and the opponents, in that order."""
        return (self._spec.candidate(values, "recommended"), self._spec.defaults, *opponents)

    def _play(
        self, entries: list[LoggedContest], players: Sequence[tuple[Player, ...]]
    ) -> list[LoggedContest]:
        """Play a round to its end, giving up the contests in which the referee keeps failing."""
        streaks: Counter[int] = Counter()
        while True:
            try:
                self._logged_play.play(entries, players)
                return entries
            except RefereeDown as down:
                place = down.blocks[0].contest
                runner, spec = self._logged_play.runner, self._spec
                if failure_causes.fails_always(runner, spec.defaults, spec.opponents):
                    raise
                blamed = failure_causes.failing_candidates(
                    runner, players[place], spec.defaults, spec.opponents
                )
                streaks[place] += 1
                if blamed or streaks[place] > failure_causes.MAX_UNEXPLAINED_STREAKS:
                    self._log.give_up(entries[place], blamed)
                    entries = self._log.entries(entries[0].round)
                else:  # An outage that has passed, or bad seeds. Its failures are logged already.
                    self._log.add_blocks(entries, [b._replace(faults=()) for b in down.blocks])


def _names(players: Sequence[Player]) -> tuple[str, ...]:
    return tuple(player.name for player in players)
