"""The project in git: which commit it is at, and its files as another commit has them."""

import os
from pathlib import Path

from tuner.core.git import GitError, git
from tuner.project.manifest import Manifest, with_parents


def git_state(manifest: Manifest) -> dict[str, str | bool | None] | None:
    """Return the project's `commit` and `branch`, and whether it is `dirty`. None without a commit.

    It is dirty if a near or used file is edited or untracked, or one in its folder is deleted.
    """
    folder = Path(manifest.origin)
    try:
        top, commit, branch = _lines(
            folder, "rev-parse", "--show-toplevel", "HEAD", "--abbrev-ref", "HEAD"
        )
        changes = _entries(folder, "status", "-z", "--porcelain", "--no-renames", "-uall")
    except GitError:
        return None
    near = [path for path, file in manifest.files.items() if file.role != "far"]
    watched = with_parents([*near, *manifest.links, *manifest.pins])  # A submodule is a folder.
    is_dirty = False
    for change in changes:
        path = os.path.relpath(f"{top}/{change[3:]}", folder)
        is_dirty |= path in watched or ("D" in change[:2] and not path.startswith("../"))
    return {"commit": commit, "branch": None if branch == "HEAD" else branch, "dirty": is_dirty}


def _lines(folder: Path, *words: str) -> list[str]:
    return os.fsdecode(git(folder, *words)).split("\n")[:-1]


def _entries(folder: Path, *words: str) -> list[str]:
    """Return the entries of a command that ends each with a zero byte."""
    return os.fsdecode(git(folder, *words)).split("\0")[:-1]
