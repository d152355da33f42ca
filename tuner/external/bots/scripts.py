"""Small scripts that start a bot. They lie in the cache, which only its owner can read."""

import os
import shlex
from pathlib import Path

from tuner.external.process.tree import Launch
from tuner.project import cache


def shareable_command(launch: Launch) -> str:
    """Return a shell command that starts a bot, and shows no value of its `env`.

    Those may be secrets, so a script in front of the bot's own words sets them.
    """
    if not launch.env:
        return launch.command_line
    settings = [f"{name}={value}" for name, value in launch.env.items()]
    script = cached_script(["#!/bin/sh", f'exec env {shlex.join(settings)} "$@"'], "with-env")
    return Launch((str(script), *launch.argv), {}, launch.cwd).command_line


def cached_script(lines: list[str], name: str) -> Path:
    """Return the path of an executable file with these lines. It is written once."""
    script = os.fsencode("\n".join(lines) + "\n")

    def write(folder: Path) -> None:
        (folder / name).write_bytes(script)
        (folder / name).chmod(0o700)

    return cache.get_or_create(script, write) / name
