"""Bots, and players: bots with values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuner.core.params import Param, Value, fill_values


@dataclass(frozen=True)
class Bot:
    """A named program with parameters. Compiled strategies and users' commands extend it."""

    name: str
    params: tuple[Param, ...]

    def identity(self) -> dict[str, Any]:
        """Return, as JSON, all but its values that decides its play. A change stops a resume."""
        return {"name": self.name}

    def files(self) -> Sequence[Path]:
        """The user's files that a remote worker must see too, by their absolute paths."""
        return ()

    def player(self, values: Mapping[str, object] | None = None, name: str = "") -> "Player":
        """This bot with the given values, checked, and the defaults for the rest."""
        filled = fill_values(self.params, values or {}, f"of {self.name}")
        return Player(name or self.name, self, tuple(filled.items()))


@dataclass(frozen=True)
class Player:
    """A bot with a value for every parameter. Frozen and picklable; made by `Bot.player`."""

    name: str
    bot: Bot
    items: tuple[tuple[str, Value], ...]

    @property
    def values(self) -> dict[str, Value]:
        return dict(self.items)

    def with_values(self, values: Mapping[str, object], name: str = "") -> "Player":
        """Return a copy with these values changed, and with a new name if one is given."""
        return self.bot.player({**self.values, **values}, name or self.name)
