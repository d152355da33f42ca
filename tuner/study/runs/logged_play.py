"""Play a stored run's contests and log their blocks, skipping those that the log holds."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from tuner.core.players import Player
from tuner.engine.blocks import Contest
from tuner.engine.drops import RefereeDown
from tuner.engine.runner import Runner
from tuner.store.log import Log, LoggedContest
from tuner.study.runs.context import Monitor
from tuner.study.runs.controls import seeds_matter


@dataclass(frozen=True)
class LoggedPlay:
    """Plays contests of one open run, writing each finished block to its log."""

    log: Log
    runner: Runner
    monitor: Monitor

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
        """Mark in the log each finished contest whose blocks all repeat one block."""
        if self.runner.game.known_to_vary:
            return
        for entry, own in zip(entries, players, strict=True):
            is_suspect = not entry.copies and self.log.all_alike(entry)
            if is_suspect and not seeds_matter(self.runner, own):
                self.log.mark_copies(entry)
