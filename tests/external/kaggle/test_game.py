import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tuner.core.errors import InputError
from tuner.core.matchups import RefereeFailure
from tuner.external.kaggle import environment

STUDIES = Path(__file__).parents[3] / "studies"
OWN_COLUMN = "def agent(obs): return obs.mark"
DICE = "(random.randrange(3) + int(numpy.random.randint(3))) % 3"
RIVAL = '[players.rival]\nsource = "rival.py"'


def episode(study, folder, *players, seed):
    folder.mkdir(exist_ok=True)
    study.setup.game.write_replay(study.match(*players, seed=seed), folder)
    return json.loads((folder / "episode.json").read_text())


def test_a_game_is_the_one_that_the_package_plays_itself(study, tmp_path):
    agent = "def agent(obs): return {ship: 'EAST' for ship in obs.players[obs.player][2]}"
    study.make("halite", agent, "players = 4\nrules = { episodeSteps = 4, size = 9 }")
    ours = episode(study, tmp_path / "game", *["bot"] * 4, seed=11)
    env = environment.package().make("halite", {"episodeSteps": 4, "size": 9, "randomSeed": 11})
    env.run([str(study.folder / "main.py")] * 4)
    assert ours["steps"] == json.loads(json.dumps(env.steps))


@pytest.mark.parametrize("name", ["connectx", "hungry_geese", "orbit_wars", "mab"])
def test_the_seed_decides_the_game(study, tmp_path, name):
    study.make(name, OWN_COLUMN, "rules = { episodeSteps = 4 }")
    player = "round_robin" if name == "mab" else "random"
    first, other, again = (
        episode(study, tmp_path / "game", player, player, seed=seed)["steps"] for seed in (1, 2, 1)
    )
    assert first == again != other


def test_an_agent_that_reseeds_changes_nobody_elses_luck(study, tmp_path):
    agent = """
        import random, numpy
        RESEED = False  # tune
        def agent(obs):
            if RESEED:
                random.seed(0), numpy.random.seed(0)
            return 0
    """
    study.write({"rival.py": "import numpy, random\ndef agent(): return " + DICE})
    study.make("rps", agent, "rules = { episodeSteps = 12 }", RIVAL)
    random.seed(5), np.random.seed(5)  # noqa: NPY002
    plain, reseeding = (
        episode(study, tmp_path / "game", bot, "rival", seed=3)["steps"]
        for bot in ("bot", "bot:RESEED=true")
    )
    assert plain == reseeding
    assert len({step[1]["action"] for step in plain[1:]}) > 1
    assert random.random() == random.Random(5).random()
    assert np.random.random() == np.random.RandomState(5).random()  # noqa: NPY002


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return 1 / 0", "raised ZeroDivisionError: division by zero"),
        ("raise SystemExit(3)", "raised SystemExit: 3"),
        ("return 'left'", "was marked INVALID at step 1, after the action 'left'"),
        ("import os; os._exit(3)", "died: its process exited with status 3"),
        ("return 10**10**10", "took over 0.5 s for a move"),
        ("while True: pass", "took over 0.5 s for a move"),
        ("try:\n  while True: pass\n except: return 0", "took over 0.5 s for a move"),
        ("while True:\n  try:\n   while True: pass\n  except: pass", "took over 0.5 s for a move"),
    ],
)
def test_a_failure_loses_although_the_survivor_gets_no_reward(study, body, reason):
    study.make("connectx", f"def agent():\n {body}", "turn_timeout = 0.5")
    trace = sys.gettrace()
    result = study.play("bot", "random")
    assert (result.ranks, result.scores) == ((1, 0), (0, 0))
    assert [(failure.seat, failure.reason) for failure in result.failures] == [(0, reason)]
    assert sys.gettrace() is trace


def test_the_others_play_on_after_an_endless_loop(study):
    study.write({"rival.py": "def agent():\n while True: pass"})
    game = "players = 4\nturn_timeout = 0.5\nrules = { episodeSteps = 4, size = 9 }"
    result = study.make("halite", "def agent(): return {}", game, RIVAL).play(
        "bot", "rival", "bot", "bot"
    )
    assert (result.ranks, result.scores) == ((0, 3, 0, 0), (5000, 0, 5000, 5000))
    assert 'rival.py", line 2' in result.failures[0].detail


WORDS = """
    FAULT = 0  # tune 0..2
    def agent(seen):
        assert FAULT != 2
        if seen.current_turn % 2:
            return int(seen.clue[2:]) if seen.guesses_remaining == 2 else -1
        role = "trap" if FAULT else ("blue", "yellow")[seen.current_turn // 2]
        card = next(n for n, r in enumerate(seen.roles) if r == role and not seen.revealed[n])
        return {"clue": f"qx{card}", "number": 1}
"""


def test_a_player_takes_all_seats_of_a_team(study, cli):
    study.make("word_association", WORDS, "players = 4")
    match = cli("match", study.path, "bot", "bot:FAULT=1", "--games", 4).data
    assert (match["wins"], match["games"]) == (4, 4)


@pytest.mark.parametrize(("name", "seats"), [("coin_game_arena", 4), ("tic_tac_toe", 2)])
def test_open_spiel_is_asked_for_its_teams(study, tmp_path, name, seats):
    pytest.importorskip("pyspiel")
    study.make(f"open_spiel_{name}", "def agent(): return 1 / 0")
    assert study.setup.game.seats == (2,)
    assert len(episode(study, tmp_path / "game", "random", "random", seed=1)["rewards"]) == seats


@pytest.mark.parametrize("players", [("bot", "bot:FAULT=2"), ("bot:FAULT=2", "bot")])
def test_only_the_crasher_fails_where_a_crash_voids_the_game(study, players):
    result = study.make("word_association", WORDS).play(*players)
    crasher = players.index("bot:FAULT=2")
    assert [failure.seat for failure in result.failures] == [crasher]
    assert result.ranks[crasher] > result.ranks[1 - crasher]


def test_a_crash_loses_where_the_environment_trips_over_it(study, monkeypatch):
    def interpreter(state, env):
        return state if env.done else [seat.action + 1 for seat in state]

    study.make("rps", "def agent(): return 1 / 0")
    monkeypatch.setitem(environment.package().environments["rps"], "interpreter", interpreter)
    assert study.play("bot", "rock").ranks == (1, 0)


def test_a_game_past_its_time_is_nobodys_loss(study):
    agent = "import time\ndef agent(obs):\n time.sleep(0.1)\n return obs.mark"
    outcome = study.make("connectx", agent, "timeout = 0.2").play("bot", "bot")
    assert isinstance(outcome, RefereeFailure)
    assert outcome.timed_out


@pytest.mark.parametrize(
    ("name", "game", "rest", "message"),
    [
        ("conectx", "", "", "Did you mean.*connectx"),
        ("football", "", "", "football cannot be loaded: No module named"),
        ("connectx", "rules = { colums = 5 }", "", "colums.*columns"),
        ("connectx", 'rules = { rows = "six" }', "", "rows in .game.rules.: 'six' is not"),
        ("halite", "rules = { randomSeed = 5 }", "", "Remove randomSeed"),
        ("connectx", "players = 4", "", "connectx takes 2"),
        ("connectx", "", 'run = "python main.py"', "run in .bot. does not go with kaggle"),
    ],
)
def test_faults_in_the_study_file_are_named(study, name, game, rest, message):
    with pytest.raises(InputError, match=message):
        study.make(name, OWN_COLUMN, game, rest)


def test_check_says_how_to_vary_a_game_without_luck(study, cli):
    report = cli("check", study.make("connectx", f"A = 1  # tune 0..1\n{OWN_COLUMN}").path).data
    (message,) = (own["message"] for own in report["findings"] if own["topic"] == "seed")
    assert "break ties at random" in message and "-seed" not in message


def test_a_syntax_error_is_named_before_any_game(study, cli):
    ran = cli("match", study.make("connectx", "def agent(:").path, "bot", "random")
    assert ran.status == 2
    assert "SyntaxError" in ran.stderr


def test_without_the_package_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(environment, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install --no-deps kaggle-environments"):
        environment.package.__wrapped__()


def test_a_replay_has_the_page_and_each_seats_prints(study, cli, tmp_path):
    agent = "def agent(obs):\n print('</script>mark', obs.mark)\n return obs.mark"
    cli("match", study.make("connectx", agent).path, "bot", "random", "--games", 2)
    replay = cli("replay", "match-1", 1, "-o", tmp_path / "out").data
    seat = replay["seats"].index("bot")
    assert replay["same"]
    page = (tmp_path / "out" / "replay.html").read_text()
    assert "window.kaggle = " in page
    assert "</script>mark" not in page
    log = (tmp_path / "out" / f"seat-{seat + 1}.log").read_text()
    assert log.startswith(f"[step {seat}] </script>mark {seat + 1}\n")


def test_workers_play_the_same_games_quietly(study, cli, tmp_path):
    study.make("connectx", "import random\ndef agent(): print('hi'); return random.randrange(7)")
    arguments = ["match", str(study.path), "bot", "random", "--games", "6"]
    cli(*arguments)
    more = ["--jobs", "2", "--json", "--db", str(tmp_path / "runs.db")]
    ran = subprocess.run(
        [sys.executable, "-m", "tuner", *arguments, *more, "--seed", "1"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(ran.stdout)["name"] == "match-2"
    assert "Loading environment" not in ran.stderr
    assert cli("results", "match-1").data["games"] == cli("results", "match-2").data["games"]


def test_the_four_seat_example_plays(study, cli):
    path = STUDIES / "hungry_geese" / "hungry_geese.toml"
    match = cli("match", path, "bot:FEAR=5", "greedy", "--games", 4).data
    assert [player["failures"] for player in match["players"]] == [0, 0]


@pytest.mark.slow
def test_the_connectx_example_improves(study, cli):
    assert cli("tune", STUDIES / "connectx" / "connectx.toml").data["verdict"] == "improved"
