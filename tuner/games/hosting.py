"""Users' programs in the seats of a built-in game."""

import shlex
from collections.abc import Iterable, Mapping

from tuner.core.matchups import Matchup
from tuner.core.params import format_value
from tuner.core.players import Player
from tuner.external.bots import folders, programs
from tuner.external.bots.commands import check_program
from tuner.external.bots.programs import is_program
from tuner.games.compiled.strategy import Strategy


def has_programs(matchup: Matchup) -> bool:
    return any(map(is_program, matchup.players))


def check_programs(players: Iterable[Player]) -> None:
    """Raise InputError if a player's program is missing, or its build fails."""
    folders.start_run()
    for player in filter(is_program, players):
        check_program(player)


class Programs(programs.Programs):
    """The programs of one matchup of a built-in game, whose failures `tuner watch` replays."""

    def __init__(self, game: str, matchup: Matchup) -> None:
        super().__init__(matchup, lambda commands, _: _watch_command(game, matchup, commands))


def _watch_command(game: str, matchup: Matchup, command_lines: Mapping[int, str]) -> str:
    """Return the command that plays this matchup again, under the game's default rules."""
    seats = [
        f"exec:sh -c {shlex.quote(command_lines[seat])}"
        if seat in command_lines
        else _player_argument(player)
        for seat, player in enumerate(matchup.players)
    ]
    return shlex.join(["tuner", "watch", game, *seats, "--seed", str(matchup.seed)])


def _player_argument(player: Player) -> str:
    """Return a strategy and its values as a command-line PLAYER that needs no study file."""
    bot = player.bot
    name = f"{bot.origin}:{bot.name}" if isinstance(bot, Strategy) and bot.files() else bot.name
    changed = [
        item
        for item, param in zip(player.items, bot.params, strict=True)
        if item[1] != param.default
    ]
    values = ",".join(f"{key}={format_value(value)}" for key, value in changed)
    return f"{name}:{values}" if values else name
