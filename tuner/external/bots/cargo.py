"""The lasting folders in which Cargo builds, so that it compiles a crate's dependencies once.

Cargo knows a dependency by its path, so every candidate is built at the same one, and is then
copied out. Only Cargo's own intermediate files stay from one build to the next. So a Makefile or
a script in front of Cargo finds a new copy each time.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from tuner.external.bots.spec import CommandSpec
from tuner.project import cache, rules
from tuner.project.checkout import Checkout, Edits, checkout

_INTERMEDIATE = frozenset({"deps", "build", "incremental", ".fingerprint"})
"""The folders of a profile under `target` that a built program does not need."""


def is_crate(spec: CommandSpec) -> bool:
    """Return whether a Cargo.toml lies above one of the bot's Rust sources."""
    if spec.sources is None:
        return False
    sources = (spec.sources.home / file for file in spec.sources.project.files)
    folders = {up for path in sources if path.suffix == ".rs" for up in path.parents}
    return any((folder / "Cargo.toml").is_file() for folder in folders)


@contextmanager
def lasting_copy(spec: CommandSpec, edits: Edits) -> Iterator[Checkout]:
    """Lend a copy with these edits that no other build is using."""
    manifest = spec.base.manifest
    make = partial(checkout, manifest, edits=edits, real_pins=True)
    with cache.holding(), ExitStack() as locks:
        for number in count():
            key = ("cargo", spec.code_key, number)
            root = cache.get_or_create(key, make, owner=manifest.build_digest, is_build=True)
            with suppress(Timeout):
                locks.enter_context(FileLock(root.parent / "building", timeout=0))
                break
        removed = _remove_output(Checkout(root.resolve()))
        copy = make(root)
        for path in manifest.files.keys() & removed - edits.keys():
            os.utime(copy.place(path), ns=(manifest.files[path].time,) * 2)  # As `make` knows it.
        yield copy


def copy_out(copy: Checkout, root: Path) -> None:
    """Copy a finished build to the candidate's own folder."""

    def left_out(parent: str, names: list[str]) -> frozenset[str]:
        return _INTERMEDIATE if ".fingerprint" in names else frozenset()

    shutil.copytree(copy.root, root, symlinks=True, ignore=left_out, dirs_exist_ok=True)


def _remove_output(copy: Checkout) -> list[str]:
    """Remove the files that the last build wrote, except for Cargo's own, and list them."""
    removed = []
    for path in copy.written():
        place = copy.place(path)
        folders = (up.parent for up in place.parents if up.name in _INTERMEDIATE)
        is_intermediate = any((folder / ".fingerprint").is_dir() for folder in folders)
        if not is_intermediate and rules.name_of(path) not in ("Cargo.lock", "CACHEDIR.TAG"):
            place.unlink(missing_ok=True)
            removed.append(path)
    return removed
