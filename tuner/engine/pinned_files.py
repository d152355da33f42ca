"""Watch the files that a run reads where they lie: the game's, and those that players pin."""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tuner.core.errors import RunError
from tuner.core.game import Game
from tuner.core.players import Player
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

    A referee's command may name its log as well as its settings. When such a file changes, the
    latest games are played again: a log is then written again, and a user's edit is not.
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

    def ignore(self, logs: Collection[str]) -> None:
        """Stop watching the game's files of these names, which are its logs."""
        self._watched = {p: w for p, w in self._watched.items() if w.data_name not in logs}

    def check(self, repeats: Iterable[Callable[[], object]]) -> None:
        """Raise a `RunError` if a file has changed: its games would not be those of the run.

        Each of `repeats` plays some of the latest games again. They are only called if need be.
        """
        changed = [path for path in self._watched if self._has_changed(path)]
        logs: list[str] = []
        for repeat in repeats:
            if not changed or not all(self._watched[path].data_name for path in changed):
                break
            before = {path: _stamp(path) for path in changed}
            repeat()
            changed = [path for path in changed if _stamp(path) == before[path]]
            logs += [self._watched[path].data_name for path in before if path not in changed]
        self.ignore(logs)
        if logs or self._is_first_check:
            self.on_logs(logs)
        self._is_first_check = False
        if changed:
            watched = self._watched[changed[0]]
            advice = " If it is a log, end its name in .log." if watched.data_name else ""
            raise RunError(
                f"{watched.owner}'s file {changed[0]} has changed, so the run stops. The games "
                f"before that are kept. Undo the change and resume, or start another run.{advice}"
            )

    def _has_changed(self, path: Path) -> bool:
        watched = self._watched[path]
        if (stamp := _stamp(path)) is None or stamp != watched.stamp:
            if not watched.pin.holds(path):
                return True
            watched.stamp = stamp
        return False


def _stamp(path: Path) -> Stamp:
    """Return what changes with a file's content. A folder has no such thing."""
    with suppress(OSError):
        if os.path.isfile(path):
            status = path.stat()
            return status.st_ino, status.st_size, status.st_ctime_ns
    return None
