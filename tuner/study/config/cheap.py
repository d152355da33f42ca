"""[cheap.game] and [cheap.bot]: the set-up that a search plays, and the name of a limit."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tuner.core.errors import InputError
from tuner.core.params import format_value
from tuner.core.players import Player
from tuner.project.checkout import original_paths_in_errors
from tuner.study.config.chess_table import LIMIT_KEYS
from tuner.study.config.game_kinds import GAME_KINDS, make_game
from tuner.study.config.players import PlayerRegistry
from tuner.study.config.schema import BotTable, GameTable, StudyFile, parse_table
from tuner.study.config.setup import Setup, tuned_bot

Keys = dict[str, Any]

NAMED_ELSEWHERE = ("chess", "limits", "timeout", "files")
"""The keys that a game names itself, or that say nothing about how games are played."""
_QUANTITY = re.compile(r"[\d.]{1,9} ?\w{0,2}|true|false")


@original_paths_in_errors()
def cheap_setup(setup: Setup) -> Setup | None:
    """Return the set-up with the game and the bot of [cheap], or None without that table."""
    game_keys, bot_keys = _cheap_keys(setup.file)
    if not (game_keys or bot_keys):
        return None
    freezer = setup.freezer
    if bot_keys or "function" in game_keys:  # They may name files that the real bot lacks.
        freezer = freezer.with_prefix("cheap.")
    try:
        file = _cheap_file(setup.file)
        if file.game.function is not None:
            freezer.function(file.game.function.rpartition(":")[0], file.bot.files)
        game = make_game(file.game, freezer)
        bot, _ = tuned_bot(file, PlayerRegistry(game, freezer))
    except InputError as error:
        raise InputError(f"With the keys of [cheap] in {setup.source}: {error}") from None
    if game.seats != setup.game.seats:
        raise InputError("[cheap.game] must have the same numbers of players as [game].")
    if bot.items != setup.bot.items:
        raise InputError("[cheap.bot] must have the same parameters and defaults as [bot].")
    return replace(setup, game=game, bot=bot, file=file)


def describe_limit(setup: Setup, players: Sequence[Player], side: str = "real") -> str:
    """Name the limit at which these players play: the game's own, and what [cheap] would change.

    A value that is no quantity may be long or secret, so it is only called the one of this `side`.
    """
    recipes = [json.loads(player.bot.code.recipe) for player in players if player.bot.code]
    bots = [recipe["table"] for recipe in recipes if "table" in recipe]
    game_keys, bot_keys = _cheap_keys(setup.file)
    parts = [setup.game.describe_limit(players)]
    for keys, tables in ((game_keys, [setup.file.game.model_dump()]), (bot_keys, bots)):
        for table in tables:
            parts += _settings(keys, table, side)
    return ", ".join(filter(None, dict.fromkeys(parts)))


def _settings(keys: Keys, table: Keys, side: str) -> Iterator[str]:
    """Describe the table's values for these keys."""
    for key in keys:
        if key in NAMED_ELSEWHERE:
            continue
        if isinstance(keys[key], dict):
            yield from _settings(keys[key], table.get(key, {}), side)
        elif (value := table.get(key)) is None:
            yield f"the default {key}"
        elif isinstance(value, int | float | str) and _QUANTITY.fullmatch(format_value(value)):
            yield f"{key} = {format_value(value)}"
        else:
            yield f"the {side} {key}"


def _cheap_keys(file: StudyFile) -> tuple[Keys, Keys]:
    cheap = file.cheap.model_dump(exclude_unset=True)
    return cheap.get("game", {}), cheap.get("bot", {})


def _cheap_file(file: StudyFile) -> StudyFile:
    """Return the file with the keys of [cheap] in their places. A new limit replaces the old."""
    game_keys, bot_keys = _cheap_keys(file)
    game, bot = (table.model_dump(exclude_unset=True) for table in (file.game, file.bot))
    if GAME_KINDS.keys() & game_keys.keys() - game.keys():  # It is another kind of game.
        if set(file.search.opponents) - {"self"}:
            raise InputError("another kind of game cannot seat the opponents of [search].")
        game = {"players": file.game.players}
        if "function" in game_keys:  # It gets the bot's values, and starts no program.
            bot = {}
    limit = (game_keys.get("chess") or {}).keys() & LIMIT_KEYS
    if limit and "chess" in game:
        gone = LIMIT_KEYS if limit & {"tc", "movetime"} else (*LIMIT_KEYS, "margin")
        game["chess"] = {key: value for key, value in game["chess"].items() if key not in gone}
    if limit or "limits" in bot_keys:
        bot.pop("limits", None)
    tables = {
        "game": parse_table(GameTable, _merged(game, game_keys), "game"),
        "bot": parse_table(BotTable, _merged(bot, bot_keys), "bot"),
    }
    return file.model_copy(update=tables)


def _merged(table: Mapping[str, Any], keys: Mapping[str, Any]) -> Keys:
    """Return the table with these keys. A table within it keeps its other keys."""
    merged = dict(table)
    for key, value in keys.items():
        is_nested = isinstance(value, dict) and isinstance(table.get(key), dict)
        merged[key] = _merged(table[key], value) if is_nested else value
    return merged
