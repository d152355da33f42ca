"""Players as Kaggle agents: which of a user's files is the agent, and whether it is Python."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.external.bots.commands import Command, launch
from tuner.external.bots.program_game import table_heading
from tuner.external.bots.sources import in_copy, listed_files, single_file
from tuner.external.functions.loader import user_traceback
from tuner.external.kaggle.local_modules import compiled


def agent_command(name: str, table: Mapping[str, Any]) -> str:
    """Return the `run` command of a Kaggle agent, which is only the path of its candidate's file.

    Of several files, that is the topmost main.py, as in an archive that is submitted.
    """
    where, folder, source = table_heading(name), table["folder"], table["source"]
    if stray := [key for key in ("build", "run") if table[key] is not None]:
        raise InputError(
            f"{stray[0]} in {where} does not go with kaggle, which loads the source itself. "
            "Remove it."
        )
    if source is None:
        raise InputError(f'{where} needs the file of the agent, such as source = "main.py".')
    if table["frozen"]:
        source = in_copy(source, table["frozen"])
    if single_file(folder, source):
        return "{source}"
    mains = [path for path in listed_files(folder, source) if path.name == "main.py"]
    depths = sorted(len(path.parts) for path in mains)
    if not mains or depths.count(depths[0]) > 1:
        raise InputError(
            f"source in {where} must hold exactly one topmost main.py, which is the agent. "
            "Or name the agent's file alone: what it imports counts too."
        )
    main = os.path.relpath(min(mains, key=lambda path: len(path.parts)), folder)
    return shlex.quote("{dir}/" + main.replace("{", "{{").replace("}", "}}"))


def check_agent(player: Player) -> None:
    """Raise InputError if a player's file is not Python. It does not run the file."""
    if isinstance(player.bot, Command):
        try:
            compiled(Path(launch(player).argv[0]))
        except (SyntaxError, ValueError, OSError) as error:
            raise InputError(f"{player.name} cannot be loaded:\n{user_traceback(error)}") from None
