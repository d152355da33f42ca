"""`--keep-lost`: keep the files of lost games as they are played, since some never repeat."""

import io
import logging
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuner.core.files import LOGS_MARK, unused_folder
from tuner.core.game import Game
from tuner.core.matches import Match, RefereeFailure, Result
from tuner.engine.blocks import Block
from tuner.engine.seatings import Seatings
from tuner.study.runs.game_list import LOST, game_id, result_for

log = logging.getLogger(__name__)

WriteGame = Callable[[Game, Match, Path], Result | RefereeFailure]
"""Plays a match, and leaves its files in a folder."""


@dataclass
class KeepingGame:
    """Stands in for a game, and adds its files to each result that may be a loss for `player`.

    The files travel with the result, since a worker may be on another machine.
    """

    game: Game
    player: str
    """The measured player's name."""
    write: WriteGame
    is_keeping: bool = True

    def __getattr__(self, name: str) -> Any:
        if name == "game":  # Not there yet, while it is unpickled.
            raise AttributeError(name)
        return getattr(self.game, name)

    def play(self, matches: Sequence[Match]) -> Sequence[Result | RefereeFailure]:
        return [*map(self._with_files, matches)] if self.is_keeping else self.game.play(matches)

    def _with_files(self, match: Match) -> Result | RefereeFailure:
        with tempfile.TemporaryDirectory(prefix="tuner-game-", ignore_cleanup_errors=True) as own:
            folder = Path(own, "files")
            folder.mkdir()
            outcome = self.write(self.game, match, folder)
            if isinstance(outcome, RefereeFailure) or not self._may_be_lost(match, outcome):
                return outcome
            archive = shutil.make_archive(str(folder), "zip", folder)
            return outcome._replace(files=Path(archive).read_bytes())

    def _may_be_lost(self, match: Match, result: Result) -> bool:
        ranks = zip((player.name for player in match.players), result.ranks, strict=True)
        is_outranked = any(own == self.player and rank > min(result.ranks) for own, rank in ranks)
        return is_outranked or bool(result.failures)


@dataclass
class LostGames:
    """Unpacks the files of a match's first lost games, each into a folder named by its id."""

    game: KeepingGame
    seatings: Seatings
    folder: Path
    left: int
    """How many more to keep."""
    count: int = 0

    def __post_init__(self) -> None:
        self.game.is_keeping = self.left > 0

    def keep(self, blocks: Sequence[Block]) -> dict[int, Path]:
        """Take the next blocks in seed order. Returns the new folders, by game id."""
        kept = {}
        for block in blocks if self.left > 0 else ():
            for game, (seating, result) in enumerate(
                zip(self.seatings, block.results, strict=False)
            ):
                if self.left > 0 and result_for([0], seating, result.ranks) == LOST:
                    number = game_id(1, len(self.seatings), block.number, game)
                    if folder := self._unpack(number, result.files):
                        kept[number] = folder
        self.game.is_keeping = self.left > 0
        return kept

    def _unpack(self, number: int, archive: bytes) -> Path | None:
        try:
            folder = unused_folder(self.folder / str(number))
            (self.folder / LOGS_MARK).touch()
            zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        except OSError as error:
            log.warning(f"No more lost games are kept: {error}.")
            self.left = 0
            return None
        self.left -= 1
        self.count += 1
        return folder
