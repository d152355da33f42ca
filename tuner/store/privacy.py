"""Keep the database, which holds the user's sources, from other users and out of git."""

import logging
import os
import re
import shlex
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path

from tuner.core.git import GitError, git

log = logging.getLogger(__name__)

SUFFIXES = ("", "-wal", "-shm", "-journal", ".locks")
"""The endings that the database's name has in its own file and in those beside it."""
HEADING = b"# tuner's database. In git, a change of branch would roll it back.\n"


def make_private(path: Path) -> None:
    """Create the database's file if it is missing, and let only its owner use it.

    SQLite gives each new side file the database's mode. Raises OSError if it cannot be created.
    """
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    for suffix in SUFFIXES:
        file = Path(f"{path}{suffix}")
        with suppress(OSError):  # It is missing, is another user's, or its drive has no modes.
            if (mode := stat.S_IMODE(file.stat().st_mode)) & 0o077:
                file.chmod(mode & 0o700)


def hide_from_git(path: Path) -> None:
    """Make git ignore the database on every branch, without editing a file of the user's.

    In a repository, the rules go into its `info/exclude`. Elsewhere they go into a `.gitignore` of
    our own, as `git init` may follow.
    """
    folder = path.parent
    with suppress(OSError):
        try:
            prefix = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
            exclude = os.fsdecode(git(folder, "rev-parse", "--git-path", "info/exclude"))
            if git(folder, "ls-files", "--", path.name):
                _warn_that_git_tracks(path)
        except GitError:
            rules = folder / ".gitignore"
            is_shared = folder == Path.home() or folder.stat().st_mode & stat.S_ISVTX
            if not is_shared and (not rules.exists() or rules.read_bytes().startswith(HEADING)):
                _add_rules(rules, path.name)
        else:
            _add_rules(folder / exclude.removesuffix("\n"), prefix + path.name)


def _add_rules(file: Path, database: str) -> None:
    """Append to a file of git's patterns those that it lacks for the database at this path."""
    literal = re.sub(r"[\\*?\[ ]", r"\\\g<0>", database).replace("\n", "?")
    wanted = [os.fsencode(f"/{literal}{suffix}") for suffix in SUFFIXES]
    present = file.read_bytes() if file.exists() else b""
    if missing := [line + b"\n" for line in wanted if line not in present.splitlines()]:
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as out:
            out.write(b"".join([b"\n" if present else b"", HEADING, *missing]))


@cache
def _warn_that_git_tracks(path: Path) -> None:
    log.warning(
        f"git tracks {path}, so a change of branch rolls it back, and a push publishes it. "
        f"Copy it to a safe place, then run `git rm --cached {shlex.quote(str(path))}` on each "
        "branch that has it."
    )
