"""Bringing a database of an earlier format up to date, and reading one without changing it."""

import sqlite3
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
        connection.execute("UPDATE tuner_meta SET value = ? WHERE key = 'format'", (str(FORMAT),))


def add_stand_ins(connection: sqlite3.Connection, found: int) -> None:
    """Give a reader an empty temporary table for each one that format `found` lacks.

    So every query works on every format, and reading never writes to the file.
    """
    for statement in chain(*STEPS[found:]):
        if statement.startswith("CREATE TABLE"):
            connection.execute(statement.replace("CREATE", "CREATE TEMP", 1))
