"""Named players, and the PLAYER syntax: `gravity:falloff=3`, `file.py:NAME`, `exec:COMMAND`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from tuner.core.errors import InputError, unknown
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.external.snapshots.copies import original_paths_in_errors
from tuner.games import REGISTRY
from tuner.study.config.freezing import Freezer, Place

if TYPE_CHECKING:
    from tuner.external.kaggle.game import KaggleGame
    from tuner.games.builtin import BuiltinGame

RESERVED_NAMES = ("exec", "bot")
"""Names that [players] may not use, since the PLAYER syntax gives them a meaning."""
_AGENT_HINT = 'Name it in the study file: [players.rival], then source = "rival.py".'
_PLUGIN = re.compile(r"(?P<file>.+?\.py):(?P<name>\w+)(?::(?P<values>.*))?", re.DOTALL)


class PlayerRegistry:
    """The players that a set-up knows by name, and the parser of PLAYER texts."""

    def __init__(self, game: Game, freezer: Freezer) -> None:
        self.game = game
        self.freezer = freezer
        self.folder = freezer.folder
        self.builtin_game = _as_builtin(game)
        self.declared: dict[str, Player] = {}
        """The tuned bot, and the study file's [players]."""
        self.is_kaggle = game.name.startswith("kaggle-") and "kaggle" in game.identity()
        self.built_in: dict[str, Player] = {}
        """A built-in game's strategies and presets, or a Kaggle environment's agents."""
        if self.is_kaggle:
            self.built_in = {agent.name: agent for agent in cast("KaggleGame", game).built_in}
        if builtin := self.builtin_game:
            players = [*(strategy.player() for strategy in builtin.strategies), *builtin.presets]
            self.built_in = {player.name: player for player in players}

    def parse(self, text: str, folder: Path | None = None) -> Player:
        """Parse any PLAYER but `@NAME` into a player named `text`.

        Its paths start at `folder`, by default the study file's.
        """
        folder = folder or self.folder
        if text.startswith("exec:"):
            self.check_takes_programs()
            command = text.removeprefix("exec:")
            return replace(self.command(command, self.freezer.command(command, folder)), name=text)
        if plugin := _PLUGIN.fullmatch(text):
            file, name, values = plugin.group("file", "name", "values")
            place = self.freezer.strategy(file, folder)
            base = self.plugin(file, name, place)
        else:
            name, _, values = text.partition(":")
            base = self._named(name.strip())
        return replace(base.with_values(_parse_values(values or "", text)), name=text)

    def check_takes_programs(self) -> None:
        """Raise an `InputError` unless an external program can play this game."""
        builtin = self.builtin_game
        if self.is_kaggle:
            raise InputError(f"Kaggle's agents are Python files, not commands. {_AGENT_HINT}")
        if not (builtin.hosts_programs if builtin else self.game.workers == "threads"):
            raise InputError(
                f"{self.game.name} has no protocol over which a program could play. "
                "Use a strategy, or a study file with a referee."
            )

    def _named(self, name: str) -> Player:
        players = self.built_in | self.declared
        if name.endswith(".py") and self.is_kaggle:
            raise InputError(f"{name} is a file, not a player. {_AGENT_HINT}")
        if name.endswith(".py"):
            raise InputError(f"Name the strategy in the file too, as in {name}:NAME.")
        if name not in players:
            kind = "strategy" if self.builtin_game else "player"
            raise unknown(kind, name, players, f"for {self.game.name}")
        return players[name]

    def command(self, text: str, place: Place) -> Player:
        """Make the player of `exec:text` from its frozen code."""
        from tuner.external.bots.commands import plain_command

        self.check_takes_programs()
        bot = replace(plain_command(place.command(text), place.folder), name=f"exec:{text}")
        return place.mark(bot.player(), {"exec": text})

    def plugin(self, file: str, name: str, place: Place) -> Player:
        """Load a user's compiled strategy from its frozen Python file."""
        path = place.folder / place.path(file)
        if self.builtin_game is None:
            raise InputError(f"{path.name}:{name} is a strategy, which only a built-in game takes.")
        from tuner.games.compiled.strategy import load_strategy

        with original_paths_in_errors():
            strategy = load_strategy(path, name)
        if strategy.game != self.game.name:
            raise InputError(f"{name} is a strategy for {strategy.game}, not {self.game.name}.")
        return place.mark(strategy.player(), {"file": file, "strategy": name})


def _as_builtin(game: Game) -> "BuiltinGame | None":
    """Return the game if it is built in. Testing its name first spares others Numba's import."""
    if game.name not in REGISTRY:
        return None
    from tuner.games.builtin import BuiltinGame

    return game if isinstance(game, BuiltinGame) else None


def _parse_values(text: str, player: str) -> dict[str, str]:
    """Parse `NAME=VALUE,...`. `player` is the whole text, for error messages."""
    values: dict[str, str] = {}
    for item in filter(None, map(str.strip, text.split(","))):
        name, equals, value = map(str.strip, item.partition("="))
        if not equals:
            hint = " Write decimals with a point, as in 2.5." if item.isdigit() else ""
            raise InputError(f"In {player!r}, {item!r} is not NAME=VALUE.{hint}")
        if name in values:
            raise InputError(f"{player!r} sets {name} twice.")
        values[name] = value
    return values
