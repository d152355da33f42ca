"""The champion on positions worked by hand, with the cases that JavaScript lets pass silently."""

import math

import numpy as np
import pytest

from tests.games.greed.positions import ROAD, Position
from tuner.core.errors import InputError
from tuner.games.greed.constants import Unit
from tuner.games.greed.plugin import Behaviour
from tuner.games.greed.strategies.gravity import gravity

CENTRE = 42.5, 35
LEFT, RIGHT = (36.5, 35), (48.5, 35)
SOLDIER, KNIGHT, CASTER, GRIFFIN = list(Unit)[1:5]


def alone(x=CENTRE[0], y=CENTRE[1], gold=0, **rules):
    position = Position(**rules)
    position.collector(0, x, y)
    position.sides["gold"] = gold, 0
    return position


def heading(position, **values):
    position.play(**values)
    return pytest.approx(position.goals[0], abs=1e-3)


@pytest.mark.parametrize(("falloff", "goal"), [(1, LEFT), (1.5, LEFT), (1.7, RIGHT), (2, RIGHT)])
def test_three_times_the_gold_at_twice_the_distance_wins_below_falloff_1_58(falloff, goal):
    position = alone()
    position.coin(52.5, 35, value=1)
    position.coin(22.5, 35, value=3)
    assert heading(position, falloff=falloff) == goal


@pytest.mark.parametrize(
    ("enemy_distance", "goal"), [(10, RIGHT), (8.3, RIGHT), (8.1, LEFT), (0, LEFT)]
)
def test_a_contested_coin_pulls_harder_until_it_is_conceded(enemy_distance, goal):
    """The cut-off lies at 10 / 1.2222 = 8.18 m. An enemy on the coin counts as past it."""
    position = alone()
    position.coin(52.5, 35)
    position.coin(32.5, 35)
    position.collector(1, 52.5 + enemy_distance, 35)
    assert heading(position) == goal


def test_without_enemy_collectors_the_multiplier_is_just_above_one():
    """Pulls of 1 / 100 and 4 / 400 would cancel. Multipliers of 1.001 and 1.002 decide."""
    position = alone()
    position.coin(52.5, 35, value=1)
    position.coin(22.5, 35, value=4)
    assert heading(position) == LEFT


@pytest.mark.parametrize("is_shared", [False, True])
@pytest.mark.parametrize("falloff", [2, 8])
def test_a_coin_under_our_feet_is_skipped(is_shared, falloff):
    position = alone()
    position.coin(*CENTRE, value=5)
    position.coin(52.5, 35)
    if is_shared:
        position.collector(1, *CENTRE)
    assert heading(position, falloff=falloff) == RIGHT


def test_a_wall_line_under_our_feet_is_skipped():
    position = alone(0, 35)
    position.coin(0, 45, value=5)
    position.play(wall_margin=0)
    assert position.goals[0] == pytest.approx((0, 41), abs=1e-3)


@pytest.mark.parametrize("spot", [CENTRE, (0, 0), (85, 0)])
def test_friends_on_one_spot_part(spot):
    position = alone(*spot)
    position.collector(0, *spot)
    position.play()
    assert math.dist(*position.collectors(0)) > 2


def test_where_forces_cancel_a_collector_stays():
    position = alone()
    position.coin(52.5, 35)
    position.coin(32.5, 35)
    assert heading(position, wall_repulsion=0) == CENTRE


def test_a_friend_cannot_push_a_collector_over_the_edge():
    position = alone(2, 35)
    position.collector(0, 3, 35)
    assert heading(position) == (0, 35)


@pytest.mark.parametrize(("attraction", "goal"), [(1, RIGHT), (-1, LEFT)])
def test_enemy_collectors_can_pull_or_push(attraction, goal):
    position = alone()
    position.collector(1, 60, 35)
    assert heading(position, enemy_attraction=attraction) == goal


def test_collectors_past_the_eighth_are_steered_too():
    position = Position()
    for index in range(11):
        position.collector(0, 20 + index, 35)
    position.play()
    assert (position.goals[0], position.goals[-1]) == ((14, 35), (36, 35))


def test_the_first_purchase_is_a_collector():
    assert Position().play() == Unit.COLLECTOR


@pytest.mark.parametrize("gold", [0, 100])
def test_without_an_enemy_army_it_neither_stockpiles_nor_defends(gold):
    position = alone(gold=gold)
    position.play()
    assert position.behaviour == Behaviour.POKE


@pytest.mark.parametrize(("gold", "behaviour"), [(120, Behaviour.STOCKPILE), (121, Behaviour.POKE)])
def test_a_distant_army_is_met_by_saving_up(gold, behaviour):
    position = alone(gold=gold)
    position.fighter(1, Unit.CAPTAIN, ROAD - 60)
    position.play()
    assert position.behaviour == behaviour


@pytest.mark.parametrize(
    ("nearest", "second", "defends"), [(40, 54, True), (40, 55, False), (40.1, 41, False)]
)
def test_defence_needs_an_enemy_within_40_and_counts_those_within_55(nearest, second, defends):
    position = alone(gold=500)
    position.fighter(0, KNIGHT, 0)
    position.fighter(1, SOLDIER, ROAD - nearest)
    position.fighter(1, KNIGHT, ROAD - second)
    position.play()
    assert (position.behaviour == Behaviour.DEFEND) == defends


def test_a_defence_that_cannot_afford_its_caster_buys_nothing():
    position = alone(gold=39)
    for _ in range(3):
        position.fighter(0, SOLDIER, 0)
    position.fighter(1, Unit.CAPTAIN, 50)
    assert (position.play(), position.behaviour) == (None, Behaviour.DEFEND)


@pytest.mark.parametrize(
    ("ours", "theirs", "their_gold", "coins", "buys"),
    [
        (5, 6, 70, 0, True),
        (5, 6, 71, 0, False),
        (5, 5, 0, 9, False),
        (6, 9, 0, 0, False),
        (9, 0, 0, 18, True),
    ],
)
def test_the_limit_of_six_collectors_is_for_catching_up_only(ours, theirs, their_gold, coins, buys):
    position = Position()
    position.sides[1]["gold"] = their_gold
    for seat, number in enumerate((ours, theirs)):
        for index in range(number):
            position.collector(seat, 10 + index, 10)
    for _ in range(coins):
        position.coin(60, 60)
    assert (position.play() == Unit.COLLECTOR) == buys


def test_the_poke_waits_for_collect_to_let_go_and_comes_once():
    position = alone(gold=30)
    position.coin(80, 60)
    position.coin(80, 60)
    assert position.play() is None
    position.world["coins"] = 0
    assert [position.play(), position.play()] == [SOLDIER, None]
    assert alone(gold=30).play(poke=False) is None


def test_from_140_seconds_it_attacks_even_without_a_collector():
    position = Position()
    position.world["turn"] = 559
    assert position.play() == Unit.COLLECTOR
    position = Position()
    position.world["turn"] = 560
    assert (position.play(), position.behaviour) == (SOLDIER, Behaviour.ATTACK)


@pytest.mark.parametrize(("army", "then"), [("shares", "SCS"), ("list", "SSS")])
def test_the_first_sixteen_fighters(army, then):
    position = alone(gold=10_000)
    bought = "".join(position.play(last_attack=0, army=army).name[0] for _ in range(19))
    assert bought == "SSSCCGKSCSCGSCSK" + then


def test_no_attack_starts_before_the_first_forecast_at_24_seconds():
    """The enemy has nothing, so the forecast is exactly 0. The original would ignore that one."""
    position = alone(gold=1000)
    position.play(turns=96, poke=False)
    assert position.behaviour == Behaviour.WAIT
    position.play()
    assert position.behaviour == Behaviour.ATTACK


def test_an_attack_starts_20_ahead_and_goes_on_until_behind():
    position = alone()
    position.sides[1]["gold"] = 100
    position.play(turns=100, poke=False)
    attacking = []
    for strength in (119, 120, 100, 99, 119):
        position.sides[0]["gold"] = strength - position.sides[0]["army_worth"]
        position.play(poke=False)
        attacking.append(position.behaviour == Behaviour.ATTACK)
    assert attacking == [False, True, True, False, False]


def test_a_steady_income_is_forecast_exactly():
    position = alone(income=2)
    position.play(turns=200, poke=False)
    report = position.sides[0]["report"]
    assert report["forecast_time"] == 199 / 4 + 17
    assert (report["forecast_low"], report["forecast_high"]) == pytest.approx((534, 534))


def test_the_upper_bound_lies_nearly_five_deviations_above_the_line():
    position, worths = alone(), np.random.default_rng(1).integers(0, 100, 25)
    for worth in worths:
        position.sides[1]["gold"] = worth
        position.play(turns=4)
    line, (residual,), *_ = np.polyfit(np.arange(25), worths, 1, full=True)
    above = position.sides[0]["report"]["forecast_high"] - np.polyval(line, 24.75 + 17)
    assert above / math.sqrt(residual / 23) == pytest.approx(2 * (24.75 + 17 - 12) / 12)


def test_a_history_too_short_for_a_variance_is_refused():
    with pytest.raises(InputError, match="from 3 to"):
        gravity.player({"history_length": 2})
