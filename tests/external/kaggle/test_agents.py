"""How agents are loaded. In ConnectX, the first to drop four pieces in its own column wins."""

import importlib
import os
import sys

import pytest

from tests.external.mocks import assert_all_end
from tuner.core.errors import InputError

OWN_COLUMN = "def agent(obs): return obs.mark"
COUNTS_ITS_MOVES = """
    import top
    moves = 0

    def agent(obs):
        global moves
        from helpers import memory  # A late import, of a package.
        moves += 1
        top.calls.append(1)
        memory.marks.append(obs.mark)
        assert memory.marks == [obs.mark] * moves and len(top.calls) == moves
        assert moves == obs.board.count(obs.mark) + 1
        return memory.COLUMN + obs.mark
"""
HELPERS = {
    "top.py": "calls = []",
    "helpers/__init__.py": "",
    "helpers/memory.py": "marks = []\nCOLUMN = 0  # tune 0..9",
}


def test_each_seat_of_each_game_has_its_own_modules(study):
    study.write(HELPERS)
    study.make("connectx", COUNTS_ITS_MOVES)
    path, finders = list(sys.path), list(sys.meta_path)
    assert [study.play("bot", "bot")[:3] for _ in range(2)] == [((0, 1), (1, -1), ())] * 2
    assert not {"top", "helpers", "helpers.memory"} & sys.modules.keys()
    assert (sys.path, sys.meta_path) == (path, finders)


def test_a_marker_in_a_package_reaches_only_its_player(study):
    study.write(HELPERS)
    study.make("connectx", COUNTS_ITS_MOVES)
    [failure] = study.play("bot", "bot:COLUMN=7").failures
    assert (failure.seat, failure.reason) == (1, "was marked INVALID at step 2, after the action 9")


@pytest.mark.parametrize("source", ['"my agent"', '["my agent/**/*.py"]'])
def test_a_folder_plays_its_main_file(study, source):
    (study.folder / "my agent").mkdir()
    files = HELPERS | {"main.py": COUNTS_ITS_MOVES}
    study.write({f"my agent/{name}": text for name, text in files.items()})
    study.make("connectx", "not the agent", source=source)
    assert [f.seat for f in study.play("bot", "bot:COLUMN=7").failures] == [1]


def test_a_folder_without_a_main_file_is_refused(study):
    study.write(HELPERS)
    with pytest.raises(InputError, match="exactly one topmost main"):
        study.make("connectx", OWN_COLUMN, source='"helpers"')


def test_modules_that_the_caller_has_imported_are_not_the_agents(study, monkeypatch):
    study.write(HELPERS)
    study.make("connectx", COUNTS_ITS_MOVES)
    monkeypatch.syspath_prepend(study.folder)
    memory = importlib.import_module("helpers.memory")
    try:
        assert [f.seat for f in study.play("bot", "bot:COLUMN=7").failures] == [1]
        assert sys.modules["helpers.memory"] is memory
        assert memory.marks == []
    finally:
        del sys.modules["helpers"], sys.modules["helpers.memory"]


def test_the_last_callable_is_the_agent_as_on_kaggle(study):
    agent = "def agent(obs, config): return 99\ndef last(obs, config): return obs.mark\n"
    assert study.make("connectx", agent).play("bot", "bot").scores == (1, -1)


@pytest.mark.parametrize(
    ("carrier", "reading"),
    [
        ('env = { COLUMN = "{column}" }', "int(os.environ['COLUMN'])"),
        ('params_file = "p.json"', "json.loads(pathlib.Path('p.json').read_text())['column']"),
    ],
)
def test_params_arrive_by_variable_or_by_file(study, carrier, reading):
    rest = f"{carrier}\n[params]\ncolumn = {{ default = 1, low = 0, high = 9 }}"
    study.make("connectx", f"import json, os, pathlib\ndef agent(): return {reading}", rest=rest)
    assert study.play("bot:column=2", "bot").scores == (1, -1)
    assert [f.seat for f in study.play("bot", "bot:column=8").failures] == [1]
    assert "COLUMN" not in os.environ


def test_an_agent_reads_its_frozen_data(study):
    study.write({"column.txt": "3"})
    agent = "import pathlib\ndef agent(obs): return int(pathlib.Path('column.txt').read_text())"
    study.make("connectx", agent + " + obs.mark")
    study.write({"column.txt": "99"})
    assert study.play("bot", "bot").scores == (1, -1)


def test_built_in_agents_forget_between_games(study):
    """`greedy` keeps its last move in a variable of its module, and never reverses it."""
    study.make("hungry_geese", "def agent(): return 'NORTH'", "rules = { episodeSteps = 8 }")
    from kaggle_environments.envs.hungry_geese import hungry_geese

    before = dict(hungry_geese.cached_greedy_agents)
    first, _, again = (study.play("greedy", "greedy", seed=seed) for seed in (1, 2, 1))
    assert first == again
    assert hungry_geese.cached_greedy_agents == before


def test_prints_stay_off_our_output(study, capfd):
    agent = f"import sys\nprint('loading')\nprint('loading', file=sys.stderr)\n{OWN_COLUMN}"
    study.make("connectx", agent).play("bot", "bot")
    assert capfd.readouterr() == ("", "")


def test_an_agent_keeps_the_editable_package_that_it_was_frozen_with(study, tmp_path, monkeypatch):
    library = tmp_path / "library"
    library.mkdir()
    (library / "tactics.py").write_text("COLUMN = 3")
    monkeypatch.setenv("PYTHONPATH", str(library))
    monkeypatch.syspath_prepend(library)
    study.make("connectx", "import tactics\ndef agent(obs):\n return tactics.COLUMN + obs.mark")
    (library / "tactics.py").write_text("COLUMN = 99")
    assert not study.play("bot", "bot").failures
    assert "tactics" not in sys.modules


def test_a_game_leaves_nothing_behind(study, tmp_path):
    agent = f"""
        import atexit, logging, os, subprocess
        logging.getLogger("bot").addHandler(logging.FileHandler("{tmp_path}/log"))
        logging.getLogger("bot").error("loaded")
        child = subprocess.Popen(["sleep", "99"])
        pids = open("{tmp_path}/pids", "a")  # Neither flushed nor closed.
        atexit.register(print, os.getpid(), child.pid, file=pids)
        {OWN_COLUMN}
    """
    study.make("connectx", agent)
    assert [study.play("bot", "bot").failures for _ in range(3)] == [()] * 3
    assert (tmp_path / "log").read_text() == "loaded\n" * 6
    assert len((tmp_path / "pids").read_text().split()) == 12
    assert_all_end(tmp_path / "pids")


def test_a_library_is_imported_once_with_the_agents_settings(study, tmp_path, monkeypatch):
    library = tmp_path / "site"
    library.mkdir()
    (library / "heavy.py").write_text(
        f"import os\nprint(os.environ['BACKEND'], file=open('{tmp_path}/imports', 'a'), flush=True)"
    )
    agent = "import os\nos.environ['BACKEND'] = 'cpu'\n__import__('hea' + 'vy')\n"
    study.make("connectx", agent + OWN_COLUMN)
    monkeypatch.syspath_prepend(library)
    assert not any(study.play("bot", "random").failures for _ in range(4))
    assert (tmp_path / "imports").read_text() == "cpu\n" * 2  # In the first game, and for the rest.


def test_players_with_other_settings_never_share_a_library(study, tmp_path, monkeypatch):
    (library := tmp_path / "site").mkdir()
    (library / "tactic.py").write_text("import os\nCOLUMN = int(os.environ['COLUMN'])")
    agent = "def agent(): return __import__('tac' + 'tic').COLUMN"
    study.write({"rival.py": f"import os\nos.environ['COLUMN'] = '9'\n{agent}"})
    players = '[players.rival]\nsource = "rival.py"\n[players.twin]\nsource = "main.py"\n'
    study.make("connectx", agent, rest=f'env = {{ COLUMN = "1" }}\n{players}env.COLUMN = "8"')
    monkeypatch.syspath_prepend(library)
    for rival, column in [("rival", 9), ("twin", 8)] * 2:
        [failure] = study.play("bot", rival).failures
        assert failure.reason.endswith(f"step 2, after the action {column}")


def test_a_library_that_reads_a_tuned_value_gets_each_candidates(study, tmp_path, monkeypatch):
    (library := tmp_path / "site").mkdir()
    (library / "tactic.py").write_text("import os\nCOLUMN = int(os.environ['COLUMN'])")
    agent = "def agent(): return __import__('tac' + 'tic').COLUMN"
    rest = 'env = { COLUMN = "{column}" }\n[params]\ncolumn = { default = 1, low = 0, high = 9 }'
    study.make("connectx", agent, rest=rest)
    monkeypatch.syspath_prepend(library)
    for column in (8, 9, 8, 9):
        [failure] = study.play("bot", f"bot:column={column}").failures
        assert failure.reason.endswith(f"step 2, after the action {column}")


def test_an_action_may_be_of_the_agents_own_class(study):
    agent = "import enum\nclass Column(enum.IntEnum): A = 1; B = 2\n"
    study.make("connectx", agent + "def agent(obs): return Column(obs.mark)")
    assert study.play("bot", "bot").scores == (1, -1)


def test_an_agents_figures_are_read_from_its_standard_error(study):
    agent = "import sys\ndef agent(obs):\n print('[PDATA+] moves = 1', file=sys.stderr)"
    result = study.make("connectx", f"{agent}\n return obs.mark").play("bot", "bot")
    assert result.stats == ((("moves", 4),), (("moves", 3),))
