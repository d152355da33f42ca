import gzip
import pickle
import zipfile

import pytest

chess = pytest.importorskip("chess", reason="python-chess is not installed")

from tuner.core.errors import InputError  # noqa: E402
from tuner.external.chess import books  # noqa: E402
from tuner.external.chess.books import Book  # noqa: E402
from tuner.external.chess.openings import random_opening  # noqa: E402

E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
D4 = "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq -"
PGN = f"""\
[Event "Grünfeld [a] {{b"]
[Result "*"]

1. d4 {{a comment; 1. e4
[Event "x"]}} 1... Nf6!? $1 2.c4 (2. Nf3 g6 (2... e6)) g6 ; the rest 1-0
3. Nc3 d5 *

[Event "The same by another order"]

1. c4 g6 2. Nc3 Nf6 3. d4 d5 1/2-1/2

[SetUp "1"]
[FEN "{E4} 0 1"]

1... e5 2. Nf3 Nf6 3. Bb5 Be7 4. 0-0 O-O
[FEN "{D4} 0 1"]

*
"""


@pytest.fixture
def book(tmp_path):
    def write(text, name="book.epd", encoding="utf-8", plies=None):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return Book(tmp_path / name, plies)

    return write


def lines(book):
    boards = (book.opening(number)[1] for number in range(len(book)))
    return [" ".join(move.uci() for move in board.move_stack) for board in boards]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_books_are_read_as_people_save_them(book, encoding, newline):
    epd = f'# Eröffnungen\n\n  {E4} hmvc 3; fmvn 9; id "é";\n{D4}\t0 2 \n{E4} 0 1\n\n'
    found = book(epd.replace("\n", newline), encoding=encoding)
    assert [(line, board.fen()) for line, board in map(found.opening, range(len(found)))] == [
        (3, f"{E4} 3 9"),
        (4, f"{D4} 0 2"),
    ]
    found = book(PGN.replace("\n", newline), "book.txt", encoding)
    assert lines(found) == [
        "d2d4 g8f6 c2c4 g7g6 b1c3 d7d5",
        "e7e5 g1f3 g8f6 f1b5 f8e7 e1g1 e8g8",
        "",
    ]
    assert [found.opening(n)[0] for n in range(3)] == [1, 12, 16]


def test_plies_cuts_lines_that_need_no_tags(book):
    found = book("1. e4 e5 2. Nf3\n1. e4 e5 2. f4\n1.d4 d5", "book.pgn", plies=2)
    assert lines(found) == ["e2e4 e7e5", "d2d4 d7d5"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.epd", "\n# nothing\n", "holds no openings"),
        ("a.epd", f"{E4}\ne4 e5", "line 2: 'e4 e5' is no position"),
        ("a.epd", f"{E4}\n{E4.replace('k', '1', 1)}", "line 2"),
        ("a.epd", "k7/8/1K6/8/8/8/8/7R w KQ -", "line 1: the position is not legal.*castling"),
        ("a.epd", "k6R/8/1K6/8/8/8/8/8 b - -", r"over already \(checkmate\)"),
        ("a.pgn", "1. e4 *\n\n1. Sf3 *", "line 3: 'Sf3' is no legal move in English"),
        ("a.pgn", "1. e4 -- *", "'--' is no legal move"),
        ("a.pgn", '1. e4 (1. d4 *\n[Event ""]\n1. c4 *', "brackets"),
        ("a.pgn", "1. f3 e5 2. g4 Qh4# 0-1", "Set plies"),
        ("a.pgn", "Nf3 Nf6 Ng1 Ng8 " * 21, "look like a whole game"),
        ("a.pgn.xz", "xz", "Unpack it"),
        ("a.zip", "PK\3\4", "Cannot unpack"),
        ("a.epd", "1r4kr/8/8/8/8/8/8/1R4KR w HBhb -", "need chess960 = true"),
        ("a.bin", "\0", "Polyglot"),
    ],
)
def test_a_faulty_book_is_refused_with_its_line(book, name, text, message):
    with pytest.raises(InputError, match=message):
        book(text, name)


def test_a_book_over_the_limit_is_refused(book, monkeypatch):
    monkeypatch.setattr(books, "MAX_BOOK_BYTES", 10)
    with pytest.raises(InputError, match="the limit for an opening book"):
        book(E4)


def test_another_machine_reads_the_same_book_or_none(book):
    first = book(E4)
    assert pickle.loads(pickle.dumps(first)).opening(0) == first.opening(0)
    second = book(D4)
    book(f"{D4}\n{E4}")
    with pytest.raises(InputError, match="has changed"):
        pickle.loads(pickle.dumps(second))


def test_random_openings_follow_the_seed_and_keep_all_pieces():
    boards = [random_opening(seed, 8) for seed in range(1, 101)]
    assert len({board.epd() for board in boards}) == 100
    assert boards[6].move_stack == random_opening(7, 8).move_stack
    for board in boards:
        assert (board.ply(), len(board.piece_map()), board.is_check()) == (8, 32, False)


def test_the_order_of_moves_counts_only_where_it_changes_the_position(book):
    text = "1. e4 a6 2. e5 d5\n1. e4 d5 2. e5 a6\n1. e3 d6 2. e4 d5\n1. e4 d5"
    assert lines(book(text, "book.pgn")) == [
        "e2e4 a7a6 e4e5 d7d5",
        "e2e4 d7d5 e4e5 a7a6",
        "e2e3 d7d6 e3e4 d6d5",
    ]


def test_a_packed_book_is_the_same_book(book, tmp_path, monkeypatch):
    plain = book(PGN, "book.pgn")
    (tmp_path / "book.pgn.gz").write_bytes(gzip.compress(PGN.encode()))
    with zipfile.ZipFile(tmp_path / "book.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("books/a.pgn", "README", "__MACOSX/books/._a.pgn"):
            archive.writestr(name, PGN if name == "books/a.pgn" else "other")
    for name in ("book.pgn.gz", "book.zip"):
        packed = Book(tmp_path / name)
        assert (packed.digest, lines(packed)) == (plain.digest, lines(plain))
    with zipfile.ZipFile(tmp_path / "book.zip", "a") as archive:
        archive.writestr("b.epd", E4)
    with pytest.raises(InputError, match=r"one book, but has books/a\.pgn, b\.epd"):
        Book(tmp_path / "book.zip")
    (tmp_path / "large.gz").write_bytes(gzip.compress(b" " * 2000))
    monkeypatch.setattr(books, "MAX_BOOK_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over 1,000 bytes"):
        Book(tmp_path / "large.gz")


def test_a_faulty_opening_late_in_a_book_gives_way_and_is_named(book, monkeypatch, caplog):
    monkeypatch.setattr(books, "CHECKED_AT_ONCE", 2)
    found = book(f"{E4}\n{D4}\nk7/8/1K6/8/8/8/8/7R w KQ -")
    assert found.opening(2) == found.opening(0)
    assert "line 3: the position is not legal" in caplog.text


def test_random_openings_develop_and_chess960_draws_its_arrays():
    boards = [random_opening(seed, 8) for seed in range(1, 31)]
    assert all(board.castling_xfen() == "KQkq" and board.piece_at(chess.F2) for board in boards)
    arrays = {random_opening(seed, 8, chess960=True).root().chess960_pos() for seed in range(30)}
    assert len(arrays - {None}) > 25
