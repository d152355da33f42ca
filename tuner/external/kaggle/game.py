"""A kaggle-environments game: each matchup is one episode in a new environment."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from tuner.core.errors import InputError
from tuner.core.matchups import (
    BotFailure,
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
from tuner.external.functions.worker import WorkerDied, WorkerProcess
from tuner.external.kaggle.agent_process import Imports
from tuner.external.kaggle.agents import agent_command, check_agent
from tuner.external.kaggle.environment import (
    SEED_KEYS,
    checked_environment,
    installed_rules,
    package,
    teams_of,
)
from tuner.external.kaggle.generators import generators_seeded, module_generators_seeded
from tuner.external.kaggle.replay_files import write_episode
from tuner.external.kaggle.seats import Clock, Seat, note_statuses
from tuner.external.kaggle.servers import servers_for
from tuner.external.kaggle.validation import schemas_checked_once
from tuner.external.self_reports import SelfReport, with_reports


class KaggleGame(ProgramGame):
    """Plays users' agent files, and the environment's own agents, in Kaggle's real rules.

    In a game of teams, a matchup has a player for each team, who takes all of its seats.
    """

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
        self._teams = teams_of(environment, env)
        self.seats = (len(set(self._teams)),) if self._teams else seats or (min(allowed),)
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

    def installed(self) -> dict[str, str]:
        return {"kaggle-environments": installed_rules(self._environment)}

    def prepare(self, players: Sequence[Player]) -> None:
        start_run()
        for player in players:
            check_agent(player)

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult | RefereeFailure]:
        return [self._play_one(matchup, None) for matchup in matchups]

    def write_replay(self, matchup: Matchup, folder: Path) -> GameResult | RefereeFailure:
        """Leave the environment's page, the episode as JSON, and what each agent printed."""
        return self._play_one(matchup, folder)

    def close(self) -> None:
        servers_for(self._environment).close()

    def _play_one(self, matchup: Matchup, folder: Path | None) -> GameResult | RefereeFailure:
        sides: Sequence[int] = range(len(matchup.players))
        if self._teams and len(sides) < len(self._teams):
            sides = self._teams
        players = [matchup.players[side] for side in sides]
        reports = [SelfReport() for _ in matchup.players]
        try:
            with servers_for(self._environment).seats(players, matchup.seed) as processes:
                played = self._play_episode(matchup.seed, processes, [reports[s] for s in sides])
        except WorkerDied as death:
            return RefereeFailure(
                f"The process that starts agents {death.reason}.", "", death.detail
            )
        if isinstance(played, RefereeFailure):
            return played
        env, seats = played
        failures = [seat.failure for seat in seats if seat.failure]
        if folder:
            write_episode(env, [player.name for player in players], failures, folder)
        result = _result([state.reward for state in env.state], failures, sides)
        return with_reports(result, reports)

    def _play_episode(
        self,
        seed: int,
        processes: Sequence[tuple[WorkerProcess, list[Imports]]],
        reports: Sequence[SelfReport],
    ) -> tuple[Any, list[Seat]] | RefereeFailure:
        kaggle = package()
        seats: list[Seat] = []
        try:
            with (
                prints_to_stderr(),
                schemas_checked_once(),
                generators_seeded(seed),
                alarm() as set_alarm,
            ):
                clock = Clock(set_alarm, self.timeout, self._turn_timeout)
                clock.time_the_game()
                # Never reused: some environments would play the same map again.
                configuration = self._rules | dict.fromkeys(self._seed_keys, seed)
                env = kaggle.make(self._environment, configuration)
                seats = [
                    Seat(n, *process, clock, reports[n]) for n, process in enumerate(processes)
                ]
                with module_generators_seeded(getattr(env.interpreter, "__globals__", {}), seed):
                    env.run(seats)
        except (OutOfTime, kaggle.errors.DeadlineExceeded) as error:
            reason = f"A game of {self._environment} did not end in its time."
            return RefereeFailure(reason, detail=user_traceback(error), timed_out=True)
        except Exception as error:
            if not any(seat.failure for seat in seats):  # Some trip over a crashed agent's action.
                reason = f"Kaggle's {self._environment} {describe_raised(error)}"
                return RefereeFailure(reason, detail=user_traceback(error))
        note_statuses(seats, env.steps)
        return env, seats


def _result(
    rewards: Sequence[float | None], failures: Sequence[BotFailure], sides: Sequence[int]
) -> GameResult:
    """Rank by failure, and only then by reward: after a crash, the survivor's may be 0 or less.

    `sides` has the place in the matchup of each seat's player. A team fails with any of its seats.
    """
    by_side: list[list[float]] = [[] for _ in set(sides)]
    for side, reward in zip(sides, rewards, strict=True):
        by_side[side].append(-math.inf if reward is None else float(reward))
    means = list(map(fmean, by_side))
    failed = {sides[f.seat]: f._replace(seat=sides[f.seat]) for f in failures}
    scores = tuple(int_if_whole(mean) if math.isfinite(mean) else 0 for mean in means)
    return GameResult(failed_last(ranks_from_scores(means), failed), scores, tuple(failed.values()))
