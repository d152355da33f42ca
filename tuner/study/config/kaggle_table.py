"""The keys of a Kaggle study: the game that [game] describes, and the agent file of [bot]."""

import os
import shlex
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.study.config.schema import BotTable, GameTable


def make_kaggle_game(table: GameTable, folder: Path) -> Game:
    from tuner.external.kaggle.game import KaggleGame

    limits = table.model_dump(include={"timeout", "turn_timeout"}, exclude_unset=True)
    return KaggleGame(table.kaggle or "", table.rules, seats=table.seats, **limits)


def agent_command(table: BotTable, folder: Path, where: str) -> str:
    """The `run` command of a Kaggle agent, which is only the path of its candidate's file.

    Of several files, that is the topmost main.py, as in an archive that is submitted.
    """
    from tuner.external.bots.sources import listed_files, single_file

    if stray := sorted(table.model_fields_set & {"run", "build"}):
        raise InputError(
            f"{stray[0]} in [{where}] does not go with kaggle, which loads the source itself. "
            "Remove it."
        )
    if table.source is None:
        raise InputError(f'[{where}] needs the file of the agent, such as source = "main.py".')
    if single_file(folder, table.source):
        return "{source}"
    mains = [path for path in listed_files(folder, table.source) if path.name == "main.py"]
    depths = sorted(len(path.parts) for path in mains)
    if not mains or depths.count(depths[0]) > 1:
        raise InputError(
            f"source in [{where}] must hold exactly one topmost main.py, which is the agent. "
            "Or name the agent's file alone: what it imports counts too."
        )
    main = os.path.relpath(min(mains, key=lambda path: len(path.parts)), folder)
    return shlex.quote("{dir}/" + main.replace("{", "{{").replace("}", "}}"))
