"""The lasting folders in which Cargo builds, so that it compiles a crate's dependencies once.

Cargo knows a dependency by its path, so every candidate is built at the same one, and is then
copied out. Other tools get a new folder: a Makefile may not know which objects need a header.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from tuner.external.bots.project_copy import layout_of
from tuner.external.bots.spec import CommandSpec
from tuner.project import cache

_CARGO_ONLY = frozenset({"deps", "build", "incremental", ".fingerprint"})
"""The folders of a profile under `target` that a built program does not need."""


def is_crate(spec: CommandSpec) -> bool:
    """Whether the bot is built in its copy, and a Cargo.toml lies above one of its Rust files."""
    if not (spec.build and spec.builds_in_copy and spec.sources):
        return False
    sources = (spec.sources.home / file for file in spec.sources.project.files)
    folders = {up for path in sources if path.suffix == ".rs" for up in path.parents}
    return any((folder / "Cargo.toml").is_file() for folder in folders)


@contextmanager
def workspace(spec: CommandSpec) -> Iterator[Path]:
    """Lend a copy of the project that no other build is using. Each new one compiles everything."""
    with cache.holding():
        for number in count():
            folder = cache.get_or_create((spec.code_key, number), layout_of(spec).create).resolve()
            lock = FileLock(folder.parent / "building")
            with suppress(Timeout):
                lock.acquire(blocking=False)
                break
        try:
            yield folder
        finally:
            lock.release()


def copy_out(workspace: Path, folder: Path) -> None:
    """Copy a finished build, and remove its {program}, which the next one writes again."""

    def left_out(parent: str, names: list[str]) -> frozenset[str]:
        return _CARGO_ONLY if ".fingerprint" in names else frozenset()

    shutil.copytree(workspace, folder, symlinks=True, ignore=left_out, dirs_exist_ok=True)
    for path in workspace.glob("program*"):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
