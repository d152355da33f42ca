"""A kaggle-environments game: each matchup is one episode in a new environment."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from tuner.core.errors import InputError
from tuner.core.matchups import (
    GameResult,
    Matchup,
    RefereeFailure,
    failed_last,
    int_if_whole,
    ranks_from_scores,
)
from tuner.core.params import MAX_SEATS
from tuner.core.players import Bot, Player
from tuner.external.bots.folders import start_run
from tuner.external.bots.program_game import ProgramGame
from tuner.external.functions.alarm import OutOfTime, alarm
from tuner.external.functions.loader import describe_raised, prints_to_stderr, user_traceback
from tuner.external.kaggle.agents import agent_command, check_agent, new_agent
from tuner.external.kaggle.environment import SEED_KEYS, checked_environment, package
from tuner.external.kaggle.generators import Generators, module_generators_seeded
from tuner.external.kaggle.replay_files import write_episode
from tuner.external.kaggle.seats import Clock, Seat
from tuner.external.kaggle.validation import schemas_checked_once


class KaggleGame(ProgramGame):
    """Plays users' agent files, and the environment's own agents, in Kaggle's real rules."""

    workers: Literal["threads", "processes"] = "processes"
    hosts_programs = False
    player_advice = (
        "Kaggle's agents are Python files, not commands. "
        'Name it in the study file: [players.rival], then source = "rival.py".'
    )

    def __init__(
        self,
        environment: str,
        rules: Mapping[str, Any],
        *,
        seats: tuple[int, ...] = (),
        timeout: float | None = None,
        turn_timeout: float | None = None,
    ) -> None:
        """Make the game, by default with the fewest seats and the environment's time limits."""
        env = checked_environment(environment, rules)
        allowed = [count for count in env.specification.agents if 2 <= count <= MAX_SEATS]
        if not allowed or not set(seats) <= set(allowed):
            counts = ", ".join(map(str, allowed)) or f"no number from 2 to {MAX_SEATS}"
            raise InputError(f"players in [game]: {environment} takes {counts}.")
        self.name = f"kaggle-{environment}"
        self.seats = seats or (min(allowed),)
        self.timeout: float = timeout or env.configuration.runTimeout
        self.pool = tuple(env.agents)
        self._environment, self._rules = environment, dict(rules)
        self._seed_keys = [key for key in SEED_KEYS if key in env.specification.configuration]
        self._turn_timeout = turn_timeout
        self._version = package().__version__

    @property
    def built_in(self) -> list[Player]:
        return [Bot(name, ()).player() for name in self.pool]

    def make_bot(self, name: str, table: Mapping[str, Any]) -> Bot:
        return super().make_bot(name, {**table, "run": agent_command(name, table)})

    def identity(self) -> dict[str, Any]:
        return {"kaggle": self._environment, "rules": self._rules, "version": self._version}

    def prepare(self, players: Sequence[Player]) -> None:
        start_run()
        for player in players:
            check_agent(player)

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult | RefereeFailure]:
        return [self._play_one(matchup, None) for matchup in matchups]

    def write_replay(self, matchup: Matchup, folder: Path) -> GameResult | RefereeFailure:
        """Leave the environment's page, the episode as JSON, and what each agent printed."""
        return self._play_one(matchup, folder)

    def _play_one(self, matchup: Matchup, folder: Path | None) -> GameResult | RefereeFailure:
        kaggle = package()
        try:
            with (
                prints_to_stderr(),
                schemas_checked_once(),
                Generators(matchup.seed, 0).in_use(),
                alarm() as set_alarm,
            ):
                env, seats = self._run(matchup, Clock(set_alarm, self.timeout, self._turn_timeout))
        except (OutOfTime, kaggle.errors.DeadlineExceeded) as error:
            reason = f"A game of {self._environment} did not end in its time."
            return RefereeFailure(reason, detail=user_traceback(error), timed_out=True)
        except Exception as error:
            reason = f"Kaggle's {self._environment} {describe_raised(error)}"
            return RefereeFailure(reason, detail=user_traceback(error))
        result = _result(env, seats)
        if folder:
            write_episode(env, [player.name for player in matchup.players], result.failures, folder)
        return result

    def _run(self, matchup: Matchup, clock: Clock) -> tuple[Any, list[Seat]]:
        clock.time_the_game()
        # Never reused: some environments would play the same map again.
        configuration = self._rules | dict.fromkeys(self._seed_keys, matchup.seed)
        env = package().make(self._environment, configuration)
        seats = [
            Seat(number, new_agent(player, env.agents), matchup.seed, clock)
            for number, player in enumerate(matchup.players)
        ]
        with module_generators_seeded(getattr(env.interpreter, "__globals__", {}), matchup.seed):
            env.run(seats)
        return env, seats


def _result(env: Any, seats: Sequence[Seat]) -> GameResult:
    """Rank by status, and only then by reward: after a crash, the survivor's may be 0 or less."""
    failures = tuple(failure for seat in seats if (failure := seat.failure(env.steps)))
    rewards = [-math.inf if state.reward is None else float(state.reward) for state in env.state]
    ranks = failed_last(ranks_from_scores(rewards), {failure.seat for failure in failures})
    scores = tuple(int_if_whole(reward) if math.isfinite(reward) else 0 for reward in rewards)
    return GameResult(ranks, scores, failures)
