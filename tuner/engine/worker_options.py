"""Choosing the workers: this machine's cores, or a cluster."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass

from tuner import engine
from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.core.wording import counted
from tuner.engine.isolation import WorkerProcesses
from tuner.engine.workers import Workers

log = logging.getLogger(__name__)

MAX_JOBS = 1024


@dataclass(frozen=True)
class WorkerOptions:
    """Where to play: on `jobs` local cores (None for all), or at the address `cluster`."""

    jobs: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is None:
            return
        if not (isinstance(self.jobs, int) and 1 <= self.jobs <= MAX_JOBS):
            raise InputError(f"--jobs takes a whole number from 1 to {MAX_JOBS}, not {self.jobs}.")
        if self.cluster is not None:
            raise InputError("Give --jobs or --cluster, not both: a cluster uses all its threads.")


@contextmanager
def open_workers(
    game: Game, players: Sequence[Player], worker_options: WorkerOptions
) -> Iterator[Workers]:
    """Prepare the game and these players' bots, and yield local or cluster workers."""
    count = 1 if worker_options.cluster else worker_options.jobs or engine.usable_cores()
    with prepared(game, players, worker_options.jobs, count) as processes:
        if not game.seeded:
            log.warning(
                "The referee gets no seed, so games are unpaired: seats still rotate, "
                "but each game has luck of its own, and a run cannot be repeated exactly."
            )
        if worker_options.cluster is None:
            with closing(game):
                yield Workers(game, _local_jobs(worker_options.jobs, game), processes)
            return
    try:
        from tuner.engine.cluster.client import connect
    except ImportError as error:
        raise InputError(
            f'--cluster needs Dask ({error}). In a clone of tuner: pip install ".[cluster]"'
        ) from None
    with connect(worker_options.cluster, game, players) as workers:
        yield workers


@contextmanager
def prepared(
    game: Game, players: Sequence[Player], jobs: int | None = 1, count: int = 1
) -> Iterator[WorkerProcesses | None]:
    """Prepare a game for `count` workers, and yield the processes that must play it, if any.

    A script that asks for `jobs=1` keeps a game in Python in its own process.
    """
    is_played_here = game.workers == "threads" or (jobs == 1 and engine.caller_shares_state)
    with nullcontext() if is_played_here else closing(WorkerProcesses(count)) as processes:
        Workers(game, count, processes).prepare(players)
        yield processes


def _local_jobs(asked: int | None, game: Game) -> int:
    """Return how many games to play at once: by default, as many as the cores allow."""
    cores = engine.usable_cores()
    if (asked or 1) * game.cores_per_game > cores:
        threads = f", with {game.cores_per_game} Threads each," if game.cores_per_game > 1 else ""
        log.warning(
            f"--jobs {asked or 1}{threads} exceeds the {counted(cores, 'usable core')}. "
            "That is no faster, and bots that play against a clock may time out."
        )
    return asked or max(1, cores // game.cores_per_game)
