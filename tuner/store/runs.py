"""Stored runs: studies, sweeps and leagues, with their notes."""

import json
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.store.database import Database

COLUMNS = "id, uuid, name, kind, created, fingerprint, description"


def to_json(content: object) -> str:
    return json.dumps(content, separators=(",", ":"), allow_nan=False)


@dataclass(frozen=True)
class Run:
    database: Database
    id: int
    uuid: str
    name: str
    kind: str
    created: str
    fingerprint: dict[str, Any]
    """What must stay the same for the run to go on."""
    description: dict[str, Any]
    """What it takes to read the run without its study file."""

    def notes(self, topic: str) -> list[Any]:
        query = "SELECT content FROM tuner_notes WHERE run = ? AND topic = ? ORDER BY number"
        return [json.loads(content) for (content,) in self.database.rows(query, self.id, topic)]

    def add_note(self, topic: str, number: int, content: object) -> None:
        with self.database.transaction() as connection:
            connection.execute(
                "INSERT INTO tuner_notes VALUES (?, ?, ?, ?)",
                (self.id, topic, number, to_json(content)),
            )

    def delete(self) -> None:
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM tuner_runs WHERE id = ?", (self.id,))
            in_use = "SELECT tags FROM tuner_blocks WHERE tags IS NOT NULL"
            connection.execute(f"DELETE FROM tuner_tags WHERE id NOT IN ({in_use})")


def all_runs(database: Database) -> list[Run]:
    rows = list(database.rows(f"SELECT {COLUMNS} FROM tuner_runs ORDER BY id"))
    return [_run(database, *row) for row in rows]


def find_run(database: Database, name: str) -> Run | None:
    rows = list(database.rows(f"SELECT {COLUMNS} FROM tuner_runs WHERE name = ?", name))
    return _run(database, *rows[0]) if rows else None


def get_run(database: Database, name: str, has_tables: bool = True) -> Run:
    if not has_tables:
        raise InputError(
            f"There is no run {name!r}: {database.label} holds none. Is --db the right file?"
        )
    run = find_run(database, name)
    if run is None:
        names = (other.name for other in all_runs(database))
        raise unknown("run", name, names, f"in {database.label}")
    return run


def create_run(
    database: Database, name: str, kind: str, fingerprint: object, description: object
) -> Run:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    with database.transaction() as connection:
        connection.execute(
            f"INSERT INTO tuner_runs ({COLUMNS}) VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (uuid.uuid4().hex, name, kind, created, to_json(fingerprint), to_json(description)),
        )
    return get_run(database, name)


def _run(database: Database, *row: Any) -> Run:
    number, identifier, name, kind, created, fingerprint, description = row
    return Run(
        database,
        number,
        identifier,
        name,
        kind,
        created,
        json.loads(fingerprint),
        json.loads(description),
    )
