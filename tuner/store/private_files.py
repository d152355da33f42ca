"""Find the private files that format 2 stored with a bot, so that their owner can erase them."""

import logging
import os
import re
import shlex
import stat
from contextlib import suppress
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.wording import name_list
from tuner.project import rules
from tuner.project.manifest import Manifest
from tuner.store.database import Database
from tuner.store.snapshots import files_of_format_2

log = logging.getLogger(__name__)

MAX_KEY_BYTES = 20_000
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY")
_TELLING_NAME = re.compile(
    r"(?<![a-z])(token|secret|session|cookie|passw(or)?d|credential|(api)?key|kaggle(?=.*json))s?"
    r"(?![a-z])",
    re.IGNORECASE,
)
_searched: set[Path | None] = set()


def warn_of_private_files(database: Database) -> None:
    """Name the stored files that seem private, and how to erase them. A process says it once."""
    if database.path in _searched:
        return
    _searched.add(database.path)
    found: set[str] = set()
    with_public_code: set[str] = set()
    with suppress(InputError):  # Damaged files are reported by the command that needs them.
        for snapshot in files_of_format_2(database):
            code = (path for path in snapshot.files if _is_code(path, snapshot))
            if any(_is_public(snapshot.original(path)) for path in code):
                with_public_code.add(snapshot.origin)
            has_public_code = snapshot.origin in with_public_code
            found.update(p for p in snapshot.files if _seems_private(p, snapshot, has_public_code))
    if paths := sorted(found):
        flags = [f"--file={path}" for path in paths]
        log.warning(
            f"An earlier release stored files in {database.label} that seem private: "
            f"{name_list(paths)}. Whoever has had a copy of it could read them. To erase them: "
            f"{shlex.join(['tuner', 'delete', *flags, '--db', database.label])}"
        )


def _seems_private(path: str, snapshot: Manifest, has_public_code: bool) -> bool:
    """Return whether a file is more private than the code, has a secret's name, or holds a key."""
    file, original = snapshot.files[path], snapshot.original(path)
    if not file.size:
        return False
    if has_public_code and os.path.exists(original) and not _is_public(original):
        return True
    if file.size > MAX_KEY_BYTES:
        return False
    if not _is_code(path, snapshot) and _TELLING_NAME.search(rules.name_of(path)):
        return True
    return bool(_PRIVATE_KEY.search(snapshot.read(file.digest)))


def _is_code(path: str, snapshot: Manifest) -> bool:
    return snapshot.files[path].counts and rules.is_source(path)


def _is_public(path: str) -> bool:
    with suppress(OSError):
        return bool(os.lstat(path).st_mode & (stat.S_IRGRP | stat.S_IROTH))
    return False
