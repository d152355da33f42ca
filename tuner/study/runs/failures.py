"""Failures as users read them: by name, with the command that replays the game."""

from collections.abc import Iterator
from dataclasses import dataclass

from tuner.store.log import Log


@dataclass(frozen=True)
class FailureReport:
    """One failure of a player or the referee, with the command that replays its game."""

    player: str | None
    """None for the referee."""
    seed: int
    reason: str
    command: str
    detail: str


def logged_failures(log: Log) -> Iterator[FailureReport]:
    """Yield every failure of a stored run, in the order of its contests."""
    failed = log.contests_with_failures()
    for entry in (*log.entries(), *Log(log.run, follow_ups=True).entries()):
        if entry.id in failed:
            for found in log.failures(entry):
                player = None if found.player is None else entry.names[found.player]
                yield FailureReport(player, found.seed, found.reason, found.command, found.detail)
