"""Players that may come from the database: `@NAME` is what a stored study recommends."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.store.database import Database
from tuner.study.config.setup import Setup
from tuner.study.runs.lifecycle import stored_run
from tuner.study.tuning.records import Study, read_study

log = logging.getLogger(__name__)


def resolve_players(
    setup: Setup, texts: Sequence[str], database: Database, folder: Path | None = None
) -> tuple[Player, ...]:
    """Paths in the texts are relative to `folder`, by default the working directory."""
    if wrong := [text for text in texts if not isinstance(text, str)]:
        raise InputError(f'Give each player as a text, such as "@NAME", not {wrong[0]!r}.')
    return tuple(
        recommended_by(setup, text[1:], database)
        if text.startswith("@")
        else setup.registry.parse(text, folder or Path.cwd())
        for text in texts
    )


def resolve_opponents(setup: Setup, database: Database) -> tuple[Player, ...]:
    return resolve_players(setup, setup.search.opponents, database, setup.registry.folder)


def recommended_by(setup: Setup, name: str, database: Database) -> Player:
    with stored_run(database, name, "study") as run:
        study = read_study(run)
    if study.verdict is None:
        log.warning(f"@{name} is unfinished: these are its best values so far.")
    return _bot_of(study, setup).bot.player(study.defaults | study.params, f"@{name}")


def _bot_of(study: Study, setup: Setup) -> Player:
    is_other_game = setup.registry.builtin_game is not None and study.game != setup.game.name
    candidates = () if is_other_game else (setup.bot, *setup.registry.built_in.values())
    for player in candidates:
        if player.bot.name == study.bot:
            return player
    raise InputError(
        f"@{study.name} tuned {study.bot} for {study.game}, which {setup.source} does not have. "
        f"Give its own source instead: {study.source}."
    )
