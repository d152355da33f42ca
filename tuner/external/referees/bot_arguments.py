"""The argument that names a bot to a referee, which may split it at spaces or use a shell."""

import os
import secrets
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tuner.external.bots.scripts import cached_script
from tuner.external.process.templates import fill
from tuner.external.process.tree import Launch
from tuner.project import cache

LOADED_SUFFIXES = frozenset({".js", ".mjs", ".rb", ".pl", ".php", ".lua", ".jar", ".so", ".wasm"})
"""A referee may load or interpret such a file itself, so no script can stand in for it."""
START_SCRIPT, ENTERING_SCRIPT = "bot", "frozen"


def bot_argument(launch: Launch, folder: Path, *, one_word: bool = False) -> str:
    """Return the bot's command if no referee can misread it, or else a script that runs it."""
    is_plain = all(map(cache.PLAIN_WORD.fullmatch, launch.argv)) and "=" not in launch.argv[0]
    if is_plain and not launch.env and launch.cwd == folder and not one_word:
        return " ".join(launch.argv)
    is_frozen = launch.cwd != folder and str(launch.cwd).endswith(str(folder))
    if is_frozen and is_plain and not (launch.env or launch.needs_cwd or one_word):
        return _frozen_argument(launch, folder)
    return str(_start_script(launch, ""))


def with_input_copied(argument: str, copy: Path) -> str:
    """Return a bot's argument, changed so that the bot's input is also added to the file `copy`.

    The bot keeps its process and its output. Only an argument that starts with one of our shell
    scripts is changed: the referee is known to run that, and might load any other file itself.
    """
    first, space, rest = argument.partition(" ")
    is_ours = Path(first).is_relative_to(cache.cache_folder())
    if not is_ours or Path(first).name not in (START_SCRIPT, ENTERING_SCRIPT):
        return argument
    lines = [
        "#!/bin/sh",
        f"copy={shlex.quote(str(copy))}",
        'if command -v tee >/dev/null && mkfifo "$copy.$$" 2>/dev/null; then',
        '  (tee -a "$copy" <&3 3<&- >"$copy.$$" &) 3<&0 >/dev/null 2>&1 && exec <"$copy.$$"',
        "fi",
        f'exec {shlex.quote(first)} "$@"',
    ]
    return f"{cached_script(lines, Path(first).name)}{space}{rest}"


@contextmanager
def temporary_bot_name(launch: Launch, folder: Path, bot_file: str) -> Iterator[str]:
    """Link the bot at `bot_file` for one game, and yield the name that the referee takes."""
    name = f"tuner_{secrets.token_hex(8)}"
    path = folder / fill(bot_file, {"name": name})
    missing = [parent for parent in path.parents if name in parent.name]
    try:
        _link(path, launch)
        yield name
    finally:
        path.unlink(missing_ok=True)
        for parent in path.parents:
            if missing and parent.is_relative_to(missing[-1]):
                with suppress(OSError):
                    parent.rmdir()


def kept_bot_name(launch: Launch, folder: Path, bot_file: str) -> str:
    """Link the bot at `bot_file` for good, for a command that replays a failure. Gives its name."""
    name = f"tuner_{_start_script(launch, Path(bot_file).suffix).parents[1].name[:16]}"
    with suppress(FileExistsError):
        _link(folder / fill(bot_file, {"name": name}), launch)
    return name


def _link(path: Path, launch: Launch) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(_start_script(launch, path.suffix))


def _start_script(launch: Launch, suffix: str) -> Path:
    """Return a cached script that execs the bot: in Python for the suffix .py, else in sh."""
    if suffix == ".py":
        lines = [
            "#!/usr/bin/env python3",
            "import os, sys",
            f"os.chdir({str(launch.cwd)!a})",
            f"os.environ.update({dict(launch.env)!a})",
            f"os.execvp({launch.argv[0]!a}, {list(launch.argv)!a} + sys.argv[1:])",
        ]
    else:
        lines = [
            "#!/bin/sh",
            f"cd {shlex.quote(str(launch.cwd))} || exit 127",
            *(f"export {name}={shlex.quote(value)}" for name, value in launch.env.items()),
            f'exec {shlex.join(launch.argv)} "$@"',
        ]
    return cached_script(lines, START_SCRIPT)


def _frozen_argument(launch: Launch, folder: Path) -> str:
    """Name a frozen bot in the shape that its own command has: one file, or several words."""
    if len(launch.argv) > 1:
        script = _entering_script(launch.cwd, folder, len(launch.argv), "")
        return " ".join([str(script), *launch.argv])
    file = launch.cwd / launch.argv[0]
    if file.suffix == ".py" and os.path.isfile(file) and not {'"', "\\"} & {*str(file)}:
        return str(_python_stand_in(launch, file))
    if file.suffix in LOADED_SUFFIXES and cache.PLAIN_WORD.fullmatch(str(file)):
        return str(file)
    return str(_entering_script(launch.cwd, folder, 0, launch.argv[0]))


def _entering_script(copy: Path, folder: Path, bot_words: int, program: str) -> Path:
    """Return a script that runs its arguments in the frozen copy of the study's folder.

    A referee that chose another folder for its bots keeps that. A file that it made in the study's
    folder, and names after the bot's own words, is not in the copy, so it gets its whole path.
    """
    lines = [
        "#!/bin/sh",
        f"if [ . -ef {shlex.quote(str(folder))} ]; then",
        f"  cd {shlex.quote(str(copy))} || exit 127",
        f"  [ $# -gt {bot_words} ] && n=0 && for word; do",
        f'    if [ $((n += 1)) -gt {bot_words} ] && [ ! -e "$word" ]; then',
        '      case $word in *[!0-9]*) [ -e "$OLDPWD/$word" ] && word=$OLDPWD/$word;; esac',
        "    fi",
        '    shift; set -- "$@" "$word"',
        "  done",
        "fi",
        f'exec {program} "$@"',
    ]
    return cached_script(lines, ENTERING_SCRIPT)


def _python_stand_in(launch: Launch, file: Path) -> Path:
    """Return a script for a frozen Python file, which a referee can run, interpret or import."""
    lines = [
        "#!/bin/sh",
        '""":"',
        f'cd {shlex.quote(str(launch.cwd))} && exec {shlex.quote(str(file))} "$@"; exit 127',
        '"""',
        "import os, sys",
        f"__file__ = {str(file)!a}",
        "sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))",
        f"if __name__ == '__main__': os.chdir({str(launch.cwd)!a})",
        "exec(compile(open(__file__, 'rb').read(), __file__, 'exec'))",
    ]
    return cached_script(lines, file.name)
