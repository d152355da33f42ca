"""Frozen files in the database: each content once, compressed, and a manifest for each snapshot."""

import json
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

import zstandard

from tuner.core.errors import InputError
from tuner.project.digests import digest_of
from tuner.project.manifest import Manifest
from tuner.store.database import Database
from tuner.store.runs import Run, run_with_id

MAX_FILE_BYTES = 900_000_000
"""SQLite holds no value over 1 GB."""


def store_snapshots(run: Run, snapshots: Collection[Manifest]) -> None:
    """Store the snapshots that the database lacks, and keep them all for as long as this run.

    A manifest names each file by its row, which compresses far better than its hash.
    """
    database = run.database
    with database.transaction():
        for snapshot in snapshots:
            if database.value("SELECT 1 FROM tuner_snapshots WHERE digest = ?", snapshot.digest):
                continue
            files = {
                path: [_store_file(database, snapshot, path), *file[1:]]
                for path, file in snapshot.files.items()
            }
            manifest = json.dumps(snapshot.to_json() | {"files": files}, separators=(",", ":"))
            statement = "INSERT INTO tuner_snapshots VALUES (?, ?)"
            database.execute(statement, snapshot.digest, zstandard.compress(manifest.encode()))
            database.execute("INSERT INTO tuner_untried_snapshots VALUES (?)", snapshot.digest)
        keep_snapshots(run, (snapshot.digest for snapshot in snapshots))


def keep_snapshots(run: Run, digests: Iterable[str | None]) -> None:
    """Keep these stored snapshots for as long as this run is stored. None stands for no files."""
    statement = (
        "INSERT OR IGNORE INTO tuner_snapshot_uses "
        "SELECT ?, digest FROM tuner_snapshots WHERE digest = ?"
    )
    with run.database.transaction() as connection:
        connection.executemany(statement, [(run.id, digest) for digest in digests])


def is_tried(database: Database, digest: str) -> bool:
    """Return whether a snapshot is stored, and needs no game to show that it works."""
    query = """SELECT 1 FROM tuner_snapshots WHERE digest = ?
        AND NOT EXISTS (SELECT 1 FROM tuner_untried_snapshots WHERE snapshot = digest)"""
    with database.reading() as has_tables:
        return has_tables and bool(database.value(query, digest))


def mark_tried(database: Database, digests: Iterable[str]) -> None:
    """Note that these stored snapshots have played a game."""
    with database.transaction() as connection:
        statement = "DELETE FROM tuner_untried_snapshots WHERE snapshot = ?"
        connection.executemany(statement, [(digest,) for digest in digests])


def load_snapshot(database: Database, digest: str) -> Manifest:
    """Read a snapshot's manifest. Its contents are read when they are asked for."""
    with database.reading():
        packed = database.value("SELECT manifest FROM tuner_snapshots WHERE digest = ?", digest)
        manifest = json.loads(_unpacked(database, packed))
        rows = json.dumps([file[0] for file in manifest["files"].values()])
        query = "SELECT id, digest FROM tuner_files WHERE id IN (SELECT value FROM json_each(?))"
        digests = dict(database.rows(query, rows))
    files = {
        path: [digests.get(row, ""), *rest] for path, (row, *rest) in manifest["files"].items()
    }
    return Manifest.from_json(manifest | {"files": files}, partial(_content, database), digest)


def first_user(database: Database, digest: str) -> Run | None:
    """Return the oldest run that keeps a snapshot, which is mostly the one that stored it."""
    with database.reading():
        query = "SELECT min(run) FROM tuner_snapshot_uses WHERE snapshot = ?"
        run_id = database.value(query, digest)
        return None if run_id is None else run_with_id(database, run_id)


def remove_unused(database: Database) -> None:
    """Delete the snapshots that no run uses any more, and the files that only they held."""
    with database.transaction() as connection:
        unused = "digest NOT IN (SELECT snapshot FROM tuner_snapshot_uses)"
        if connection.execute(f"DELETE FROM tuner_snapshots WHERE {unused}").rowcount:
            used = {
                file[0]
                for (packed,) in database.rows("SELECT manifest FROM tuner_snapshots")
                for file in json.loads(_unpacked(database, packed))["files"].values()
            }
            statement = "DELETE FROM tuner_files WHERE id NOT IN (SELECT value FROM json_each(?))"
            connection.execute(statement, (json.dumps([*used]),))


def _store_file(database: Database, snapshot: Manifest, path: str) -> Any:
    """Return the row of a file's content, storing it if it is new."""
    digest = snapshot.files[path].digest
    if row := database.value("SELECT id FROM tuner_files WHERE digest = ?", digest):
        return row
    packed = zstandard.compress(snapshot.read(digest))
    if len(packed) > MAX_FILE_BYTES:
        raise InputError(
            f"{path} is too large to freeze: the limit is {MAX_FILE_BYTES // 10**6} MB a file, "
            "compressed. Leave it out of files under [bot], or write files = []."
        )
    return database.execute("INSERT INTO tuner_files VALUES (NULL, ?, ?)", digest, packed)


def _content(database: Database, digest: str) -> bytes:
    with database.reading():
        packed = database.value("SELECT content FROM tuner_files WHERE digest = ?", digest)
    content = _unpacked(database, packed)
    if digest_of(content) != digest:
        raise _damaged(database)
    return content


def _unpacked(database: Database, packed: bytes | None) -> bytes:
    try:
        return zstandard.decompress(packed or b"missing")
    except zstandard.ZstdError:
        raise _damaged(database) from None


def _damaged(database: Database) -> InputError:
    return InputError(f"Frozen files in {database.label} are damaged or missing. Restore a copy.")
