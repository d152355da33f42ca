"""A SOURCE, made real: the game, the bot to tune and the other named players."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.core.game import Game
from tuner.core.params import MAX_SEATS, Param
from tuner.core.players import Bot, Player
from tuner.games import REGISTRY, game_class
from tuner.study.roster import RESERVED, Roster
from tuner.study.space import Listing, list_params
from tuner.study.studyfile import BotTable, GameTable, SearchTable, StudyFile, parse_table
from tuner.study.toml_text import read_toml

Source = str | os.PathLike[str] | Mapping[str, Any]
"""A built-in game's name, the path of a study file, or a study file's tables."""

KEYS_BY_KIND = {
    "name": {"rules"},
    "referee": {"result", "timeout", "negative_is_failure", "bot_file"},
    "function": {"timeout"},
}


@dataclass(frozen=True)
class Setup:
    name: str
    """The default name of its runs."""
    source: str
    """As a command would give it."""
    game: Game
    bot: Player
    """The player that is tuned, at its defaults."""
    listing: Listing
    roster: Roster
    search: SearchTable
    marked_source: Path | None
    """The bot's source file, if it has one."""


def load_setup(source: Source) -> Setup:
    if isinstance(source, Mapping):
        return _build(parse_table(StudyFile, source), Path.cwd(), "", "STUDY_FILE")
    text = os.fspath(source)
    if text in REGISTRY:
        return _build(StudyFile(game=GameTable(name=text)), Path.cwd(), text, text)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 - Path's raises on an unknown user.
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long.
        if not path.suffix and len(path.parts) <= 1:
            raise unknown("game", text, [*REGISTRY, *map(str, Path().glob("*.toml"))])
        raise unknown("study file", text, map(str, path.parent.glob("*.toml")))
    content = read_toml(path)
    try:
        return _build(parse_table(StudyFile, content), path.resolve().parent, path.stem, text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _build(file: StudyFile, folder: Path, name: str, source: str) -> Setup:
    game = _game(file.game, folder)
    roster = Roster(game, folder)
    bot, listing = _tuned_bot(file, roster)
    roster.add(bot)
    for player_name, table in file.players.items():
        if player_name in RESERVED or player_name.startswith("@") or ":" in player_name:
            raise InputError(
                f"[players.{player_name}] needs another name: "
                "exec and bot are reserved, and so are a colon and a leading @."
            )
        roster.add(_other_player(player_name, table, listing.params, roster))
    marked = folder / file.bot.source if file.bot.source else None
    return Setup(name or game.name, source, game, bot, listing, roster, file.search, marked)


def _game(table: GameTable, folder: Path) -> Game:
    kinds = [kind for kind in KEYS_BY_KIND if getattr(table, kind) is not None]
    if len(kinds) != 1:
        raise InputError("[game] takes exactly one of name, referee and function.")
    if stray := sorted(table.model_fields_set - KEYS_BY_KIND[kinds[0]] - {kinds[0], "players"}):
        raise InputError(f"{stray[0]} in [game] does not go with {kinds[0]}. Remove it.")
    seats = tuple(sorted(set(table.players)))
    if table.name is not None:
        return game_class(table.name)(seats, table.rules)
    seats = seats or (2,)
    if seats[0] < 2 or seats[-1] > MAX_SEATS:
        raise InputError(f"players in [game] takes numbers from 2 to {MAX_SEATS}.")
    if table.function is not None:
        from tuner.external.function import FunctionGame

        return FunctionGame(table.function, folder=folder, seats=seats, timeout=table.timeout)
    from tuner.external.referee import RefereeGame

    options = table.model_dump(include=KEYS_BY_KIND["referee"])
    return RefereeGame(table.referee or "", folder=folder, seats=seats, **options)


def _tuned_bot(file: StudyFile, roster: Roster) -> tuple[Player, Listing]:
    table = file.bot
    if file.game.function is not None:
        if table.model_fields_set:
            raise InputError("A function game has no [bot]: the function gets each seat's values.")
        listing = list_params((), file.params, owner="bot", closed=False)
        return Bot("bot", listing.params).player(), listing
    if _is_program(table, "bot") or roster.builtin is None:
        listing = list_params(_markers(table, roster), file.params, owner="bot", closed=False)
        return _program("bot", table, listing.params, roster), listing
    base = roster.parse(table.strategy or roster.builtin.strategies[0].name, roster.folder)
    declared = tuple(replace(p, default=base.values[p.name]) for p in base.bot.params)
    listing = list_params(declared, file.params, owner=base.bot.name, closed=True)
    return base.bot.player({p.name: p.default for p in listing.params}, "bot"), listing


def _other_player(name: str, table: BotTable, params: tuple[Param, ...], roster: Roster) -> Player:
    """Its placeholders take the defaults under [params], and its markers their own values."""
    if not _is_program(table, f"players.{name}"):
        if table.strategy is None:
            raise InputError(f"[players.{name}] needs a strategy, or a command to run.")
        return replace(roster.parse(table.strategy, roster.folder), name=name)
    from tuner.external.templates import placeholders

    found = placeholders([table.run or "", table.build or "", *table.env.values()])
    names = {placeholder.partition(":")[0] for placeholder in found}
    used = [p for p in params if p.name in names or "params_file" in names or table.params_file]
    marked = {param.name for param in _markers(table, roster)}
    return _program(name, table, tuple(p for p in used if p.name not in marked), roster)


def _is_program(table: BotTable, where: str) -> bool:
    keys = sorted(table.model_fields_set - {"strategy"})
    if keys and table.strategy is not None:
        raise InputError(
            f"[{where}] takes a strategy or a program, but has strategy and {keys[0]}."
        )
    return bool(keys)


def _markers(table: BotTable, roster: Roster) -> tuple[Param, ...]:
    if table.source is None:
        return ()
    from tuner.external.markers import marked_params

    return marked_params(roster.folder / table.source)


def _program(name: str, table: BotTable, params: tuple[Param, ...], roster: Roster) -> Player:
    from tuner.external.commands import make_command

    roster.check_takes_programs()
    if table.run is None:
        where = "bot" if name == "bot" else f"players.{name}"
        raise InputError(f'[{where}] needs the command that starts it, such as run = "./bot".')
    options = table.model_dump(exclude={"strategy"})
    return make_command(name, folder=roster.folder, params=params, **options).player()
