"""The kinds of game that [game] can describe, and how each is made from that table."""

from collections.abc import Callable
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.core.params import MAX_SEATS
from tuner.games import game_class
from tuner.study.config.chess_table import make_chess_game
from tuner.study.config.freezing import Freezer
from tuner.study.config.schema import GameTable


class GameKind(NamedTuple):
    """One kind of game. The key of [game] that has its name chooses it."""

    make: Callable[[GameTable, Freezer], Game]
    """Makes the game from the table and the study's files. It imports the game's class late."""
    keys: set[str]
    """The other keys of [game] that go with it."""


def make_game(table: GameTable, freezer: Freezer) -> Game:
    """Make the game that [game] describes. Refuses keys that belong to another kind."""
    chosen = [name for name in GAME_KINDS if getattr(table, name) is not None]
    if len(chosen) != 1:
        *others, last = GAME_KINDS
        raise InputError(f"[game] takes exactly one of {', '.join(others)} and {last}.")
    name, kind = chosen[0], GAME_KINDS[chosen[0]]
    if stray := sorted(table.model_fields_set - kind.keys - {name}):
        raise InputError(f"{stray[0]} in [game] does not go with {name}. Remove it.")
    return kind.make(table, freezer)


def _seats(table: GameTable) -> tuple[int, ...]:
    """Return the numbers of seats for a game that is not built in. The default is two."""
    seats = table.seats or (2,)
    if seats[0] < 2 or seats[-1] > MAX_SEATS:
        raise InputError(f"players in [game] takes numbers from 2 to {MAX_SEATS}.")
    return seats


def _builtin_game(table: GameTable, freezer: Freezer) -> Game:
    return game_class(table.name or "")(table.seats, table.rules)


def _referee_game(table: GameTable, freezer: Freezer) -> Game:
    from tuner.external.referees.formats import RELAYED
    from tuner.external.referees.game import RefereeGame
    from tuner.external.referees.relayed_game import RelayedGame

    is_relayed = table.result == RELAYED
    unused = {"negative_is_failure", "bot_file"} if is_relayed else {"turn_timeout"}
    options = table.model_dump(include=GAME_KINDS["referee"].keys - unused - {"players"})
    make = RelayedGame if is_relayed else RefereeGame
    game = make(table.referee or "", folder=freezer.folder, seats=_seats(table), **options)
    if stray := sorted(table.model_fields_set & unused):
        raise InputError(
            f'{stray[0]} in [game] does not go with result = "{table.result}". Remove it.'
        )
    return game


def _function_game(table: GameTable, freezer: Freezer) -> Game:
    from tuner.external.functions.game import FunctionGame

    options = table.model_dump(include=GAME_KINDS["function"].keys - {"players"})
    target = table.function or ""
    frozen = freezer.function(target.rpartition(":")[0]).copy
    return FunctionGame(
        target, folder=freezer.folder, frozen=frozen, seats=_seats(table), **options
    )


def _kaggle_game(table: GameTable, freezer: Freezer) -> Game:
    from tuner.external.kaggle.game import KaggleGame

    limits = table.model_dump(include={"timeout", "turn_timeout"}, exclude_unset=True)
    return KaggleGame(table.kaggle or "", table.rules, seats=table.seats, **limits)


GAME_KINDS = {
    "name": GameKind(_builtin_game, {"players", "rules"}),
    "referee": GameKind(
        _referee_game,
        {
            "players",
            "result",
            "timeout",
            "turn_timeout",
            "negative_is_failure",
            "lower_is_better",
            "bot_file",
            "warm",
        },
    ),
    "function": GameKind(_function_game, {"players", "timeout", "lower_is_better"}),
    "chess": GameKind(make_chess_game, {"players", "timeout"}),
    "kaggle": GameKind(_kaggle_game, {"players", "rules", "timeout", "turn_timeout"}),
}
