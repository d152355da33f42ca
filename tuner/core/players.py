"""Bots, and players: bots with values."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tuner.core.params import Param, Value, fill_values


@dataclass(frozen=True)
class Code:
    """Where the code of a user's bot comes from, and which state of it plays."""

    recipe: str
    """JSON from which the bot is made again, given its frozen files."""
    digest: str
    """A hash of the frozen files that the bot may use."""
    copy: Any = field(compare=False, repr=False)
    """The unpacked files, a `project.checkout.Checkout`. None with `files = []`."""


@dataclass(frozen=True)
class Bot:
    """A named program with parameters. Compiled strategies and users' commands extend it."""

    name: str
    params: tuple[Param, ...]
    code: Code | None = field(default=None, kw_only=True, repr=False)
    """None for a built-in strategy."""

    def identity(self) -> dict[str, Any]:
        """Return, as JSON, all but its values that decides its play. A change stops a resume."""
        return {"name": self.name}

    def names_in_id(self) -> Mapping[str, str]:
        """Return the names under which parameters go into `Player.id`, which must never change."""
        return {}

    @property
    def copy(self) -> Any:
        """Return the `project.checkout.Checkout` that its files come from, or None."""
        return self.code.copy if self.code else None

    def files(self) -> Sequence[Path]:
        """Return the user's files that a remote worker must see too, by their absolute paths."""
        return ()

    def player(self, values: Mapping[str, object] | None = None, name: str = "") -> "Player":
        """Return this bot with the given values, checked, and the defaults for the rest."""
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

    @property
    def id(self) -> str:
        """Return a hash of its code and its values, which is equal for equal players of any name.

        A built-in strategy's own defaults are left out, so that a release may add a parameter.
        """
        bot = self.bot
        implied = set() if bot.code else {(param.name, param.default) for param in bot.params}
        names = bot.names_in_id()
        values = {names.get(n, n): value for n, value in self.items if (n, value) not in implied}
        content = [bot.identity(), bot.code and bot.code.digest, values]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]

    def with_values(self, values: Mapping[str, object], name: str = "") -> "Player":
        """Return a copy with these values changed, and with a new name if one is given."""
        return self.bot.player({**self.values, **values}, name or self.name)
