"""One seat of one game: its agent's process, on a clock, and the first thing that it did wrong."""

import math
import reprlib
import sys
import time
from collections.abc import Sequence
from typing import Any

from tuner.core.matchups import BotFailure
from tuner.external.functions.alarm import OutOfTime, SetAlarm
from tuner.external.functions.worker import WorkerDied, WorkerProcess
from tuner.external.kaggle import agent_process
from tuner.external.kaggle.agent_process import Imports, Move
from tuner.external.kaggle.environment import package
from tuner.external.self_reports import SelfReport

FAILED = ("ERROR", "INVALID", "TIMEOUT")
SPARE_SECONDS = 30.0
"""More than it takes to end an agent that is out of time."""


class Clock:
    """The time limit of a game, which never interrupts a move."""

    def __init__(
        self, set_alarm: SetAlarm, game_seconds: float, turn_seconds: float | None
    ) -> None:
        self._set_alarm = set_alarm
        self.turn_seconds = turn_seconds or math.inf
        self.game_ends = time.monotonic() + game_seconds

    def time_the_game(self, at_least: float = 0) -> None:
        """Set the alarm to the game's limit. Raises OutOfTime if that has passed."""
        left = self.game_ends - time.monotonic()
        if left <= 0:
            raise OutOfTime
        self._set_alarm(max(left, at_least))


class Seat:
    """What the environment calls for a seat's moves."""

    def __init__(
        self,
        number: int,
        process: WorkerProcess,
        imports: list[Imports],
        clock: Clock,
        report: SelfReport,
    ) -> None:
        self.number, self._process, self._clock, self._report = number, process, clock, report
        self.failure: BotFailure | None = None
        self._imports = imports
        self._last_action: object = None

    def __call__(self, observation: Any, configuration: Any) -> Any:
        """Return the action, or an exception, which the environment takes for a failure."""
        allowed = configuration.actTimeout + observation.remainingOverageTime
        allowed = min(allowed, self._clock.turn_seconds)
        self._clock.time_the_game(at_least=allowed + SPARE_SECONDS)
        started = time.monotonic()
        try:
            move = self._process.call(
                agent_process.move, observation, configuration, seconds=allowed
            )
        except WorkerDied as death:
            move = Move(error=(death.reason, death.detail))
        seconds = time.monotonic() - started
        sys.stdout.write(move.stdout)
        sys.stderr.write(move.stderr)
        self._report.read(move.stderr)
        if move.imports:
            self._imports.append(move.imports)
        action = self._last_action = move.action
        if seconds > allowed:
            self.fail(f"took over {allowed:.3g} s for a move", move.error[1] if move.error else "")
            self._clock.game_ends += seconds  # Its fault must not cost the game its result.
            action = package().errors.DeadlineExceeded()
        elif move.error:
            self.fail(*move.error)
            action = RuntimeError(move.error[0])
        self._clock.time_the_game()
        return action

    def fail(self, reason: str, detail: str = "") -> None:
        self.failure = self.failure or BotFailure(self.number, reason, detail=detail)

    def note_status(self, status: str, step: int) -> None:
        action = reprlib.repr(self._last_action)
        self.fail(f"was marked {status} at step {step}, after the action {action}")


def note_statuses(seats: Sequence[Seat], steps: Sequence[Any]) -> None:
    """Fail the seats that the environment marked at any step: some end by marking all as done.

    Some void the game, by marking all seats as ERROR after one's failure. Only that one fails.
    """
    for number, step in enumerate(steps):
        marked = [seat for seat in seats if step[seat.number].status in FAILED]
        if len(marked) == len(seats):
            movers = [seat for seat in seats if steps[number - 1][seat.number].status == "ACTIVE"]
            known = [seat for seat in movers if seat.failure or step[seat.number].status != "ERROR"]
            marked = known or movers
        for seat in marked:
            seat.note_status(step[seat.number].status, number)
