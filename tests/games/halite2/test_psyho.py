"""Each refinement in a position that calls for it, with its switch on and off."""

import math

import pytest

from experiments.halite2.agreement import comparisons
from tests.games.halite2.positions import HOME, SPARE, Position, docked, ship
from tuner.games.halite2 import hlt
from tuner.games.halite2.strategies.psyho.strategy import psyho

FAR = ship(1, 230, 150)


def both(game, switch, **values):
    return [game.ask(psyho.player({switch: on, **values})) for on in (True, False)]


def end(game, commands, number):
    _, speed, angle = commands.get(number, ("t", 0, 0))
    row, angle = game.ships[number], math.radians(angle)
    return row.x + speed * math.cos(angle), row.y + speed * math.sin(angle)


@pytest.mark.parametrize("name", ["04-2p-strong-bots", "05-4p-strong-bots"])
def test_it_does_what_the_real_bot_did(shared, name):
    replay = hlt.read_replay(shared / "halite2" / "replays" / f"{name}.hlt")
    found = list(comparisons(hlt.Playback(replay)))
    assert sum(each.same_kind for each in found) > 0.99 * len(found) > 1000
    assert sum(each.ends_near for each in found) > 0.97 * len(found)


def test_it_sends_no_more_ships_than_a_planet_has_spots():
    game = Position(ship(0, 50, 80), ship(0, 70, 80), ship(0, 60, 70), FAR, turn=30)
    assert sorted(command[0] for command in game.ask(psyho.player()).values()) == ["d", "d", "t"]


def test_a_coming_spawn_takes_the_last_spot():
    game = Position(docked(0, 50, 80), ship(0, 120, 80), FAR, turn=30, production=60)
    on, off = both(game, "spawn_forecast")
    assert (on[1], off[1]) == (("t", 7, 323), ("t", 7, 180))


def test_it_fights_before_docking_beside_an_enemy():
    on, off = both(Position(ship(0, 70, 80), ship(1, 100, 80), turn=30), "safe_docking")
    assert (on[0], off[0]) == (("t", 7, 0), ("d", 0))


def test_an_even_fight_is_refused_and_a_better_one_taken():
    game = Position(ship(0, 120, 80), ship(1, 130, 80), FAR, turn=30)
    on, off = both(game, "retreat")
    assert end(game, on, 0)[0] < 120 < end(game, off, 0)[0]
    pair = Position(ship(0, 120, 79), ship(0, 120, 81), ship(1, 130, 80), FAR, turn=30)
    assert all(end(pair, pair.ask(psyho.player()), number)[0] > 124 for number in (0, 1))


@pytest.mark.parametrize(("health", "fights"), [(192, True), (193, False)])
def test_the_last_ship_fights_only_with_more_shots_in_hand(health, fights):
    game = Position(ship(0, 120, 80), ship(1, 130, 80, health), turn=30)
    assert (end(game, game.ask(psyho.player()), 0)[0] > 120) == fights


def test_only_two_ships_chase_a_lone_enemy():
    game = Position(*(ship(0, 120, y) for y in (70, 80, 90)), ship(1, 150, 80), turn=30)
    on, off = (
        sum(math.dist(end(game, commands, n), (150, 80)) < 25 for n in range(3))
        for commands in both(game, "target_caps")
    )
    assert (on, off) == (2, 3)


def test_a_doomed_enemy_is_no_target():
    game = Position(ship(0, 100, 80), ship(0, 125, 80), ship(1, 130, 80, 64), turn=30)
    on, off = both(game, "skip_doomed")
    assert (on[0], off[0]) == (("t", 7, 180), ("t", 7, 0))


def test_a_raider_is_met_where_it_is_going():
    game = Position(docked(0, 60, 70), ship(0, 95, 40), ship(1, 60, 40), turn=30)
    on, off = both(game, "prediction")
    assert (on[1], off[1]) == (
        ("t", 7, round(180 - math.degrees(math.atan2(7, 35)))),
        ("t", 7, 180),
    )


def test_the_ship_in_front_waits():
    enemies = ship(1, 139, 80), ship(1, 141, 84)
    on, off = both(
        Position(ship(0, 120, 80), ship(0, 115, 80), *enemies, turn=30), "formation", retreat=False
    )
    assert (on[0][1], off[0][1]) == (5, 7)


def test_a_rush_stops_docking_and_undocks():
    rushers = [ship(1, 115, y) for y in (77, 80, 83)]
    on, off = both(
        Position(*(ship(0, 69, y) for y in (77, 80, 83)), *rushers, turn=5), "rush_defence"
    )
    assert "d" not in {command[0] for command in on.values()}
    assert "d" in {command[0] for command in off.values()}
    assert both(Position(docked(0, 70, 80), *rushers, turn=10), "rush_defence") == [{0: ("u",)}, {}]
    assert Position(docked(0, 70, 80), *rushers, turn=10, production=66).ask(psyho.player()) == {}


def test_bait_lets_one_pursuer_reach_the_whole_group():
    ours = ship(0, 120, 79.4), ship(0, 120, 80.6)
    game = Position(*ours, ship(1, 130, 80), ship(1, 132.5, 80), turn=30)
    on, off = (
        [[math.dist(end(game, commands, n), (x, 80)) < 6 for x in (123, 125.5)] for n in (0, 1)]
        for commands in both(game, "bait")
    )
    assert (on, off) == ([[True, False]] * 2, [[False, False]] * 2)


def test_a_retreat_heads_for_friends():
    game = Position(
        ship(0, 120, 80),
        docked(0, 120, 105, 0),
        ship(1, 132, 80),
        FAR,
        turn=30,
        planets=((120.0, 112.0, 3.0), SPARE),
    )
    on, off = both(game, "clustering")
    assert end(game, on, 0)[1] > end(game, off, 0)[1] + 1


def test_far_behind_among_four_it_hides_in_the_nearest_corner():
    crowd = [ship(1, 120 + 2 * n, 100) for n in range(12)]
    on, off = both(Position(ship(0, 41, 41), *crowd, players=4, turn=50), "hiding")
    assert (on[0], off[0]) == (("t", 7, 225), ("t", 7, 64))


def test_among_four_it_prefers_the_outer_planet():
    planets = (HOME, (115.0, 80.0, 6.0))
    on, off = both(
        Position(ship(0, 95, 80), FAR, players=4, planets=planets, turn=30), "outer_planets"
    )
    assert (on[0], off[0]) == (("t", 7, 180), ("t", 7, 0))
