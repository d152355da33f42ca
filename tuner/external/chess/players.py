"""Players as UCI engines: how each is started, and the check of its options."""

import re
import shutil
from collections.abc import Mapping

from tuner.core.errors import InputError
from tuner.core.params import SWITCH_WORDS, Param, Value, format_value
from tuner.core.players import Player
from tuner.external.bots.commands import Command, check_program, launch
from tuner.external.bots.scripts import shareable_command
from tuner.external.chess.engine import Engine
from tuner.external.chess.options import CHESS960, PONDER, Option, find_option
from tuner.external.process.bot_process import BotFault
from tuner.external.process.tree import Launch

GAMES_FOLDER = "/usr/games"
"""Where Debian and Ubuntu install engines. It is often not on the PATH."""
NOT_STRATEGY = re.compile(
    r"hash|.*threads|multipv|.*overhead|syzygy.*|uci_.*|nodestime|.*cache.*", re.IGNORECASE
)
"""The usual options that say what an engine may use, and not how it plays."""


def engine_launch(player: Player) -> Launch:
    """Return how to start a player's engine, built if need be. Raises BuildFailed."""
    command = launch(player)
    installed = _in_games_folder(command)
    return command._replace(argv=(installed, *command.argv[1:])) if installed else command


def option_values(player: Player) -> dict[str, Value]:
    """Return the UCI options to set: the fixed ones, then parameters with no other way in."""
    assert isinstance(player.bot, Command)
    values = player.values
    options, frozen = dict(player.bot.options), player.bot.spec.frozen
    if frozen:
        options |= {k: frozen.resolve(v) for k, v in options.items() if isinstance(v, str)}
    return options | {name: values[name] for name in player.bot.option_params}


def advertised_options(player: Player, timeout: float) -> dict[str, Option]:
    """Start the engine once, and return its options by folded name. Raises InputError."""
    if not _in_games_folder(launch(player)):
        check_program(player)
    command = engine_launch(player)
    engine = Engine(command)
    try:
        engine.greet(timeout)
    except BotFault as fault:
        raise InputError(
            f"{player.name} does not answer as a UCI engine: it {fault.reason}.\n"
            f"Command: {shareable_command(command)}\n{engine.last_words()}".rstrip()
        ) from None
    finally:
        engine.close()
    return engine.options


def spin_options(player: Player, timeout: float = 30) -> list[Param]:
    """Return the engine's `spin` options that could be tuned. Raises InputError."""
    params = []
    for option in advertised_options(player, timeout).values():
        entry = option.as_entry()
        has_range = entry.keys() >= {"low", "high"} and option.low < option.high
        if has_range and not NOT_STRATEGY.fullmatch(option.name):
            params.append(Param(option.name, entry["default"], entry["low"], entry["high"]))
    return params


def check_options(player: Player, options: Mapping[str, Option], *, chess960: bool) -> None:
    """Raise InputError unless the engine takes all the player's values, and can play the game."""
    if chess960 and CHESS960 not in options:
        raise InputError(f"{player.name} has no option UCI_Chess960, so it cannot play Chess960.")
    switches = {
        PONDER: (False, "tuner does not support pondering"),
        CHESS960: (chess960, "it follows chess960 in [game.chess]"),
    }
    for name, values in _possible_values(player, options).items():
        option = find_option(options, name, player.name)
        texts = [option.text(value, player.name) for value in values]
        if name.casefold() in switches:
            due, why = switches[name.casefold()]
            if any(SWITCH_WORDS.get(text) != due for text in texts):
                what = f"The option {option.name!r} of {player.name}"
                raise InputError(f"{what} must stay {format_value(due)}: {why}.")


def most_threads(player: Player, options: Mapping[str, Option]) -> int:
    """Return the most threads that the engine is told to use, or uses unless it is told."""
    if (option := options.get("threads")) is None or option.type != "spin":
        return 1
    given = {name.casefold(): values for name, values in _possible_values(player, options).items()}
    return max(1, *(int(float(count)) for count in given.get("threads", [option.default or 1])))


def _possible_values(player: Player, options: Mapping[str, Option]) -> dict[str, list[Value]]:
    """Return each option's value, and the ends or choices that a search could give it."""
    assert isinstance(player.bot, Command)
    possible = {name: [value] for name, value in option_values(player).items()}
    for param in player.bot.params:
        if param.name not in player.bot.option_params:
            continue
        option = find_option(options, param.name, player.name)
        is_whole = option.type in ("spin", "check") and not option.takes_fractions
        if is_whole and param.kind == "float" and param.low < param.high:
            raise InputError(
                f"The option {option.name!r} of {player.name} takes no fractions. "
                "Write its default, low and high without a decimal point."
            )
        possible[param.name] += param.choices or map(param.coerce, (param.low, param.high))
    return possible


def _in_games_folder(command: Launch) -> str | None:
    """Return the program's path in GAMES_FOLDER, if the PATH does not have it."""
    program = command.argv[0]
    if "/" in program or shutil.which(program, path=command.env.get("PATH")):
        return None
    return shutil.which(program, path=GAMES_FOLDER)
