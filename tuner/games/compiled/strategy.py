"""Strategies: compiled plug-ins with their parameters, built in or from a user's file."""

import hashlib
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from tuner.core.errors import InputError, unknown
from tuner.core.matchups import Matchup
from tuner.core.params import declared_params
from tuner.core.players import Bot, Player
from tuner.external.functions.loader import run_as_module
from tuner.games.compiled.kernels import kernel, with_signature
from tuner.games.compiled.packing import Numbers, pack


class NoParams(NamedTuple):
    """The declaration of a strategy without parameters."""


@dataclass(frozen=True)
class Strategy(Bot):
    """A bot that is a compiled function, and plays inside a built-in game's loop."""

    game: str
    help: str
    author: str
    origin: str
    """The module that defines it, or the path of the user's file."""
    source_hash: str = ""
    """The hash of the user's file. Empty if built in: the game's version covers those."""
    declaration: Any = field(default=NoParams, compare=False, repr=False)
    """The NamedTuple that declares its parameters."""
    decide: Any = field(default=None, compare=False, repr=False)
    """The kernel, with the signature that its game asks for."""

    def identity(self) -> dict[str, Any]:
        return {"name": self.name} | ({"source": self.source_hash} if self.source_hash else {})

    def files(self) -> list[Path]:
        return [Path(self.origin)] if self.source_hash else []

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only where it is defined. A worker loads it from there, as kernels cannot move."""
        if self.source_hash:
            return load_strategy, (Path(self.origin), self.name)
        return _import_strategy, (self.origin, self.name)


def declare_strategy(
    game: str, declaration: Any = NoParams, *, author: str = ""
) -> Callable[[Callable[..., Any]], Strategy]:
    """Return a decorator that turns a function into a Strategy for this game.

    The strategy takes the function's name, and the first line of its docstring as help.
    """

    def decorate(function: Callable[..., Any]) -> Strategy:
        return Strategy(
            name=function.__name__,
            params=declared_params(declaration),
            game=game,
            help=(function.__doc__ or "").strip().partition("\n")[0],
            author=author,
            origin=function.__module__,
            declaration=declaration,
            decide=kernel(function),
        )

    return decorate


def kernel_of(bot: Bot, game: str, signature: Any) -> Any:
    """Return a strategy's kernel, compiled for the signature that its game calls it with."""
    if not isinstance(bot, Strategy) or bot.game != game:
        raise InputError(f"{bot.name} is no strategy for {game}. `tuner games {game}` lists them.")
    try:
        return with_signature(bot.decide, signature)
    except Exception as error:  # Not all are NumbaErrors: a misspelt name is an AttributeError.
        raise InputError(
            f"The strategy {bot.name} does not compile. It must take (view, values), return "
            f"nothing, and keep to the Python that Numba supports. Numba says:\n{error}"
        ) from None


def values_table(matchups: Sequence[Matchup], width: int) -> tuple[Numbers, list[list[int]]]:
    """Return a table with each distinct player's values, and each matchup's row numbers by seat."""
    # By identity: hashing a player takes a good part of the time of a game.
    players = {id(player): player for matchup in matchups for player in matchup.players}
    table = np.zeros((len(players), width))
    for row, player in zip(table, players.values(), strict=True):
        row[: len(player.items)] = packed_values(player)
    row_of = {key: index for index, key in enumerate(players)}
    return table, [[row_of[id(player)] for player in matchup.players] for matchup in matchups]


@lru_cache(maxsize=256)
def packed_values(player: Player) -> Numbers:
    """Return a strategy player's values, as its kernel takes them. Shared: do not write to it."""
    assert isinstance(player.bot, Strategy)
    return pack(player.bot.declaration, player.values)


def load_strategy(path: Path, name: str) -> Strategy:
    """Load the strategy of that name from a user's Python file."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the strategy file {path}: {error.strerror}.") from None
    module = _run_file(path.resolve(), source)
    found = {key: value for key, value in vars(module).items() if isinstance(value, Strategy)}
    if name not in found:
        raise unknown("strategy", name, found, f"in {path}")
    source_hash = hashlib.sha256(source).hexdigest()[:16]
    return replace(found[name], name=name, origin=str(path.resolve()), source_hash=source_hash)


@cache
def _run_file(path: Path, source: bytes) -> ModuleType:
    """Run a user's file once for each content.

    Its folder stays off `sys.path`, because a strategy's fingerprint covers this one file.
    """
    name = f"tuner_plugin_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    return run_as_module(path, name, source)


def _import_strategy(module: str, name: str) -> Strategy:
    strategy: Strategy = getattr(importlib.import_module(module), name)
    return strategy
