"""Failures as users read them: by name, with the command that replays the game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tuner.store.log import Log, LoggedContest


@dataclass(frozen=True)
class FailureReport:
    """One failure of a player or the referee, with the command that replays its game."""

    player: str | None
    """None for the referee."""
    seed: int
    reason: str
    command: str
    detail: str


def logged_failures(
    log: Log, contests: Sequence[LoggedContest] | None = None
) -> Iterator[FailureReport]:
    """Yield every failure of these contests of a stored run, or else of all, in their order."""
    if contests is None:
        contests = (*log.entries(), *Log(log.run, follow_ups=True).entries())
    failed = log.contests_with_failures()
    for entry in contests:
        if entry.id in failed:
            for found in log.failures(entry):
                player = None if found.player is None else entry.names[found.player]
                yield FailureReport(player, found.seed, found.reason, found.command, found.detail)
