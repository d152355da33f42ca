"""Calibration, fairness and the author's own findings, over thousands of games."""

import numpy as np
import pytest

from tests.games.greed.positions import scores
from tuner.games.greed.game import Greed
from tuner.games.greed.strategies.gravity import gravity

CHAMPION = gravity.player()


def interval(results):
    """Three standard errors either way."""
    margin = 3 * results.std() / np.sqrt(len(results))
    return results.mean() - margin, results.mean() + margin


def test_soldiers_alone_score_at_most_60_percent():
    assert interval(scores(gravity.player({"soldier_share": 1}), CHAMPION, 1000))[1] < 0.6


def test_self_play_has_15_to_50_percent_ties_and_no_side_bias():
    results = scores(CHAMPION, CHAMPION, 4000)
    low, high = interval(results == 0.5)
    assert 0.15 < low < high < 0.5
    results[1::2] = 1 - results[1::2]  # Now the first seat's.
    low, high = interval(results)
    assert low < 0.5 < high


@pytest.mark.parametrize(
    "change",
    [
        {"falloff": 1},
        {"falloff": 4},
        {"enemy_cutoff": 1.5},
        {"enemy_cutoff": 3},
        {"friend_repulsion": 0},
        {"wall_repulsion": 0},
    ],
    ids=str,
)
def test_what_the_author_rejected_loses(change):
    assert interval(scores(gravity.player(change), CHAMPION, 600))[1] < 0.5


@pytest.mark.parametrize("tuned", Greed.presets, ids=lambda player: player.name)
def test_a_preset_beats_the_champion(tuned):
    assert interval(scores(tuned, CHAMPION, 1000))[0] > 0.55


@pytest.mark.parametrize("opponent", Greed.strategies[1:], ids=lambda bot: bot.name)
def test_the_champion_beats_the_pool(opponent):
    assert interval(scores(CHAMPION, opponent.player(), 100))[0] > 0.5
