"""Find the files that hold a referee's rules, beyond the programs that its command names."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from tuner.external.referees.command import RefereeCommand
from tuner.project import rules
from tuner.project.references import file_key, named_programs, path_pieces, reached
from tuner.project.surroundings import program_on_path
from tuner.project.walk import matching

CLASS_PATH_OPTIONS = ("-cp", "-classpath", "--class-path")


def rule_files(command: RefereeCommand, folder: Path) -> dict[str, Path]:
    """Return the referee's code, and the files that its command names, each under a lasting name.

    Logs that are known by their names are left out, and so is installed software.
    """
    words = command.words
    code = [*named_programs(words, folder), *_classes(words, folder)]
    if "/" not in words[0] and (program := program_on_path(words[0], command.env.get("PATH"))):
        code.append(program)
    pieces = (piece for word in (*words[1:], *command.env.values()) for piece in path_pieces(word))
    named = [folder / piece for piece in pieces if _may_be_read(folder / piece, piece)]
    paths = [*reached(code), *named]
    return {file_key(path, folder): path for path in paths if not rules.is_installed(path, folder)}


def _may_be_read(path: Path, written: str) -> bool:
    is_log = rules.is_output(path.name) or (not os.path.isabs(written) and rules.is_log(written))  # noqa: PTH117
    return os.path.isfile(path) and path.stat().st_size > 0 and not is_log


def _classes(words: Sequence[str], folder: Path) -> Iterator[Path]:
    """Yield the Java code on the class path. In the study's folder, bots may lie beside it."""
    for option, class_path in pairwise(words):
        if option not in CLASS_PATH_OPTIONS:
            continue
        for entry in class_path.split(os.pathsep):
            if entry.endswith("*"):
                yield from matching(folder, f"{entry}.jar")
            elif os.path.normpath(folder / entry) != str(folder):
                yield from matching(folder, f"{entry}/**/*.class")
            else:
                for word in filter(str.isidentifier, words):
                    yield from matching(folder, f"{word}.class")
