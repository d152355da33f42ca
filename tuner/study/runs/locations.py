"""Find a stored run's project again, which may have been moved or copied with its database."""

import os
from pathlib import Path

from tuner.core.errors import InputError
from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.store.snapshots import first_user
from tuner.study.config.setup import Setup
from tuner.study.runs.setup_records import Location


def location_of(setup: Setup, database: Database) -> Location:
    """Return where a set-up's study file lies, for a run that is stored in this database."""
    folder = setup.freezer.folder.resolve()
    names = [Path(setup.source).name, *setup.game.identity().get("files", ())]
    inside = [name for name in names if not name.startswith(("/", "../"))]
    return Location(
        folder=str(folder),
        from_database=os.path.relpath(folder, database.path.parent) if database.path else None,
        landmarks=tuple(name for name in inside if os.path.isfile(folder / name)),
    )


def study_folder(run: Run) -> Path | None:
    """Return the folder of a run's study file as it is today, or None if it is gone.

    The place beside the database comes first, so that a copy never leads to the original. That
    place must show one of the landmarks, since the database may have been moved alone.
    """
    location = Location.of(run)
    if near := _beside_database(location, run.database):
        if any(os.path.isfile(near / name) for name in location.landmarks):
            return near
        if not location.landmarks and near == Path.cwd():
            return near
    return Path(location.folder) if os.path.isdir(location.folder) else None


def folder_to_edit(run: Run) -> Path:
    """Return the folder in which a run's source may be changed. One that is gone is this one.

    A database that has left its project leads back there only from within that project.
    """
    folder, near = study_folder(run) or Path.cwd(), _beside_database(Location.of(run), run.database)
    if near not in (None, folder) and not Path.cwd().is_relative_to(folder):
        raise InputError(
            f"{run.database.label} has been copied or moved from the project in {folder}, and "
            f"{near} is no copy of that. To edit the original, give this command in its folder."
        )
    return folder


def moved_path(path: str, run: Run) -> str:
    """Return where an absolute path that a run stored leads today, if its project has moved."""
    then, now = Location.of(run).folder, study_folder(run)
    if now is None or not Path(path).is_absolute():
        return path
    moved = os.path.normpath(now / os.path.relpath(path, then))
    return moved if Path(path).is_relative_to(then) or os.path.exists(moved) else path


def home_of(database: Database, digest: str, origin: str) -> Path | None:
    """Return where the folder `origin` of a stored snapshot is today, or None if it is gone."""
    run = first_user(database, digest)
    home = moved_path(origin, run) if run else origin
    return Path(home) if os.path.isdir(home) else None


def _beside_database(location: Location, database: Database) -> Path | None:
    if database.path is None or location.from_database is None:
        return None
    return Path(os.path.normpath(database.path.parent / location.from_database))
