"""Ask git about the user's repository."""

import os
import subprocess
from pathlib import Path

REDIRECTING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
"""Within a git hook, these would lead every command to the hook's repository."""


class GitError(Exception):
    """A git command failed, or git is not installed. The message is git's own."""


def git(folder: Path, *words: str, stdin: bytes = b"", index: Path | None = None) -> bytes:
    """Run a git command in a folder, and return its output. `index` stands in for the user's.

    Paths are taken literally, and git does not refresh the index, so that reading writes nothing.
    """
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-C", str(folder), *words]
    env = {name: value for name, value in os.environ.items() if name not in REDIRECTING_VARIABLES}
    if index:
        env["GIT_INDEX_FILE"] = str(index)
    try:
        ran = subprocess.run(command, input=stdin, capture_output=True, env=env, check=False)
    except OSError as error:
        raise GitError(f"git cannot be started: {error.strerror}") from None
    if ran.returncode:
        raise GitError(ran.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
    return ran.stdout
