import itertools
import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests start thousands of bots as `python3`. A version manager's shim would slow each start.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])

from tests.arenas import HILL, HILL_STUDY
from tuner.cli import run
from tuner.games import REGISTRY

pytest_plugins = ["tests.quick"]

TESTS = Path(__file__).resolve().parent
SHARED = TESTS.parents[1] / "shared"
TESTS_IN_A_FOLDER = 40

_test_numbers = itertools.count()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each game's tests go to one worker, so that it is compiled once."""
    for item in items:
        game = next((name for name in REGISTRY if name in item.nodeid), None)
        item.add_marker(pytest.mark.xdist_group(game or item.path.relative_to(TESTS).as_posix()))


@pytest.fixture
def tmp_path(request, tmp_path_factory):
    """An empty folder with few neighbours, where pytest's own would have thousands.

    Each copy of a bot links to all that lies beside and above it. A run would leave 200,000 such
    links, and a later one would seem to hang while pytest removes them.
    """
    number = next(_test_numbers)
    name = re.sub(r"\W", "_", request.node.name)[:30]
    path = tmp_path_factory.getbasetemp() / str(number // TESTS_IN_A_FOLDER) / f"{name}{number}"
    path.mkdir(parents=True)
    return path


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the project."""
    if not SHARED.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return SHARED


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a tuner command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run_command(*words):
        capsys.readouterr()
        status = run([str(word) for word in words])
        return Ran(status, *capsys.readouterr())

    return run_command


@pytest.fixture
def hill(tmp_path, monkeypatch):
    """The study file of a quick game with known strengths, in the working directory."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arena.py").write_text(HILL)
    (tmp_path / "hill.toml").write_text(HILL_STUDY)
    return tmp_path / "hill.toml"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)
