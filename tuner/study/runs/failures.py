"""Failures as users read them: by name, with the command that replays the game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tuner.engine.failures import Failure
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


def report_of(failure: Failure, names: Sequence[str]) -> FailureReport:
    player = None if failure.player is None else names[failure.player]
    return FailureReport(player, failure.seed, failure.reason, failure.command, failure.detail)


def logged_failures(log: Log) -> Iterator[FailureReport]:
    """Yield every failure of a stored run, in the order of its contests."""
    failed = log.contests_with_failures()
    for entry in (*log.entries(), *Log(log.run, follow_ups=True).entries()):
        if entry.id in failed:
            yield from (report_of(failure, entry.names) for failure in log.failures(entry))
