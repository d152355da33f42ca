"""Players by name, and the PLAYER syntax: `gravity:falloff=3`, `@study`, `exec:COMMAND`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tuner.core.errors import InputError, unknown
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.games import REGISTRY

if TYPE_CHECKING:
    from tuner.games.builtin import BuiltinGame

RESERVED = ("exec", "bot")
_PLUGIN = re.compile(r"(?P<file>.+?\.py):(?P<name>\w+)(?::(?P<values>.*))?", re.DOTALL)


class PlayerRegistry:
    def __init__(self, game: Game, folder: Path) -> None:
        self.game = game
        self.folder = folder
        self.builtin_game = _as_builtin(game)
        self.declared: dict[str, Player] = {}
        """The tuned bot, and the study file's [players]."""
        self.built_in: dict[str, Player] = {}
        """A built-in game's strategies and presets."""
        if self.builtin_game is not None:
            players = [
                *(s.player() for s in self.builtin_game.strategies),
                *self.builtin_game.presets,
            ]
            self.built_in = {player.name: player for player in players}

    def add(self, player: Player) -> None:
        self.declared[player.name] = player

    def parse(self, text: str, folder: Path) -> Player:
        """Any PLAYER but `@NAME`, named as it was written. Its paths are relative to `folder`."""
        if text.startswith("exec:"):
            from tuner.external.bots.commands import plain_command

            self.check_takes_programs()
            return plain_command(text.removeprefix("exec:"), folder).player(name=text)
        if plugin := _PLUGIN.fullmatch(text):
            base, values = self._plugin(folder / plugin["file"], plugin["name"]), plugin["values"]
        else:
            name, _, values = text.partition(":")
            base = self._named(name.strip())
        return replace(base.with_values(_parse_values(values or "", text)), name=text)

    def check_takes_programs(self) -> None:
        takes = (
            self.builtin_game.hosts_programs
            if self.builtin_game
            else self.game.workers == "threads"
        )
        if not takes:
            raise InputError(
                f"{self.game.name} has no protocol over which a program could play. "
                "Use a strategy, or a study file with a referee."
            )

    def _named(self, name: str) -> Player:
        players = self.built_in | self.declared
        if name.endswith(".py"):
            raise InputError(f"Name the strategy in the file too, as in {name}:NAME.")
        if name not in players:
            kind = "strategy" if self.builtin_game else "player"
            raise unknown(kind, name, players, f"for {self.game.name}")
        return players[name]

    def _plugin(self, path: Path, name: str) -> Player:
        if self.builtin_game is None:
            raise InputError(f"{path.name}:{name} is a strategy, which only a built-in game takes.")
        from tuner.games.compiled.strategy import load_strategy

        strategy = load_strategy(path, name)
        if strategy.game != self.game.name:
            raise InputError(f"{name} is a strategy for {strategy.game}, not {self.game.name}.")
        return strategy.player()


def _as_builtin(game: Game) -> "BuiltinGame | None":
    """Asks the registry first, which spares users' games the import of Numba."""
    if game.name not in REGISTRY:
        return None
    from tuner.games.builtin import BuiltinGame

    return game if isinstance(game, BuiltinGame) else None


def _parse_values(text: str, player: str) -> dict[str, str]:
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
