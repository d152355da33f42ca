"""The functions that run on a cluster's worker. They refuse code or files unlike ours."""

import hashlib
import os
import pickle
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.engine.blocks import Batch, play_batch
from tuner.engine.cluster.shipping import Payload
from tuner.engine.isolation import WorkerProcesses
from tuner.project.digests import digest_of_file

Requirements = tuple[str, tuple[tuple[str, str], ...], tuple[tuple[str, str], ...]]
"""What a worker must have: a release, each file's path and hash, and `Game.installed`.

It is plain data, so that any release can read it.
"""

PACKAGE = Path(__file__).parent.parent
PLAYING_LAYERS = ("core", "engine", "external", "games", "project")
"""The packages whose code can change a game's result."""


@dataclass
class _Run:
    """What one run has going on this worker."""

    game: Game
    processes: WorkerProcesses
    playing: list[int] = field(default_factory=list)
    """The thread of each call in progress."""


_runs: dict[str, _Run] = {}
"""By the name of their shipments."""
jobs: dict[str, int] = {}
"""How many games each run plays at once on this machine."""


@cache
def release() -> str:
    """Return the version, with a hash of the code that plays: two installs can share a version."""
    digest = hashlib.sha256()
    for layer in PLAYING_LAYERS:
        for path in sorted([*(PACKAGE / layer).rglob("*.py"), *(PACKAGE / layer).rglob("*.java")]):
            digest.update(path.read_bytes())
    return f"{version('tuner')}+{digest.hexdigest()[:8]}"


def check(requirements: Requirements) -> None:
    """Raise InputError unless this worker has the required release and files."""
    wanted, files, *_ = requirements
    host = f"A worker on {socket.gethostname()}"
    if release() != wanted:
        raise InputError(f"{host} has tuner {release()}, not {wanted}. Install the same one there.")
    for path, digest in files:
        if not os.access(path, os.R_OK):
            raise InputError(
                f"{host} cannot see {path}. Share or copy the study's folder, at the same path."
            )
        if digest_of_file(path) != digest:
            raise InputError(f"{host} has another {path}. Copy this machine's to it.")


def _check_referee(requirements: Requirements, game: Game) -> None:
    found = game.installed()
    for name, wanted in requirements[2]:
        if found.get(name) != wanted:
            raise InputError(
                f"A worker on {socket.gethostname()} has another {name} "
                f"({found.get(name, 'none')}, not {wanted}). Install the same one there."
            )


_check_once = lru_cache(maxsize=16)(check)


def prepare(requirements: Requirements, payload: Payload) -> None:
    """Check this worker, and prepare the game. `payload` is the pickled game and players."""
    check(requirements)
    game, players = pickle.loads(payload.pickled)
    with _in_run(requirements, payload, game) as processes:
        if processes:
            processes.prepare(game, players)
        else:
            game.prepare(players)


def play(requirements: Requirements, payload: Payload) -> Batch:
    """Play pickled work items. Checks the requirements too, since a worker may join in mid-run."""
    _check_once(requirements)
    game, items = pickle.loads(payload.pickled)
    with _in_run(requirements, payload, game) as processes:
        return (processes.play_batch if processes else play_batch)(game, items)


def is_at_work(shipment: str, thread: int | None) -> bool:
    """Return whether this thread is preparing or playing a run's games."""
    run = _runs.get(shipment)
    return run is not None and thread in run.playing


def abort(shipment: str) -> None:
    """End the games that a run is playing on this worker."""
    if (run := _runs.get(shipment)) and run.playing:
        run.processes.abort()
        run.game.abort()


def finish(shipment: str) -> None:
    """End all that a run has started on this worker, idle engines and processes too."""
    abort(shipment)
    jobs.pop(shipment, None)
    if run := _runs.pop(shipment, None):
        run.processes.close()
        run.game.close()


@contextmanager
def _in_run(
    requirements: Requirements, payload: Payload, game: Game
) -> Iterator[WorkerProcesses | None]:
    """Note that the run is at work, and yield its processes if the game needs them."""
    if (run := _runs.get(payload.shipment)) is None:
        _check_referee(requirements, game)
        processes = WorkerProcesses(jobs.get(payload.shipment, 1))
        run = _runs.setdefault(payload.shipment, _Run(game, processes))
    run.playing.append(threading.get_ident())
    try:
        yield run.processes if game.workers == "processes" else None
    finally:
        run.playing.remove(threading.get_ident())
        if payload.shipment not in _runs:  # It finished meanwhile.
            run.processes.close()
            run.game.close()
