"""`--keep-lost`: keep the files of lost games as they are played, since some never repeat."""

import io
import logging
import shutil
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuner.core.files import LOGS_MARK, unused_folder
from tuner.core.game import Game
from tuner.core.matchups import GameResult, Matchup, RefereeFailure
from tuner.engine.blocks import Block
from tuner.engine.seatings import Seatings
from tuner.external.process.tree import temporary_folder
from tuner.store.runs import Run
from tuner.study.runs.game_list import LOST, KeptGame, game_id, result_for

log = logging.getLogger(__name__)

WriteGame = Callable[[Game, Matchup, Path], GameResult | RefereeFailure]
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

    def play(self, matchups: Sequence[Matchup]) -> Sequence[GameResult | RefereeFailure]:
        return [*map(self._with_files, matchups)] if self.is_keeping else self.game.play(matchups)

    def _with_files(self, matchup: Matchup) -> GameResult | RefereeFailure:
        with temporary_folder() as top:
            folder = top / "files"
            folder.mkdir()
            outcome = self.write(self.game, matchup, folder)
            if isinstance(outcome, RefereeFailure) or not self._may_be_lost(matchup, outcome):
                return outcome
            archive = shutil.make_archive(str(folder), "zip", folder)
            return outcome._replace(files=Path(archive).read_bytes())

    def _may_be_lost(self, matchup: Matchup, result: GameResult) -> bool:
        ranks = zip((player.name for player in matchup.players), result.ranks, strict=True)
        best = min(result.ranks)
        is_outranked = any(name == self.player and rank > best for name, rank in ranks)
        return is_outranked or bool(result.failures)


class LostGames:
    """Unpacks the files of a match's first lost games, each into a folder named by its id."""

    def __init__(
        self, run: Run, game: KeepingGame, seatings: Seatings, folder: Path, wanted: int
    ) -> None:
        self.folder = folder
        self.count = 0
        """How many games this process has kept."""
        self._run, self._game, self._seatings = run, game, seatings
        self._left = wanted - len(KeptGame.all(run))
        game.is_keeping = self._left > 0

    def keep(self, blocks: Sequence[Block]) -> None:
        """Take the next blocks in seed order, and note with the run where their files went."""
        for block in blocks:
            if self._left <= 0:
                break
            for game, result in enumerate(block.results):
                if self._left > 0 and result_for([0], self._seatings[game], result.ranks) == LOST:
                    self._unpack(game_id(1, len(self._seatings), block.number, game), result.files)
        self._game.is_keeping = self._left > 0

    def _unpack(self, number: int, archive: bytes) -> None:
        try:
            folder = unused_folder(self.folder / str(number))
            (self.folder / LOGS_MARK).touch()
            zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        except OSError as error:
            log.warning(f"No more lost games are kept: {error}.")
            self._left = 0
            return
        KeptGame(id=number, folder=str(folder)).store(self._run, number)
        self._left -= 1
        self.count += 1
