"""How a game of chess ends: by the rules, or by adjudication on scores or tables."""

from dataclasses import dataclass
from typing import NamedTuple

import chess

from tuner.external.chess.tables import WIN, Tables

SHORTEST_REPETITION = 8
"""The fewest plies in which a position can occur for the third time."""


class GameEnd(NamedTuple):
    """Who lost, and why."""

    losers: tuple[int, ...]
    """The sides that lost, 0 being White. Empty for a draw."""
    reason: str
    """A few words, which become the game's `ending` tag."""
    termination: str = "normal"
    """The value of PGN's Termination tag."""


class Resign(NamedTuple):
    """An engine loses after `moves` of its own in a row at `-score` centipawns or less."""

    moves: int
    score: int
    two_sided: bool
    """Whether its opponent's scores must agree."""


class Draw(NamedTuple):
    """After move `after`, a game is drawn by `moves` moves in a row within `score` of level."""

    after: int
    moves: int
    score: int


@dataclass(frozen=True)
class Adjudication:
    """The rules that end a game early. With none, games are played out."""

    resign: Resign | None = None
    draw: Draw | None = None
    max_moves: int | None = None


def side_to_move(board: chess.Board) -> int:
    return int(board.turn == chess.BLACK)


def by_the_rules(board: chess.Board, *, may_be_check: bool = True) -> GameEnd | None:
    """Return the ending that the laws of chess give this position.

    Draws are claimed once they arise.
    """
    if (may_be_check or not _has_free_pawn(board)) and not any(board.generate_legal_moves()):
        mated = board.is_check()
        return GameEnd((side_to_move(board),), "checkmate") if mated else GameEnd((), "stalemate")
    if not board.pawns and board.is_insufficient_material():
        return GameEnd((), "insufficient material")
    if board.halfmove_clock < SHORTEST_REPETITION:
        return None
    if board.is_fifty_moves():
        return GameEnd((), "fifty moves")
    if board.is_repetition(3):
        return GameEnd((), "repetition")
    return None


def _has_free_pawn(board: chess.Board) -> bool:
    """Return whether the side to move can push a pawn that cannot be pinned.

    That rules out stalemate, much sooner than a search for a legal move does.
    """
    pieces = board.occupied_co[board.turn]
    king = chess.msb(board.kings & pieces)
    pawns = board.pawns & pieces & ~(chess.BB_DIAG_ATTACKS[king][0] | chess.BB_RANKS[king // 8])
    return bool((pawns << 8 if board.turn else pawns >> 8) & ~board.occupied)


class Adjudicator:
    """Follows the scores of one game. A move without a score breaks every streak."""

    def __init__(self, rules: Adjudication, tables: Tables | None = None) -> None:
        self._rules, self._tables = rules, tables
        self._plies = 0
        self._level_plies = 0
        self._losing_moves = [0, 0]
        self._winning_moves = [0, 0]

    def by_tables(self, board: chess.Board) -> GameEnd | None:
        """Return the ending that the endgame tables give this position, if they have it."""
        if not self._tables or (value := self._tables.value(board)) is None:
            return None
        side = side_to_move(board)
        losers = {WIN: (1 - side,), -WIN: (side,)}.get(value, ())
        return GameEnd(losers, "table adjudication", "adjudication")

    def after_move(self, board: chess.Board, score: int | None) -> GameEnd | None:
        """Judge the move just made on the board, which its engine scored from its own side."""
        self._plies += 1
        if ending := self.by_tables(board):
            return ending
        if self._resigns(mover := 1 - side_to_move(board), score):
            return GameEnd((mover,), "resign adjudication", "adjudication")
        if self._is_drawn(board, score):
            return GameEnd((), "draw adjudication", "adjudication")
        if self._rules.max_moves and self._plies >= 2 * self._rules.max_moves:
            return GameEnd((), "move limit", "adjudication")
        return None

    def _resigns(self, mover: int, score: int | None) -> bool:
        if not (rule := self._rules.resign):
            return False
        losing, winning = self._losing_moves, self._winning_moves
        losing[mover] = losing[mover] + 1 if score is not None and score <= -rule.score else 0
        winning[mover] = winning[mover] + 1 if score is not None and score >= rule.score else 0
        is_agreed = not rule.two_sided or winning[1 - mover] >= rule.moves
        return losing[mover] >= rule.moves and is_agreed

    def _is_drawn(self, board: chess.Board, score: int | None) -> bool:
        if not (rule := self._rules.draw):
            return False
        if board.halfmove_clock == 0:  # A capture or a pawn move.
            self._level_plies = 0
        is_level = score is not None and abs(score) <= rule.score
        self._level_plies = self._level_plies + 1 if is_level else 0
        return board.fullmove_number > rule.after and self._level_plies >= 2 * rule.moves
