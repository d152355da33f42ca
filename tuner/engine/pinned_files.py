"""Watch the files that a run reads where they lie: the game's, and those that players pin."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tuner.core.errors import RunError
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.project.digests import digest_of
from tuner.project.manifest import Pin, pin_of
from tuner.project.rules import is_code

Stamp = tuple[int, int, int] | None


@dataclass
class _Watched:
    """One file or folder, as it must stay."""

    owner: str
    pin: Pin
    stamp: Stamp = None
    """A file's inode, size and time when it was last found unchanged."""
    data_name: str = ""
    """The name under which the game pins it, if it may turn out to be a log."""


class PinnedFiles:
    """Stops a run when a pinned file changes. A file is read again only when its times change.

    A referee's command may name its log as well as its settings. A file is taken for a log if it
    is written during the first games, or later only added to.
    """

    def __init__(self, game: Game) -> None:
        self.on_logs: Callable[[list[str]], None] = lambda names: None
        """Is told which files are logs: after the first games, and whenever more are found."""
        self._is_first_check = True
        self._watched: dict[Path, _Watched] = {}
        for name, path in [*game.pinned.items(), *(("", path) for path in game.files())]:
            with suppress(OSError):
                data_name = "" if is_code(str(path)) else name
                self._watched[path] = _Watched("The game", pin_of(path), _stamp(path), data_name)

    def add(self, players: Iterable[Player]) -> None:
        """Watch what these players pin too."""
        for player in players:
            if (code := player.bot.code) and code.copy:
                for name, pin in code.copy.manifest.pins.items():
                    path = Path(code.copy.manifest.original(name))
                    self._watched.setdefault(path, _Watched(player.name, pin))

    def check(self) -> None:
        """Raise a `RunError` if a file has changed: its games would not be those of the run."""
        self._drop_logs()
        for path, watched in self._watched.items():
            if (stamp := _stamp(path)) is None or stamp != watched.stamp:
                if not watched.pin.holds(path):
                    raise RunError(
                        f"{watched.owner}'s file {path} has changed, so the run stops. The games "
                        "before that are kept. Undo the change and resume, or start another run."
                    )
                watched.stamp = stamp

    def _drop_logs(self) -> None:
        """Stop watching the files that the referee has written to."""
        logs = []
        for path, watched in list(self._watched.items()):
            is_touched = watched.data_name and _stamp(path) != watched.stamp
            if is_touched and (self._is_first_check or _has_grown(path, watched.pin)):
                del self._watched[path]
                logs.append(watched.data_name)
        if logs or self._is_first_check:
            self.on_logs(logs)
        self._is_first_check = False


def _stamp(path: Path) -> Stamp:
    """Return what changes with a file's content. A folder has no such thing."""
    with suppress(OSError):
        if os.path.isfile(path):
            status = path.stat()
            return status.st_ino, status.st_size, status.st_ctime_ns
    return None


def _has_grown(path: Path, pin: Pin) -> bool:
    """Return whether a file is longer than it was, and starts as it did."""
    with suppress(OSError), path.open("rb") as file:
        is_same_start = not pin.digest or digest_of(file.read(pin.size)) == pin.digest
        return is_same_start and path.stat().st_size > pin.size
    return False
