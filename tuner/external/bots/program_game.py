"""The base class of the games in which users' programs take the seats."""

from collections.abc import Mapping
from typing import Any

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.core.players import Bot
from tuner.external.process.tree import end_all


class ProgramGame(Game):
    """A game whose bots are commands. It makes them from their tables, and can end them."""

    hosts_programs = True
    player_advice = "Write exec:COMMAND, or declare it in the study file as [players.NAME]."

    def make_bot(self, name: str, table: Mapping[str, Any]) -> Bot:
        from tuner.external.bots.commands import make_command

        keys = dict(table)
        if keys["run"] is None:
            raise InputError(
                f'{table_heading(name)} needs the command that starts it, such as run = "./bot".'
            )
        for key in ("options", "limits"):
            if not self.takes_options and keys.pop(key, None):
                raise InputError(
                    f"{name} has {key}, which only a chess engine takes. Use env or run."
                )
        return make_command(name, **keys)

    def abort(self) -> None:
        if self.hosts_programs:
            end_all()


def table_heading(name: str) -> str:
    """Return the heading under which a study file describes the player of this name."""
    return "[bot]" if name == "bot" else f"[players.{name}]"
