"""Players that may come from the database: `@NAME` is what a stored study recommends."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.params import Value
from tuner.core.players import Player
from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs.lifecycle import conclusion_of, is_finished, stored_run

log = logging.getLogger(__name__)


def resolve_players(
    setup: Setup, texts: Sequence[str], database: Database, folder: Path | None = None
) -> tuple[Player, ...]:
    """Parse PLAYER texts. Their paths start at `folder`, by default the working directory."""
    if wrong := [text for text in texts if not isinstance(text, str)]:
        raise InputError(f'Give each player as a text, such as "@NAME", not {wrong[0]!r}.')
    return tuple(
        recommended_by(setup, text[1:], database)
        if text.startswith("@")
        else setup.registry.parse(text, folder or Path.cwd())
        for text in texts
    )


def resolve_opponents(setup: Setup, database: Database) -> tuple[Player, ...]:
    """Return the players that `opponents` under [search] lists."""
    return resolve_players(setup, setup.search.opponents, database, setup.registry.folder)


def recommended_by(setup: Setup, name: str, database: Database) -> Player:
    """Return the player `@name`: today's bot, with the values that the study recommends."""
    with stored_run(database, name, "study") as run:
        if not is_finished(run):
            log.warning(f"@{name} is unfinished: these are its best values so far.")
        values = run.description["defaults"] | recommended_values(run)
    return _tuned_bot(run, setup).bot.player(values, f"@{name}")


def recommended_values(run: Run) -> dict[str, Value]:
    """Return a study's values for its tuned and fixed parameters: final, or the best so far."""
    about, conclusion = run.description, conclusion_of(run)
    names = (*(param["name"] for param in about["space"]), *about["fixed"])
    values = {name: about["defaults"][name] for name in names}
    if conclusion and not conclusion["params"]:  # Withdrawn.
        return values
    notes = [conclusion] if conclusion else run.notes("progress")
    return {**values, **run.fingerprint["from"], **(notes[-1]["params"] if notes else {})}


def _tuned_bot(run: Run, setup: Setup) -> Player:
    """Find, among the set-up's players, the one whose bot the study tuned."""
    game, bot, source = (run.description[key] for key in ("game", "bot", "source"))
    is_other_game = setup.registry.builtin_game is not None and game != setup.game.name
    candidates = () if is_other_game else (setup.bot, *setup.registry.built_in.values())
    for player in candidates:
        if player.bot.name == bot:
            return player
    raise InputError(
        f"@{run.name} tuned {bot} for {game}, which {setup.source} does not have. "
        f"Give its own source instead: {source}."
    )
