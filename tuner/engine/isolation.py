"""Play a game of users' Python code in worker processes, and name the matchup that kills one."""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.core.matchups import GameResult, Matchup, RefereeFailure
from tuner.core.players import Player
from tuner.engine import usable_cores
from tuner.engine.blocks import Batch, WorkItem, play_batch
from tuner.external.functions.worker import WorkerDied, WorkerProcess
from tuner.external.process.shortages import stop_if_shortage

log = logging.getLogger(__name__)

THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
)
"""The variables by which numerical libraries size their pools of threads."""

_Returned = TypeVar("_Returned")


class WorkerProcesses:
    """Lends a process to each thread that plays, and replaces those that die.

    docs/architecture.md says why these are not the processes of joblib's loky executor.
    """

    def __init__(self, jobs: int = 1) -> None:
        """`jobs` processes share the cores for their libraries' threads, unless those are set."""
        threads_each = max(1, usable_cores() // jobs)
        limits = dict.fromkeys(THREAD_LIMITS if jobs > 1 else (), str(threads_each))
        self._env = {name: limit for name, limit in limits.items() if name not in os.environ}
        self._lock = threading.Lock()
        self._idle: list[WorkerProcess] = []
        self._busy: set[WorkerProcess] = set()
        self._has_died = self._has_hung = False

    def prepare(self, game: Game, players: Sequence[Player]) -> None:
        try:
            self.call(game.prepare, players)
        except WorkerDied as death:
            message = f"While it was imported, {game.name} {death.reason}.\n{death.detail}"
            raise InputError(message.rstrip()) from None

    def play_batch(self, game: Game, items: Sequence[WorkItem]) -> Batch:
        """Play the batch in one call. If that kills the process, play it again game by game.

        After a hang, every batch is played that way: to find the next would take two time-outs.
        """
        if not self._has_hung:
            try:
                return self.call(play_batch, game, items)
            except WorkerDied as death:
                if not self._has_died:
                    log.warning(f"{game.name} {death.reason}. Its games are played again.")
                self._has_died = True
                self._has_hung |= death.timed_out
        one_by_one: Any = _OneByOne(game, self)
        return play_batch(one_by_one, items)

    def outcome(
        self,
        play: Callable[..., GameResult | RefereeFailure],
        game: Game,
        matchup: Matchup,
        *rest: object,
    ) -> GameResult | RefereeFailure:
        """Call a function that plays one matchup. Its process's death is the game's failure."""
        try:
            return self.call(play, game, matchup, *rest)
        except WorkerDied as death:
            reason = f"{game.name} {death.reason}."
            return RefereeFailure(
                reason, game.replay_command(matchup), death.detail, death.timed_out
            )

    def call(self, function: Callable[..., _Returned], *arguments: object) -> _Returned:
        """Call a function in an idle process, or a new one. Raises WorkerDied and Interrupted."""
        process = self._borrow()
        try:
            returned = process.call(function, *arguments)
        except BaseException:
            process.kill()
            process.close()
            raise
        finally:
            self._busy.discard(process)
        self._idle.append(process)
        return returned

    def abort(self) -> None:
        """End the processes that are playing."""
        for process in list(self._busy):
            process.kill()

    def close(self) -> None:
        """End all processes. The idle ones exit as programs do, all at the same time."""
        self.abort()
        with self._lock:
            idle, self._idle = self._idle, []
        with ExitStack() as closing:
            for process in idle:
                closing.callback(process.close)
                process.dismiss()

    def _borrow(self) -> WorkerProcess:
        with self._lock:
            while self._idle and not self._idle[-1].is_alive:
                self._idle.pop().close()
            try:
                process = self._idle.pop() if self._idle else WorkerProcess(self._env)
            except OSError as error:
                stop_if_shortage(error)
                raise
            self._busy.add(process)
            return process


class _OneByOne:
    """Stands in for a game, and plays each matchup in a call of its own."""

    workers = "processes"

    def __init__(self, game: Game, processes: WorkerProcesses) -> None:
        self._game, self._processes = game, processes

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult | RefereeFailure]:
        return [self._processes.outcome(_play_one, self._game, matchup) for matchup in matchups]


def _play_one(game: Game, matchup: Matchup) -> GameResult | RefereeFailure:
    return game.play([matchup])[0]
