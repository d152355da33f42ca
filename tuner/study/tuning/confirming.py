"""What follows a stage's search: the confirmation with its verdict, and the check of the pool."""

from collections.abc import Sequence

from tuner.core.params import Value
from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.search.interface import Search
from tuner.search.unit_space import UnitSpace
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.study.runs.budget import MIN_CONFIRM_BLOCKS
from tuner.study.runs.confirmation import confirm, evidence, judge
from tuner.study.runs.controls import Control
from tuner.study.runs.driver import Driver, Round, RunKind
from tuner.study.runs.study_records import StudyConclusion
from tuner.study.tuning import failure_causes
from tuner.study.tuning.players import arm_players
from tuner.study.tuning.running_stage import RunningStage
from tuner.study.tuning.spec import StudySpec

ARMS = ("recommended", "default")


class _OneRound(RunKind):
    """One round in which the recommended values and the defaults play on the same seeds."""

    least_blocks = MIN_CONFIRM_BLOCKS

    def __init__(self, spec: StudySpec, running: RunningStage) -> None:
        self.stage = running.stage.number
        self._spec, self._running = spec, running
        self.contests: Round = ()
        """The round, once it is over."""

    def control(self) -> Control:
        return self._spec.control

    def tell(self, contests: Round) -> None:
        self.contests = contests


class Confirming(_OneRound):
    """Plays the recommended values against the defaults, or both against the opponents."""

    purpose = "confirm"

    def __init__(self, spec: StudySpec, running: RunningStage, search: Search) -> None:
        super().__init__(spec, running)
        self._search = search

    def ask(self, pending: Sequence[Round]) -> Sequence[PlannedContest]:
        if pending or self.contests:
            return ()
        spec, best = self._spec, self._search.recommend()
        subject = {"params": best, "at_edge": UnitSpace(spec.space).at_edge(best)}
        names = (*ARMS, *(player.name for player in spec.opponents))
        blocks = self._running.confirmation_blocks()
        return [PlannedContest(self.purpose, names, spec.confirm_seatings, blocks, subject)]

    def players(self, contest: LoggedContest) -> Sequence[Player]:
        return arm_players(self._spec, contest.subject["params"], contest)

    def should_stop(self, seconds: float) -> bool:
        return self._running.should_end_confirmation(seconds)

    def conclusion(self, driver: Driver) -> StudyConclusion:
        """Return the verdict on the played confirmation. Values that break the referee go."""
        (contest,) = self.contests
        log, opponents, found = driver.log, self._spec.opponents, contest.subject
        failing_arm = failure_causes.arm_causing_drops(
            driver.runner, self.players(contest)[:2], opponents, contest, log.tally(contest)
        )
        tally, tries = evidence(log, contest)
        verdict, reason = judge(tally, self.stage, bool(opponents), tries)
        if failing_arm == 0:  # Their games say nothing about the defaults that replace them.
            found, tally, tries = {"params": {}, "at_edge": ()}, Tally(len(contest.seatings)), 1
            verdict, reason = "not_shown", failure_causes.WITHDRAWN
        elif failing_arm == 1:
            verdict, reason = "not_shown", failure_causes.DEFAULTS_FAIL
        gain = confirm(tally, self.stage, bool(opponents), tries)
        return StudyConclusion(**found, verdict=verdict, reason=reason, confirmation=gain)


class CheckingPool(_OneRound):
    """Plays the recommended values and the defaults against the game's other strategies."""

    purpose = "pool"

    def __init__(self, spec: StudySpec, running: RunningStage, values: dict[str, Value]) -> None:
        super().__init__(spec, running)
        self._values = values

    def ask(self, pending: Sequence[Round]) -> Sequence[PlannedContest]:
        if pending or self.contests:
            return ()
        seatings, blocks = self._spec.arm_seatings(1), self._running.stage.pool_blocks
        return [
            PlannedContest(self.purpose, (*ARMS, rival.name), seatings, blocks)
            for rival in self._spec.pool
        ]

    def players(self, contest: LoggedContest) -> Sequence[Player]:
        return arm_players(self._spec, self._values, contest)

    def may_repeat(self, log: Log, contest: LoggedContest) -> bool:
        """Return False: the pool's strategies are built in, and their games differ."""
        return False

    def should_stop(self, seconds: float) -> bool:
        return self._running.should_end(seconds)
