"""The constants of the game, and the one record that holds all of its state."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from tuner.core.errors import InputError
from tuner.core.params import Choice, Tune
from tuner.games.compiled.streams import RANDOM_FIELD
from tuner.games.rift import boards
from tuner.games.rift.boards import Board, Link

ZONES = 154
MAX_PLAYERS = 4
MAX_DEPOSIT = 6
POD_PRICE = 20
FIGHT_ROUNDS = 3
NEUTRAL = -1

SIDES = 6
MAX_CONTINENTS = 8
MEMORY_SLOTS = 256
"""The numbers that each seat's strategy can keep from turn to turn."""
NOWHERE = ZONES
"""Fills up lists of neighbours, so that a loop over all six sides needs no test."""
SLOTS = 160
"""The length of an array by zone: whole vectors. Past ZONES they stay neutral and empty."""

as_int64: Any = np.int64
"""Widens a number. In a kernel `int` keeps the type, and each type compiles a callee anew."""


class Rules(NamedTuple):
    """The numbers that a study file may override under [game.rules]."""

    board: Annotated[Board, Choice("The referee's default board, or the statement's")] = (
        Board.FINALE
    )
    turn_limit: Annotated[int, Tune(1, 1000, "Turns in the longest game")] = 200
    starting_stock: Annotated[int, Tune(20, 2000, "Each player's platinum at the start")] = 200
    first_turn_ms: Annotated[int, Tune(1, 600_000, "A program's time for its first answer")] = 1000
    turn_ms: Annotated[int, Tune(1, 600_000, "A program's time for each later answer")] = 150
    startup_ms: Annotated[
        int, Tune(0, 600_000, "Added to the first turn, for a program to start")
    ] = 5000


class Ending(IntEnum):
    """Why a game ended."""

    NOT_YET = 0
    FROZEN = 1
    """No zone can change hands any more."""
    RANKING_SETTLED = 2
    TURN_LIMIT = 3
    ALL_OUT = 4
    """The last player in the game was disqualified."""


FLAG = np.uint8
"""Numba cannot nest an array of bools in a record."""

GAME = np.dtype(
    [
        # By player and zone.
        ("pods", np.int32, (MAX_PLAYERS, SLOTS)),
        # This turn's accepted orders, by player and zone.
        ("unmoved", np.int32, (MAX_PLAYERS, SLOTS)),
        ("planned", np.int32, (MAX_PLAYERS, SLOTS)),  # The PODs there once the orders are obeyed.
        ("bought", np.int32, (MAX_PLAYERS, SLOTS)),
        ("moved", np.int32, (MAX_PLAYERS, SLOTS, SIDES)),
        # By zone.
        ("owner", np.int32, SLOTS),
        ("platinum", np.int32, SLOTS),
        ("neighbours", np.uint8, (SLOTS, SIDES)),
        ("degree", np.uint8, SLOTS),
        ("continent", np.uint8, SLOTS),
        ("contested", FLAG, SLOTS),
        # By continent.
        ("continent_size", np.int64, MAX_CONTINENTS),
        ("continent_owned", np.int64, (MAX_CONTINENTS, MAX_PLAYERS)),
        ("contenders", np.int64, MAX_CONTINENTS),  # A bit for each player that may yet own a zone.
        # By player.
        ("stock", np.int64, MAX_PLAYERS),
        ("unspent", np.int64, MAX_PLAYERS),
        ("income", np.int64, MAX_PLAYERS),
        ("zones_owned", np.int64, MAX_PLAYERS),
        ("pods_owned", np.int64, MAX_PLAYERS),
        ("bonus", np.int64, MAX_PLAYERS),
        ("out", FLAG, MAX_PLAYERS),
        ("timed_out", FLAG, MAX_PLAYERS),
        ("extinct", FLAG, MAX_PLAYERS),
        ("streams", np.uint64, MAX_PLAYERS),
        ("memory", np.float64, (MAX_PLAYERS, MEMORY_SLOTS)),
        # The game as a whole.
        ("players", np.int64),
        ("continents", np.int64),
        ("layout", np.int64),
        ("starting_stock", np.int64),
        ("turn_limit", np.int64),
        ("turn", np.int64),  # The one being played, from 1.
        ("ending", np.int64),
        ("me", np.int64),  # The seat whose strategy is deciding.
        RANDOM_FIELD,  # That seat's stream, or the layout's before the first turn.
    ],
    align=True,
)


def new_game(rules: Rules, links: Iterable[Link] | None = None) -> Any:
    """Return a record with a board and no position yet.

    `links` stand in for the board of the rules.
    """
    around = boards.neighbours(ZONES, boards.links(rules.board) if links is None else links)
    continents = boards.continents(around)
    if len(continents) > MAX_CONTINENTS or max(map(len, around)) > SIDES:
        raise InputError(
            f"These links are not a Platinum Rift board, which has at most {SIDES} links "
            f"to a zone and {MAX_CONTINENTS} continents."
        )
    game = np.zeros(1, GAME)[0]
    game["starting_stock"] = rules.starting_stock
    game["turn_limit"] = rules.turn_limit
    padded = [zones + [NOWHERE] * (SIDES - len(zones)) for zones in around]
    game["neighbours"][:ZONES] = padded
    game["neighbours"][ZONES:] = NOWHERE
    game["degree"][:ZONES] = [len(zones) for zones in around]
    game["continents"] = len(continents)
    for number, zones in enumerate(continents):
        game["continent"][zones] = number
        game["continent_size"][number] = len(zones)
    return game
