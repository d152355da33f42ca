"""The keys of a Kaggle study: the game that [game] describes, and the agent file of [bot]."""

from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.study.config.schema import BotTable, GameTable


def make_kaggle_game(table: GameTable, folder: Path) -> Game:
    from tuner.external.kaggle.game import KaggleGame

    limits = table.model_dump(include={"timeout", "turn_timeout"}, exclude_unset=True)
    seats = tuple(sorted(set(table.players)))
    return KaggleGame(table.kaggle or "", table.rules, seats=seats, **limits)


def agent_command(table: BotTable, where: str) -> str:
    """The `run` command of a Kaggle agent, which is only the path of its candidate's file."""
    if stray := sorted(table.model_fields_set & {"run", "build"}):
        raise InputError(
            f"{stray[0]} in [{where}] does not go with kaggle, which loads the source itself. "
            "Remove it."
        )
    if table.source is None:
        raise InputError(f'[{where}] needs the file of the agent, such as source = "main.py".')
    return "{source}"
