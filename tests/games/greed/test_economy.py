"""Purchases, collectors and coins, on positions worked by hand."""

import numpy as np
import pytest

from tests.games.greed.positions import Position
from tuner.core.errors import InputError
from tuner.games.greed.constants import Unit
from tuner.games.greed.game import Greed


@pytest.mark.parametrize(("unit", "price"), list(zip(Unit, (50, 10, 25, 40, 60, 100), strict=True)))
def test_a_unit_is_bought_once_and_only_if_affordable(unit, price):
    position = Position()
    position.sides["gold"] = 2 * price, price - 1
    position.sides["purchase"] = unit
    position.step(2)
    assert position.sides["gold"].tolist() == [price, price - 1]
    assert position.sides["built"][:, unit].tolist() == [1, 0]


def test_collectors_appear_at_bases_that_mirror_each_other():
    position = Position(base_x=10, base_y=8)
    position.sides["purchase"] = Unit.COLLECTOR
    position.step()
    assert (position.collectors(0), position.collectors(1)) == ([(10, 8)], [(75, 62)])


def test_a_collector_keeps_its_order_and_does_not_overshoot():
    position = Position()
    position.collector(0, 10, 10, goal=(13.6, 14.8))
    path = []
    for _ in range(4):
        position.step()
        path += position.collectors(0)
    assert np.allclose(path, [(11.5, 12), (13, 14), (13.6, 14.8), (13.6, 14.8)])


@pytest.mark.parametrize(
    ("edge", "beyond"),
    [((-3, 9), (-3.1, 9)), ((88, 9), (88.1, 9)), ((9, -5), (9, -5.1)), ((9, 80), (9, 80.1))],
)
def test_a_collector_past_the_ledge_is_lost_and_the_others_keep_their_orders(edge, beyond):
    position = Position()
    position.collector(0, *edge, goal=beyond)
    position.collector(0, *edge)
    position.collector(0, 20, 20, goal=(30, 20))
    position.step(2)
    assert position.collectors(0) == [edge, (25, 20)]


def test_every_coin_within_five_metres_is_credited_at_once():
    position = Position()
    position.collector(0, 20, 20)
    for index in range(19):  # More than two sets of lanes.
        position.coin(23, 24, value=2) if index % 2 else position.coin(25.01, 20, value=5)
    position.step()
    assert position.sides["gold"].tolist() == [50 + 9 * 2, 50]
    assert position.world["coin_value"][: position.world["coins"]].tolist() == [5] * 10


def test_a_coin_passed_on_the_way_is_not_picked_up():
    position = Position()
    position.collector(0, 20, 20, goal=(40, 20))
    position.coin(23.75, 24.9)  # 4.9 m from the path, and 5.06 m from the stops on either side.
    position.step(4)
    assert position.world["coins"] == 1


@pytest.mark.parametrize("nearer", [0, 1])
def test_the_nearer_side_gets_a_contested_coin(nearer):
    position = Position()
    position.collector(nearer, 17, 20)
    position.collector(1 - nearer, 24, 20)
    position.coin(20, 20, value=3)
    position.step()
    assert (position.sides["collected"][nearer], position.sides["collected"][1 - nearer]) == (3, 0)


def test_exact_ties_for_a_coin_go_by_lot():
    position = Position()
    position.collector(0, 17, 20)
    position.collector(1, 23, 20)
    for _ in range(1000):
        position.coin(20, 20)
    position.step()
    assert position.sides["collected"].sum() == 1000
    assert 450 < position.sides["collected"][0] < 550


def test_one_coin_appears_each_turn_up_to_the_cap():
    position = Position(coins_per_turn=1)
    position.step(7)
    assert position.world["coins"] == 7
    position.step(200)
    assert position.world["coins"] == 120


def test_coins_have_the_published_odds_and_fill_the_arena():
    worlds = [Position(seed, starting_coins=1000, coin_cap=1000).world for seed in range(1, 21)]
    x, y, values = (
        np.concatenate([world[f"coin_{name}"][:1000] for world in worlds])
        for name in ("x", "y", "value")
    )
    shares = [np.mean(values == value) for value in (1, 2, 3, 5)]
    assert shares == pytest.approx([0.2, 0.65, 0.1, 0.05], abs=0.01)
    cells = np.histogram2d(x, y, bins=4, range=[(0, 85), (0, 70)])[0]
    assert cells.sum() == 20_000
    assert cells == pytest.approx(np.full((4, 4), 1250), rel=0.1)


def test_income_is_paid_each_turn():
    position = Position(income=3)
    position.step(4)
    assert position.sides["gold"].tolist() == [62, 62]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"turn_seconds": 0.05}, "3600 turns is too long"),
        ({"base_x": 90}, "outside the arena"),
        ({"base_x": 42.5, "base_y": 35}, "centre"),
        ({f"{kind}_chance": 0 for kind in ("copper", "silver", "gold", "gem")}, "chance 0"),
        ({"heal_rat": 1}, "Did you mean 'heal_rate'"),
    ],
)
def test_impossible_rules_are_refused(rules, message):
    with pytest.raises(InputError, match=message):
        Greed(rules=rules)


def test_every_rule_says_how_well_it_is_known():
    for rule in Greed.rule_params():
        assert any(f"({word}" in rule.help for word in ("sourced", "inferred", "assumed"))
