"""Keep the states of a referee's pinned files in its run's fingerprint, with its logs marked."""

from collections.abc import Collection
from typing import Any

from tuner.store.log import Log
from tuner.store.runs import Run
from tuner.study.runs.fingerprint import LOG, PINNED
from tuner.study.runs.records import Request


def binding_fingerprint(run: Run) -> dict[str, Any]:
    """Return what must stay the same for a run to go on. Pins bind it only once it has games."""
    stored = Request.of(run).fingerprint
    with run.database.reading():
        if _pins(stored) and not Log(run).has_games():
            return stored | {"game": stored["game"] | {PINNED: {}}}
    return stored


class RulePins:
    """The pins of a run that is about to play: those that it has, and today's for other files."""

    def __init__(self, run: Run, request: Request) -> None:
        self._run = run
        self._pins = _pins(request.fingerprint) | _pins(binding_fingerprint(run))

    @property
    def logs(self) -> list[str]:
        """The files that the referee is known to write."""
        return [name for name, state in self._pins.items() if state == LOG]

    def store(self, logs: Collection[str]) -> None:
        """Store the pins, given the files that the referee was seen to write."""
        self._pins |= dict.fromkeys(logs, LOG)
        if self._pins:
            self._run.set_game_key(PINNED, self._pins)


def _pins(fingerprint: dict[str, Any]) -> dict[str, str]:
    return dict(fingerprint["game"].get(PINNED, {}))
