"""Load a game's name or a study file into a game, the bot to tune and the named players."""

import json
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.core.game import Game
from tuner.core.params import Param, param_from_json
from tuner.core.players import Bot, Player
from tuner.games import REGISTRY
from tuner.project.checkout import original_paths_in_errors
from tuner.project.manifest import Manifest
from tuner.project.needs import Needs
from tuner.project.selection import take_manifest
from tuner.study.config.chess_table import player_limits, with_engine_ranges
from tuner.study.config.freezing import Freezer, Place
from tuner.study.config.game_kinds import make_game
from tuner.study.config.member_names import with_member_names
from tuner.study.config.players import RESERVED_NAMES, PlayerRegistry
from tuner.study.config.schema import BotTable, GameTable, SearchTable, StudyFile, parse_table
from tuner.study.config.space import ParamSet, merge_params
from tuner.study.config.toml_text import read_toml

log = logging.getLogger(__name__)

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
    file: StudyFile
    recorded: Mapping[str, Callable[[], Player]] = field(default_factory=dict)
    """For a run that resumes, what makes each of its players again, by its PLAYER text."""

    @property
    def freezer(self) -> Freezer:
        return self.registry.freezer


def load_setup(source: Source) -> Setup:
    """Load and check a source, and freeze its bots. An `InputError` names the file and a fault."""
    if isinstance(source, Mapping):
        return build_setup(parse_table(StudyFile, source), Path.cwd(), "", "STUDY_FILE")
    text = os.fspath(source)
    if text in REGISTRY:
        return build_setup(StudyFile(game=GameTable(name=text)), Path.cwd(), text, text)
    path = Path(os.path.expanduser(text))
    if not os.path.exists(path):
        if not path.suffix and len(path.parts) <= 1:
            raise unknown("game", text, [*REGISTRY, *map(str, Path().glob("*.toml"))])
        raise unknown("study file", text, map(str, path.parent.glob("*.toml")))
    content = read_toml(path)
    try:
        file = parse_table(StudyFile, content)
        return build_setup(file, path.resolve().parent, path.stem, text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@original_paths_in_errors()
def build_setup(
    file: StudyFile,
    folder: Path,
    name: str,
    source: str,
    stored: Mapping[str, Manifest] | None = None,
) -> Setup:
    """Make a study file's game and players. Those with a `stored` snapshot get that code."""
    freezer = Freezer(folder, stored, file.params)
    freezer.exclude([folder / Path(source).name])
    if file.game.function is not None:  # It holds the bots' code too, so it is frozen.
        freezer.function(file.game.function.rpartition(":")[0], file.bot.files)
    game = make_game(file.game, freezer)
    freezer.exclude(game.files())
    registry = PlayerRegistry(game, freezer)
    if file.bot.source is not None and file.game.function is None:
        file = with_member_names(file, freezer.program("bot", file.bot).sources(file.bot).project)
    bot, param_set = tuned_bot(file, registry)
    registry.declared[bot.name] = bot
    registry.bot_at_revision = cache(partial(_bot_at_revision, file.bot, bot, registry))
    for player_name, table in file.players.items():
        if player_name in RESERVED_NAMES or player_name.startswith("@") or ":" in player_name:
            raise InputError(
                f"[players.{player_name}] needs another name: "
                "exec and bot are reserved, and so are a colon and a leading @."
            )
        player = _other_player(player_name, table, param_set.params, registry)
        registry.declared[player.name] = player
    if stored is None and file.bot.source is not None:
        _name_unread_markers(bot, registry)
    param_set = param_set.constrained(file.search.constraints)
    return Setup(name or game.name, source, game, bot, param_set, registry, file.search, file)


def remake_bot(recipe: Mapping[str, Any], snapshot: Manifest | None, setup: Setup) -> Bot:
    """Make a bot again from its `Code.recipe` and its frozen files, for this set-up's game."""
    registry = setup.registry
    place = setup.freezer.unpack(snapshot) if snapshot else Place(registry.folder)
    if "table" in recipe:
        table = parse_table(BotTable, recipe["table"])
        params = tuple(map(param_from_json, recipe["params"]))
        return _program(recipe["name"], table, params, place, registry).bot
    if "exec" in recipe:
        return registry.command(recipe["exec"], place).bot
    if "file" in recipe:
        return registry.plugin(recipe["file"], recipe["strategy"], place).bot
    if recipe.get("built_in") not in registry.built_in:
        raise InputError("it was made for another game.")
    return registry.built_in[recipe["built_in"]].bot


def tuned_bot(file: StudyFile, registry: PlayerRegistry) -> tuple[Player, ParamSet]:
    """Return the bot to tune, at its defaults, and its parameters."""
    table = file.bot
    if file.game.function is not None:
        if table.model_fields_set - {"files"}:
            raise InputError(
                "A function game has no [bot], except for its files: "
                "the function gets each seat's values."
            )
        param_set = merge_params((), file.params, owner="bot", closed=False)
        place = registry.freezer.function(file.game.function.rpartition(":")[0])
        return place.mark(Bot("bot", param_set.params).player(), {"function": True}), param_set
    if _is_program(table, "bot") or not registry.game.strategies:
        place = registry.freezer.program("bot", table)
        marked, is_engine = _markers(table, place), registry.game.takes_options

        def program(entries: Mapping[str, Any]) -> tuple[Player, ParamSet]:
            param_set = merge_params(marked, entries, owner="bot", closed=False, uci=is_engine)
            return _program("bot", table, param_set.params, place, registry), param_set

        if not is_engine:
            return program(file.params)
        names = [param.name for param in marked]
        return program(with_engine_ranges(file, names, lambda entries: program(entries)[0]))
    base = registry.parse(table.strategy or registry.game.strategies[0].name)
    declared = tuple(replace(p, default=base.values[p.name]) for p in base.bot.params)
    param_set = merge_params(declared, file.params, owner=base.bot.name, closed=True)
    return base.bot.player({p.name: p.default for p in param_set.params}, "bot"), param_set


def _bot_at_revision(
    table: BotTable, today: Player, registry: PlayerRegistry, revision: str
) -> Player:
    """Return the bot as a git revision has it, with today's table and its own marked values."""
    code = today.bot.code
    if code is None:
        raise InputError("the bot is a built-in strategy, which has no files of yours.")
    if code.copy is None:
        raise InputError("with files = [] under [bot], the bot plays only in your own folder.")
    recipe = json.loads(code.recipe)
    if "function" in recipe:
        raise InputError("in a function game, today's function plays all seats.")
    if "file" in recipe:
        place = registry.freezer.revision(revision, code.copy, recipe["file"])
        return registry.plugin(recipe["file"], recipe["strategy"], place)
    place = registry.freezer.revision(revision, code.copy, table)
    markers = (*_markers(table, place), *_markers(table, Place(code.copy.folder, code.copy)))
    marked = {param.name for param in markers}
    params = tuple(param for param in today.bot.params if param.name not in marked)
    return _program("bot", table, params, place, registry)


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
    place = registry.freezer.program(f"players.{name}", table)
    marked = {param.name for param in _markers(table, place)}
    return _program(name, table, tuple(p for p in used if p.name not in marked), place, registry)


def _is_program(table: BotTable, where: str) -> bool:
    """Return whether the table describes a program. Refuses one that names a strategy too."""
    keys = sorted(table.model_fields_set - {"strategy"})
    if keys and table.strategy is not None:
        raise InputError(
            f"[{where}] takes a strategy or a program, but has strategy and {keys[0]}."
        )
    return bool(keys)


def _markers(table: BotTable, place: Place) -> tuple[Param, ...]:
    """Return the parameters that `tune` comments declare in the table's sources."""
    if table.source is None:
        return ()
    return place.sources(table).project.params


def _name_unread_markers(bot: Player, registry: PlayerRegistry) -> None:
    from tuner.external.bots.commands import Command
    from tuner.external.bots.unread_markers import unread_notice

    bots = [player.bot for player in registry.declared.values()]
    read = [one.spec.sources for one in bots if isinstance(one, Command) and one.spec.sources]
    assert isinstance(bot.bot, Command) and bot.bot.spec.sources
    manifest = registry.freezer.snapshots.get("bot") or take_manifest(Needs(registry.folder))
    if notice := unread_notice(bot.bot.spec.folder, manifest.files, bot.bot.spec.sources, read):
        log.warning(notice)


def _program(
    name: str, table: BotTable, params: tuple[Param, ...], place: Place, registry: PlayerRegistry
) -> Player:
    keys = table.model_dump(exclude={"strategy", "files"})
    keys |= {"folder": place.folder, "frozen": place.copy, "params": params}
    keys["limits"] = player_limits(table.limits, name)
    player = registry.game.make_bot(name, keys).player()
    written = table.model_dump(exclude_unset=True)
    return place.mark(player, {"name": name, "table": written, "params": [*map(asdict, params)]})
