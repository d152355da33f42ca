"""Players as UCI engines: how each is started, and the check of its options."""

import shutil

from tuner.core.errors import InputError
from tuner.core.params import Param, Value
from tuner.core.players import Player
from tuner.external.bots.commands import Command, check_program, launch
from tuner.external.bots.scripts import shareable_command
from tuner.external.chess.engine import Engine
from tuner.external.chess.options import Option, find_option
from tuner.external.process.bot_process import BotFault
from tuner.external.process.tree import Launch

GAMES_FOLDER = "/usr/games"
"""Where Debian and Ubuntu install engines. It is often not on the PATH."""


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


def check_engine(player: Player, timeout: float) -> None:
    """Start the engine once. Raise InputError unless it speaks UCI and takes all its values."""
    if not _in_games_folder(launch(player)):
        check_program(player)
    command = engine_launch(player)
    engine = Engine(command)
    try:
        engine.greet(timeout)
    except BotFault as fault:
        raise InputError(
            f"{player.name} does not answer as a UCI engine: it {fault.reason}.\n"
            f"Command: {shareable_command(command)}\n{engine.stderr_tail}".rstrip()
        ) from None
    finally:
        engine.close()
    params = {param.name: param for param in player.bot.params}
    assert isinstance(player.bot, Command)
    for name, value in option_values(player).items():
        option = find_option(engine.options, name, player.name)
        option.text(value, player.name)
        if name in player.bot.option_params:
            _check_range(params[name], option, player.name)


def _check_range(param: Param, option: Option, owner: str) -> None:
    """Refuse a parameter that a search could give a value which the option does not take."""
    if option.type in ("spin", "check") and param.kind == "float" and param.low < param.high:
        raise InputError(
            f"The option {option.name!r} of {owner} takes no fractions. "
            "Write its default, low and high without a decimal point."
        )
    for value in param.choices or map(param.coerce, (param.low, param.high)):
        option.text(value, owner)


def _in_games_folder(command: Launch) -> str | None:
    """Return the program's path in GAMES_FOLDER, if the PATH does not have it."""
    program = command.argv[0]
    if "/" in program or shutil.which(program, path=command.env.get("PATH")):
        return None
    return shutil.which(program, path=GAMES_FOLDER)
