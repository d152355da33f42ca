"""CodinGame's text protocol: what a bot is sent, and how its answer is read and written."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tuner.games.rift.boards import Link
from tuner.games.rift.orders import order_move, order_purchase
from tuner.games.rift.state import ZONES

ANSWER_LINES = 2
MESSAGE_LENGTH = 30
QUOTED_LENGTH = 40
_TOKEN = re.compile(r"[^ \t\n\v\f\r]+")
_INTEGER = re.compile(r"([+-]?)0*([0-9]{1,10})")
_TRIMMED = "".join(map(chr, range(ord(" ") + 1)))  # As by Java's trim.


class MalformedAnswer(Exception):
    """An answer that puts its player out of the game."""


def initial_input(game: Any, seat: int, links: tuple[Link, ...]) -> str:
    """Return the text that a bot is sent once, before its first turn."""
    deposits = enumerate(game["platinum"][:ZONES].tolist())
    return _lines([(game["players"], seat, ZONES, len(links)), *deposits, *links])


def board_text(game: Any) -> str:
    """Return a turn's input after the stock: the same for every seat."""
    columns = (game["owner"][:ZONES].tolist(), *game["pods"][:, :ZONES].tolist())
    return _lines(zip(range(ZONES), *columns, strict=True))


def moves_of(game: Any, seat: int) -> list[tuple[int, int, int]]:
    """Return the accepted moves: count, source and target."""
    moved = game["moved"][seat]
    return [
        (int(moved[zone, side]), int(zone), int(game["neighbours"][zone, side]))
        for zone, side in zip(*np.nonzero(moved), strict=True)
    ]


def purchases_of(game: Any, seat: int) -> list[tuple[int, int]]:
    """Return the accepted purchases: count and zone."""
    bought = game["bought"][seat]
    return [(int(bought[zone]), int(zone)) for zone in np.flatnonzero(bought)]


def answer_text(game: Any, seat: int) -> str:
    return "".join(
        (" ".join(str(number) for command in commands for number in command) or "WAIT") + "\n"
        for commands in (moves_of(game, seat), purchases_of(game, seat))
    )


def apply_answer(game: Any, seat: int, moves: str, purchases: str) -> None:
    """Give the orders in an answer's two lines. Those before a malformed one still stand."""
    moves, message = _split_message(moves)
    for count, source, target in _commands(moves, 3, "moves"):
        order_move(game, seat, count, source, target)
    if not message:
        purchases, _ = _split_message(purchases)
    for count, zone in _commands(purchases, 2, "purchases"):
        order_purchase(game, seat, count, zone)


def _split_message(line: str) -> tuple[str, str]:
    commands, _, message = line.partition("#" if "#" in line else "'")
    return commands, message[:MESSAGE_LENGTH].strip(_TRIMMED)


def _commands(line: str, size: int, kind: str) -> Iterator[list[int]]:
    tokens = _TOKEN.findall(line.strip(_TRIMMED))
    if len(tokens) == 1 and tokens[0].upper() == "WAIT":
        return
    if len(tokens) % size:
        raise MalformedAnswer(
            f"its {kind} {_quoted(line)} are neither WAIT nor groups of {size} numbers"
        )
    for start in range(0, len(tokens), size):
        yield [_integer(token, kind) for token in tokens[start : start + size]]


def _integer(token: str, kind: str) -> int:
    if found := _INTEGER.fullmatch(token):
        number = int(found[1] + found[2])
        if -(2**31) <= number < 2**31:
            return number
    raise MalformedAnswer(f"{_quoted(token)} in its {kind} is not a 32-bit integer")


def _quoted(text: str) -> str:
    return repr(text if len(text) <= QUOTED_LENGTH else text[:QUOTED_LENGTH] + "...")


def _lines(rows: Iterable[Iterable[int]]) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)
