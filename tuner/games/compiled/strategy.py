"""Strategies: compiled plug-ins with their parameters, built in or from a user's file."""

import hashlib
import importlib
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from tuner.core.errors import InputError, unknown
from tuner.core.matches import Match
from tuner.core.params import declared_params
from tuner.core.players import Bot, Player
from tuner.games.compiled.kernels import kernel, with_signature
from tuner.games.compiled.packing import Numbers, pack


class NoParams(NamedTuple):
    """The declaration of a strategy without parameters."""


@dataclass(frozen=True)
class Strategy(Bot):
    game: str
    help: str
    author: str
    origin: str
    """The module that defines it, or the path of the user's file."""
    source_hash: str = ""
    """Of the user's file. Built-in strategies are covered by their game's version."""
    declaration: Any = field(default=NoParams, compare=False, repr=False)
    decide: Any = field(default=None, compare=False, repr=False)
    """The kernel, with the signature that its game asks for."""

    def identity(self) -> dict[str, Any]:
        return {"name": self.name} | ({"source": self.source_hash} if self.source_hash else {})

    def files(self) -> list[Path]:
        return [Path(self.origin)] if self.source_hash else []

    def __reduce__(self) -> tuple[Any, ...]:
        """Kernels do not travel: a worker loads the strategy from where it is defined."""
        if self.source_hash:
            return load_strategy, (Path(self.origin), self.name)
        return _import_strategy, (self.origin, self.name)


def declare_strategy(
    game: str, declaration: Any = NoParams, *, author: str = ""
) -> Callable[[Callable[..., Any]], Strategy]:
    """Turn a function into a strategy of that name. Its docstring's first line is its help."""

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
    """A strategy's kernel, compiled for the signature that its game calls it with."""
    if not isinstance(bot, Strategy) or bot.game != game:
        raise InputError(f"{bot.name} is no strategy for {game}. `tuner games {game}` lists them.")
    try:
        return with_signature(bot.decide, signature)
    except Exception as error:  # Not all are NumbaErrors: a misspelt name is an AttributeError.
        raise InputError(
            f"The strategy {bot.name} does not compile. It must take (view, values), return "
            f"nothing, and keep to the Python that Numba supports. Numba says:\n{error}"
        ) from None


def values_table(matches: Sequence[Match], width: int) -> tuple[Numbers, list[list[int]]]:
    """A row of values for each distinct player, and each match's rows by seat."""
    # By identity: hashing a player takes a good part of the time of a game.
    players = {id(player): player for match in matches for player in match.players}
    table = np.zeros((len(players), width))
    for row, player in zip(table, players.values(), strict=True):
        row[: len(player.items)] = packed_values(player)
    places = {key: place for place, key in enumerate(players)}
    return table, [[places[id(player)] for player in match.players] for match in matches]


@lru_cache(maxsize=256)
def packed_values(player: Player) -> Numbers:
    """A strategy player's values, as its kernel takes them. Shared: do not write to it."""
    assert isinstance(player.bot, Strategy)
    return pack(player.bot.declaration, player.values)


def load_strategy(path: Path, name: str) -> Strategy:
    """The strategy of that name in a user's Python file."""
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
    module = ModuleType(f"tuner_plugin_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        theirs = error.__traceback__ and error.__traceback__.tb_next
        details = "".join(traceback.format_exception(type(error), error, theirs)).rstrip()
        raise InputError(f"The strategy file {path} failed to load:\n{details}") from None
    return module


def _import_strategy(module: str, name: str) -> Strategy:
    strategy: Strategy = getattr(importlib.import_module(module), name)
    return strategy
