import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.games.halite2.golden import golden_results
from tuner.core.matchups import Matchup
from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.game import Halite2
from tuner.games.halite2.presets import PSYHO_TUNED
from tuner.games.halite2.strategies.baselines import rusher, settler
from tuner.games.halite2.strategies.psyho.strategy import psyho

HERE = Path(__file__).parent
PSYHO = psyho.player()


def python(*arguments, **settings):
    command, env = [sys.executable, *arguments], os.environ | settings
    return subprocess.check_output(command, cwd=HERE.parents[2], env=env, text=True)


def test_results_change_only_with_the_version():
    assert golden_results() == json.loads((HERE / "golden.json").read_text())


@pytest.mark.slow
def test_results_are_the_same_on_a_generic_processor():
    found = python("-m", "tests.games.halite2.golden", NUMBA_CPU_NAME="generic")
    assert found == (HERE / "golden.json").read_text()


def test_it_runs_uncompiled_for_debugging():
    code = """if True:
        from tuner.core.matchups import Matchup
        from tuner.games.halite2.game import Halite2
        players = tuple(strategy.player() for strategy in Halite2.strategies[:2])
        print(Halite2(rules={"max_turns": 25}).play([Matchup(2, players)])[0])"""
    (compiled,) = Halite2(rules={"max_turns": 25}).play([Matchup(2, (PSYHO, settler.player()))])
    assert python("-W", "ignore", "-c", code, NUMBA_DISABLE_JIT="1").strip() == str(compiled)


def wins(opponent, games):
    seatings = [(PSYHO, opponent), (opponent, PSYHO)]
    results = Halite2().play([Matchup(1 + n, seatings[n % 2]) for n in range(games)])
    return sum(result.ranks[n % 2] == 0 for n, result in enumerate(results))


def test_psyho_beats_the_baselines():
    assert wins(settler.player(), 100) >= 98
    assert wins(rusher.player(), 100) >= 75


def test_the_tuned_preset_beats_the_published_values():
    assert wins(PSYHO_TUNED, 60) < 30


def test_the_opening_scatter_stops_copies_from_mirroring_each_other():
    def level_games(player):
        game = Halite2(rules={"max_turns": 100})
        results = game.play([Matchup(seed, (player, player)) for seed in range(1, 21)])
        return sum(result.scores[0] == result.scores[1] > 0 for result in results)

    assert level_games(psyho.player({"opening_scatter": 0})) > 2 * level_games(PSYHO)


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_psyho_never_loses_a_ship_to_its_own_steering(seed):
    simulator = Simulator()
    simulator.new_game(seed, 2)
    simulator.seat_players([PSYHO, settler.player()])
    state = simulator.state
    while not state["over"]:
        simulator.decide(0)
        ships, orders = (
            rows[: state["ship_count"]] for rows in (state["ships"], simulator.seats[0]["orders"])
        )
        ours = ships["owner"] == 0
        speeds = np.where(orders["action"] == 1, orders["speed"], 0)[ours]
        velocities = speeds * np.exp(1j * np.radians(orders["angle"][ours]))
        paths = (ships["x"] + 1j * ships["y"])[ours] + np.linspace(0, 1, 21)[:, None] * velocities
        assert (abs(paths[:, :, None] - paths[:, None, :]) + 2 * np.eye(ours.sum())).min() > 1
        planets = state["planets"][: state["planet_count"]]
        assert (
            abs(paths[..., None] - planets["x"] - 1j * planets["y"]) - planets["radius"]
        ).min() > 0.5
        simulator.play(1)
    assert simulator.result().scores[0] > 20


def test_any_legal_values_play_a_whole_game():
    random = np.random.default_rng(5)

    def extreme(strategy):
        values = {
            param.name: random.choice(param.choices or param.legal).item()
            for param in strategy.params
            if random.random() < 0.15
        }
        return strategy.player(values)

    seatings = [
        tuple(map(extreme, [psyho, psyho, settler, rusher][: 2 + n % 2 * 2])) for n in range(30)
    ]
    game = Halite2((2, 4), {"max_turns": 90})
    for result in game.play([Matchup(1 + n, seating) for n, seating in enumerate(seatings)]):
        assert not result.failures
        assert sorted(result.ranks) == list(range(len(result.ranks)))


def test_a_recording_is_the_game_that_play_gives_and_is_tagged():
    game, match = Halite2((4,)), Matchup(6, (PSYHO, settler.player(), PSYHO, rusher.player()))
    recording = game.record(match)
    assert [recording.result] == game.play([match])
    assert dict(recording.result.tags) == {
        "map_size": "{}x{}".format(*recording.size),
        "players": "4",
        "opening": dict(game.play([Matchup(6, (rusher.player(),) * 4)])[0].tags)["opening"],
    }
    assert tuple(line[-1] for line in recording.charts[1].lines) == recording.result.scores
    assert len(json.dumps(recording.frames)) < 3_000_000


def test_the_opening_tag_marks_the_maps_on_which_psyho_builds_no_ship():
    results = Halite2((2,), {"max_turns": 30}).play(
        [Matchup(n, (PSYHO, PSYHO)) for n in range(1, 151)]
    )
    idle = {"standoff": [], "apart": []}
    for result in results:
        idle[dict(result.tags)["opening"]].append(not any(result.scores))
    assert 0.1 < len(idle["standoff"]) / len(results) < 0.3
    assert sum(idle["standoff"]) > 0.6 * len(idle["standoff"])
    assert sum(idle["apart"]) < 0.15 * len(idle["apart"])
