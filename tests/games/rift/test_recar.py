import pytest

from tests.games.rift.positions import CENTRE, orders, position, zones_with
from tuner.core.matchups import Matchup
from tuner.games.rift.game import Rift
from tuner.games.rift.state import Rules
from tuner.games.rift.strategies.grmel import grmel
from tuner.games.rift.strategies.recar import FOR_SECOND, LEADER, RIVAL, STOCKS, recar
from tuner.games.rift.turns import TurnLoop

PLAIN = {"predict_enemies": False, "blocker_min_zones": 7, "zone_value": 0, "neighbour_weight": 0}
"""Guards against every enemy in reach, and values platinum alone."""


def besieged(attackers, pods=(), stock=0):
    pods = {107: [0, attackers], **dict(pods)}
    return position(land=0, owners={107: 1}, platinum={CENTRE: 5}, pods=pods, stock=stock)


def test_it_defends_by_moving_before_buying():
    game = besieged(2, {117: [1]}, stock=100)
    assert orders(game, recar, **PLAIN) == ({(117, CENTRE): 1}, {CENTRE: 1})
    assert orders(game, recar, defend_by_move_first=False, **PLAIN)[1] == {CENTRE: 2}


def test_four_pods_hold_against_any_number():
    assert orders(besieged(9, stock=200), recar, **PLAIN)[1] == {CENTRE: 4}


def test_it_spends_nothing_on_a_zone_that_it_cannot_hold():
    game = besieged(3, stock=40)
    assert orders(game, recar, **PLAIN)[1] == {}
    assert orders(game, recar, abandon_hopeless=False, **PLAIN)[1] == {CENTRE: 2}


def test_the_richer_zone_is_defended_first():
    pods = {107: [0, 1], 117: [1]}
    game = position(land=0, owners={107: 1}, platinum={CENTRE: 2, 116: 3}, pods=pods)
    assert orders(game, recar, **PLAIN)[0] == {(117, 116): 1}


@pytest.mark.parametrize(("weight", "zone"), [(1, 8), (2, CENTRE)])
def test_defence_and_expansion_compete_for_the_same_money(weight, zone):
    platinum = {CENTRE: 3, 8: 4}
    game = position(owners={CENTRE: 0, 107: 1}, platinum=platinum, pods={107: [0, 1]}, stock=20)
    assert orders(game, recar, defence_buy_weight=weight, **PLAIN)[1] == {zone: 1}


def test_it_outbids_a_predicted_purchase():
    game = position(platinum={8: 6, 62: 5, 108: 1}, stock=40, turn=1)
    values = {"opening_candidates": 1, "opening_noise": 0}
    assert orders(game, recar, **values)[1] == {8: 2}
    assert orders(game, recar, outbid_pods=1, **values)[1] == {8: 1, 62: 1}
    assert orders(game, recar, predict_enemies=False, **values)[1] == {8: 1, 62: 1}


def test_a_trusted_prediction_guards_only_the_zone_that_the_enemy_wants():
    platinum = {CENTRE: 5, 116: 3}
    game = position(land=0, owners={107: 1}, platinum=platinum, pods={107: [0, 1]}, stock=100)
    values = PLAIN | {"predict_enemies": True}
    assert orders(game, recar, distrust=0, **values)[1] == {CENTRE: 1}
    assert orders(game, recar, distrust=1, **values)[1] == {CENTRE: 1, 116: 1}


def test_it_attacks_a_blocker_and_keeps_one_guard():
    platinum = {100: 2, 107: 3, 116: 4}
    pods = {CENTRE: [0, 1], 100: [1], 107: [1], 116: [1]}
    game = position(land=0, owners={CENTRE: 1}, platinum=platinum, pods=pods)
    assert orders(game, recar, **PLAIN)[0] == {}
    attack = orders(game, recar, **PLAIN | {"blocker_min_zones": 3})[0]
    assert attack == {(100, CENTRE): 1, (107, CENTRE): 1}


def test_it_plays_for_second_when_it_cannot_win():
    game = position(3)
    eurasia = zones_with(game, CENTRE)
    owners = dict.fromkeys(zones_with(game, 8), 2) | dict.fromkeys(eurasia, 1)
    owners |= {62: 0, 55: 2}
    platinum = dict.fromkeys(list(eurasia)[:10], 6) | {63: 4, 55: 3}
    game = position(3, land=1, owners=owners, platinum=platinum, pods={62: [1]})
    assert orders(game, recar, forecast_horizon=0, **PLAIN)[0] == {(62, 63): 1}
    assert orders(game, recar, **PLAIN)[0] == {(62, 55): 1}
    assert game["memory"][0, [FOR_SECOND, LEADER, RIVAL]].tolist() == [True, 1, 2]


def test_it_knows_the_enemys_stock_in_a_duel_without_seeing_it():
    pairs = []
    turns = TurnLoop(Rules(), Matchup(4, (recar.player(), grmel.player())))
    turns.play(lambda game: pairs.append((game["memory"][0, STOCKS + 1], game["stock"][1])))
    assert len(pairs) > 10
    assert all(estimate == stock for estimate, stock in pairs)


def test_the_simulated_opening_beats_the_plain_one():
    players = recar.player(), recar.player({"opening_candidates": 1})
    results = Rift().play([Matchup(seed, players) for seed in range(1, 101)])
    wins, losses = (sum(result.ranks[seat] for result in results) for seat in (1, 0))
    assert wins > 2 * losses + 10


def test_copies_do_not_wipe_each_other_out():
    results = Rift().play([Matchup(seed, (recar.player(),) * 4) for seed in range(1, 11)])
    assert sum(sum(result.scores) > 50 for result in results) >= 8
