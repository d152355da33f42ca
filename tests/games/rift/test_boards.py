import json
from collections import Counter

import numpy as np
import pytest

from tuner.games.rift import boards
from tuner.games.rift.boards import Board
from tuner.games.rift.loop import start_matchup
from tuner.games.rift.platinum import Layout, place_platinum
from tuner.games.rift.state import ZONES, Rules, new_game


@pytest.mark.parametrize(
    ("board", "degrees", "sizes"),
    [
        (Board.CLASSIC, [10, 24, 29, 30, 19, 42], [3, 7, 50, 94]),
        (Board.FINALE, [11, 24, 28, 36, 15, 40], [3, 7, 33, 44, 67]),
    ],
)
def test_a_board_has_the_known_shape(board, degrees, sizes):
    around = boards.neighbours(ZONES, boards.links(board))
    assert Counter(map(len, around)) == dict(enumerate(degrees, 1))
    assert sorted(map(len, boards.continents(around))) == sizes


@pytest.mark.parametrize("board", Board)
def test_a_board_is_the_referees_down_to_the_order_of_links(shared, board):
    theirs = json.loads((shared / "rift/map.json").read_text())["boards"][board.name.lower()]
    assert list(map(list, boards.links(board))) == theirs["links"]
    assert [[column, line // 2] for column, line in boards.places(board)] == theirs["offset_xy"]


def test_the_generator_gives_the_referees_layouts(shared):
    samples = json.loads((shared / "rift/platinum-samples.json").read_text())["samples"]
    game = new_game(Rules())
    assert len(samples) == 100
    for sample in samples:
        place_platinum(game, np.uint64(int(sample["seed"]) % 2**64))
        assert game["platinum"][:ZONES].tolist() == sample["platinum"]
        assert Layout(game["layout"]).name == sample["distribution"]


def test_the_layout_of_seed_42():
    game = new_game(Rules())
    place_platinum(game, np.uint64(42))
    assert (game["layout"], game["platinum"].sum()) == (Layout.MOSTLY_LOW, 117)


def test_small_match_seeds_give_the_referees_mix_of_layouts():
    game = new_game(Rules())
    totals, layouts = [], Counter()
    for seed in range(1, 2001):
        start_matchup(game, 2, seed)
        totals.append(game["platinum"].sum())
        layouts[game["layout"]] += 1
        assert game["platinum"].max() <= 6
    assert np.mean(totals) == pytest.approx(118.6, abs=0.2)
    assert np.mean(np.array(totals) == 120) == pytest.approx(0.64, abs=0.04)
    assert all(420 < layouts[layout] < 580 for layout in Layout)
