"""Versions: a bot's frozen code and values under a name. Each is a row among the runs."""

import logging
from dataclasses import dataclass, field
from typing import Any

from tuner.core.errors import InputError
from tuner.core.params import Value
from tuner.store.database import Database
from tuner.store.runs import Run, all_runs, create_run, find_run
from tuner.study.config.setup import Setup
from tuner.study.runs.frozen import record_player, store_code
from tuner.study.runs.lifecycle import check_name

log = logging.getLogger(__name__)

KIND = "version"
MAX_NOTE = 10_000


@dataclass(frozen=True)
class SavedVersion:
    """One saved version."""

    name: str
    note: str
    created: str
    game: str
    source: str
    id: str
    """Its `Player.id`, which is equal for two versions with the same code and values."""
    files: int
    bytes: int
    values: dict[str, Value] = field(repr=False)
    _record: dict[str, Any] = field(repr=False)

    @property
    def record(self) -> dict[str, Any]:
        """What `load_player` takes. The player's name is `@NAME`."""
        return self._record


def save_version(setup: Setup, name: str, note: str, database: Database) -> None:
    """Store the set-up's bot as it is now. A name is never overwritten."""
    check_name(name)
    if not isinstance(note, str) or len(note) > MAX_NOTE:
        raise InputError(f"A version's note is a text of up to {MAX_NOTE:,} characters.")
    player = setup.bot.with_values({}, f"@{name}")
    code = player.bot.code
    if code and not code.copy:
        raise InputError("files = [] under [bot] freezes nothing, so there is nothing to save.")
    _check_free(database, name)
    description = {
        "source": setup.source,
        "game": setup.game.name,
        "note": note.encode(errors="replace").decode(),
        "files": len(code.copy.snapshot.files) if code else 0,
        "bytes": code.copy.snapshot.size if code else 0,
        "player": record_player(player),
    }
    with database.writing(name), database.transaction():
        _check_free(database, name)
        if twins := [own.name for own in list_versions(database) if own.id == player.id]:
            log.warning(f"{name} has the same code and values as {twins[-1]}.")
        store_code(database, [player])
        create_run(database, name, KIND, {}, description)


def list_versions(database: Database) -> list[SavedVersion]:
    """Return the versions, in the order in which they were saved."""
    with database.reading() as has_tables:
        runs = all_runs(database) if has_tables else []
    return [read_version(run) for run in runs if run.kind == KIND]


def read_version(run: Run) -> SavedVersion:
    about, record = run.description, run.description["player"]
    return SavedVersion(
        name=run.name,
        created=run.created,
        **{key: about[key] for key in ("note", "game", "source", "files", "bytes")},
        id=record["id"],
        values=record["values"],
        _record=record,
    )


def _check_free(database: Database, name: str) -> None:
    with database.reading() as has_tables:
        if has_tables and (run := find_run(database, name)):
            raise InputError(
                f"{name!r} already names a {run.kind}, and a name is never overwritten. "
                "Choose another, or remove that one with `tuner delete`."
            )
