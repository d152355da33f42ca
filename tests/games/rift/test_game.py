import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from tuner.core.errors import InputError
from tuner.core.matchups import Matchup
from tuner.games.compiled.strategy import load_strategy
from tuner.games.rift.game import Rift, greedy, grmel, recar

LINEUPS = [
    (grmel, grmel),
    (greedy, recar),
    (recar, grmel),
    (grmel, recar, greedy),
    (recar, grmel, recar, greedy),
    (grmel, grmel, grmel, grmel),
]
GOLDEN = {
    1: [
        [0, 102],
        [4, 148],
        [7, 147],
        [17, 139, 0],
        [0, 147, 0, 0],
        [11, 2, 144, 0],
        [150, 4],
        [5, 144],
        [0, 137],
        [136, 20, 0],
        [100, 44, 7, 3],
        [1, 5, 0, 110],
    ]
}
"""By version. A change in these scores needs a new version of the game."""

PLUGIN = '''
import math
import numpy as np
from tuner.games.rift import plugin as rift

@rift.strategy()
def reckless(game, values):
    """Gives only illegal orders, but for one purchase a turn on the next zone."""
    rift.move(game, math.nan, 1, 2)
    rift.move(game, 1, -5, 10**12)
    rift.buy(game, 1, math.nan)
    rift.buy(game, math.inf, 154)
    rift.remember(game, 3, rift.recall(game, 3) + 1)
    rift.buy(game, 1, rift.recall(game, 3))

@rift.strategy()
def brittle(game, values):
    rift.buy(game, 1, 5)
    if rift.turn(game) == 2 and rift.platinum(game, 5) > 0:
        rift.owner(game, 10**9)

@rift.strategy()
def counter(view, values):
    """Buys on a zone that spells out the players, its own id and the turn."""
    number = 10 * rift.player_count(view) + rift.my_player(view)
    rift.remember(view, rift.MEMORY_SLOTS - 1, number + 100 * rift.turn(view))
    rift.buy(view, 1, rift.recall(view, rift.MEMORY_SLOTS - 1))

@rift.strategy()
def fickle(game, values):
    if np.random.random() < 0.5:
        raise ValueError("unlucky")

@rift.strategy()
def misspelt(game, values):
    rift.purchase(game, 1, 5)
'''


def golden_scores():
    matches = [
        Matchup(seed, tuple(strategy.player() for strategy in lineup))
        for seed, lineup in enumerate(LINEUPS * 2, 101)
    ]
    return [list(result.scores) for result in Rift().play(matches)]


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("rift") / "mine.py"
    path.write_text(PLUGIN)
    return lambda name: load_strategy(path, name).player()


def test_results_are_pinned_to_the_version():
    assert golden_scores() == GOLDEN[Rift.version]


@pytest.mark.slow
def test_results_are_the_same_on_a_generic_processor():
    code = "from tests.games.rift.test_game import golden_scores; print(golden_scores())"
    printed = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"NUMBA_CPU_NAME": "generic"},
    )
    assert json.loads(printed) == GOLDEN[Rift.version]


@pytest.mark.parametrize("strategy", [grmel, recar], ids=lambda strategy: strategy.name)
def test_the_contest_strategies_beat_the_baseline(strategy):
    players = strategy.player(), greedy.player()
    results = Rift().play([Matchup(seed, players) for seed in range(1, 101)])
    assert sum(result.ranks == (0, 1) for result in results) > 70


@pytest.mark.parametrize("strategy", [grmel, recar], ids=lambda strategy: strategy.name)
def test_values_at_their_legal_limits_play_whole_games(strategy):
    rng = random.Random(1)
    for seed in range(1, 61):
        values = {param.name: rng.choice(param.choices or param.legal) for param in strategy.params}
        if strategy is recar:
            values["opening_candidates"] = min(values["opening_candidates"], 4)
        rules = {"starting_stock": rng.choice([20, 200, 2000]), "turn_limit": 12}
        game = Rift(rules=rules | {"board": rng.choice(["finale", "classic"])})
        players = (strategy.player(values),) + (greedy.player(),) * (1 + seed % 3)
        (result,) = game.play([Matchup(seed, players)])
        assert not result.failures
        assert 0 <= sum(result.scores) <= 154 + 6


def test_results_are_tagged():
    results = Rift().play([Matchup(seed, (greedy.player(),) * 3) for seed in range(1, 41)])
    layouts = ("lowish", "highish", "mostly_low", "mostly_high")
    assert {r.tags for r in results} == {(("players", "3"), ("layout", kind)) for kind in layouts}


def test_a_recording_holds_the_game_that_is_played():
    match = Matchup(7, (grmel.player(), recar.player(), greedy.player()))
    recording = Rift().record(match)
    assert recording.result == Rift().play([match])[0]
    frames = json.loads(json.dumps(recording.frames))
    assert frames[0]["owners"] == "." * 154
    assert frames[1]["purchases"]
    for seat, score in enumerate(recording.result.scores):
        assert score - frames[-1]["owners"].count(str(seat)) in (0, 1, 2)
        assert recording.charts[0].lines[seat][-1] == score
        assert len(recording.captions[seat]) == len(frames)


def test_illegal_orders_of_a_users_strategy_are_skipped(plugin):
    match = Matchup(3, (plugin("reckless"),) * 2)
    frames = Rift(rules={"turn_limit": 2}).record(match).frames
    assert [(frame["purchases"], frame["moves"]) for frame in frames[1:]] == [([1], []), ([2], [])]


def test_a_users_strategy_knows_the_players_its_seat_and_the_turn(plugin):
    frames = Rift(rules={"turn_limit": 1}).record(Matchup(3, (plugin("counter"),) * 3)).frames
    assert frames[1]["pods"] == [[130, 1, 0, 0], [131, 0, 1, 0], [132, 0, 0, 1]]


def test_a_strategy_that_raises_fails_in_that_game_alone(plugin):
    matches = [Matchup(seed, (greedy.player(), plugin("brittle"))) for seed in range(1, 13)]
    results = Rift().play(matches)
    failures = [failure for result in results for failure in result.failures]
    assert 0 < len(failures) < len(matches)
    assert all(failure.seat == 1 and "IndexError" in failure.reason for failure in failures)
    assert results == [Rift().record(match).result for match in matches]


def test_a_strategy_that_raises_by_chance_fails_too(plugin):
    matches = [Matchup(seed, (greedy.player(), plugin("fickle"))) for seed in range(1, 101)]
    results = Rift(rules={"turn_limit": 1}).play(matches)
    failures = {failure[:2] for result in results for failure in result.failures}
    assert failures == {(1, "raised ValueError('unlucky') on turn 1")}


def test_a_strategy_that_does_not_compile_is_refused(plugin):
    with pytest.raises(InputError, match=r"(?s)misspelt does not compile.*purchase"):
        Rift().prepare([plugin("misspelt")])


@pytest.mark.parametrize("strategy", [grmel, recar], ids=lambda strategy: strategy.name)
@pytest.mark.parametrize("seats", [2, 3, 4])
def test_parameters_for_other_numbers_of_players_change_nothing(strategy, seats):
    idle = {
        param.name: param.choices[-1] if param.choices else param.low
        for param in strategy.params
        if not param.min_seats <= seats <= param.max_seats
    }
    assert idle
    default, changed = (
        Rift().play([Matchup(seed, (strategy.player(values),) * seats) for seed in range(1, 5)])
        for values in ({}, idle)
    )
    assert default == changed
