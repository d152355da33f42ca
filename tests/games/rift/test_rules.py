import random

import numpy as np
import pytest

from tests.games.rift.positions import CENTRE, JAPAN, position
from tuner.games.rift import protocol
from tuner.games.rift.boards import Board
from tuner.games.rift.loop import start_matchup
from tuner.games.rift.orders import order_move, order_purchase
from tuner.games.rift.platinum import place_platinum
from tuner.games.rift.rules import disqualify, resolve_turn, retire_if_broke, start_game
from tuner.games.rift.state import NEUTRAL, ZONES, Ending, Rules, new_game
from tuner.games.rift.turns import play_turn, scores_of

# Stacks before and after, one digit or A (ten) a player, as the referee settles them.
FIGHTS = """
    10:10 11:00 21:10 33:00 43:10 44:11 52:30 64:31 A1:90
    111:000 211:100 221:000 321:100 421:200 441:110 533:200 544:211
    1111:0000 2111:1000 3321:0000 4321:1000 5202:3000 5432:2100 4444:1111 7541:4210
"""


@pytest.mark.parametrize("fight", FIGHTS.split())
def test_the_fight_table(fight):
    before, after = ([int(digit, 16) for digit in side] for side in fight.split(":"))
    players = len(before)
    for first in range(players):
        for owner in (NEUTRAL, *range(players)):
            game = position(players, owners={CENTRE: owner}, pods={CENTRE: np.roll(before, first)})
            resolve_turn(game)
            survivors = np.count_nonzero(after)
            assert game["pods"][:players, CENTRE].tolist() == np.roll(after, first).tolist()
            assert game["owner"][CENTRE] == (first if survivors == 1 else owner)
            assert game["contested"][CENTRE] == (survivors > 1)


def test_two_turns_as_the_referee_played_them():
    game = new_game(Rules())
    place_platinum(game, np.uint64(1))
    start_game(game, 2)
    protocol.apply_answer(game, 0, "WAIT", "5 100 1 99 1 15")
    protocol.apply_answer(game, 1, "WAIT", "5 100 1 101")
    resolve_turn(game)
    assert game["stock"][:2].tolist() == [60, 80]
    protocol.apply_answer(game, 0, "1 100 101 1 100 99 1 99 91 1 91 80", "1 100 1 101 1 20")
    protocol.apply_answer(game, 1, "WAIT", "9 101")
    resolve_turn(game)
    assert (game["stock"][:2].tolist(), scores_of(game)) == ([50, 6], [4, 2])
    lines = protocol.board_text(game).splitlines()
    assert [line for line in lines if not line.endswith(" -1 0 0 0 0")] == [
        "15 0 1 0 0 0",
        "20 0 1 0 0 0",
        "91 0 1 0 0 0",
        "99 0 1 0 0 0",
        "100 1 0 1 0 0",
        "101 1 0 5 0 0",
    ]


@pytest.mark.parametrize(
    "move",
    [(0, 108, 107), (-1, 108, 107), (3, 108, 107), (1, 108, 108), (1, 108, 0), (1, 0, 154)],
)
def test_an_illegal_move_is_skipped_whole(move):
    game = position(pods={108: [2], 0: [1]})
    assert not order_move(game, 0, *move)
    assert (game["planned"] == game["pods"]).all()


def test_pods_that_swap_zones_do_not_fight():
    game = position(pods={107: [1, 0], 108: [0, 1]})
    assert order_move(game, 0, 1, 107, 108)
    assert order_move(game, 1, 1, 108, 107)
    resolve_turn(game)
    assert game["owner"][[107, 108]].tolist() == [1, 0]


def test_an_owner_may_buy_into_a_fight_but_not_flee_into_enemy_land():
    game = position(owners={108: 0, 107: 1}, pods={108: [2, 2]}, stock=50)
    assert not order_move(game, 0, 1, 108, 107)
    assert order_move(game, 0, 1, 108, 109)
    assert order_purchase(game, 1, 1, 108) == 0
    assert order_purchase(game, 0, 9, 108) == 2


@pytest.mark.parametrize(
    ("changes", "out"),
    [
        ({"stock": 19}, True),
        ({"stock": 20}, False),
        ({"stock": 20, "land": 1}, True),
        ({"stock": 20, "land": 1, "owners": {5: 0}}, False),
        ({"owners": {5: 0}}, True),
        ({"owners": {5: 0}, "platinum": {5: 1}}, False),
        ({"pods": {5: [1]}}, False),
    ],
)
def test_elimination(changes, out):
    game = position(**changes)
    retire_if_broke(game, 0)
    assert game["out"][0] == out


def test_outlasting_others_earns_one_point_unless_one_timed_out():
    game = position(4, owners={1: 0, 2: 1})
    disqualify(game, 1, True)
    disqualify(game, 2, False)
    disqualify(game, 3, False)
    for _ in range(2):
        resolve_turn(game)
        assert scores_of(game) == [2, 1, 0, 0]


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ({"land": 0, "owners": dict.fromkeys(JAPAN, 1)}, Ending.FROZEN),
        ({"land": 0, "owners": {JAPAN[0]: 1}}, Ending.RANKING_SETTLED),
        ({"land": 0, "owners": {108: 1, 62: 1}}, Ending.NOT_YET),
        ({"land": 0, "owners": {108: NEUTRAL, 62: NEUTRAL}}, Ending.NOT_YET),
        ({"turn": 199}, Ending.NOT_YET),
        ({"turn": 200}, Ending.TURN_LIMIT),
    ],
)
def test_endings(changes, ending):
    game = position(**changes)
    resolve_turn(game)
    assert game["ending"] == ending


def test_the_last_fault_ends_the_game_before_the_turn_is_resolved():
    game = position(stock=200)

    def buy_and_fault(seat):
        order_purchase(game, seat, 1, seat)
        disqualify(game, seat, False)

    play_turn(game, buy_and_fault)
    assert (game["ending"], scores_of(game)) == (Ending.ALL_OUT, [0, 0])


def naive_turn(game, commands):
    """The owners, PODs and stocks after a turn, with fights counted out round by round."""
    players = int(game["players"])
    owners = game["owner"][:ZONES].tolist()
    start = game["pods"][:players, :ZONES].T.tolist()
    left, pods = [list(stacks) for stacks in start], [list(stacks) for stacks in start]
    stock = game["stock"][:players].tolist()
    for player, (moves, purchases) in commands.items():
        for count, source, target in moves:
            fleeing = np.count_nonzero(start[source]) > 1 and owners[target] not in (-1, player)
            linked = target in game["neighbours"][source, : game["degree"][source]]
            if 1 <= count <= left[source][player] and linked and not fleeing:
                left[source][player] -= count
                pods[source][player] -= count
                pods[target][player] += count
        for count, zone in purchases:
            if owners[zone] == player or (owners[zone] == -1 and np.count_nonzero(start[zone]) < 2):
                count = max(0, min(count, stock[player] // 20))
                stock[player] -= 20 * count
                pods[zone][player] += count
    for zone in range(ZONES):
        for _ in range(3):
            if sum(map(bool, pods[zone])) > 1:
                pods[zone] = [max(stack - 1, 0) for stack in pods[zone]]
        if sum(map(bool, pods[zone])) == 1:
            owners[zone] = pods[zone].index(max(pods[zone]))
        if owners[zone] != -1:
            stock[owners[zone]] += game["platinum"][zone]
    return owners, pods, stock


@pytest.mark.parametrize("seed", range(1, 7))
def test_random_play_agrees_with_a_naive_twin(seed):
    rng = random.Random(seed)
    players = 2 + seed % 3
    game = new_game(Rules(Board(seed % 2), turn_limit=60, starting_stock=2000))
    start_matchup(game, players, seed)
    fights = 0
    while game["ending"] == Ending.NOT_YET:
        commands = {
            seat: (
                [
                    (
                        rng.randint(0, 5),
                        int(zone),
                        int(rng.choice(game["neighbours"][zone])) % ZONES,
                    )
                    for zone in np.flatnonzero(game["pods"][seat]).repeat(2)
                ],
                [(rng.randint(-1, 8), rng.randint(100, 110)) for _ in range(4)],
            )
            for seat in range(players)
        }
        expected = naive_turn(game, commands)
        for seat, (moves, purchases) in commands.items():
            for move in moves:
                order_move(game, seat, *move)
            for purchase in purchases:
                order_purchase(game, seat, *purchase)
        resolve_turn(game)
        assert game["owner"][:ZONES].tolist() == expected[0]
        assert game["pods"][:players, :ZONES].T.tolist() == expected[1]
        assert game["stock"][:players].tolist() == expected[2]
        assert not game["pods"][:, ZONES:].any()
        fights += game["contested"].sum()
    assert fights > 0
