"""Build each new snapshot and let it play a game against itself, before any game counts.

A copy that lacks a file would lose every game, and that would pass for a result.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from tuner.core.errors import InputError, RunError
from tuner.core.files import names_in
from tuner.core.game import Game
from tuner.core.matchups import BotFailure, RefereeFailure, describe_failure
from tuner.core.players import Player
from tuner.core.wording import name_list
from tuner.engine.blocks import Block, WorkItem
from tuner.engine.drops import DROP_STREAK
from tuner.engine.worker_options import WorkerOptions, open_workers
from tuner.engine.workers import Workers
from tuner.external.bots.build import BuildFailed
from tuner.store.database import Database
from tuner.store.snapshots import is_tried, mark_tried

_PATH = re.compile(r"[\w./-]*\w")


@contextmanager
def open_tried_workers(
    game: Game, players: Sequence[Player], options: WorkerOptions, database: Database
) -> Iterator[Workers]:
    """Yield workers for these players, once each snapshot that is new has been built and tried.

    Raises InputError if a build fails, and RunError if a snapshot cannot play.
    """
    with ExitStack() as stack:
        try:
            workers = stack.enter_context(open_workers(game, players, options))
        except InputError as error:  # It may be a BuildFailed that was reworded.
            names = [e.name for e in (error, error.__context__) if isinstance(e, BuildFailed)]
            failed = [player for player in players if player.name in names]
            if not _untried(failed, database):
                raise
            raise InputError(f"{error}\n{_advice(failed[0], str(error))}") from None
        try_new_code(workers, players, database)
        yield workers


def try_new_code(workers: Workers, players: Sequence[Player], database: Database) -> None:
    """Play a game with each snapshot that has never played. Raises RunError if one cannot.

    A game that fails is followed by a few more, since a seed or a value may be the cause. Workers
    that would be idle play those of the snapshot's other players at once.
    """
    seats = min(workers.game.seats)
    trials = [_Trial(group, set(range(seats))) for group in _untried(players, database).values()]
    while trials:
        each = max(1, workers.count // len(trials))
        with workers.open() as send:
            sent = [(t, send([game])) for t in trials for game in t.next_games(seats, each)]
            played = [(trial, future.result().blocks[0]) for trial, future in sent]
        for trial, block in played:
            if trial.failing_seats:
                trial.count(block)
        trials = [trial for trial in trials if trial.failing_seats]


def note_as_tried(players: Sequence[Player], database: Database) -> None:
    """Store that these players' snapshots work, so that no later run tries them again."""
    mark_tried(database, _by_snapshot(players))


@dataclass
class _Trial:
    """The games of one snapshot, until it has got through a game in each seat.

    That may take more than one game where the referee reports every loser as failed.
    """

    players: list[Player]
    failing_seats: set[int]
    failures: list[BotFailure | RefereeFailure] = field(default_factory=list)

    def next_games(self, seats: int, most: int) -> Iterator[WorkItem]:
        """Yield the next games, one for each player at most. The bot's defaults get a turn too."""
        first = self.players[0]
        players = [*{player.id: player for player in self.players}.values()][: DROP_STREAK - 1]
        in_turn = [*players, first.bot.player(name=first.name)]
        for number in range(len(self.failures), len(self.failures) + min(most, len(players))):
            yield WorkItem(0, ((in_turn[number % len(in_turn)],) * seats,), [0], [number + 1])

    def count(self, block: Block) -> None:
        """Take a game's outcome. Raises RunError once too many have failed."""
        if block.results:
            self.failing_seats &= {failure.seat for failure in block.results[0].failures}
            self.failures += block.results[0].failures[:1]
        else:
            self.failures.append(block.faults[-1][1])
        timeouts = sum(isinstance(f, RefereeFailure) and f.timed_out for f in self.failures)
        if self.failing_seats and len(self.failures) + timeouts >= DROP_STREAK:
            player, failure = self.players[0], self.failures[0]
            what = "The referee failed" if isinstance(failure, RefereeFailure) else "It failed"
            raise RunError(
                f"{player.name} cannot finish a game against itself in its frozen copy. "
                f"{what} {len(self.failures)} times in a row, which is nobody's loss: "
                f"{describe_failure(failure)}\n{_advice(player, failure.detail)}"
            )


def _by_snapshot(players: Sequence[Player]) -> dict[str, list[Player]]:
    groups: dict[str, list[Player]] = {}
    for player in players:
        if copy := player.bot.copy:
            groups.setdefault(copy.manifest.digest, []).append(player)
    return groups


def _untried(players: Sequence[Player], database: Database) -> dict[str, list[Player]]:
    groups = _by_snapshot(players)
    return {digest: group for digest, group in groups.items() if not is_tried(database, digest)}


def _advice(player: Player, output: str) -> str:
    """Return what a player's copy lacks, and how to add it. What its output names comes first."""
    copy = player.bot.copy

    def lacking(paths: Iterator[str]) -> list[str]:
        found = {path for path in paths if os.path.exists(copy.home / path)}
        return sorted(path for path in found if not os.path.exists(copy.folder / path))

    # An absolute path outside the copy, such as a compiler's or a cache's, leads where it did.
    words = _PATH.findall(output.replace(f"{copy.root}/", "/./"))
    words = [word for word in words if word.startswith("/./") or not word.startswith("/")]
    named = lacking(os.path.relpath(copy.home / word, copy.home) for word in words)
    if named:
        lacks, example = f"its output names {name_list(named)}, which the copy lacks", named[0]
    else:
        beside = lacking(name for name in names_in(copy.home) if name not in (".git", "studies"))
        lacks = "the copy may lack a hidden file, build output, or a file outside the project"
        lacks += f" (it has no {name_list(beside)})" if beside else ""
        example = "../data"
    table = "a table under [players]" if player.name.startswith("exec:") else "its table"
    return (
        f"If it works in your own folder: {lacks}. "
        f'Add what it needs to `files` in {table}, as in files = ["{example}"].'
    )
