"""What a study file says about chess: `chess` under [game], `limits`, and options' ranges."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.core.param_names import select_names
from tuner.core.players import Player
from tuner.external.chess.limits import Limits, parse_time_control
from tuner.external.chess.options import find_option
from tuner.external.process.templates import placeholders
from tuner.study.config.freezing import Freezer
from tuner.study.config.schema import GameTable, Integer, ParamTable, StudyFile, Table, parse_table

DEFAULT_TIMEOUT = 30.0
FIRST_EDITION_MARGIN = 0.05
LIMIT_KEYS = ("tc", "movetime", "nodes", "depth")
LEAST_AMBIGUOUS = 10
"""From this number on, a time without a unit may be meant in milliseconds, as other tools' are."""


def _seconds(value: object) -> object:
    """Read a time in seconds, or with the unit ms or s."""
    if found := re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(ms|s)?\s*", str(value)):
        number, unit = float(found[1]), found[2]
        if number >= LEAST_AMBIGUOUS and not unit:
            raise ValueError(f'give its unit, as in "{number:g}ms" or "{number:g}s"')
        return number / 1000 if unit == "ms" else number
    return value


Count = Annotated[Integer, Field(ge=1, le=10**15)]
Amount = Annotated[Integer, Field(ge=0)]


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


class LimitsTable(Table):
    """What ends a search: the game's limits, or a player's own."""

    tc: Annotated[str, BeforeValidator(str)] | None = None
    movetime: Annotated[float, Field(ge=0.001, le=1e6), BeforeValidator(_seconds)] | None = None
    nodes: Count | None = None
    depth: Count | None = None

    def limits(self) -> Limits:
        tc = None if self.tc is None else parse_time_control(self.tc)
        return Limits(tc, self.movetime, self.nodes, self.depth)


class ChessTable(LimitsTable):
    """[game.chess]: the limits of a search, the openings and the adjudication."""

    margin: Annotated[float, Field(ge=0, le=1e3), BeforeValidator(_seconds)] | None = None
    chess960: bool = False
    syzygy: str | None = None
    book: str | None = None
    plies: Count | None = None
    resign: bool | dict[str, Any] = False
    draw: bool | dict[str, Any] = False
    maxmoves: Count | None = None
    restart: bool = False
    edition: Literal[1, 2] = 2
    """The rules. A run goes on under those with which it was stored."""


def make_chess_game(game: GameTable, freezer: Freezer) -> Game:
    table = parse_table(ChessTable, game.chess or {}, "game.chess")
    if game.players not in ((), (2,)):
        raise InputError("Chess has two players. Remove players from [game].")
    if table.margin is not None and not (table.tc or table.movetime):
        raise InputError("margin in [game.chess] goes with tc or movetime. Remove it.")
    installed = find_spec("chess")
    if installed is None or installed.origin is None:  # A mere folder of that name has no origin.
        raise InputError(
            "Chess needs python-chess, which is under the GPL, version 3 or later. "
            "Install it: pip install chess"
        )
    from tuner.external.chess.endings import Adjudication, Draw, Resign
    from tuner.external.chess.game import ChessGame
    from tuner.external.chess.tables import Tables

    def path(text: str) -> Path:
        return (freezer.folder / os.path.expanduser(text)).absolute()

    margin = table.margin
    if margin is None and table.edition == 1:
        margin = FIRST_EDITION_MARGIN
    folders = () if table.syzygy is None else tuple(map(path, table.syzygy.split(os.pathsep)))
    resign = _rule(ResignTable, table.resign, "resign")
    draw = _rule(DrawTable, table.draw, "draw")
    return ChessGame(
        table.limits(),
        Adjudication(
            resign and Resign(resign.movecount, resign.score, resign.twosided),
            draw and Draw(draw.movenumber, draw.movecount, draw.score),
            table.maxmoves,
        ),
        margin=margin,
        book=None if table.book is None else path(table.book),
        plies=table.plies,
        chess960=table.chess960,
        tables=Tables(folders) if folders else None,
        timeout=_timeout(game),
        restart=table.restart,
        edition=table.edition,
    )


def player_limits(table: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Check a player's `limits`, and return those of the fields of `Limits` that are set."""
    if not table:
        return {}
    within = ("bot",) if name == "bot" else ("players", name)
    limits = parse_table(LimitsTable, table, ".".join([*within, "limits"])).limits()
    return {key: value for key, value in asdict(limits).items() if value}


def with_engine_ranges(
    file: StudyFile,
    marked: Sequence[str],
    make_bot: Callable[[Mapping[str, Any]], Player],
) -> dict[str, Any]:
    """Return [params], with what its entries leave out taken from the engine's own options.

    `make_bot` makes the engine from the entries that are whole. It is started only if need be.
    """
    params, table = file.params, file.bot
    filled_in = placeholders([table.run or "", table.build or "", *table.env.values()])
    if table.params_file or "params_file" in filled_in:
        return params
    not_options = [*marked, *(placeholder.partition(":")[0] for placeholder in filled_in)]
    partial = {
        name: entry
        for name, entry in params.items()
        if isinstance(entry, Mapping) and _is_partial(entry)
        if name not in not_options and not select_names(not_options, name)
    }
    if not partial:
        return params
    from tuner.external.chess.players import advertised_options

    bot = make_bot({name: entry for name, entry in params.items() if name not in partial})
    options, filled = advertised_options(bot, _timeout(file.game)), {}
    for name, entry in partial.items():
        advertised = find_option(options, name, bot.name).as_entry()
        if "choices" in entry:
            advertised = {key: advertised[key] for key in advertised.keys() & {"default"}}
        filled[name] = {**advertised, **entry}
    return {**params, **filled}


def _is_partial(entry: Mapping[str, Any]) -> bool:
    """Return whether an entry of [params] lacks its default, or its range."""
    if entry.keys() - ParamTable.model_fields.keys():  # A file's markers, or a slip.
        return False
    is_switch = str(entry.get("default")).lower() in ("true", "false")
    has_range = is_switch or "choices" in entry or entry.keys() >= {"low", "high"}
    return not (has_range and "default" in entry)


def _timeout(game: GameTable) -> float:
    return game.timeout if "timeout" in game.model_fields_set else DEFAULT_TIMEOUT


def _rule(model: type[Table], given: bool | Mapping[str, Any], key: str) -> Any:
    """Return an adjudication rule's table: None for false, and its defaults for true."""
    if given is False:
        return None
    return parse_table(model, {} if given is True else given, f"game.chess.{key}")
