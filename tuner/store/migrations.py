"""Bringing a database of an earlier format up to date, and reading one without changing it."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import chain

from tuner.store.schema import FORMAT, STEPS


def migrate(connection: sqlite3.Connection, found: int) -> None:
    """Take the tables from format `found` to FORMAT. From 0, that creates them.

    It runs inside the caller's transaction, so a kill leaves either format whole.
    """
    assert connection.in_transaction
    if found < FORMAT:
        for statement in chain(*STEPS[found:]):
            connection.execute(statement)
        if found == 2:
            _fill_snapshot_uses(connection)
        connection.execute("UPDATE tuner_meta SET value = ? WHERE key = 'format'", (str(FORMAT),))


def add_stand_ins(connection: sqlite3.Connection, found: int) -> None:
    """Give a reader an empty temporary table for each one that format `found` lacks.

    So every query works on every format, and reading never writes to the file.
    """
    for statement in chain(*STEPS[found:]):
        if statement.startswith("CREATE TABLE"):
            connection.execute(statement.replace("CREATE", "CREATE TEMP", 1))


def _fill_snapshot_uses(connection: sqlite3.Connection) -> None:
    """Record which runs use which snapshots. Format 2 said so only within its JSON."""
    texts = connection.execute(
        "SELECT id, description FROM tuner_runs "
        "UNION ALL SELECT run, content FROM tuner_notes WHERE topic = 'entrants'"
    )
    uses = {(run, digest) for run, text in texts for digest in _snapshots_in(json.loads(text))}
    statement = (
        "INSERT INTO tuner_snapshot_uses SELECT ?, digest FROM tuner_snapshots WHERE digest = ?"
    )
    connection.executemany(statement, sorted(uses))


def _snapshots_in(data: object) -> Iterator[str]:
    """Yield each text that has the key `snapshot`, at any depth."""
    if isinstance(data, dict):
        if isinstance(digest := data.get("snapshot"), str):
            yield digest
        data = list(data.values())
    if isinstance(data, list):
        for item in data:
            yield from _snapshots_in(item)
