"""Players that may come from the database: `@NAME` is a version or a study."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError
from tuner.core.params import Value
from tuner.core.players import Player
from tuner.games import REGISTRY
from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs import fingerprint
from tuner.study.runs.frozen import load_player, shared_values
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.study_records import recommended_values

log = logging.getLogger(__name__)

SELF, POOL, LADDER = "self", "pool", "ladder"


def resolve_players(
    setup: Setup, texts: Sequence[str], database: Database, folder: Path | None = None
) -> tuple[Player, ...]:
    """Parse PLAYER texts. Their paths start at `folder`, by default the working directory."""
    if wrong := [text for text in texts if not isinstance(text, str)]:
        raise InputError(f'Give each player as a text, such as "@NAME", not {wrong[0]!r}.')
    return tuple(_resolve(setup, text, database, folder or Path.cwd()) for text in texts)


def _resolve(setup: Setup, text: str, database: Database, folder: Path) -> Player:
    if text in setup.recorded:
        return setup.recorded[text]()
    if text.startswith("@"):
        return stored_player(setup, text[1:], database)
    base, separator, name = text.partition(":@")
    if separator and base in setup.registry.declared | setup.registry.built_in:
        player = setup.registry.parse(base)
        values = stored_values(name, player, database)
        try:
            return player.with_values(values, text)
        except InputError as error:
            raise InputError(f"Today's {base} cannot take the values of @{name}: {error}") from None
    return setup.registry.parse(text, folder)


def is_group(setup: Setup, text: str) -> bool:
    """Whether an opponent is "self", "pool" or "ladder". A player of that name comes first."""
    return text in (SELF, POOL, LADDER) and text not in setup.registry.declared


def named_opponents(setup: Setup, database: Database) -> tuple[Player, ...]:
    """Return the players that `opponents` under [search] lists one by one."""
    texts = [text for text in setup.search.opponents if not is_group(setup, text)]
    return resolve_players(setup, texts, database, setup.registry.folder)


def stored_player(setup: Setup, name: str, database: Database) -> Player:
    """Return the player `@name`: a version's or a study's code, with its values."""
    with _version_or_study(database, name) as run:
        record = record_of(run)
        is_builtin = REGISTRY.keys() & {run.description["game"], setup.game.name}
        is_program = record is not None and "table" in record["recipe"]
        if is_builtin and not is_program and run.description["game"] != setup.game.name:
            raise _other_game(run, setup)
        if record is not None:
            if "table" in record["recipe"] and not record["snapshot"]:
                log.warning(f"@{name} froze no files, so it plays its values in today's code.")
            return load_player(record | {"name": f"@{name}"}, setup, database)
        player = _tuned_bot(run, setup)
        then, now = run.fingerprint["bot"], fingerprint.of_player(player)
        differences = fingerprint.changes(then | {"values": 0}, now | {"values": 0})
        if "function" in run.fingerprint["game"]:
            differences += fingerprint.changes(
                run.fingerprint["game"], fingerprint.of_game(setup.game)
            )
        if differences:
            log.warning(
                f"@{name} was stored without its code, so it plays its values in today's code, "
                f"which has changed: {'; '.join(differences)}."
            )
        return player.bot.player(_values_of(run), f"@{name}")


def stored_values(name: str, player: Player, database: Database) -> dict[str, Value]:
    """Return the values of a version or a study, for today's `player`."""
    with _version_or_study(database, name) as run:
        bot = _bot_name(run)
        if bot != player.bot.name and bot != "bot":
            raise InputError(f"@{name} tuned {bot}, not {player.bot.name}.")
        return shared_values(_values_of(run), player, f"@{name}")


def record_of(run: Run) -> dict[str, Any] | None:
    """Return the record of a version's or a study's player. None if stored without its code."""
    if run.kind == "version":
        return dict(run.description["player"])
    if run.kind != "study":
        raise InputError(f"{run.name!r} is a {run.kind}, not a study or a version.")
    frozen = run.description.get("frozen")
    return frozen and frozen["bot"] | {"values": _values_of(run)}


@contextmanager
def _version_or_study(database: Database, name: str) -> Iterator[Run]:
    with stored_run(database, name) as run:
        is_version = run.kind == "version"
    with stored_run(database, name, "version" if is_version else "study") as run:
        if not run.is_finished():
            log.warning(f"@{name} is unfinished: these are its best values so far.")
        yield run


def _values_of(run: Run) -> dict[str, Value]:
    if run.kind == "version":
        return dict(run.description["player"]["values"])
    return dict(run.description["defaults"] | recommended_values(run))


def _bot_name(run: Run) -> str:
    return str(run.description.get("player", run.description)["bot"])


def _tuned_bot(run: Run, setup: Setup) -> Player:
    """Find, among the set-up's players, the one whose bot the study tuned."""
    game, bot = run.description["game"], run.description["bot"]
    is_other_game = bool(setup.game.strategies) and game != setup.game.name
    candidates = () if is_other_game else (setup.bot, *setup.registry.built_in.values())
    for player in candidates:
        if player.bot.name == bot:
            return player
    raise _other_game(run, setup)


def _other_game(run: Run, setup: Setup) -> InputError:
    game, source = run.description["game"], run.description["source"]
    return InputError(
        f"@{run.name} tuned {_bot_name(run)} for {game}, which {setup.source} does not have. "
        f"Give its own source instead: {source}."
    )
