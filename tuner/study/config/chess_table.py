"""The keys of `chess = {...}` under [game], and the game that they describe."""

import os
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.study.config.freezing import Freezer
from tuner.study.config.schema import GameTable, Integer, Table, parse_table

Count = Annotated[Integer, Field(ge=1, le=10**15)]
Amount = Annotated[Integer, Field(ge=0)]
DEFAULT_TIMEOUT = 30.0


class ResignTable(Table):
    """`resign`. The names are fastchess's, and the defaults fishtest's."""

    movecount: Count = 3
    score: Count = 600
    twosided: bool = False


class DrawTable(Table):
    """`draw`. The names are fastchess's, and the defaults fishtest's."""

    movenumber: Amount = 34
    movecount: Count = 8
    score: Amount = 20


class ChessTable(Table):
    """[game.chess]: the limits of a search, the openings and the adjudication."""

    tc: Annotated[str, BeforeValidator(str)] | None = None
    movetime: Annotated[float, Field(ge=0.001, le=1e6)] | None = None
    nodes: Count | None = None
    depth: Count | None = None
    margin: Annotated[float, Field(ge=0, le=1e3)] = 0.05
    book: str | None = None
    plies: Count | None = None
    resign: bool | dict[str, Any] = False
    draw: bool | dict[str, Any] = False
    maxmoves: Count | None = None
    restart: bool = False


def make_chess_game(game: GameTable, freezer: Freezer) -> Game:
    table = parse_table(ChessTable, game.chess or {}, "game.chess")
    if game.players not in ((), (2,)):
        raise InputError("Chess has two players. Remove players from [game].")
    if "margin" in table.model_fields_set and not (table.tc or table.movetime):
        raise InputError("margin in [game.chess] goes with tc or movetime. Remove it.")
    installed = find_spec("chess")
    if installed is None or installed.origin is None:  # A mere folder of that name has no origin.
        raise InputError(
            "Chess needs python-chess, which is under the GPL, version 3 or later. "
            "Install it: pip install chess"
        )
    from tuner.external.chess.endings import Adjudication, Draw, Resign
    from tuner.external.chess.game import ChessGame
    from tuner.external.chess.limits import Limits, parse_time_control

    tc = None if table.tc is None else parse_time_control(table.tc)
    resign = _rule(ResignTable, table.resign, "resign")
    draw = _rule(DrawTable, table.draw, "draw")
    return ChessGame(
        Limits(tc, table.movetime, table.nodes, table.depth, table.margin),
        Adjudication(
            resign and Resign(resign.movecount, resign.score, resign.twosided),
            draw and Draw(draw.movenumber, draw.movecount, draw.score),
            table.maxmoves,
        ),
        book=None if table.book is None else freezer.folder / os.path.expanduser(table.book),
        plies=table.plies,
        timeout=game.timeout if "timeout" in game.model_fields_set else DEFAULT_TIMEOUT,
        restart=table.restart,
    )


def _rule(model: type[Table], given: bool | Mapping[str, Any], key: str) -> Any:
    """Return an adjudication rule's table: None for false, and its defaults for true."""
    if given is False:
        return None
    return parse_table(model, {} if given is True else given, f"game.chess.{key}")
