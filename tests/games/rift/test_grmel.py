import math
from collections import Counter

import numpy as np
import pytest

from tests.games.rift.positions import (
    AFRICA,
    ANTARCTICA,
    CENTRE,
    EURASIA,
    JAPAN,
    NORTH_AMERICA,
    RING,
    orders,
    position,
    zones_with,
)
from tuner.core.matchups import Matchup
from tuner.games.compiled.packing import pack, unpack
from tuner.games.rift.loop import set_acting_seat
from tuner.games.rift.state import NEUTRAL, ZONES, Rules
from tuner.games.rift.strategies.draws import exp2, log2
from tuner.games.rift.strategies.grmel import grmel
from tuner.games.rift.strategies.grmel.params import GrmelParams
from tuner.games.rift.strategies.grmel.ratings import (
    RATINGS,
    attractiveness,
    note_arrival,
    rate_zones,
)
from tuner.games.rift.turns import TurnLoop

FLAT = {"adjacent_weight": 0, "lookahead_weight": 0}
"""Leaves a zone's value at 0.1 + its platinum."""


def rated(game, **values):
    ratings = np.zeros(1, RATINGS)[0]
    set_acting_seat(game, 0)
    rate_zones(game, ratings, unpack(GrmelParams, pack(GrmelParams, grmel.player(values).values)))
    return ratings


def value(game, ratings, zone):
    return 2 ** attractiveness(game, ratings, zone)


def naive_value(game, zone, penalise_own):
    owner, platinum, pods = game["owner"], game["platinum"].tolist(), game["pods"]

    def around(zone):
        return game["neighbours"][zone, : game["degree"][zone]].tolist()

    def to_take(zone):
        return platinum[zone] * (owner[zone] != 0)

    near = [zone, *around(zone)]
    attackers = pods[1:, near].sum()
    if owner[zone] == 0 and attackers == 0:
        foreign = [other for other in around(zone) if owner[other] != 0]
        return 0.5 * max((naive_value(game, other, False) for other in foreign), default=0)
    surroundings = sum(to_take(z) * (1 if owner[z] == NEUTRAL else 0.75) for z in around(zone))
    two_moves = max(
        to_take(first) + to_take(second) * (second != zone)
        for first in around(zone)
        for second in around(first)
    )
    worth = 0.1 + platinum[zone] + 0.25 * surroundings / len(around(zone)) + 0.25 * two_moves / 2
    unmatched = max(0, attackers - pods[0, near].sum())
    return worth * 0.5**unmatched if owner[zone] != 0 or penalise_own else worth


def test_the_ends_of_a_chain_beat_its_middle():
    game = position(platinum={107: 2, 108: 2, 109: 2})
    ratings = rated(game)
    values = [value(game, ratings, zone) for zone in (107, 108, 109)]
    assert values == pytest.approx([2.683, 2.517, 2.683], abs=1e-3)


@pytest.mark.parametrize("penalise_own", [False, True])
def test_values_in_a_real_game_agree_with_the_formulas(penalise_own):
    turns = TurnLoop(Rules(turn_limit=8), Matchup(5, (grmel.player(),) * 3))
    turns.play()
    game, ratings = turns.game, rated(turns.game, penalise_own_zones=penalise_own)
    expected = [naive_value(game, zone, penalise_own) for zone in range(ZONES)]
    assert [value(game, ratings, zone) for zone in range(ZONES)] == pytest.approx(expected)


def test_an_order_damps_its_zone_matches_an_enemy_and_calms_a_threat():
    game = position(land=0, owners={107: 1}, platinum={107: 4, 108: 6}, pods={107: [0, 1]})
    ratings = rated(game, **FLAT)
    assert [value(game, ratings, zone) for zone in (107, 108)] == pytest.approx([2.05, 6.1])
    note_arrival(game, ratings, 108, 1)
    assert [value(game, ratings, zone) for zone in (107, 108)] == pytest.approx([4.1, 4.1 / 4])


def test_the_logarithm_and_the_power_are_accurate():
    for number in np.geomspace(1e-6, 1e4, 200):
        assert log2(number) == pytest.approx(math.log2(number), abs=2e-9)
    for exponent in np.linspace(-59, 0, 200):
        assert exp2(exponent) == pytest.approx(2**exponent, rel=4e-6, abs=0)
    assert exp2(log2(0.0)) == 0


def test_moves_are_drawn_in_proportion_to_the_tenth_power():
    game = position(owners={CENTRE: 0}, platinum={107: 6, 109: 5}, pods={CENTRE: [1]})
    moves = Counter(move for _ in range(2000) for move in orders(game, grmel, **FLAT)[0])
    assert moves[CENTRE, 109] / 2000 == pytest.approx(5.1**10 / (5.1**10 + 6.1**10), abs=0.025)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_purchases_are_drawn_by_the_power_for_that_many_players(players):
    game = position(players, land=1, owners={1: -1, 9: -1}, platinum={1: 2, 9: 1}, stock=20, turn=2)
    values = FLAT | {f"buy_power_{players}p": 2}
    bought = Counter(zone for _ in range(1500) for zone in orders(game, grmel, **values)[1])
    assert bought[9] / 1500 == pytest.approx(1.1**2 / (1.1**2 + 2.1**2), abs=0.035)


def test_a_pod_in_a_fight_weighs_only_legal_moves():
    owners = dict.fromkeys(RING, 1) | {109: NEUTRAL}
    game = position(owners=owners, platinum={107: 6, 109: 2}, pods={CENTRE: [1, 1]})
    assert orders(game, grmel, **FLAT)[0] == {(CENTRE, 109): 1}


def test_the_inner_pod_defends_so_that_the_outer_one_can_attack():
    game = position(
        land=0,
        owners={107: 1, 102: 1},
        platinum={CENTRE: 6, 102: 3},
        pods={107: [0, 1], 117: [1], 109: [1]},
    )
    for _ in range(20):
        assert orders(game, grmel, move_power=40, **FLAT)[0] == {(117, CENTRE): 1, (109, 102): 1}


@pytest.mark.parametrize(("penalty", "step"), [(0, 35), (2, 33)])
def test_the_way_out_of_the_interior_prefers_platinum(penalty, step):
    game = position(land=0, owners={36: 1, 26: 1}, platinum={26: 1}, pods={34: [3]})
    assert orders(game, grmel, barren_penalty=penalty, quiet_factor=0)[0] == {(34, step): 3}


def test_it_rests_and_saves_where_nothing_can_be_won():
    game = position(land=1, owners=dict.fromkeys(JAPAN, 0), pods={150: [2]}, stock=100)
    assert orders(game, grmel) == ({}, {})


@pytest.mark.parametrize(
    ("players", "values", "continent", "pods"),
    [
        (3, {}, AFRICA, 10),
        (3, {"continent_measure": "per_zone"}, NORTH_AMERICA, 10),
        (4, {}, EURASIA, 5),
        (4, {"very_poor_ratio": 0.4}, EURASIA, 10),
    ],
)
def test_the_opening_picks_a_continent(players, values, continent, pods):
    platinum = {8: 6, 9: 5, 62: 6, 63: 6, 64: 1, 108: 6}
    game = position(players, platinum=platinum, stock=200, turn=1)
    _, bought = orders(game, grmel, **values)
    assert sum(bought.values()) == pods
    assert set(bought) <= zones_with(game, continent)


def test_a_duel_opens_with_stacks_and_shuns_islands():
    game = position(platinum={8: 6, 62: 4, 150: 6}, stock=100, turn=1)
    assert orders(game, grmel, **FLAT)[1] in ({8: 3, 62: 2}, {8: 4, 62: 1})
    assert 150 in orders(game, grmel, island_first_factor=1, **FLAT)[1]


@pytest.mark.parametrize(
    ("players", "turn", "our_income", "retreats"),
    [(3, 5, 2, True), (3, 4, 2, False), (3, 5, 3, False), (2, 5, 2, False)],
)
def test_a_loser_retreats_to_the_islands(players, turn, our_income, retreats):
    platinum = {0: our_income, 153: 6, CENTRE: 4, ANTARCTICA[0]: 1}
    game = position(players, owners={0: 0, 153: 1}, platinum=platinum, stock=20, turn=turn)
    _, bought = orders(game, grmel, buy_power_2p=100, buy_power_3p=100, **FLAT)
    assert bought == {ANTARCTICA[0] if retreats else CENTRE: 1}
