"""Users' own strategies: the worked example, and ones that go wrong."""

from pathlib import Path

import pytest

from tests.games.greed.positions import Position, scores
from tuner.core.errors import InputError
from tuner.core.matchups import Matchup
from tuner.games.compiled.strategy import load_strategy
from tuner.games.greed.game import Greed
from tuner.games.greed.strategies.gravity import gravity
from tuner.games.greed.strategies.starter import starter

EXAMPLE = Path(__file__).parents[3] / "studies" / "greed" / "greed_plugin.py"

SOURCE = """
from typing import Annotated, NamedTuple
import numpy as np
from tuner.games.greed import plugin as greed
from tuner.games.greed.plugin import *

class Params(NamedTuple):
    fault: Annotated[int, Tune(0, 9)] = 0

@strategy(Params)
def faulty(view, values):
    fault = unpack(Params, values).fault
    buy(view, Unit.COLLECTOR)
    if turn(view) < 3: return
    if fault == 1: raise RuntimeError("my own bug")
    if fault == 2: move(view, 0, Point(np.nan, 1.0))
    if fault == 3: move(view, 99999, Point(1.0, 1.0))
    if fault == 4: coin(view, -1)
    if fault == 5: buy(view, 6)
    if fault == 6: remember(view, 512, 1.0)
    if fault == 7: fighter(view, ENEMY, 0)
    if fault == 8: np.zeros(2)[turn(view) * 10**9] = 1

@strategy()
def peeker(view, values):
    move(view, 0, Point(1.0, 2.0))
    remember(view, 0, destination(view, ME, 0).x)
    remember(view, 1, turn(view))
    remember(view, MEMORY_SLOTS - 1, now(view))

@strategy()
def untyped(view, values):
    open("file")

@strategy()
def misspelt(view, values):
    greed.purchase(view, Unit.SOLDIER)

@strategy()
def one_argument(view):
    pass
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugins") / "mine.py"
    path.write_text(SOURCE)
    return lambda name: load_strategy(path, name)


def test_the_worked_example_beats_the_starter():
    assert scores(load_strategy(EXAMPLE, "hoarder").player(), starter.player(), 40).mean() > 0.75


REASONS = [
    "my own bug",
    "NaN",
    "no collector",
    "no coin",
    "no such unit",
    "slots",
    "no fighter",
    "out of bounds",
]


@pytest.mark.parametrize(("fault", "reason"), list(enumerate(REASONS, start=1)))
def test_a_fault_forfeits_that_game_and_no_other(load, fault, reason):
    bot, champion = load("faulty"), gravity.player()
    sound, broken = Matchup(2, (champion, bot.player())), bot.player({"fault": fault})
    before, failed, after, swapped = Greed().play(
        [sound, Matchup(1, (champion, broken)), sound, Matchup(1, (broken, champion))]
    )
    assert before == after
    assert not after.failures
    assert (failed.ranks, swapped.ranks) == ((0, 1), (1, 0))
    assert (failed.failures[0].seat, swapped.failures[0].seat) == (1, 0)
    assert reason in failed.failures[0].reason
    assert Greed().record(Matchup(1, (champion, broken))).result == failed


def test_an_order_cannot_be_seen_until_the_next_turn(load):
    position, seen = Position(), []
    position.collector(0, 30, 30)
    position.step()
    for _ in range(2):
        position.play(load("peeker").player())
        seen.append(position.sides[0]["memory"][0])
    assert seen == [30, 1]


def test_turns_count_from_one_and_seconds_from_zero(load):
    position = Position()
    position.collector(0, 30, 30)
    position.play(load("peeker").player(), turns=3)
    assert position.sides[0]["memory"][[1, -1]].tolist() == [3, 0.5]


@pytest.mark.parametrize(
    ("name", "message"),
    [("untyped", "open"), ("misspelt", "purchase"), ("one_argument", "argument")],
)
def test_a_strategy_that_does_not_compile_is_bad_input(load, name, message):
    with pytest.raises(InputError, match=f"(?s){name} does not compile.*Numba says.*{message}"):
        Greed().prepare([load(name).player()])
