"""The public functions for frozen code: save and restore."""

import os
from dataclasses import dataclass
from pathlib import Path

from tuner.api.results.base import ShownResult
from tuner.api.results.version import Version
from tuner.api.stored import load_as
from tuner.core.files import DEFAULT_DB
from tuner.core.wording import counted
from tuner.report.document import Summary, Table
from tuner.store.database import Database, Db
from tuner.study.config.setup import Source, load_setup
from tuner.study.runs import restoring
from tuner.study.runs.saved_versions import check_version, save_version


@dataclass(frozen=True)
class Restored(ShownResult):
    """What `restore` wrote: the folder, and the number and total size of the files."""

    name: str
    folder: str
    files: int
    bytes: int

    def _summary(self) -> Summary:
        finding = f"Wrote {counted(self.files, 'file')} to {self.folder}."
        return Summary(f"Restored {self.name}", f"{self.bytes:,} bytes", [finding], Table([], []))


def save(
    source: Source, name: str, *, note: str = "", check: bool = True, db: Db = DEFAULT_DB
) -> Version:
    """Freeze the bot's files, its [bot] table and its values as a version, the player `@name`.

    Args:
        source: A built-in game's name, a study file's path, or a dict of a study file's tables.
        name: The version's name. No version or run may have it yet.
        note: What is new in it, for `show` and the ladder.
        check: Whether to build the stored version and play one game in its copy.
        db: The SQLite file that stores the version.

    Returns:
        The version, with the number and the size of its files.

    Raises:
        InputError: An argument or the study file is wrong, or the name is taken.
        RunError: The version could not be stored, or it is stored but fails the check.
    """
    database, setup = Database(db), load_setup(source)
    player = save_version(setup, name, note, database)
    if check:
        check_version(player, setup, database)
    return load_as(Version, database, name)


def restore(name: str, folder: str | os.PathLike[str], *, db: Db = DEFAULT_DB) -> Restored:
    """Write a version's files, or a study's with its recommended values, into a folder.

    Args:
        name: A version or a study, with or without its `@`.
        folder: A new or empty folder. Nothing is written outside it.
        db: The SQLite file.

    Returns:
        The folder's absolute path, and the number and the size of the files.

    Raises:
        InputError: There is no such version or study, or the folder is not empty.
        RunError: Writing failed.
    """
    target = Path(os.path.expanduser(folder)).absolute()
    name = name.removeprefix("@") if isinstance(name, str) else name
    written = restoring.restore(Database(db), name, target)
    size = sum((target / path).stat().st_size for path in written)
    return Restored(name, str(target), len(written), size)
