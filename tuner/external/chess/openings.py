"""Where a game starts, and random openings for a run without a book."""

import random
from typing import NamedTuple

import chess

from tuner.external.chess.endings import by_the_rules

RANDOM_PLIES = 8
MIN_RANDOM_PLIES, MAX_RANDOM_PLIES = 6, 30
"""With fewer random plies, a long run would meet the same position often."""

_EDGES = chess.BB_FILE_A | chess.BB_FILE_H
_FLANKS = _EDGES | chess.BB_FILE_B | chess.BB_FILE_G


class Start(NamedTuple):
    """A game at the end of its opening, in each form that playing and recording it need."""

    board: chess.Board
    """Games share it, so they play on copies."""
    fen: str
    """The position before the opening's moves."""
    moves: tuple[str, ...]
    """In SAN."""
    command: str
    """The UCI command that sets it up."""
    position: str
    """The position after those moves, as EPD."""
    line: int | None
    """Where it stands in its book."""

    @classmethod
    def of(cls, board: chess.Board, line: int | None = None) -> "Start":
        played = board.root()
        fen = played.fen(shredder=board.chess960)
        moves = tuple(map(played.san_and_push, board.move_stack))
        command = "position startpos" if fen == chess.STARTING_FEN else f"position fen {fen}"
        if not moves:
            return cls(board, fen, moves, command, fen.rsplit(" ", 2)[0], line)
        command += f" moves {' '.join(move.uci() for move in board.move_stack)}"
        return cls(board, fen, moves, command, board.epd(shredder=board.chess960), line)


def random_opening(
    seed: int, plies: int, *, chess960: bool = False, level: bool = True
) -> chess.Board:
    """Return random moves without a capture, after which neither side has a piece hanging.

    With `level`, they are usual first moves, as long as there are any.
    """
    luck = random.Random(seed)  # Only its `random` is sure to stay the same in a later Python.
    array = int(luck.random() * 960) if chess960 else None
    while True:
        board = chess.Board() if array is None else chess.Board.from_chess960_pos(array)
        while board.ply() < plies and (
            moves := (level and _developing_moves(board)) or _quiet_moves(board)
        ):
            moves.sort(key=lambda move: (move.from_square, move.to_square, move.promotion or 0))
            board.push(moves[int(luck.random() * len(moves))])
        if not (board.is_check() or by_the_rules(board) or _loses_material(board)):
            return board


def _developing_moves(board: chess.Board) -> list[chess.Move]:
    """Return the first moves of pawns, knights and bishops that weaken nothing much.

    Those stay in their own half. The f-pawn stays at home, the flanks' pawns take one step, and no
    piece goes to the edge.
    """
    first, second, third, fourth = chess.BB_RANKS[:4] if board.turn else chess.BB_RANKS[:3:-1]
    pawns = board.pawns & second & ~chess.BB_FILE_F
    pieces = (board.knights | board.bishops) & first
    return [
        *board.generate_legal_moves(pawns, (third | fourth & ~_FLANKS) & ~board.occupied),
        *board.generate_legal_moves(pieces, (second | third | fourth) & ~_EDGES & ~board.occupied),
    ]


def _quiet_moves(board: chess.Board) -> list[chess.Move]:
    return list(board.generate_legal_moves(to_mask=chess.BB_ALL & ~board.occupied))


def _loses_material(board: chess.Board) -> bool:
    """Return whether a piece is attacked by a cheaper one, or is attacked and has no defender."""
    worth = (0, 1, 3, 3, 5, 9, 100)
    for square, piece in board.piece_map().items():
        for attacker in board.attackers(not piece.color, square):
            is_cheaper = worth[board.piece_type_at(attacker) or 0] < worth[piece.piece_type]
            if is_cheaper or not board.is_attacked_by(piece.color, square):
                return True
    return False
