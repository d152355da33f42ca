"""Erase a run, a version or single stored files, from the database and from the cache."""

import logging
import os
import shutil
from collections.abc import Iterable, Sequence

from tuner.core.errors import unknown
from tuner.core.wording import name_list
from tuner.project import cache
from tuner.project.manifest import Manifest
from tuner.store import snapshots
from tuner.store.database import Database
from tuner.store.runs import get_run
from tuner.store.trials import OptunaTrials
from tuner.study.runs.lifecycle import stored_run

log = logging.getLogger(__name__)


def delete_run(database: Database, name: str) -> None:
    """Delete a run, its games, its Optuna study and its files. Refused while the run is playing."""
    with stored_run(database, name):
        pass
    with database.writing(name), database.erasing():
        run = get_run(database, name)
        sharers = snapshots.sharers_of(run)
        OptunaTrials(run).delete()
        run.delete()
        removed = snapshots.remove_unused(database)
    _clear_cache(removed)
    if sharers and run.kind == "version":
        log.warning(f"Its files stay in the database for {name_list(sharers)}.")


def delete_files(database: Database, paths: Sequence[str]) -> None:
    """Erase every stored state of these files, which are named as from their study's folder."""
    wanted = [*map(os.path.normpath, paths)]
    stored = snapshots.all_snapshots(database)
    known = {path for snapshot in stored for path in snapshot.files}
    if missing := [path for path in wanted if path not in known]:
        raise unknown("stored file", missing[0], sorted(known), f"in {database.label}")
    files = [
        snapshot.files[path] for snapshot in stored for path in wanted if path in snapshot.files
    ]
    digests = {file.digest for file in files if file.size}
    with database.writing(), database.erasing():
        snapshots.erase_contents(database, digests)
    _clear_cache(s for s in stored if any(file.digest in digests for file in s.files.values()))


def _clear_cache(removed: Iterable[Manifest]) -> None:
    for snapshot in removed:
        cache.remove(snapshot.digest)
        cache.remove(snapshot.build_digest)
        if snapshot.live is not None:  # The release that stored it kept its copies apart.
            shutil.rmtree(cache.cache_folder().with_name("snapshots"), ignore_errors=True)
