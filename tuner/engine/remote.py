"""What runs on a cluster's worker. It plays only with the coordinator's code and files."""

import hashlib
import pickle
import socket
import threading
from contextlib import nullcontext
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

from tuner.core.errors import InputError
from tuner.engine.blocks import Batch, play_batch

Manifest = tuple[str, tuple[tuple[str, str], ...]]
"""A release, and each file's path and hash: plain data, which any release can read."""

PACKAGE = Path(__file__).parent.parent
PLAYING_LAYERS = ("core", "engine", "external", "games")

_one_at_a_time = threading.Lock()


@cache
def release() -> str:
    """Two installs from git can share a version number, so the code that plays is hashed too."""
    digest = hashlib.sha256()
    for layer in PLAYING_LAYERS:
        for path in sorted((PACKAGE / layer).rglob("*.py")):
            digest.update(path.read_bytes())
    return f"{version('tuner')}+{digest.hexdigest()[:8]}"


def file_hash(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check(manifest: Manifest) -> None:
    wanted, files = manifest
    host = f"A worker on {socket.gethostname()}"
    if release() != wanted:
        raise InputError(f"{host} has tuner {release()}, not {wanted}. Install the same one there.")
    for path, digest in files:
        try:
            is_same = file_hash(path) == digest
        except OSError as error:
            raise InputError(
                f"{host} cannot see {path}: {error.strerror}. "
                "Share or copy the study's folder, at the same path."
            ) from None
        if not is_same:
            raise InputError(f"{host} has another {path}. Copy this machine's to it.")


_check_once = lru_cache(maxsize=16)(check)


def prepare(manifest: Manifest, payload: bytes) -> None:
    check(manifest)
    game, players = pickle.loads(payload)
    game.prepare(players)


def play(manifest: Manifest, payload: bytes) -> Batch:
    """Checked here too, for the workers that join in the middle of a run."""
    _check_once(manifest)
    game, orders = pickle.loads(payload)
    # A user's function was promised a process to itself.
    with _one_at_a_time if game.workers == "processes" else nullcontext():
        return play_batch(game, orders)


def abort(payload: bytes) -> None:
    pickle.loads(payload).abort()
