"""What holds for any game: pinned results, conservation, capacities and recordings."""

import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from tests.games.greed.golden import golden_results
from tuner.core.matchups import Matchup
from tuner.games.greed.batch import play_matchups
from tuner.games.greed.constants import Rules
from tuner.games.greed.game import Greed
from tuner.games.greed.state import MAX_TURNS, check_rules, new_world
from tuner.games.greed.strategies.gravity import gravity
from tuner.games.greed.strategies.starter import starter
from tuner.games.greed.turns import play_by_turns

HERE = Path(__file__).parent
GOLDEN = json.loads((HERE / "golden.json").read_text())


def python(*arguments, **environment):
    command, root = [sys.executable, *arguments], HERE.parents[2]
    return subprocess.check_output(command, cwd=root, env=os.environ | environment, text=True)


def test_results_are_those_of_this_version():
    """After a change that is meant, raise Greed.version and rewrite golden.json."""
    assert golden_results() == GOLDEN


def test_results_are_the_same_on_a_generic_processor():
    assert json.loads(python("-m", "tests.games.greed.golden", NUMBA_CPU_NAME="generic")) == GOLDEN


def test_it_runs_uncompiled_for_debugging():
    code = """if True:
        from tuner.core.matchups import Matchup
        from tuner.games.greed.game import Greed
        players = Greed.strategies[0].player({"falloff": 2.5}), Greed.strategies[0].player()
        result = Greed(rules={"game_seconds": 30}).play([Matchup(1, players)])[0]
        print(len(result.failures), *result.scores)"""
    failures, *collected = python("-W", "ignore", "-c", code, NUMBA_DISABLE_JIT="1").split()
    assert failures == "0"
    assert all(50 < int(gold) < 200 for gold in collected)


def extreme_values(params, random, chance):
    """Some parameters at one end of what is legal."""
    return {
        param.name: random.choice(param.choices or param.legal).item()
        for param in params
        if random.random() < chance
    }


def assert_sound(world):
    settings = world["settings"]
    assert 0 <= world["coins"] <= settings["coin_cap"]
    fronts = 0
    for side in world["sides"]:
        army = side["army"][: side["army_size"]]
        earned = settings["starting_gold"] + side["collected"] + world["turn"] * settings["income"]
        assert 0 <= side["gold"] == earned - side["spent"]
        assert side["spent"] == side["built"] @ settings["cost"]
        assert side["army_worth"] == settings["cost"][army["kind"]].sum()
        assert (side["alive"] == np.bincount(army["kind"], minlength=6)).all()
        assert ((army["health"] > 0) & (army["health"] <= settings["health"][army["kind"]])).all()
        assert (np.diff(army["advance"]) <= 0).all()
        assert np.isfinite([side[axis][: side["collectors"]] for axis in "xy"]).all()
        fronts += army["advance"].max(initial=0)
    assert fronts <= settings["road"] + 1e-9


@pytest.mark.parametrize("seed", range(1, 28))
def test_invariants_hold_at_the_limits_of_rules_and_parameters(seed):
    random = np.random.default_rng(seed)
    fixed = {"game_seconds": 60, "bounty": 0, "base_x": 3, "base_y": 2}
    rules = Rules(**Greed(rules=extreme_values(Greed.rule_params(), random, 0.1) | fixed).rules)
    bots = gravity, Greed.strategies[seed % len(Greed.strategies)]
    players = tuple(bot.player(extreme_values(bot.params, random, 0.3)) for bot in bots)
    world = new_world(rules)
    for turn, result in enumerate(play_by_turns(world, Matchup(seed, players))):
        if result or turn % 10 == 0:
            assert_sound(world)
    assert not result.failures


def test_the_longest_game_has_room_for_a_purchase_every_turn():
    rules = Rules(game_seconds=600, income=100, soldier_damage=0)
    check_rules(rules)
    world = new_world(rules)
    players = tuple(starter.player({"collectors": 0, "unit": u}) for u in ("soldier", "collector"))
    play_matchups(world, [Matchup(1, players)])
    assert world["sides"][0]["army_size"] == world["sides"][1]["collectors"] == MAX_TURNS
    assert_sound(world)


def test_a_game_leaves_nothing_behind_for_the_next():
    players = [bot.player() for bot in Greed.strategies]
    matches = [Matchup(seed, (a, b)) for a in players for b in players[:2] for seed in (1, 2)]
    assert Greed().play(matches) == [Greed().play([match])[0] for match in matches]


def test_a_recording_shows_the_game_that_was_scored():
    match = Matchup(3, (gravity.player(), starter.player()))
    recording = Greed().record(match)
    assert recording.result == Greed().play([match])[0]
    assert recording.frames[0]["coins"] == []
    assert recording.frames[-1]["sides"][1]["base"] == 0
    totals = recording.charts[-1]
    assert tuple(line[-1] - 50 for line in totals.lines) == recording.result.scores
    (band,) = totals.bands  # The starter forecasts nothing.
    assert band.seat == 1
    assert [bound is not None for bound in band.high].index(True) == (24 + 17) * 4
    assert (recording.captions[0][1], recording.captions[1][1]) == ("buying collectors", "")
    drawn = {key: value for key, value in asdict(recording).items() if key != "result"}
    assert len(json.dumps(drawn, allow_nan=False)) < 1_000_000
