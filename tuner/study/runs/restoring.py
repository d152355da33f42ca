"""Write a version's or a study's frozen files, with its values, into a folder."""

import logging
import os
import shlex
from pathlib import Path

from tuner.core.errors import InputError, RunError
from tuner.core.params import Values, values_json
from tuner.core.wording import name_list
from tuner.project.checkout import frozen_copy
from tuner.project.manifest import Manifest
from tuner.project.restoring import OUTSIDE, check_empty, write_files
from tuner.store.database import Database
from tuner.store.snapshots import load_snapshot
from tuner.study.config.freezing import Place
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.setup_records import PlayerRecord
from tuner.study.runs.stored_players import record_of

log = logging.getLogger(__name__)

VALUES_FILE = "tuner-values.json"
"""The file for the values that no marked constant holds."""


def restore(database: Database, name: str, folder: Path) -> list[Path]:
    """Write the files into a new or empty folder. Returns their paths within it."""
    with stored_run(database, name) as run:
        record = record_of(run)
        if "todays" in record.recipe:
            raise InputError(
                f"{name!r} was stored without its code. "
                f"`tuner export {shlex.quote(name)}` prints its values."
            )
        snapshot = load_snapshot(database, record.snapshot) if record.snapshot else None
        check_empty(folder)
        edited, rest = _marked(record, snapshot)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            written = write_files(snapshot, folder, edited) if snapshot else []
            if not snapshot or (rest and run.kind == "study"):
                written.append(_write_values(rest, folder))
        except OSError as error:
            raise RunError(f"Cannot restore into {folder}: {error.strerror}.") from None
    if snapshot and any(path.startswith("../") for path in snapshot.files):
        log.warning(f"The files from outside the study's folder are in {folder / OUTSIDE}.")
    if snapshot and snapshot.pins:
        log.warning(f"{name!r} also needs what was not stored: {name_list(sorted(snapshot.pins))}.")
    if snapshot and snapshot.left_out:
        log.warning(f"When {name!r} was frozen: {snapshot.left_out}")
    return written


def _marked(record: PlayerRecord, snapshot: Manifest | None) -> tuple[dict[str, bytes], Values]:
    """Return the marked files with the record's values in them, and the values that none holds."""
    values, table = record.values, record.table
    if not snapshot or not table or not table.source:
        return {}, values
    copy = frozen_copy(snapshot)
    sources = Place(copy.folder, copy).sources(table)
    project = sources.project
    marked = {param.name for param in project.params}
    edited = {
        os.path.relpath((sources.home / name).resolve(), copy.folder): content
        for name, content in project.with_values(values).items()
    }
    return edited, {name: value for name, value in values.items() if name not in marked}


def _write_values(values: Values, folder: Path) -> Path:
    path = folder / VALUES_FILE
    path.unlink(missing_ok=True)  # An earlier restore's, frozen with the project. It may be a link.
    path.touch(mode=0o600)
    path.write_text(values_json(values))
    log.warning(f"The values that no marked constant holds are in {path}.")
    return Path(VALUES_FILE)
