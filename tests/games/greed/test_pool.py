"""What sets each strategy of the pool apart, on positions worked by hand."""

import pytest

from tests.games.greed.positions import ROAD, Position
from tuner.games.greed.constants import Unit
from tuner.games.greed.game import Greed

POOL = {bot.name: bot for bot in Greed.strategies}


def field(ours, coins=(), theirs=(), gold=0):
    position = Position()
    position.sides[0]["gold"] = gold
    for seat, places in enumerate((ours, theirs)):
        for place in places:
            position.collector(seat, *place)
    for coin in coins:
        position.coin(*coin)
    return position


def goals(position, name, **values):
    position.play(POOL[name].player(values))
    return position.goals


def purchases(position, name, turns):
    """By initial: c collector, S soldier, K knight, C caster, G griffin, X captain."""
    bought = [position.play(POOL[name].player()) for _ in range(turns)]
    return "".join("-" if unit is None else "cSKCGX"[unit] for unit in bought)


def test_every_strategy_credits_its_author_and_has_parameters():
    assert set(Greed.pool) == set(POOL) - {"gravity"}
    assert all(bot.author and bot.help and bot.params for bot in POOL.values())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("starter", "cKKKKKKKKKKKKKKK"),
        ("nearest", "ccccKKCCCSSSGG--"),
        ("claim", "cccCCSSSSSSSSSSS"),
        ("bump", "cccSSSSSSSCCGSSS"),
        ("zones", "cccc------------"),
        ("thief", "cScCSKSCKcScCSKS"),
        ("charges", "c---------------"),
        ("stalker", "cccccccccccccccc"),
    ],
)
def test_opening_purchases_with_gold_to_spare(name, expected):
    assert purchases(field([], gold=10_000), name, 16) == expected


def test_starter_goes_by_the_base_and_nearest_by_the_collector():
    coins = [(10, 35, 1), (70, 35, 1)]
    assert goals(field([(60, 35)], coins), "starter") == [(10, 35)]
    assert goals(field([(60, 35)], coins), "nearest") == [(70, 35)]


def test_a_claim_stands_but_for_a_bump():
    ours, coins = [(20, 20), (30, 20)], [(40, 20, 5), (20, 50, 1)]
    assert goals(field(ours, coins), "claim") == [(40, 20), (20, 50)]
    assert goals(field(ours, coins), "bump") == [(20, 50), (40, 20)]


def test_bump_skips_a_coin_that_a_nearer_enemy_heads_for():
    position = field([(20, 20)], [(40, 20, 5), (20, 50, 1)])
    position.collector(1, 55, 20, goal=(40, 20))
    position.step()
    assert goals(position, "bump") == [(20, 50)]


def test_bump_defends_by_the_enemys_damage():
    position = field([], gold=1000)
    position.fighter(1, Unit.CAPTAIN, ROAD - 39)  # 27 a second: 2 + 1 soldiers, and 1 caster.
    assert purchases(position, "bump", 5) == "SSSC-"


def test_claim_answers_knights_with_casters():
    position = field([(9, 9)] * 3, gold=1000)
    position.fighter(1, Unit.KNIGHT, 0)
    position.fighter(1, Unit.CASTER, 0)
    assert purchases(position, "claim", 4) == "KCCC"


def test_zones_sends_idle_collectors_to_the_quadrants():
    homes = {(21.25, 17.5), (63.75, 17.5), (21.25, 52.5), (63.75, 52.5)}
    assert set(goals(field([(9, 9)] * 4), "zones")) == homes


def test_zones_leaves_a_coin_to_a_nearer_friend():
    """100 + 40 square metres against 121."""
    ours, coins = [(21.25, 35), (38, 35)], [(31.25, 35, 1), (10.25, 35, 1)]
    assert goals(field(ours, coins), "zones")[0] == (10.25, 35)
    assert goals(field(ours, coins), "zones", friend_penalty=0)[0] == (31.25, 35)


@pytest.mark.parametrize(("gold", "expected"), [(195, "XGKS"), (55, "KK--"), (145, "XC--")])
def test_zones_buys_the_dearest_with_casters_behind_a_front_line(gold, expected):
    position = field([], gold=gold)
    position.world["turn"] = 480
    assert purchases(position, "zones", 4) == expected


def test_the_thief_prefers_its_victims_coin():
    setting = [(30, 20)], [(45, 20, 1), (20, 20, 1)], [(65, 20)]
    assert goals(field(*setting), "thief") == [(45, 20)]
    assert goals(field(*setting), "thief", steal=False) == [(20, 20)]


@pytest.mark.parametrize(("enemies", "x"), [(4, 30), (5, 50)])
def test_charges_turns_from_flight_to_pursuit_at_five_enemies(enemies, x):
    assert goals(field([(40, 35)], theirs=[(60, 35)] * enemies), "charges") == [(x, 35)]


def test_the_stalker_keeps_to_the_right_of_its_prey_and_inside_the_arena():
    position = field([(9, 9)] * 3, theirs=[(30, 30), (83, 50)])
    assert goals(position, "stalker") == [(35, 30), (85, 50), (35, 30)]
