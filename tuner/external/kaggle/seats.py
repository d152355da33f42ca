"""One seat of one game: its agent, on a clock, and the first thing that it did wrong."""

import math
import reprlib
import time
from typing import Any

from tuner.core.matchups import BotFailure
from tuner.external.functions.alarm import OutOfTime, SetAlarm
from tuner.external.functions.loader import describe_raised, user_traceback
from tuner.external.kaggle.agents import Agent
from tuner.external.kaggle.environment import package
from tuner.external.kaggle.generators import Generators

SOON = 0.001
"""The least time for an alarm, since 0 would turn it off."""
FAILED = ("ERROR", "INVALID", "TIMEOUT")


class Clock:
    """One alarm for two limits: the game's, and during a move the agent's."""

    def __init__(
        self, set_alarm: SetAlarm, game_seconds: float, turn_seconds: float | None
    ) -> None:
        self.set_alarm = set_alarm
        self.turn_seconds = turn_seconds or math.inf
        self.game_ends = time.monotonic() + game_seconds

    def time_the_game(self) -> None:
        """Set the alarm to the game's limit. Raises OutOfTime if that has passed."""
        left = self.game_ends - time.monotonic()
        if left <= 0:
            raise OutOfTime
        self.set_alarm(left)


class Seat:
    """What the environment calls for a seat's moves."""

    def __init__(self, number: int, agent: Agent, seed: int, clock: Clock) -> None:
        self._number, self._agent, self._clock = number, agent, clock
        self._generators = Generators(seed, 1 + number)
        self._failure: BotFailure | None = None
        self._last_action: object = None

    def __call__(self, observation: Any, configuration: Any) -> Any:
        """Return the action, or an exception, which the environment takes for a failure."""
        allowed = configuration.actTimeout + observation.remainingOverageTime
        allowed = max(min(allowed, self._clock.turn_seconds), SOON)
        started, error = time.monotonic(), None
        self._clock.set_alarm(0)
        with self._generators.in_use():
            try:
                try:
                    self._clock.set_alarm(allowed)
                    action = self._last_action = self._agent(observation, configuration)
                finally:
                    self._clock.set_alarm(0)
            except KeyboardInterrupt:
                raise
            except BaseException as raised:
                action = error = raised
        seconds = time.monotonic() - started
        if isinstance(error, OutOfTime) or seconds > allowed:
            self._fail(f"took over {allowed:.3g} s for a move", error)
            self._clock.game_ends += seconds  # Its fault must not cost the game its result.
            action = package().errors.DeadlineExceeded()
        elif error:
            self._fail(describe_raised(error), error)
        self._clock.time_the_game()
        return action

    def failure(self, steps: list[Any]) -> BotFailure | None:
        """Return its failure at any step, since some games end by marking every seat as done."""
        for number, step in enumerate(steps):
            if (status := step[self._number].status) in FAILED:
                action = reprlib.repr(self._last_action)
                self._fail(f"was marked {status} at step {number}, after the action {action}")
                break
        return self._failure

    def _fail(self, reason: str, error: BaseException | None = None) -> None:
        if self._failure is None:
            detail = user_traceback(error) if error else ""
            self._failure = BotFailure(self._number, reason, detail=detail)
