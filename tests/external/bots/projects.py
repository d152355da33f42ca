"""Small projects for tests of builds."""

import shutil

import pytest

from tuner.external.bots.commands import launch
from tuner.external.bots.sources import read_sources
from tuner.external.process.run import run_program
from tuner.study.config.schema import StudyFile, parse_table
from tuner.study.config.setup import build_setup


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def project(folder, files, /, **table):
    """Write the files, and return the frozen bot of this [bot] table."""
    write(folder, files)
    tables = {"game": {"referee": "true {p1} {p2}"}, "bot": table}
    return build_setup(parse_table(StudyFile, tables), folder, "s", "s.toml").bot.bot


def read_marked(source):
    """The markers of one source file, and of those that it includes."""
    return read_sources(source.parent, source.name).project


def output(player):
    finished = run_program(launch(player), 60)
    assert finished.status == 0, finished.stderr_tail
    return finished.stdout.decode()


def builds_in(cache):
    """How often a build command has run, with or without success."""
    return sum(
        not log.parents[1].is_symlink() for log in cache.glob("*.build/*/tuner-build/stderr.txt")
    )


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
