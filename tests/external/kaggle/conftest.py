import textwrap
from importlib.util import find_spec

import pytest

from tuner.core.matchups import Matchup
from tuner.study.config.setup import load_setup


class Study:
    """A study file with its agents, in a folder of the test's own."""

    def __init__(self, folder):
        self.folder, self.path = folder, folder / "study.toml"

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(textwrap.dedent(text))

    def make(self, name, agent, game="", rest="", source='"main.py"'):
        study = f'[game]\nkaggle = "{name}"\n{game}\n[bot]\nsource = {source}\n{rest}'
        self.write({"study.toml": study, "main.py": agent})
        self.setup = load_setup(self.path)
        return self

    def match(self, *players, seed=7):
        return Matchup(seed, tuple(map(self.setup.registry.parse, players)))

    def play(self, *players, seed=7):
        return self.setup.game.play([self.match(*players, seed=seed)])[0]


@pytest.fixture
def study(folder):
    if not find_spec("kaggle_environments"):
        pytest.skip("needs kaggle-environments: see docs/kaggle.md")
    return Study(folder)
