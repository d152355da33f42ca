"""Named players, and PLAYER texts: `gravity:falloff=3`, `git:REV`, `exec:COMMAND` and so on."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tuner.core.errors import InputError, unknown
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.project.checkout import original_paths_in_errors
from tuner.study.config.freezing import Freezer, Place

RESERVED_NAMES = ("exec", "bot")
"""Names that [players] may not use, since the PLAYER syntax gives them a meaning."""
_PLUGIN = re.compile(r"(?P<file>.+?\.py):(?P<name>\w+)(?::(?P<values>.*))?", re.DOTALL)


class PlayerRegistry:
    """The players that a set-up knows by name, and the parser of PLAYER texts."""

    def __init__(self, game: Game, freezer: Freezer) -> None:
        self.game = game
        self.freezer = freezer
        self.folder = freezer.folder
        self.declared: dict[str, Player] = {}
        """The tuned bot, and the study file's [players]."""
        self.built_in = {player.name: player for player in game.built_in}
        """The game's own players: strategies and presets, or a Kaggle environment's agents."""
        self.bot_at_revision: Callable[[str], Player] | None = None
        """Makes the tuned bot as a git revision has it. It is set once today's is made."""

    def parse(self, text: str, folder: Path | None = None) -> Player:
        """Parse any PLAYER but `@NAME` into a player named `text`.

        Its paths start at `folder`, by default the study file's.
        """
        folder = folder or self.folder
        if text.startswith("exec:"):
            self._check_hosts_programs()
            command = text.removeprefix("exec:")
            return replace(self.command(command, self.freezer.command(command, folder)), name=text)
        if text.startswith("git:") and self.bot_at_revision and "git" not in self.declared:
            revision, _, values = text.removeprefix("git:").partition(":")
            try:
                with original_paths_in_errors():
                    base = self.bot_at_revision(revision)
            except InputError as error:
                raise InputError(f"git:{revision} cannot play: {error}") from None
        elif plugin := _PLUGIN.fullmatch(text):
            file, name, values = plugin.group("file", "name", "values")
            place = self.freezer.strategy(file, folder)
            base = self.plugin(file, name, place)
        else:
            name, _, values = text.partition(":")
            base = self._named(name.strip())
        return replace(base.with_values(_parse_values(values or "", text)), name=text)

    def _check_hosts_programs(self) -> None:
        if not self.game.hosts_programs:
            raise self.game.refusal_of_programs()

    def _named(self, name: str) -> Player:
        players = self.built_in | self.declared
        if name.endswith(".py") and self.game.strategies:
            raise InputError(f"Name the strategy in the file too, as in {name}:NAME.")
        if name.endswith(".py"):
            raise InputError(f"{name} is a file, not a player. {self.game.player_advice}")
        if name not in players:
            kind = "strategy" if self.game.strategies else "player"
            raise unknown(kind, name, players, f"for {self.game.name}")
        return players[name]

    def command(self, text: str, place: Place) -> Player:
        """Make the player of `exec:text` from its frozen code."""
        from tuner.external.bots.commands import plain_command

        self._check_hosts_programs()
        bot = plain_command(text, place.folder, place.copy)
        return place.mark(bot.player(), {"exec": text})

    def plugin(self, file: str, name: str, place: Place) -> Player:
        """Load a user's compiled strategy from its frozen Python file."""
        path = place.folder / place.path(file)
        if not self.game.strategies:
            raise InputError(f"{path.name}:{name} is a strategy, which only a built-in game takes.")
        from tuner.games.compiled.strategy import load_strategy

        with original_paths_in_errors():
            strategy = load_strategy(path, name)
        if strategy.game != self.game.name:
            raise InputError(f"{name} is a strategy for {strategy.game}, not {self.game.name}.")
        return place.mark(strategy.player(), {"file": file, "strategy": name})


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
