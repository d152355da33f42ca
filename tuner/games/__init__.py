"""The built-in games. Adding one takes a folder and a line in the registry."""

import importlib
from typing import TYPE_CHECKING

from tuner.core.errors import unknown

if TYPE_CHECKING:
    from tuner.games.builtin import BuiltinGame

REGISTRY = {
    "greed": "tuner.games.greed.game:Greed",
    "rift": "tuner.games.rift.game:Rift",
    "halite2": "tuner.games.halite2.game:Halite2",
}


def game_class(name: str) -> "type[BuiltinGame]":
    """Import one game, and no other."""
    if name not in REGISTRY:
        raise unknown("game", name, REGISTRY)
    module, _, attribute = REGISTRY[name].partition(":")
    found: type[BuiltinGame] = getattr(importlib.import_module(module), attribute)
    return found
