"""Fingerprints: what must stay the same for a stored run to resume, and how two differ."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from tuner.core.game import Game
from tuner.core.params import Param
from tuner.core.players import Player
from tuner.games import REGISTRY
from tuner.project.manifest import pin_of
from tuner.study.config.setup import Setup

MAX_CHANGES_LISTED = 8
PINNED = "pinned"
"""The key of the states of a referee's pinned files."""
LOG = "log"
"""The state of a file that its referee was seen to write."""
_ABSENT = object()


def of_game(game: Game) -> dict[str, Any]:
    """Return a game's identity, its numbers of seats, and the state of the files that it pins."""
    pinned = {name: pin_of(path).state for name, path in game.pinned.items() if path.exists()}
    return {**game.identity(), "players": game.seats} | ({PINNED: pinned} if pinned else {})


def of_player(player: Player) -> dict[str, Any]:
    """Return a player's identity and values.

    A built-in strategy's own defaults are left out, so that a release may add a parameter.
    """
    implied = {}
    if getattr(player.bot, "game", None) in REGISTRY:
        implied = {param.name: param.default for param in player.bot.params}
    values = {name: value for name, value in player.items if implied.get(name, _ABSENT) != value}
    return {**player.bot.identity(), "values": values}


def of_cheap(cheap: Setup) -> dict[str, Any]:
    """Return the keys for the game and the bot that a study's search plays in place of the real."""
    return {"cheap": {"game": cheap.game.identity(), "bot": of_player(cheap.bot)}}


def of_space(space: tuple[Param, ...]) -> dict[str, Any]:
    """Return each tuned parameter's range or choices."""
    return {
        p.name: {"choices": p.choices}
        if p.choices
        else {"low": p.low, "high": p.high, "log": p.log} | ({"step": p.step} if p.step else {})
        for p in space
    }


def changes(stored: Mapping[str, Any], current: Mapping[str, Any]) -> list[str]:
    """Describe each difference between two fingerprints in a line, up to MAX_CHANGES_LISTED."""
    found = list(_differences("", stored, json.loads(json.dumps(current))))
    if len(found) > MAX_CHANGES_LISTED:
        return [*found[:MAX_CHANGES_LISTED], f"and {len(found) - MAX_CHANGES_LISTED} more"]
    return found


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        if isinstance(old.get("referee"), str):
            old, new = _with_comparable_pins(old, new)
        for key in old | new:
            inner = f"{path}.{key}" if path else key
            yield from _differences(inner, old.get(key, _ABSENT), new.get(key, _ABSENT))
    elif ".env." in path and old != new:  # The values may be secrets.
        yield f"{path} has changed"
    elif old is _ABSENT:
        yield f"{path} was added" if isinstance(new, dict) else f"{path} is now set to {_text(new)}"
    elif new is _ABSENT:
        yield (
            f"{path} was removed" if isinstance(old, dict) else f"{path} is no longer {_text(old)}"
        )
    elif old != new:
        yield f"{path} was {_text(old)}, and is now {_text(new)}"


def _with_comparable_pins(
    old: dict[str, Any], new: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Keep only the files that the stored game pins, and that neither game has seen written."""
    then, now = old.get(PINNED, {}), new.get(PINNED, {})
    then = {name: state for name, state in then.items() if LOG not in (state, now.get(name))}
    return old | {PINNED: then}, new | {PINNED: {name: now[name] for name in then if name in now}}


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
