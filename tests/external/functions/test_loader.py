import sys

import pytest

from tuner import InputError
from tuner.external.functions.loader import load_with_neighbours
from tuner.games.compiled.strategy import load_strategy

CALLS_TUNER = """
from tuner.core.params import to_number
try:
    to_number("many", "count")
except ValueError as error:
    raise RuntimeError("mine") from error
"""


@pytest.mark.parametrize("load", [load_with_neighbours, load_strategy])
@pytest.mark.parametrize("source", [CALLS_TUNER, "raise SystemExit(3)", "def ("])
def test_a_failed_import_shows_only_the_users_frames(tmp_path, monkeypatch, load, source):
    monkeypatch.setattr(sys, "path", list(sys.path))
    path = tmp_path / "broken.py"
    path.write_text(source)
    with pytest.raises(InputError, match="could not be imported") as caught:
        load(path, "any")
    frames = [line for line in str(caught.value).splitlines() if line.startswith('  File "')]
    assert frames and all(str(path) in frame for frame in frames)
    assert (str(tmp_path) in sys.path) == (load is load_with_neighbours)
