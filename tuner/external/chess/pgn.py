"""Write a game as PGN."""

import re
from collections.abc import Mapping, Sequence

import chess

from tuner.external.chess.endings import GameEnd
from tuner.external.chess.engine import MATE, Answer
from tuner.external.chess.openings import Start

LONGEST_MATE = 1000
RESULTS = {(): "1/2-1/2", (0,): "0-1", (1,): "1-0", (0, 1): "1/2-1/2"}
"""PGN's result, by the sides that lost."""

_LINE = re.compile(r"(\S.{0,78})(?: |$)")
"""As many words as fit in 79 characters. `textwrap` takes as long as ten moves of a game."""


def write_pgn(
    start: Start,
    moves: Sequence[str],
    ending: GameEnd,
    tags: Mapping[str, str],
    comments: Mapping[int, str],
) -> str:
    """Return the game from `start`, with its moves in SAN, and comments by the index of their move.

    It holds no date, so that the same game always gives the same text.
    """
    result = RESULTS[ending.losers]
    roster = {"Event": "tuner", "Site": "?", "Date": "????.??.??", "Round": "?"}
    header = {**roster, "White": "?", "Black": "?", "Result": result, **tags}
    if start.board.chess960:
        header["Variant"] = "Chess960"
    if start.board.chess960 or start.fen != chess.STARTING_FEN:
        header |= {"SetUp": "1", "FEN": start.fen}
    header |= {"PlyCount": str(len(moves)), "Termination": ending.termination}
    words, first_ply = [], start.board.ply() - len(start.moves)
    for index, move in enumerate(moves):
        number, is_black = divmod(first_ply + index, 2)
        if not is_black or index == 0 or index - 1 in comments:
            words.append(f"{number + 1}{'...' if is_black else '.'}")
        words += [move, f"{{{comments[index]}}}"] if index in comments else [move]
    text = " ".join([*words, f"{{{ending.reason}}}", result])
    lines = [f'[{name} "{_escaped(value)}"]' for name, value in header.items()]
    return "\n".join([*lines, "", *_LINE.findall(text), ""])


def describe_search(answer: Answer) -> str:
    """Return a move's comment as the usual runners write it: `+0.35/12 0.052s`.

    A mate is counted in plies, as in `+M5`.
    """
    seconds = f"{answer.seconds:.3f}s"
    if answer.score is None:
        return seconds
    to_mate = MATE - abs(answer.score)
    size = f"M{to_mate}" if 0 <= to_mate < LONGEST_MATE else f"{abs(answer.score) / 100:.2f}"
    depth = re.search(r"\sdepth\s+(\d{1,9})", answer.info)
    return f"{'-' if answer.score < 0 else '+'}{size}/{int(depth[1]) if depth else 0} {seconds}"


def _escaped(value: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in value)
    return printable.replace("\\", "\\\\").replace('"', '\\"')
