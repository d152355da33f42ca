"""Where games start: the positions of an EPD book, the lines of a PGN book, or random moves."""

import hashlib
import random
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import chess

from tuner.core.errors import InputError
from tuner.core.files import read_limited
from tuner.core.text import decode_text
from tuner.external.chess.endings import by_the_rules

MAX_BOOK_BYTES = 256 << 20
CHECKED_AT_ONCE = 1000
"""How many openings are tried on a board before a run. The rest are tried as they come up."""
MAX_PLIES = 80
"""A longer line is taken for a whole game, unless `plies` asks for it."""
RANDOM_PLIES = 8
MIN_RANDOM_PLIES, MAX_RANDOM_PLIES = 6, 30
"""With fewer random plies, a long run would meet the same position often."""

_POSITION = re.compile(
    r'"?([1-8pnbrqkPNBRQK/]{15,71})\s+([wb])\s+(-|[a-hA-HKQkq]{1,4})\s+(-|[a-h][36])'
    r"(?:\s+(\d{1,4})\s+(\d{1,4}))?(?![^\s;,\"])"
)
_COUNTERS = re.compile(r"\b(hmvc|fmvn)\s+(\d{1,4})\b")
_PGN_TOKEN = re.compile(
    r"""\[\s*(?P<tag>\w+)\s*"(?P<value>(?:[^\\\n]|\\.)*?)"\s*\]
    | \{[^}]*\} | ;.* | ^%.* | \$\d+ | [!?]+ | e\.p\.
    | (?P<result>1-0|0-1|1/2-1/2|½-½|\*)
    | (?P<number>\d+)(?P<dots>\s*(?:\.+|…)|(?=\s))
    | (?P<bracket>[()])
    | (?P<move>[^\s(){;$!?]+|\S)""",
    re.VERBOSE | re.MULTILINE,
)


class Opening(NamedTuple):
    """One entry of a book, as text."""

    line: int
    """Where it starts in the file."""
    fen: str
    moves: str = ""
    """In SAN, between spaces."""

    def board(self) -> chess.Board:
        """Return the position, with the moves on its stack.

        Raises ValueError if no game starts there.
        """
        board = chess.Board(self.fen)
        if not board.is_valid():
            problem = str(board.status().name).replace("|", ", ").replace("_", " ").lower()
            raise ValueError(f"the position is not legal in standard chess ({problem})")
        for san in self.moves.split():
            try:
                move = board.parse_san(san)
            except ValueError:
                move = chess.Move.null()
            if not move:
                where = f"move {board.fullmove_number}"
                raise ValueError(f"{san[:20]!r} is no legal move in English notation, at {where}")
            board.push(move)
        if ending := by_the_rules(board):
            hint = ". Set plies to use only the first moves" if self.moves else ""
            raise ValueError(f"the game is over already ({ending.reason}){hint}")
        return board


class Book:
    """The distinct openings of a file, read once. It is pickled as its path."""

    def __init__(self, path: Path, plies: int | None = None) -> None:
        """`plies` cuts a PGN book's lines short. Raises InputError."""
        content = _read(path)
        self.path = path
        self.digest = hashlib.sha256(content).hexdigest()[:16]
        self._plies = plies
        text = re.sub(r"\r\n?", "\n", decode_text(content, path))
        if _is_pgn(path, text):
            self._openings = _pgn_openings(text, path, plies)
        elif plies is None:
            self._openings = _epd_openings(text, path)
        else:
            raise InputError(f"plies cuts the moves of a PGN book, but {path.name} has positions.")
        if not self._openings:
            raise InputError(f"The book {path} holds no openings.")
        for number in range(min(len(self), CHECKED_AT_ONCE)):
            self.board(number)

    def __len__(self) -> int:
        return len(self._openings)

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_again, (self.path, self._plies, self.digest)

    def line(self, number: int) -> int:
        return self._openings[number].line

    def board(self, number: int) -> chess.Board:
        """Return a new board with this opening played. Raises InputError if the entry is faulty."""
        try:
            return self._openings[number].board()
        except ValueError as error:
            raise InputError(f"{self.path}, line {self.line(number)}: {error}.") from None


def random_opening(seed: int, plies: int) -> chess.Board:
    """Random moves without a capture, after which neither side has a piece hanging."""
    luck = random.Random(seed)
    while True:
        board = chess.Board()
        while board.ply() < plies and (moves := _quiet_moves(board)):
            board.push(moves[int(luck.random() * len(moves))])  # `choice` may change with Python.
        if not (board.is_check() or by_the_rules(board) or _loses_material(board)):
            return board


def _quiet_moves(board: chess.Board) -> list[chess.Move]:
    moves = board.generate_legal_moves(to_mask=chess.BB_ALL & ~board.occupied)
    return sorted(moves, key=lambda move: (move.from_square, move.to_square, move.promotion or 0))


def _loses_material(board: chess.Board) -> bool:
    """Return whether a piece is attacked by a cheaper one, or is attacked and has no defender."""
    worth = (0, 1, 3, 3, 5, 9, 100)
    for square, piece in board.piece_map().items():
        for attacker in board.attackers(not piece.color, square):
            is_cheaper = worth[board.piece_type_at(attacker) or 0] < worth[piece.piece_type]
            if is_cheaper or not board.is_attacked_by(piece.color, square):
                return True
    return False


@lru_cache(maxsize=2)
def _read_again(path: Path, plies: int | None, digest: str) -> Book:
    """Return the book on another machine, which reads it once for all its batches."""
    book = Book(path, plies)
    if book.digest != digest:
        raise InputError(f"The book {path} has changed since the run began.")
    return book


def _read(path: Path) -> bytes:
    content = read_limited(path, MAX_BOOK_BYTES, "an opening book")
    if path.suffix.lower() in (".zip", ".gz", ".bz2", ".xz", ".zst", ".7z"):
        raise InputError(f"The book {path} is compressed. Unpack it first.")
    if path.suffix.lower() == ".bin":
        raise InputError(f"{path} looks like a Polyglot book. Use an EPD or PGN book.")
    return content


def _is_pgn(path: Path, text: str) -> bool:
    """By its first entry where that is plain, and else by the file's name."""
    start = text[:2000].lstrip()
    if _POSITION.match(start):
        return False
    return bool(re.match(r'\[\w+\s*"|1\s*\.', start)) or path.suffix.lower() == ".pgn"


def _epd_openings(text: str, path: Path) -> list[Opening]:
    """Return one position a line, as EPD or FEN.

    Positions that differ only in counters are the same.
    """
    by_position: dict[str, Opening] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith(("#", "//", ";", "%")):
            continue
        if not (found := _POSITION.match(line)):
            raise InputError(f"{path}, line {number}: {line[:80]!r} is no position in EPD or FEN.")
        position = " ".join(found.group(1, 2, 3, 4))
        clock, move = found.group(5, 6)
        if clock is None:
            operations = dict(_COUNTERS.findall(line, found.end()))
            clock, move = operations.get("hmvc", "0"), operations.get("fmvn", "1")
        by_position.setdefault(position, Opening(number, f"{position} {clock} {move}"))
    return list(by_position.values())


def _pgn_openings(text: str, path: Path, plies: int | None) -> list[Opening]:
    """Return each game's main line.

    Lines that have the same moves in another order are the same.
    """
    by_moves: dict[str, Opening] = {}
    for line, fen, moves in _pgn_games(text, path):
        if plies is None and len(moves) > MAX_PLIES:
            raise InputError(
                f"{path}, line {line}: {len(moves)} plies look like a whole game. "
                "Set plies to the number that make an opening, such as 16."
            )
        moves = [move.rstrip("+#") for move in moves[:plies]]
        key = " ".join([fen, *sorted(moves[::2]), "/", *sorted(moves[1::2])])
        by_moves.setdefault(key, Opening(line, fen, " ".join(moves)))
    return list(by_moves.values())


def _pgn_games(text: str, path: Path) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each game's first line, position and main line, without playing the moves.

    python-chess's reader plays every move, which takes minutes for a large book. It also skips
    what it does not know, and so reads the German Sf3 as the pawn move f3.
    """
    line, counted_to, depth = 1, 0, 0
    game: tuple[int, str, list[str]] | None = None
    for token in _PGN_TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "bracket":
            depth += 1 if token[0] == "(" else -1
        if depth < 0 or (depth and token["tag"]):
            break
        if kind in (None, "bracket") or depth:
            continue
        starts_anew = token["tag"] or (token["number"] == "1" and token["dots"].strip() == ".")
        if game and (kind == "result" or (starts_anew and game[2])):
            yield game
            game = None
        if kind == "result":
            continue
        if game is None:
            line += text.count("\n", counted_to, token.start())
            counted_to, game = token.start(), (line, chess.STARTING_FEN, [])
        if kind == "move":
            game[2].append(token[0])
        elif (token["tag"] or "").upper() == "FEN":
            game = (game[0], token["value"].strip(), game[2])
    if depth:
        raise InputError(f"{path}, line {line}: the brackets of a variation do not match.")
    if game:
        yield game
