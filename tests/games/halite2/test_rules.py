import itertools
import math

import numpy as np
import pytest

from tests.games.halite2.positions import HOME, SPARE, Position, docked, ship
from tuner.core.matchups import BotFailure
from tuner.games.halite2 import maps
from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.events import Kind, find_events
from tuner.games.halite2.geometry import bearing, direction
from tuner.games.halite2.positions import circles_of, planets_of, ships_of
from tuner.games.halite2.protocol import read_commands
from tuner.games.halite2.rules import last_frame_alive, ranks, step
from tuner.games.halite2.state import MAX_SHIPS, NOBODY, Status

FAR = ship(1, 230, 150)


def test_angles_agree_with_the_maths_library():
    random = np.random.default_rng(1)
    for angle in random.uniform(0, 4 * math.pi, 500):
        assert direction(angle) == pytest.approx((math.cos(angle), math.sin(angle)), abs=5e-16)
    for x, y in random.normal(size=(5000, 2)):
        assert bearing(x, y) == round(math.degrees(math.atan2(y, x))) % 360


def test_the_twister_is_the_standard_one():
    twister = maps._new_twister(5489)
    ours = [maps._random_word(twister) for _ in range(1500)]
    assert ours[0] == 3499211612
    assert ours == np.random.RandomState(5489).randint(0, 2**32, 1500, np.uint32).tolist()


@pytest.mark.parametrize(("players", "counts"), [(2, {12, 14}), (4, {24, 26})])
def test_maps_are_symmetric_under_a_half_turn_and_fit_the_buffers(players, counts):
    simulator, seen = Simulator(), set()
    for seed in range(1, 60):
        simulator.new_game(seed, players)
        circles = np.array(circles_of(simulator.state))
        turned = [simulator.state["width"], simulator.state["height"], 0] + circles * [-1, -1, 1]
        assert np.abs(circles[:, None] - turned).max(axis=2).min(axis=1).max() < 1e-9
        spots = simulator.state["planets"]["spots"][: len(circles)].sum()
        assert 3 * players + spots * 6 * 300 / 72 <= MAX_SHIPS
        seen.add(len(circles))
    assert seen == counts


def test_docking_production_and_undocking_keep_the_official_timing():
    game = Position(ship(0, 50, 80), FAR).play("d 0 0")
    assert game.ships[0][5:] == (Status.DOCKING, 0, 5)
    assert game.play(turns=5).ships[0].status == Status.DOCKED
    assert game.planets[0].production == 6
    assert len(game.play(turns=10).ships) == 2
    assert game.play().ships[2][1:4] == (0, 68, 80)  # On the side that faces the centre.
    assert game.play("u 0").ships[0][5:] == (Status.UNDOCKING, 0, 5)
    assert game.play(turns=4).play("t 0 7 180").ships[0].x == 43
    assert game.planets[0] == (0, 1530, NOBODY, 0, 0)


@pytest.mark.parametrize(("x", "status"), [(49.5, Status.DOCKING), (49.49, Status.UNDOCKED)])
def test_docking_range_is_measured_from_the_hull(x, status):
    assert Position(ship(0, x, 80), FAR).play("d 0 0").ships[0].status == status


def test_the_last_spots_go_to_the_highest_ids():
    game = Position(ship(0, 50, 80), ship(0, 70, 80), ship(0, 60, 70), FAR).play("d 0 0d 1 0d 2 0")
    assert [game.ships[number].status for number in range(3)] == [0, 1, 1]


def test_contenders_get_no_planet_and_shoot_at_any_distance():
    game = Position(ship(0, 50, 80), ship(0, 60, 70), ship(1, 70, 80)).play("d 0 0 d 1 0", "d 2 0")
    assert game.healths == {0: 223, 1: 223, 2: 127}
    assert game.planets[0].owner == NOBODY
    assert game.damage_dealt == [0, 0]


def test_a_planet_claimed_earlier_cannot_be_contested():
    game = Position(ship(0, 50, 80), ship(1, 70, 80)).play("d 0 0").play("", "d 1 0")
    assert (game.planets[0].owner, game.healths) == (0, {0: 255, 1: 255})


def test_a_shot_is_shared_among_those_in_range_first():
    game = Position(ship(0, 120, 80), ship(1, 126, 80), ship(1, 114, 80), ship(1, 120, 86.5))
    game.play("", "t 1 7 0 t 3 1 270")
    assert game.healths == {0: 255 - 3 * 64, 1: 223, 2: 223, 3: 255}
    assert game.damage_dealt == [64, 192]


def test_a_dying_ship_still_fires_and_a_docked_one_never_does():
    game = Position(
        ship(0, 120, 80, health=1), ship(1, 125, 80), docked(0, 50, 80), ship(1, 45, 80)
    )
    assert game.play().healths == {1: 191, 2: 191, 3: 255}


def test_friends_collide_in_mid_flight():
    game = Position(ship(0, 120, 80), ship(0, 123, 77), ship(0, 10, 10), FAR)
    assert list(game.play("t 0 7 0 t 1 7 90").ships) == [2, 3]


def test_a_ship_dies_at_the_edge_or_on_a_planet():
    game = Position(ship(0, 3, 10), ship(0, 50, 80, health=100), docked(1, 70, 80))
    assert list(game.play("t 0 4 180 t 1 7 0").ships) == [2]
    assert (game.planets[0].health, game.damage_dealt) == (1430, [100, 0])


def test_a_blast_hurts_by_distance_and_can_set_off_a_neighbour():
    planets = (HOME, (60.0, 91.0, 4.0), SPARE)
    game = Position(ship(0, 50, 80), ship(0, 72.5, 80), ship(0, 60, 98), FAR, planets=planets)
    game.state["planets"][0]["health"] = 255
    game.play("t 0 7 0")
    assert list(game.planets) == [2]
    assert game.healths == {1: 255 - 127, 3: 255}


def test_a_blocked_berth_moves_the_spawn():
    game = Position(docked(0, 50, 80), ship(0, 67.9, 80), FAR, production=66).play()
    assert math.dist((game.ships[3].x, game.ships[3].y), (67.9, 80)) > 2
    assert game.planets[0].production == 0


def test_an_ejected_player_loses_everything_before_its_orders_apply():
    game = Position(docked(0, 50, 80), ship(0, 120, 80), ship(1, 125, 80))
    game.simulator.eject(BotFailure(0, "crashed"))
    assert game.play("t 1 7 0").healths == {2: 255}
    assert game.planets[0].owner == NOBODY
    assert (ranks(game.state), last_frame_alive(game.state, 0)) == ((1, 0), 0)


def test_holding_every_planet_wins():
    game = Position(docked(0, 50, 80), FAR, planets=(HOME,)).play()
    assert game.state["over"]
    assert ranks(game.state) == (0, 1)


def test_survival_ranks_above_ships_spawned_and_those_above_damage():
    game = Position(ship(0, 10, 10), ship(1, 50, 10), ship(2, 90, 10), ship(3, 3, 90), players=4)
    game.state["players"]["spawned"] = [5, 5, 6, 99]
    game.state["players"]["damage_dealt"] = [10, 20, 0, 999]
    game.play("", "", "", "t 3 7 180", turns=294)
    assert not game.state["over"]
    assert game.play().state["over"]
    assert ranks(game.state) == (2, 1, 0, 3)


def test_a_dead_heat_is_settled_by_a_fair_lot():
    simulator, firsts = Simulator(), []
    for seed in range(1, 401):
        simulator.new_game(seed, 4)
        assert sorted(ranks(simulator.state)) == [0, 1, 2, 3]
        firsts.append(ranks(simulator.state).index(0))
    assert np.bincount(firsts).min() > 70


def test_the_grid_finds_the_meetings_that_all_pairs_do():
    random = np.random.default_rng(2)
    places = random.uniform(0, [240, 160], (250, 2))
    angles = random.uniform(0, 2 * math.pi, len(places))
    velocities = 7 * np.column_stack([np.cos(angles), np.sin(angles)])
    game = Position(*(ship(n % 2, x, y) for n, (x, y) in enumerate(places)))
    game.state["ships"]["vx"][:250], game.state["ships"]["vy"][:250] = velocities.T
    expected = set()
    for a, b in itertools.combinations(range(len(places)), 2):
        if math.dist(places[a], places[b]) < 21:
            apart, closing = places[a] - places[b], velocities[a] - velocities[b]
            gap = np.hypot(
                *(apart + closing * np.clip(-apart @ closing / (closing @ closing), 0, 1))
            )
            expected |= {(Kind.ATTACK, a, b)} if gap <= 6 and (a - b) % 2 else set()
            expected |= {(Kind.SHIP_COLLISION, a, b)} if gap <= 1 else set()
    events = find_events(game.state)
    found = [(event >> 24 & 4095, event >> 12 & 4095, event & 4095) for event in events]
    assert {e for e in found if e[0] in (Kind.ATTACK, Kind.SHIP_COLLISION)} == expected
    assert len(expected) > 50
    assert events == sorted(set(events))


def random_command(random, row, circles):
    planet = int(np.argmin([math.dist((row.x, row.y), c[:2]) - c[2] for c in circles]))
    x, y, _ = circles[planet]
    toward = bearing(x - row.x, y - row.y)
    return random.choice(
        [
            f"d {row.id} {planet}",
            f"t {row.id} 3 {toward}",
            f"t {row.id} 7 {random.integers(360)}",
            f"u {row.id}",
        ],
        p=[0.6, 0.25, 0.14, 0.01],
    )


@pytest.mark.parametrize("seed", range(1, 5))
def test_random_play_keeps_the_books_straight(seed):
    random, simulator = np.random.default_rng(seed), Simulator()
    simulator.new_game(seed, 4, 150)
    state, circles = simulator.state, circles_of(simulator.state)
    while not state["over"]:
        line = " ".join(random_command(random, row, circles) for row in ships_of(state))
        for seat in simulator.seats:
            read_commands(line, state, seat)
        step(state, simulator.seats)
        ships = ships_of(state)
        assert [row.id for row in ships] == sorted({row.id for row in ships})
        assert all(0 < row.health <= 255 and 0 <= row.x < state["width"] for row in ships)
        assert (
            state["players"]["ships"].tolist()
            == np.bincount([s.owner for s in ships], minlength=4).tolist()
        )
        for planet in planets_of(state):
            owners = [s.owner for s in ships if s.status and s.planet == planet.id]
            assert planet.attached == len(owners) <= state["planets"][planet.id]["spots"]
            assert set(owners) == {planet.owner} - {NOBODY}
    assert state["next_id"] == 12 + state["players"]["spawned"].sum() > 30
