"""Syzygy endgame tables, which know the result of a position with few pieces."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import chess
import chess.syzygy

from tuner.core.errors import InputError

WIN = 2
"""A table's value for a win. 1 is a win that the fifty-move rule turns into a draw."""


class Tables:
    """The win-draw-loss tables in some folders. They are pickled as those folders."""

    def __init__(self, folders: tuple[Path, ...]) -> None:
        """Raises InputError if a folder has none."""
        self._folders, self._tables = folders, chess.syzygy.Tablebase()
        for folder in folders:
            try:
                found = self._tables.add_directory(os.fspath(folder), load_dtz=False)
            except OSError as error:
                raise InputError(f"Cannot read syzygy = {folder}: {error.strerror}.") from None
            if not found:
                raise InputError(f"syzygy = {folder} holds no Syzygy tables (*.rtbw).")
        files = (file for folder in folders for file in folder.glob("K*vK*.rtbw"))
        self.names = tuple(sorted({file.stem for file in files}))
        self._most_pieces = max(len(name) - len("v") for name in self.names)

    def __reduce__(self) -> tuple[Any, ...]:
        return _open_again, (self._folders, self.names)

    def value(self, board: chess.Board) -> int | None:
        """Return the position's value for the side to move, from -WIN to WIN, if it is known.

        The tables hold only just after a capture or a pawn move.
        """
        if board.halfmove_clock or chess.popcount(board.occupied) > self._most_pieces:
            return None
        return self._tables.get_wdl(board)


@lru_cache(maxsize=2)
def _open_again(folders: tuple[Path, ...], names: tuple[str, ...]) -> Tables:
    """Return the tables on another machine, which opens them once for all its batches."""
    tables = Tables(folders)
    if tables.names != names:
        raise InputError(f"The tables in {folders[0]} are not those with which the run began.")
    return tables
