"""Frozen files in the database: each content once, compressed, and a manifest for each snapshot."""

import json
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any

import zstandard

from tuner.core.errors import InputError
from tuner.project.digests import digest_of
from tuner.project.manifest import File, Manifest, Pin
from tuner.store.database import Database
from tuner.store.runs import Run, run_with_id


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
    """Read a snapshot's manifest. Its contents are read when they are asked for.

    A file whose content was erased is pinned if the bot uses it, and else absent.
    """
    with database.reading():
        packed = database.value("SELECT manifest FROM tuner_snapshots WHERE digest = ?", digest)
        return _manifest(database, json.loads(_unpacked(database, packed)), digest)


def all_snapshots(database: Database) -> list[Manifest]:
    """Read the manifest of every snapshot."""
    with database.reading() as has_tables:
        rows = database.rows("SELECT digest FROM tuner_snapshots") if has_tables else ()
        return [load_snapshot(database, digest) for (digest,) in rows]


def files_of_format_2(database: Database) -> Iterator[Manifest]:
    """Yield the snapshots that format 2 stored, each with the files that no earlier one had."""
    seen: set[tuple[str, int]] = set()
    query = "SELECT digest, manifest FROM tuner_snapshots ORDER BY rowid"
    with database.reading() as has_tables:
        if not has_tables:
            return
        for digest, packed in database.rows(query):
            if b'"live":{' in (text := _unpacked(database, packed)):
                stored = json.loads(text)
                new = {p: file for p, file in stored["files"].items() if (p, file[0]) not in seen}
                seen.update((path, file[0]) for path, file in new.items())
                yield _manifest(database, stored | {"files": new}, digest)


def first_user(database: Database, digest: str) -> Run | None:
    """Return the oldest run that keeps a snapshot, which is mostly the one that stored it."""
    with database.reading():
        query = "SELECT min(run) FROM tuner_snapshot_uses WHERE snapshot = ?"
        unmigrated = "SELECT min(id) FROM tuner_runs WHERE instr(description, ?)"
        run_id = database.value(query, digest) or database.value(unmigrated, digest)
        return None if run_id is None else run_with_id(database, run_id)


def sharers_of(run: Run) -> list[str]:
    """Return the names of the other runs and versions that keep any snapshot of this run."""
    query = """SELECT name FROM tuner_runs WHERE id != ?1 AND id IN (
        SELECT other.run FROM tuner_snapshot_uses AS this
        JOIN tuner_snapshot_uses AS other USING (snapshot) WHERE this.run = ?1) ORDER BY id"""
    return [name for (name,) in run.database.rows(query, run.id)]


def remove_unused(database: Database) -> list[Manifest]:
    """Delete the snapshots that no run keeps, and the files that only they held. Returns them."""
    with database.transaction() as connection:
        unused = (
            "FROM tuner_snapshots WHERE digest NOT IN (SELECT snapshot FROM tuner_snapshot_uses)"
        )
        digests = [digest for (digest,) in database.rows(f"SELECT digest {unused}")]
        removed = [load_snapshot(database, digest) for digest in digests]
        if connection.execute(f"DELETE {unused}").rowcount:
            used = {
                file[0]
                for (packed,) in database.rows("SELECT manifest FROM tuner_snapshots")
                for file in json.loads(_unpacked(database, packed))["files"].values()
            }
            statement = "DELETE FROM tuner_files WHERE id NOT IN (SELECT value FROM json_each(?))"
            connection.execute(statement, (json.dumps([*used]),))
    return removed


def erase_contents(database: Database, digests: Iterable[str]) -> None:
    """Empty the stored files that have these digests. Their rows stay, as manifests name them."""
    with database.transaction() as connection:
        statement = "UPDATE tuner_files SET content = x'' WHERE digest = ?"
        connection.executemany(statement, [(digest,) for digest in digests])


def _manifest(database: Database, stored: dict[str, Any], digest: str) -> Manifest:
    """Return the manifest for its stored JSON, in which each file names its row."""
    rows = json.dumps([file[0] for file in stored["files"].values()])
    query = """SELECT id, digest, length(content) FROM tuner_files
        WHERE id IN (SELECT value FROM json_each(?))"""
    contents = {row: rest for row, *rest in database.rows(query, rows)}
    files, pins = {}, stored.get("pins", {})
    for path, (row, *rest) in stored["files"].items():
        if row not in contents:
            raise _damaged(database)
        content_digest, length = contents[row]
        file = File(content_digest, *rest)
        if length:
            files[path] = file
        elif file.counts or file.role == "used":
            pins[path] = Pin(file.size, file.time, file.digest, file.executable, file.counts)
    whole = stored | {"files": files, "pins": pins}
    return Manifest.from_json(whole, partial(_content, database), digest)


def _store_file(database: Database, snapshot: Manifest, path: str) -> Any:
    """Return the row of a file's content, storing it if it is new or was erased."""
    digest = snapshot.files[path].digest
    query = "SELECT id FROM tuner_files WHERE digest = ? AND length(content)"
    if row := database.value(query, digest):
        return row
    statement = """INSERT INTO tuner_files VALUES (NULL, ?, ?)
        ON CONFLICT (digest) DO UPDATE SET content = excluded.content"""
    database.execute(statement, digest, zstandard.compress(snapshot.read(digest)))
    return database.value(query, digest)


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
