"""What the pool makes of games that never repeat. They are scripted, and need no Java."""

import random
from pathlib import Path
from types import SimpleNamespace

import pytest

from tuner.core.matchups import BotFailure, GameResult
from tuner.external.process.tree import ProcessTree
from tuner.external.referees.warm import pool
from tuner.external.referees.warm.playings import Played


class Host:
    games, has_paused, is_ready = 2, False, True
    start = None

    def end(self):
        pass


@pytest.fixture
def hosts(monkeypatch):
    monkeypatch.setattr(pool.HostPool, "_borrow", lambda self: Host())
    return pool.HostPool(SimpleNamespace(), Path(), 0)


def lucky_game(warm_turns=100, warm_failures=(), warm_map=b"a"):
    """A game between bots with luck, which a host may spoil in the given ways."""
    luck = random.Random(1)

    def play(start):
        is_cold = start is ProcessTree
        opening = (b"a" if is_cold else warm_map) * 2000
        turns = range(100 if is_cold else warm_turns)
        heard = opening + b"".join(b"%f\n" % luck.random() for _ in turns)
        failures = () if is_cold else warm_failures
        return Played(GameResult((0, 1), (luck.random(), 0), failures), (heard, heard))

    return play


@pytest.mark.parametrize("games_before", [0, 20])
@pytest.mark.parametrize(
    "spoilt",
    [{"warm_failures": (BotFailure(0, "late"),)}, {"warm_turns": 1}, {"warm_map": b"b"}],
    ids=["a time-out", "a hidden time-out", "another map"],
)
def test_luck_in_the_result_explains_no_other_difference(hosts, spoilt, games_before):
    fair, unfair = lucky_game(), lucky_game(**spoilt)
    for _ in range(games_before):
        hosts.play(fair, fair, set())
    assert not hosts.why_cold
    outcomes = [hosts.play(unfair, unfair, set()) for _ in range(12)]
    assert hosts.why_cold and not any(outcome.failures for outcome in outcomes)


def test_a_new_rival_s_hidden_time_out_never_counts(hosts):
    fair, late = lucky_game(), lucky_game(warm_turns=1)
    for _ in range(20):
        hosts.play(fair, fair, {("./bot",)})
    hosts.play(late, late, {("./bot",), ("java", "Rival")})
    assert "differed" in hosts.why_cold
