"""The database file: opening it safely, transactions, locks, and errors in plain words."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tuner.core.errors import InputError, RunError, TunerError
from tuner.store.drives import is_remote
from tuner.store.migrations import add_stand_ins, migrate
from tuner.store.privacy import hide_from_git, make_private
from tuner.store.schema import FORMAT

log = logging.getLogger(__name__)

MEMORY = ":memory:"
"""The path of a database that is never written to disk."""
BUSY_SECONDS = 60.0
"""How long to wait for another process's write to end."""
READER_SECONDS = 5.0
"""How long to wait for other processes to stop reading rows that were deleted."""
OPTUNA_TABLES = {"studies", "trials", "version_info"}
"""The tables that mark a file as Optuna's, to which we may add ours."""

Db = str | os.PathLike[str]
"""The path of a database, as the public functions take it."""


class Database:
    """One SQLite file, or MEMORY. Nothing is created or changed before `writing`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = None if path == MEMORY else Path(os.path.expanduser(path)).resolve()
        self.label = os.fspath(path)
        self._connection = None if self.path else self._connect("memory")

    @contextmanager
    def reading(self) -> Iterator[bool]:
        """Open one consistent view, even while a run writes. Yields whether our tables exist."""
        if self._connection is not None:
            yield bool(self._format())
        elif not self._exists():
            yield False
        else:
            with self._opened(self._reading_mode()) as connection:
                with self._explained():
                    connection.execute("BEGIN")
                    if found := self._format():
                        add_stand_ins(connection, found)
                if found == 2:
                    from tuner.store.private_files import warn_of_private_files

                    warn_of_private_files(self)
                yield bool(found)

    @contextmanager
    def writing(self, run_name: str | None = None) -> Iterator[None]:
        """Open for writing, creating or migrating the file. A named run gets no other writer."""
        if self.path is None:
            self._migrate()
            yield
            return
        self.check_writable()
        with self._opened("rwc") as connection:
            with self._lock("creation", BUSY_SECONDS), self._explained():
                if is_remote(self.path):  # WAL needs shared memory, which these drives lack.
                    connection.execute("PRAGMA journal_mode = DELETE")
                else:
                    connection.execute("PRAGMA journal_mode = WAL")
                    connection.execute("PRAGMA synchronous = NORMAL")
                self._migrate()
                hide_from_git(self.path)
            with nullcontext() if run_name is None else self._lock(f"run {run_name}", 0):
                yield

    def wait_for_run(self, run_name: str, on_waiting: Callable[[], object]) -> None:
        """Return once no process is writing this run. If one is, call `on_waiting` first."""
        if self.path is None:
            return
        try:
            with self._lock(f"run {run_name}", 0):
                return
        except InputError:
            on_waiting()
        with self._lock(f"run {run_name}", -1):
            return

    def check_writable(self) -> None:
        """Raise an `InputError` if the file is foreign, damaged or read-only. Changes nothing."""
        if self.path is None:
            return
        with self.reading() as ours:
            if ours:
                self._check_integrity()
        folder = next(parent for parent in self.path.parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"Cannot create {self.label}: {folder} is not a folder.")
        for target in (folder, self.path):
            if target.exists() and not os.access(target, os.W_OK):
                raise InputError(
                    f"Cannot write to {self.label}: {target} is read-only. Choose another --db."
                )

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Commit everything within, or nothing. A transaction inside another is part of it."""
        connection = self._connection
        assert connection is not None, "the database is not open"
        if connection.in_transaction:
            yield connection
            return
        with self._explained(), connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """Open a transaction whose deleted rows leave no trace in the file or its journal."""
        self.value("PRAGMA secure_delete = ON")
        with self.transaction():
            yield
        self.value(f"PRAGMA busy_timeout = {READER_SECONDS * 1000:.0f}")
        try:
            self.value("VACUUM")  # This also drops what earlier writes left in free pages.
            is_in_use = self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        except RunError as error:
            log.warning(f"The rows are deleted, but the file has not shrunk. {error}")
        else:
            if is_in_use:
                log.warning(
                    f"Another program is using {self.label}, "
                    "so the deleted bytes stay in it until that program closes it."
                )

    def execute(self, statement: str, *arguments: object) -> int | None:
        """Run one statement that writes. After an INSERT, return the new row's id."""
        with self.transaction() as connection:
            return connection.execute(statement, arguments).lastrowid

    def rows(self, query: str, *arguments: object) -> Iterator[Any]:
        """Yield the rows of a query, without holding them all in memory."""
        assert self._connection is not None, "the database is not open"
        with self._explained():
            cursor = self._connection.execute(query, arguments)
            while chunk := cursor.fetchmany(1000):
                yield from chunk

    def value(self, query: str, *arguments: object) -> Any:
        """Return the first column of the first row, or None."""
        rows: Sequence[Any] = list(self.rows(query, *arguments))
        return rows[0][0] if rows else None

    def tables(self) -> set[str]:
        """Return the names of the file's tables, ours and Optuna's."""
        if self._connection is None:  # Reading a file that does not exist yet.
            return set()
        return {name for (name,) in self.rows("SELECT name FROM sqlite_master WHERE type='table'")}

    def _exists(self) -> bool:
        assert self.path is not None
        try:
            if self.path.exists() and not self.path.is_file():
                raise InputError(f"{self.label} is not a file. --db takes a path such as runs.db.")
            return self.path.exists()
        except OSError as error:
            raise InputError(f"Cannot open {self.label}: {error.strerror}.") from None

    def _reading_mode(self) -> str:
        """Return SQLite's open mode for reading.

        Only a writable connection removes the WAL files, and only a writable folder can hold them.
        """
        assert self.path is not None
        if os.access(self.path.parent, os.W_OK):
            return "rw" if os.access(self.path, os.W_OK) else "ro"
        return "ro" if Path(f"{self.path}-wal").exists() else "ro&immutable=1"

    def _connect(self, mode: str) -> sqlite3.Connection:
        address = f"{self.path.as_uri()}?mode={mode}" if self.path else MEMORY
        connection = sqlite3.connect(address, timeout=BUSY_SECONDS, isolation_level=None, uri=True)
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    @contextmanager
    def _opened(self, mode: str) -> Iterator[sqlite3.Connection]:
        assert self.path is not None
        try:
            if mode == "rwc":
                self.path.parent.mkdir(parents=True, exist_ok=True)
                make_private(self.path)
            connection = self._connect(mode)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"Cannot open {self.label}: {error}. Choose another --db.") from None
        self._connection = connection
        try:
            with closing(connection):
                yield connection
        finally:
            self._connection = None

    def _format(self) -> int:
        """Return our tables' format, or 0. Refuses a file that is not ours, Optuna's or empty."""
        tables = self.tables()
        if "tuner_meta" not in tables:
            if tables and not tables >= OPTUNA_TABLES:
                raise InputError(
                    f"{self.label} is another program's database, not tuner's. Choose another --db."
                )
            return 0
        found = self.value("SELECT value FROM tuner_meta WHERE key = 'format'")
        if found not in map(str, range(1, FORMAT + 1)):
            raise InputError(
                f"{self.label} has format {found}, and this release reads up to {FORMAT}. "
                "It comes from a newer release: upgrade tuner, or choose another --db."
            )
        return int(found)

    def _check_integrity(self) -> None:
        verdict = self.value("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise self._damaged(verdict.splitlines()[-1])

    def _migrate(self) -> None:
        with self.transaction() as connection:
            migrate(connection, self._format())

    @contextmanager
    def _lock(self, subject: str, seconds: float) -> Iterator[None]:
        """Hold a lock file for `subject`. The system frees it however the process ends."""
        folder = Path(f"{self.path}.locks")
        lock = FileLock(folder / hashlib.sha256(subject.encode()).hexdigest()[:16])
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
            lock.acquire(timeout=seconds)
        except Timeout:
            raise InputError(
                f"The {subject} in {self.label} is already running in another process. "
                "Wait for it, stop it, or choose another --name."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn SQLite's errors into messages that name the cause and the mend."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def _explain(self, error: sqlite3.DatabaseError) -> TunerError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return InputError(f"{self.label} is not a tuner database. Choose another --db.")
        if code == sqlite3.SQLITE_CORRUPT:
            return self._damaged(str(error))
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            return InputError(f"Cannot write to {self.label}: {error}. Choose another --db.")
        is_locking = code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_PROTOCOL)
        if is_locking and self.path and is_remote(self.path):
            return RunError(
                f"Cannot use {self.label}: {error}. It is on a network or Windows drive, which is "
                "full or lacks the locks that SQLite needs. Choose a --db on a local disk."
            )
        mend = {
            sqlite3.SQLITE_FULL: " The disk is full: free some space.",
            sqlite3.SQLITE_IOERR: " The disk may be full: free some space.",
            sqlite3.SQLITE_BUSY: " Another program is writing to it: close that program.",
        }.get(code, "")
        return RunError(f"Cannot use {self.label}: {error}.{mend}")

    def _damaged(self, how: str) -> InputError:
        return InputError(
            f"{self.label} is damaged ({how}), and was left as it is. Restore a copy, "
            "salvage it with the sqlite3 shell's .recover, or choose another --db."
        )
