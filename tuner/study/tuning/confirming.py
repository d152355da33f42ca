"""What follows a stage's search: the confirmation with its verdict, and the checks after it."""

import logging
from collections.abc import Sequence
from functools import cached_property

from tuner.core.params import Value
from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.search.unit_space import UnitSpace
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.study.runs.budget import LONGER_EVERY, MIN_CONFIRM_BLOCKS
from tuner.study.runs.confirmation import LONGER, LongerGain, confirm, evidence, judge, stage_alpha
from tuner.study.runs.controls import Control
from tuner.study.runs.driver import Driver, Round, RunKind
from tuner.study.runs.estimates import ALPHA
from tuner.study.runs.repeats import distinct_tally
from tuner.study.runs.study_records import Progress, StudyConclusion
from tuner.study.tuning import failure_causes
from tuner.study.tuning.players import arm_players
from tuner.study.tuning.running_stage import RunningStage
from tuner.study.tuning.spec import StudySpec

logger = logging.getLogger(__name__)

ARMS = ("recommended", "default")
CONTROL_SHARE = 1 / 3
"""The share of a confirmation's time that goes to control games, if many blocks are dropped."""
FADES = "The values found gain at this limit, but do clearly worse at the longer one."


class _OneRound(RunKind):
    """One round in which the recommended values and the defaults play on the same seeds."""

    least_blocks = MIN_CONFIRM_BLOCKS

    def __init__(
        self, spec: StudySpec, running: RunningStage, values: dict[str, Value], driver: Driver
    ) -> None:
        self.stage = running.stage.number
        self._spec, self._running, self._values, self._driver = spec, running, values, driver
        self.contests: Round = ()
        """The round, once it is over."""

    def players(self, contest: LoggedContest) -> Sequence[Player]:
        return arm_players(self._spec, self._values, contest)

    def control(self) -> Control:
        return self._spec.control

    def tell(self, contests: Round) -> None:
        self.contests = contests


class Confirming(_OneRound):
    """Plays the recommended values against the defaults, or both against the opponents."""

    purpose = "confirm"

    def ask(self, pending: Sequence[Round]) -> Sequence[PlannedContest]:
        if pending or self.contests:
            return ()
        spec, best = self._spec, self._values
        left_out = progress.left_out if (progress := Progress.last(self._driver.run)) else ()
        tuned = UnitSpace([param for param in spec.space if param.name not in left_out])
        subject = {"params": best, "at_edge": tuned.at_edge(best)}
        if not self._running.stage.searches:
            subject = self._driver.log.confirmation(self.stage - 1).subject
            subject.setdefault("since", self.stage - 1)
        names = (*ARMS, *(player.name for player in spec.opponents))
        blocks = self._running.confirmation_blocks()
        return [PlannedContest(self.purpose, names, spec.confirm_seatings, blocks, subject)]

    def should_stop(self, seconds: float) -> bool:
        if self._running.should_end_confirmation(seconds):
            return True
        is_late = self._running.seconds_to_confirm() - seconds < self._control_seconds
        return is_late and self._has_many_drops

    @cached_property
    def _control_seconds(self) -> float:
        return CONTROL_SHARE * self._running.seconds_to_confirm()

    @cached_property
    def _has_many_drops(self) -> bool:
        log = self._driver.log
        return failure_causes.has_many_drops(log.tally(log.confirmation(self.stage)))

    def conclusion(self) -> StudyConclusion:
        """Return the verdict, and withdraw values with which the referee keeps failing."""
        (contest,) = self.contests
        log, opponents = self._driver.log, self._spec.opponents
        found = {key: contest.subject[key] for key in ("params", "at_edge")}
        alpha = stage_alpha(self.stage, is_pooled=not self._running.stage.searches)
        arms, seconds = self.players(contest)[:2], self._running.seconds_to_confirm()
        failing_arm = failure_causes.arm_causing_drops(
            self._driver.runner, arms, opponents, contest, log.tally(contest), seconds
        )
        tally, tries = evidence(log, log.confirmations(self.stage))
        verdict, reason = judge(tally, alpha, bool(opponents), tries)
        if failing_arm == 0:  # Their games say nothing about the defaults that replace them.
            found, tally, tries = {"params": {}, "at_edge": ()}, Tally(len(contest.seatings)), 1
            verdict, reason = "not_shown", failure_causes.WITHDRAWN
        elif failing_arm == 1:
            verdict, reason = "not_shown", failure_causes.DEFAULTS_FAIL
        gain = confirm(tally, alpha, bool(opponents), tries)
        return StudyConclusion(**found, verdict=verdict, reason=reason, confirmation=gain)


class CheckingLonger(_OneRound):
    """Plays the rest of the confirmation at a longer limit, on a driver that has that game.

    Such a game may take hundreds of times as long, so a time limit ends those in play. That could
    favour short games, so blocks count in seed order. They can only withhold a gain in any case.
    """

    purpose = LONGER

    def ask(self, pending: Sequence[Round]) -> Sequence[PlannedContest]:
        if pending or self.contests:
            return ()
        stage, first = self._running.stage, self._driver.log.confirmation(self.stage)
        blocks = stage.longer_blocks
        if first.blocks != stage.confirm_blocks - blocks:  # The clock has ended it.
            blocks = first.blocks // (LONGER_EVERY - 1)
        return [PlannedContest(self.purpose, first.names, first.seatings, blocks)] if blocks else []

    def is_decided(self) -> bool:
        return self._running.should_end(0.0)

    def tell(self, contests: Round) -> None:
        self._driver.log.shorten(contests, 0)
        self.contests = self._driver.log.entries(contests[0].round)

    def judged(self, conclusion: StudyConclusion) -> StudyConclusion:
        """Add the gain at the longer limit. Values that are clearly worse there are no gain."""
        log, spec = self._driver.log, self._spec
        if not (conclusion.params and (contests := log.confirmations(self.stage, LONGER))):
            return conclusion
        limit = self._driver.runner.game.describe_limit((spec.setup.bot, *spec.opponents))
        if not any(contest.blocks for contest in contests):
            logger.warning(f"No game with {limit} ended in time, so the verdict is without them.")
            return conclusion
        gain = confirm(distinct_tally(log, *contests), ALPHA, bool(spec.opponents))
        longer = LongerGain(**vars(gain), limit=limit)
        if conclusion.verdict == "improved" and longer.overturns(conclusion.confirmation):
            conclusion = conclusion.changed(verdict="not_shown", reason=FADES)
        return conclusion.changed(longer=longer)


class CheckingPool(_OneRound):
    """Plays the recommended values and the defaults against the game's other strategies."""

    purpose = "pool"

    def ask(self, pending: Sequence[Round]) -> Sequence[PlannedContest]:
        if pending or self.contests:
            return ()
        seatings, blocks = self._spec.arm_seatings(1), self._running.stage.pool_blocks
        return [
            PlannedContest(self.purpose, (*ARMS, rival.name), seatings, blocks)
            for rival in self._spec.pool
        ]

    def may_repeat(self, log: Log, contest: LoggedContest) -> bool:
        """Return False: the pool's strategies are built in, and their games differ."""
        return False

    def should_stop(self, seconds: float) -> bool:
        return self._running.should_end(seconds)
