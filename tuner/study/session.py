"""Playing logged contests: what the log holds is never played again."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from tuner.core.players import Player
from tuner.engine.arena import Arena
from tuner.engine.blocks import Contest
from tuner.engine.drops import RefereeDown
from tuner.engine.hardware import Hardware
from tuner.store.database import Database
from tuner.store.log import Entry, Log
from tuner.study.controls import seeds_matter


class Monitor:
    """Hears of a run's progress. This one says nothing."""

    def begin(self, total: int, done: int) -> None:
        """The run's games, and how many of them were played before."""

    def phase(self, label: str) -> None:
        """What the games that follow are for."""

    def advance(self, games: int) -> None:
        """More games are over."""


@dataclass(frozen=True)
class Venue:
    """Where a run is stored, played and watched. None of it can change a result."""

    database: Database
    hardware: Hardware
    monitor: Monitor


class Session:
    def __init__(self, log: Log, arena: Arena, monitor: Monitor) -> None:
        self.log = log
        self.arena = arena
        self.monitor = monitor

    def play(self, entries: Sequence[Entry], players: Sequence[tuple[Player, ...]]) -> None:
        """Play and log the blocks that these contests still lack."""
        contests = [
            Contest(own, entry.seatings, entry.start, entry.blocks)
            for entry, own in zip(entries, players, strict=True)
        ]
        done = [self.log.done(entry) for entry in entries]
        try:
            with closing(self.arena.play(contests, done)) as batches:
                for blocks in batches:
                    self.log.add_blocks(entries, blocks)
                    self.monitor.advance(sum(len(entries[b.contest].seatings) for b in blocks))
        except RefereeDown as down:
            self.log.add_failures(entries, down.blocks)
            raise

    def mark_copies(self, entries: Sequence[Entry], players: Sequence[tuple[Player, ...]]) -> None:
        """Find the finished contests whose blocks are one block, played again and again."""
        if self.arena.game.known_to_vary:
            return
        for entry, own in zip(entries, players, strict=True):
            if not entry.copies and self.log.all_alike(entry) and not seeds_matter(self.arena, own):
                self.log.mark_copies(entry)
