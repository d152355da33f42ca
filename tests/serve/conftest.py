from contextlib import chdir

import pytest

import tuner
from tests.report.hostile import SCRIPT
from tests.serve.contest import save


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    """A folder with three versions, a ladder, and two matches, one of which kept lost games."""
    folder = tmp_path_factory.mktemp("contest")
    save(folder, "v1", 10)
    save(folder, "v2", 12, note=SCRIPT)
    save(folder, "a/games?%2F#", 13)
    with chdir(folder):
        tuner.match("study.toml", "@v2", "@v1", name="edit", games=20, keep_lost=20, jobs=1)
        tuner.match("study.toml", "@v1", "@v2", name="..", games=4, seed=2, jobs=1)
        tuner.ladder("study.toml", games=24, jobs=1)
    return folder
