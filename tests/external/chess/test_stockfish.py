import shutil
from pathlib import Path

import pytest

import tuner
from tuner.core.matchups import Matchup
from tuner.study.config.setup import load_setup

chess = pytest.importorskip("chess", reason="python-chess is not installed")
pytestmark = pytest.mark.skipif(
    not (shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games")),
    reason="stockfish is not installed",
)
STUDIES = Path(__file__).parents[3] / "studies" / "stockfish"


def test_a_game_does_not_depend_on_what_its_engines_played_before():
    setup = load_setup(STUDIES / "overhead.toml")
    first, second = (Matchup(seed, (setup.bot, setup.bot)) for seed in (1, 2))
    results = setup.game.play([first, second, first])
    setup.game.close()
    assert results[0] == results[2] != results[1]
    assert not results[0].failures


def test_the_study_from_init_shows_that_skill_wins(command):
    assert command("init", "--kind", "chess").status == 0
    found = command("match", "study.toml", "bot:Skill Level=20", "bot", "--games", 4, "--json")
    assert found.json["score"] >= 0.75


@pytest.mark.slow
@pytest.mark.parametrize(("study", "verdict"), [("skill", "improved"), ("overhead", "not_shown")])
def test_only_an_option_with_an_effect_shows_a_gain(tmp_path, study, verdict):
    assert tuner.tune(STUDIES / f"{study}.toml", db=tmp_path / "runs.db").verdict == verdict
