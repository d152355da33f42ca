"""The functions that run on a cluster's worker. They refuse code or files unlike ours."""

import hashlib
import socket
import threading
from contextlib import nullcontext
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

from tuner.core.errors import InputError
from tuner.engine.blocks import Batch, play_batch
from tuner.engine.shipping import Payload, unpack

Manifest = tuple[str, tuple[tuple[str, str], ...]]
"""What a worker must have: a release, and each file's path and hash.

It is plain data, so that any release can read it.
"""

PACKAGE = Path(__file__).parent.parent
PLAYING_LAYERS = ("core", "engine", "external", "games")
"""The packages whose code can change a game's result."""

_one_at_a_time = threading.Lock()


@cache
def release() -> str:
    """The version, with a hash of the code that plays: two installs can share a version."""
    digest = hashlib.sha256()
    for layer in PLAYING_LAYERS:
        for path in sorted((PACKAGE / layer).rglob("*.py")):
            digest.update(path.read_bytes())
    return f"{version('tuner')}+{digest.hexdigest()[:8]}"


def file_hash(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check(manifest: Manifest) -> None:
    """Raise InputError unless this worker has the manifest's release and files."""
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


def prepare(manifest: Manifest, payload: Payload) -> None:
    """Check this worker, and prepare the game. `payload` is the pickled game and players."""
    check(manifest)
    game, players = unpack(payload)
    game.prepare(players)


def play(manifest: Manifest, payload: Payload) -> Batch:
    """Play pickled work items. Checks the manifest too, since a worker may join in mid-run."""
    _check_once(manifest)
    game, items = unpack(payload)
    # A user's function was promised a process to itself.
    with _one_at_a_time if game.workers == "processes" else nullcontext():
        return play_batch(game, items)


def abort(payload: Payload) -> None:
    """End this worker's running games. `payload` is the pickled game."""
    unpack(payload).abort()
