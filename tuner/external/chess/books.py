"""Opening books: the positions of an EPD file, or the lines of a PGN file."""

import gzip
import hashlib
import io
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple

import chess

from tuner.core.errors import InputError
from tuner.core.files import read_limited
from tuner.core.text import decode_text
from tuner.core.wording import name_list
from tuner.external.chess.endings import by_the_rules

log = logging.getLogger(__name__)

MAX_BOOK_BYTES = 256 << 20
CHECKED_AT_ONCE = 1000
"""How many openings are tried on a board before a run. The rest are tried as they come up."""
MAX_PLIES = 80
"""A longer line is taken for a whole game, unless `plies` asks for it."""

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

    def board(self, chess960: bool) -> chess.Board:
        """Return the position, with the moves on its stack.

        Raises ValueError if no game starts there.
        """
        board = chess.Board(self.fen, chess960=chess960)
        if not board.is_valid():
            if chess.Board(self.fen, chess960=True).is_valid():
                raise ValueError("its castling rights need chess960 = true")
            problem = str(board.status().name).replace("|", ", ").replace("_", " ").lower()
            raise ValueError(f"the position is not legal ({problem})")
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

    def __init__(
        self, path: Path, plies: int | None = None, chess960: bool = False, edition: int = 2
    ) -> None:
        """`plies` cuts a PGN book's lines short. Raises InputError."""
        content = _read(path)
        self.path = path
        self.digest = hashlib.sha256(content).hexdigest()[:16]
        self._settings = (path, plies, chess960, edition)
        self._chess960, self._has_warned = chess960, False
        text = re.sub(r"\r\n?", "\n", decode_text(content, path))
        if is_pgn := _is_pgn(path, text):
            openings = _pgn_openings(text, path, plies, ignore_order=edition == 1)
        elif plies is None:
            openings = _epd_openings(text, path)
        else:
            raise InputError(f"plies cuts the moves of a PGN book, but {path.name} has positions.")
        if not openings:
            raise InputError(f"The book {path} holds no openings.")
        checked: dict[object, Opening] = {}
        for opening in openings[:CHECKED_AT_ONCE]:
            board = self._board(opening)
            checked.setdefault(board.epd() if is_pgn and edition > 1 else opening, opening)
        self._openings = [*checked.values(), *openings[CHECKED_AT_ONCE:]]
        self._checked = len(checked)

    def __len__(self) -> int:
        return len(self._openings)

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_again, (self._settings, self.digest)

    def opening(self, number: int) -> tuple[int, chess.Board]:
        """Return an opening's line in the file, and a new board on which it has been played.

        A faulty one gives way to one that was checked, since no engine is to blame for it.
        """
        opening = self._openings[number]
        try:
            return opening.line, self._board(opening)
        except InputError as error:
            if not self._has_warned:
                self._has_warned = True
                log.warning(f"{error} Another opening is played for each such faulty one.")
            return self.opening(number % self._checked)

    def _board(self, opening: Opening) -> chess.Board:
        try:
            return opening.board(self._chess960)
        except ValueError as error:
            raise InputError(f"{self.path}, line {opening.line}: {error}.") from None


@lru_cache(maxsize=2)
def _read_again(settings: tuple[Path, int | None, bool, int], digest: str) -> Book:
    """Return the book on another machine, which reads it once for all its batches."""
    book = Book(*settings)
    if book.digest != digest:
        raise InputError(f"The book {book.path} has changed since the run began.")
    return book


def _read(path: Path) -> bytes:
    """Return a book's content, unpacked."""
    content = read_limited(path, MAX_BOOK_BYTES, "an opening book")
    suffix = path.suffix.lower()
    if suffix in (".bz2", ".xz", ".zst", ".7z"):
        raise InputError(f"The book {path} is neither zipped nor gzipped. Unpack it first.")
    if suffix == ".bin":
        raise InputError(f"{path} looks like a Polyglot book. Use an EPD or PGN book.")
    if not content.startswith((b"PK\3\4", b"\x1f\x8b")):
        return content
    packed = io.BytesIO(content)
    try:
        with _book_in_zip(packed, path) if content[:2] == b"PK" else gzip.open(packed) as file:
            content = file.read(MAX_BOOK_BYTES + 1)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot unpack the book {path}: {error}.") from None
    if len(content) > MAX_BOOK_BYTES:
        raise InputError(
            f"{path} unpacks to over {MAX_BOOK_BYTES:,} bytes, the limit for an opening book."
        )
    return content


def _book_in_zip(packed: IO[bytes], path: Path) -> IO[bytes]:
    """Open an archive's only book. A README or a Mac's hidden files may lie beside it."""
    archive = zipfile.ZipFile(packed)
    files = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^./]", name)]
    books = [name for name in files if name.lower().endswith((".epd", ".pgn", ".fen"))] or files
    if len(books) != 1:
        raise InputError(f"{path} must hold one book, but has {name_list(books) or 'none'}.")
    return archive.open(books[0])


def _is_pgn(path: Path, text: str) -> bool:
    """By its first entry where that is plain, and else by the file's name."""
    start = text[:2000].lstrip()
    if _POSITION.match(start):
        return False
    return bool(re.match(r'\[\w+\s*"|1\s*\.', start)) or ".pgn" in path.name.lower()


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


def _pgn_openings(text: str, path: Path, plies: int | None, *, ignore_order: bool) -> list[Opening]:
    """Return each game's main line, once."""
    by_moves: dict[str, Opening] = {}
    for line, fen, moves in _pgn_games(text, path):
        if plies is None and len(moves) > MAX_PLIES:
            raise InputError(
                f"{path}, line {line}: {len(moves)} plies look like a whole game. "
                "Set plies to the number that make an opening, such as 16."
            )
        moves = [move.rstrip("+#") for move in moves[:plies]]
        key = [*sorted(moves[::2]), "/", *sorted(moves[1::2])] if ignore_order else moves
        by_moves.setdefault(" ".join([fen, *key]), Opening(line, fen, " ".join(moves)))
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
