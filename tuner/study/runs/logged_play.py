"""Playing logged contests: what the log holds is never played again."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from tuner.core.players import Player
from tuner.engine.blocks import Contest
from tuner.engine.drops import RefereeDown
from tuner.engine.runner import Runner
from tuner.engine.worker_options import WorkerOptions
from tuner.store.database import Database
from tuner.store.log import Log, LoggedContest
from tuner.study.runs.controls import seeds_matter


class Monitor:
    """Hears of a run's progress. This one says nothing."""

    def begin(self, total: int, done: int) -> None:
        """The run's games, and how many of them were played before."""

    def phase(self, label: str) -> None:
        """What the games that follow are for."""

    def advance(self, games: int) -> None:
        """More games are over."""


@dataclass(frozen=True)
class RunContext:
    """Where a run is stored, played and watched. None of it can change a result."""

    database: Database
    worker_options: WorkerOptions
    monitor: Monitor


class LoggedPlay:
    def __init__(self, log: Log, runner: Runner, monitor: Monitor) -> None:
        self.log = log
        self.runner = runner
        self.monitor = monitor

    def play(self, entries: Sequence[LoggedContest], players: Sequence[tuple[Player, ...]]) -> None:
        """Play and log the blocks that these contests still lack."""
        contests = [
            Contest(own, entry.seatings, entry.start, entry.blocks)
            for entry, own in zip(entries, players, strict=True)
        ]
        done = [self.log.done(entry) for entry in entries]
        try:
            with closing(self.runner.play(contests, done)) as batches:
                for blocks in batches:
                    self.log.add_blocks(entries, blocks)
                    self.monitor.advance(sum(len(entries[b.contest].seatings) for b in blocks))
        except RefereeDown as down:
            self.log.add_failures(entries, down.blocks)
            raise

    def mark_copies(
        self, entries: Sequence[LoggedContest], players: Sequence[tuple[Player, ...]]
    ) -> None:
        """Find the finished contests whose blocks are one block, played again and again."""
        if self.runner.game.known_to_vary:
            return
        for entry, own in zip(entries, players, strict=True):
            if (
                not entry.copies
                and self.log.all_alike(entry)
                and not seeds_matter(self.runner, own)
            ):
                self.log.mark_copies(entry)
