"""How a probe's games are shared among opponents, and what their weighed results mean."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import tuner
from tests.study.tuning.resuming import resumed_after
from tuner.core.tally import Tally
from tuner.study.tuning.field_shares import FieldShares


def tally(score, blocks=100):
    """Return blocks of one game, of which this share is won."""
    return Tally(1, Counter({(1.0, 0.0): score * blocks, (0.0, 1.0): (1 - score) * blocks}))


def taught(scores, rounds=1, shares=None):
    shares = shares or FieldShares(len(scores))
    for _ in range(rounds):
        shares.learn(enumerate(map(tally, scores)))
    return shares


def counts(shares):
    return {part.opponent: count for part, count in shares.divide(1000, 0.5)}


def test_the_beaten_and_the_unbeatable_keep_a_few_games_until_that_changes():
    shares = taught([0.5, 1.0, 0.0, 0.6])
    assert 10 <= counts(shares)[1] == pytest.approx(counts(shares)[2], abs=1)
    assert counts(shares)[1] < 20
    assert counts(taught([0.5, 0.5, 0.0, 0.6], 3, shares))[1] > 250


def test_weighed_results_estimate_the_mean_against_the_whole_field():
    shares, probe = taught([0.5, 0.85, 1.0]), [0.9, 0.55, 1.0]
    estimates = []
    for offset in (np.arange(1000) + 0.5) / 1000:
        parts = shares.divide(3, offset)
        weighed = [part.weighed(tally(probe[part.opponent], count)) for part, count in parts]
        estimates.append(sum(weighed, Tally(1)).score())
    assert np.mean(estimates) == pytest.approx(np.mean(probe), abs=0.001)


def test_a_study_spares_the_beaten_and_resumes_exactly(command):
    Path("arena.py").write_text(
        "import random\n\n"
        "def play(seats, seed):\n"
        "    luck = random.Random(f'{seed} {seats}')\n"
        "    return [luck.gauss(v['level'] - 3 * (v['x'] - 0.6) ** 2, 1) for v in seats]\n"
    )
    source = {
        "game": {"function": "arena.py:play"},
        "params": {"x": {"default": 0.2, "low": 0.0, "high": 1.0}, "level": 0},
        "players": {"weak": {"strategy": "bot:level=-50"}, "peer": {"strategy": "bot:x=0.4"}},
        "search": {"opponents": ["weak", "peer"], "games": 1200, "seed": 1},
    }
    whole = tuner.tune(source, name="whole", jobs=1)
    assert resumed_after(7, source).params == whole.params

    games = command("results", "whole", "--limit", 2000, "--json").json["games"]
    lineups = Counter(frozenset(game["seats"]) for game in games)
    assert len(games) == 1200
    assert 0 < lineups[frozenset(["probe", "weak"])] < lineups[frozenset(["probe", "peer"])] / 4
    assert len({lineups[frozenset(["recommended", name])] for name in ("weak", "peer")}) == 1
