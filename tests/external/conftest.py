import json
import os
import shlex
import sys
from typing import NamedTuple

import pytest

from tests.external.mocks import script
from tuner.cli import run
from tuner.project import cache


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Each test builds its candidates afresh, and none lands in the user's cache."""
    root = tmp_path.with_name(f"{tmp_path.name}-cache")
    root.mkdir()
    monkeypatch.setattr(cache, "cache_folder", lambda: root)
    return root


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "my contest"
    path.mkdir()
    return path


@pytest.fixture
def quick_python(tmp_path, monkeypatch):
    """A `python3` that starts quickly: no version manager's shim, and no site packages."""
    script(tmp_path / "bin" / "python3", f'exec {shlex.quote(sys.executable)} -S "$@"')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)


class Ran(NamedTuple):
    status: int
    data: dict
    stderr: str


@pytest.fixture
def cli(tmp_path, capfd):
    """Runs a command with --json, on one job and a database of the test's own."""

    def command(name, *arguments):
        plays = name in ("tune", "match", "sweep", "league", "check")
        options = ["--jobs", "1"] if plays and "--jobs" not in arguments else []
        options += [] if name in ("check", "init") else ["--db", str(tmp_path / "runs.db")]
        status = run([name, *map(str, arguments), *options, "--json"])
        out, err = capfd.readouterr()
        return Ran(status, json.loads(out or "{}"), err)

    return command
