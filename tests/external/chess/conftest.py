import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tuner.core.matchups import Matchup
from tuner.study.config.setup import load_setup

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"


class MockGames:
    """Sets up chess between mock engines, and reads what they were sent."""

    run = shlex.join([sys.executable, "-S", "engine.py"])

    def __init__(self):
        self.games = []

    def study(self, chess=None, params=None, fen=START, timeout=30, **tables):
        Path("book.epd").write_text(f"{fen}\n")
        game = {"chess": {"depth": 1, "book": "book.epd", **(chess or {})}, "timeout": timeout}
        return {"game": game, "bot": {"run": self.run}, "params": params or {}, **tables}

    def setup(self, *arguments, **keywords):
        setup = load_setup(self.study(*arguments, **keywords))
        self.games.append(setup.game)
        return setup

    def play(self, script, chess=None, **keywords):
        setup = self.setup(chess, {"Script": script}, **keywords)
        return setup.game.play([Matchup(1, (setup.bot, setup.bot))])[0]

    def sent(self, start=""):
        """The commands with this start, each with the id of the process that got it."""
        text = Path(os.environ["MOCK_COMMANDS"]).read_text()
        lines = (line.split(" ", 1) for line in text.splitlines())
        return [(int(pid), command) for pid, command in lines if command.startswith(start)]


@pytest.fixture
def mock(folder, tmp_path, monkeypatch):
    pytest.importorskip("chess", reason="python-chess is not installed")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("MOCK_COMMANDS", str(tmp_path / "commands"))
    (tmp_path / "commands").touch()
    shutil.copy(Path(__file__).with_name("mock_engine.py"), "engine.py")
    games = MockGames()
    yield games
    for game in games.games:
        game.close()
