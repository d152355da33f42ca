"""Fighters, on positions worked by hand. The road is 80 m long."""

import pytest

from tests.games.greed.positions import ROAD, Position, idle
from tuner.core.matchups import Matchup
from tuner.games.greed.constants import Unit
from tuner.games.greed.game import Greed
from tuner.games.greed.strategies.starter import starter

SOLDIER, KNIGHT, CASTER, GRIFFIN, CAPTAIN = list(Unit)[1:]


@pytest.mark.parametrize(
    ("unit", "health", "stops_at", "hit"),
    [
        (SOLDIER, 45, 77.5, 10),
        (KNIGHT, 80, 77.5, 16),
        (CASTER, 50, 60, 6),
        (GRIFFIN, 60, 60, 15),
        (CAPTAIN, 120, 77.5, 27),
    ],
)
def test_a_fighter_marches_into_range_then_hits_once_a_second(unit, health, stops_at, hit):
    position = Position(starting_gold=100)
    position.sides[0]["purchase"] = unit
    position.step(round(stops_at / 1.25) - 1)
    assert position.sides[1]["base_health"] == 300
    damage = []
    for _ in range(5):
        position.step()
        damage.append(300 - position.sides[1]["base_health"])
    assert damage == [hit, hit, hit, hit, 2 * hit]
    assert (position.army(0, "advance"), position.army(0, "health")) == ([stops_at], [health])


def test_blows_are_simultaneous_so_equals_kill_each_other():
    position = Position(bounty=7)
    for seat in (0, 1):
        position.fighter(seat, SOLDIER, 39)
    position.step(16)
    assert position.army(0, "health") == position.army(1, "health") == [5]
    position.step()
    assert position.sides["army_size"].tolist() == position.sides["army_worth"].tolist() == [0, 0]
    assert position.sides["gold"].tolist() == [57, 57]


def test_two_fit_around_a_fighter_and_the_rest_take_the_next_in_reach_or_wait():
    position = Position()
    for _ in range(7):
        position.fighter(0, SOLDIER, 39)
    for advance in (39, 38.5, 30):
        position.fighter(1, CAPTAIN, advance)
    position.step()
    assert position.army(1, "health") == [100, 100, 120]
    assert position.army(0, "health") == [45] * 6  # Both captains in reach hit the first.
    assert position.army(0, "advance") == [39] * 6


def test_any_number_fit_around_a_base():
    position = Position()
    for _ in range(7):
        position.fighter(0, SOLDIER, ROAD - 2)
    position.step()
    assert position.sides[1]["base_health"] == 230


def test_ranged_fighters_all_aim_at_the_nearest_enemy():
    position = Position()
    for _ in range(3):
        position.fighter(0, GRIFFIN, 30)
    position.fighter(1, CAPTAIN, 36)
    position.fighter(1, SOLDIER, 35)
    position.step()
    assert position.army(1, "health") == [75, 45]


def test_a_soldier_overtakes_a_griffin_that_has_stopped():
    position = Position()
    position.fighter(0, GRIFFIN, 60)
    position.fighter(0, SOLDIER, 59)
    position.step()
    assert position.army(0, "kind") == [SOLDIER, GRIFFIN]
    assert position.army(0, "advance") == [60.25, 60]


def test_armies_never_pass_each_other_however_fast():
    position = Position(fighter_speed=100)
    for seat in (0, 1):
        position.fighter(seat, SOLDIER, 35)
    position.step()
    assert position.army(0, "advance") == position.army(1, "advance") == [40]


def test_fighters_leave_collectors_alone():
    position = Position()
    position.fighter(0, GRIFFIN, 10)
    position.collector(1, 14, 35)
    position.step(20)
    assert (position.army(0, "advance"), position.collectors(1)) == ([35], [(14, 35)])


def test_a_caster_heals_whoever_misses_most_within_range():
    position = Position()
    position.fighter(0, CAPTAIN, 41, health=1)
    position.fighter(0, SOLDIER, 20, health=10)
    position.fighter(0, KNIGHT, 20, health=30)
    position.fighter(0, CASTER, 10)
    position.step(3)
    assert position.army(0, "health") == [1, 10, 48, 50]
    assert position.army(0, "advance")[-1] == 11.25  # It stands still while it casts.
    position.step()
    assert position.army(0, "advance")[-1] == 12.5


def test_a_heal_lasts_five_seconds_and_does_not_stack():
    position = Position(captain_health=1000, heal_cooldown=100)
    position.fighter(0, CAPTAIN, 5, health=100)
    position.fighter(0, CASTER, 0)
    position.fighter(0, CASTER, 0)
    position.step(30)
    assert position.army(0, "health")[0] == 100 + 5 * 24


def test_a_caster_heals_itself_up_to_full_health():
    position = Position()
    position.fighter(0, CASTER, 0, health=40)
    position.step(3)
    assert position.army(0, "health") == [50]


def test_a_caster_casts_every_two_and_a_half_seconds():
    position = Position(captain_health=1000, heal_seconds=0.25)
    position.fighter(0, CAPTAIN, 0, health=100)
    position.fighter(0, CASTER, 0)
    position.step(10)
    assert position.army(0, "health")[0] == 106
    position.step()
    assert position.army(0, "health")[0] == 112


def test_only_a_fallen_base_decides_a_game():
    rusher = starter.player({"collectors": 0, "unit": "soldier"})
    miser = starter.player({"collectors": 1, "unit": "collector"})
    nobody = idle.player()
    seatings = [(rusher, nobody), (nobody, rusher), (miser, nobody)]
    won, lost, richer = Greed().play([Matchup(1, players) for players in seatings])
    assert (won.ranks, lost.ranks, richer.ranks) == ((0, 1), (1, 0), (0, 0))
    assert richer.scores[0] > richer.scores[1] == 0
    assert (won.tags, richer.tags) == ((("ending", "base"),), (("ending", "clock"),))
    assert len(Greed().record(Matchup(1, (miser, nobody))).frames) == 1 + 720
