"""Load a game's name or a study file into a game, the bot to tune and the named players."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.core.game import Game
from tuner.core.params import Param
from tuner.core.players import Bot, Player
from tuner.games import REGISTRY
from tuner.study.config.game_kinds import make_game
from tuner.study.config.players import RESERVED_NAMES, PlayerRegistry
from tuner.study.config.schema import BotTable, GameTable, SearchTable, StudyFile, parse_table
from tuner.study.config.space import ParamSet, merge_params
from tuner.study.config.toml_text import read_toml

Source = str | os.PathLike[str] | Mapping[str, Any]
"""A built-in game's name, the path of a study file, or a study file's tables."""


@dataclass(frozen=True)
class Setup:
    """The game, players and parameters that a source declares."""

    name: str
    """The default name of its runs."""
    source: str
    """The game's name or the study file's path, as a command line would give it."""
    game: Game
    bot: Player
    """The player that is tuned, at its defaults."""
    param_set: ParamSet
    registry: PlayerRegistry
    search: SearchTable
    marked_source: Path | None
    """The bot's source file, if it has one."""


def load_setup(source: Source) -> Setup:
    """Load and check a source. An `InputError` names the file and its first fault."""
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
    game = make_game(file.game, folder)
    registry = PlayerRegistry(game, folder)
    bot, param_set = _tuned_bot(file, registry)
    registry.declared[bot.name] = bot
    for player_name, table in file.players.items():
        if player_name in RESERVED_NAMES or player_name.startswith("@") or ":" in player_name:
            raise InputError(
                f"[players.{player_name}] needs another name: "
                "exec and bot are reserved, and so are a colon and a leading @."
            )
        player = _other_player(player_name, table, param_set.params, registry)
        registry.declared[player.name] = player
    marked = folder / file.bot.source if file.bot.source else None
    return Setup(name or game.name, source, game, bot, param_set, registry, file.search, marked)


def _tuned_bot(file: StudyFile, registry: PlayerRegistry) -> tuple[Player, ParamSet]:
    """Return the bot to tune, at its defaults, and its parameters."""
    table = file.bot
    if file.game.function is not None:
        if table.model_fields_set:
            raise InputError("A function game has no [bot]: the function gets each seat's values.")
        param_set = merge_params((), file.params, owner="bot", closed=False)
        return Bot("bot", param_set.params).player(), param_set
    if _is_program(table, "bot") or registry.builtin_game is None:
        marked, is_engine = _markers(table, registry), file.game.chess is not None
        param_set = merge_params(marked, file.params, owner="bot", closed=False, uci=is_engine)
        return _program("bot", table, param_set.params, registry), param_set
    base = registry.parse(table.strategy or registry.builtin_game.strategies[0].name)
    declared = tuple(replace(p, default=base.values[p.name]) for p in base.bot.params)
    param_set = merge_params(declared, file.params, owner=base.bot.name, closed=True)
    return base.bot.player({p.name: p.default for p in param_set.params}, "bot"), param_set


def _other_player(
    name: str, table: BotTable, params: tuple[Param, ...], registry: PlayerRegistry
) -> Player:
    """Build one of [players]. Placeholders take the [params] defaults, markers their own values."""
    if not _is_program(table, f"players.{name}"):
        if table.strategy is None:
            raise InputError(f"[players.{name}] needs a strategy, or a command to run.")
        return replace(registry.parse(table.strategy), name=name)
    from tuner.external.process.templates import placeholders

    found = placeholders([table.run or "", table.build or "", *table.env.values()])
    names = {placeholder.partition(":")[0] for placeholder in found}
    used = [p for p in params if p.name in names or "params_file" in names or table.params_file]
    marked = {param.name for param in _markers(table, registry)}
    return _program(name, table, tuple(p for p in used if p.name not in marked), registry)


def _is_program(table: BotTable, where: str) -> bool:
    """Whether the table describes a program. Refuses one that names a strategy too."""
    keys = sorted(table.model_fields_set - {"strategy"})
    if keys and table.strategy is not None:
        raise InputError(
            f"[{where}] takes a strategy or a program, but has strategy and {keys[0]}."
        )
    return bool(keys)


def _markers(table: BotTable, registry: PlayerRegistry) -> tuple[Param, ...]:
    """Return the parameters that `tune` comments declare in the table's source file."""
    if table.source is None:
        return ()
    from tuner.external.bots.markers import read_marked

    return read_marked(registry.folder / table.source).params


def _program(
    name: str, table: BotTable, params: tuple[Param, ...], registry: PlayerRegistry
) -> Player:
    from tuner.external.bots.commands import make_command

    registry.check_takes_programs()
    if table.run is None:
        where = "bot" if name == "bot" else f"players.{name}"
        raise InputError(f'[{where}] needs the command that starts it, such as run = "./bot".')
    options = table.model_dump(exclude={"strategy"})
    if registry.game.name != "chess" and options.pop("options"):
        raise InputError(f"{name} has options, which only a chess engine takes. Use env or run.")
    return make_command(name, folder=registry.folder, params=params, **options).player()
