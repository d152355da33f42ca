"""Watch the files of a game that is not frozen, such as a referee's, while a run plays."""

from pathlib import Path

from tuner.core.errors import RunError
from tuner.core.game import Game
from tuner.engine.remote import file_hash


class GameFiles:
    """A game's files as they are now. They are hashed again only when their times change."""

    def __init__(self, game: Game) -> None:
        self._stamps = {path: _stamp(path) for path in game.files()}
        self._hashes = {path: _hash(path) for path in self._stamps}

    def check(self) -> None:
        """Raise a `RunError` if a file has changed: its games would not be those of the run."""
        for path, stamp in self._stamps.items():
            if (now := _stamp(path)) != stamp:
                if _hash(path) != self._hashes[path]:
                    raise RunError(
                        f"The game's file {path} has changed, so the run stops. The games before "
                        "that are kept. Undo the change and resume, or start another run."
                    )
                self._stamps[path] = now


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


def _hash(path: Path) -> str | None:
    try:
        return file_hash(str(path))
    except OSError:
        return None
