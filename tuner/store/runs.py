"""The table of stored runs of every kind, saved versions included, and their notes."""

import json
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.engine.rows import to_json
from tuner.store.database import Database

COLUMNS = "id, uuid, name, kind, created, fingerprint, description"


@dataclass(frozen=True)
class Run:
    """One row of the table of runs, with access to its notes."""

    database: Database
    id: int
    uuid: str
    name: str
    kind: str
    created: str
    fingerprint: dict[str, Any]
    """What must stay the same for the run to go on."""
    description: dict[str, Any]
    """The run's request and set-up as JSON. `study.runs.records` reads it and the notes."""

    def notes(self, topic: str) -> list[Any]:
        """Return the JSON notes on a topic, in order."""
        query = "SELECT content FROM tuner_notes WHERE run = ? AND topic = ? ORDER BY number"
        return [json.loads(content) for (content,) in self.database.rows(query, self.id, topic)]

    def count_notes(self, topic: str) -> int:
        query = "SELECT count(*) FROM tuner_notes WHERE run = ? AND topic = ?"
        return int(self.database.value(query, self.id, topic))

    def is_finished(self) -> bool:
        """Return whether every stage has its conclusion."""
        return self.count_notes("conclusion") == self.count_notes("stage")

    def is_concluded(self, stage: int) -> bool:
        """Return whether the stage of this number has its conclusion."""
        return stage < self.count_notes("conclusion")

    def set_note(self, topic: str, number: int, content: object) -> None:
        """Add a note, or replace the one with this topic and number."""
        statement = "REPLACE INTO tuner_notes VALUES (?, ?, ?, ?)"
        self.database.execute(statement, self.id, topic, number, to_json(content))

    def set_game_key(self, key: str, value: object) -> None:
        """Store one key of the game's part of the fingerprint."""
        change = "json_set(fingerprint, '$.game.' || ?, json(?))"
        statement = f"UPDATE tuner_runs SET fingerprint = {change} WHERE id = ?"
        self.database.execute(statement, key, to_json(value), self.id)

    def delete_notes(self, topic: str, first: int = 0) -> None:
        statement = "DELETE FROM tuner_notes WHERE run = ? AND topic = ? AND number >= ?"
        self.database.execute(statement, self.id, topic, first)

    def delete(self) -> None:
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM tuner_runs WHERE id = ?", (self.id,))
            in_use = "SELECT tags FROM tuner_blocks WHERE tags IS NOT NULL"
            connection.execute(f"DELETE FROM tuner_tags WHERE id NOT IN ({in_use})")


def all_runs(database: Database, kind: str | None = None) -> list[Run]:
    """Return the runs, or those of one kind, the oldest first."""
    return _select(database, "WHERE kind = coalesce(?, kind) ORDER BY id", kind)


def milestones(database: Database) -> object:
    """Return a value that changes when a run or a version comes or goes, or a stage ends."""
    query = """SELECT count(*), max(id), sum((SELECT count(*) FROM tuner_notes
        WHERE run = id AND topic = 'conclusion')) FROM tuner_runs"""
    with database.reading() as has_tables:
        return tuple(database.rows(query)) if has_tables else ()


def find_run(database: Database, name: str) -> Run | None:
    return next(iter(_select(database, "WHERE name = ?", name)), None)


def run_with_id(database: Database, run_id: int) -> Run:
    """Return the run that a row of another table refers to."""
    return _select(database, "WHERE id = ?", run_id)[0]


def get_run(database: Database, name: str) -> Run:
    """Return the run of this name, or raise an `InputError` that suggests another."""
    if run := find_run(database, name):
        return run
    if names := [other.name for other in all_runs(database)]:
        raise unknown("run", name, names, f"in {database.label}")
    raise InputError(
        f"There is no run {name!r}: {database.label} holds none. Is --db the right file?"
    )


def next_name(database: Database, kind: str) -> str:
    """Take the next name `KIND-N`. It is never given out again, to any process."""
    key = f"last {kind}"
    with database.transaction():
        number = int(database.value("SELECT value FROM tuner_meta WHERE key = ?", key) or 0) + 1
        while find_run(database, f"{kind}-{number}"):
            number += 1
        database.execute("REPLACE INTO tuner_meta VALUES (?, ?)", key, str(number))
    return f"{kind}-{number}"


def create_run(
    database: Database, name: str, kind: str, fingerprint: object, description: object
) -> Run:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    row = (uuid.uuid4().hex, name, kind, created, to_json(fingerprint), to_json(description))
    database.execute(f"INSERT INTO tuner_runs ({COLUMNS}) VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
    return get_run(database, name)


def _select(database: Database, clause: str, *arguments: object) -> list[Run]:
    with database.reading() as has_tables:
        query = f"SELECT {COLUMNS} FROM tuner_runs {clause}"
        rows = database.rows(query, *arguments) if has_tables else ()
        return [Run(database, *row[:-2], *map(json.loads, row[-2:])) for row in rows]
