"""The kernels against the plain-Python twin, on every position of whole games."""

import pytest

from tests.games.greed.twin import Champion, Team
from tuner.core.matchups import Matchup
from tuner.games.greed.constants import Rules, Unit
from tuner.games.greed.plugin import Behaviour
from tuner.games.greed.state import new_world
from tuner.games.greed.strategies.bump import bump
from tuner.games.greed.strategies.gravity import gravity
from tuner.games.greed.strategies.zones import zones
from tuner.games.greed.turns import play_by_turns

KINDS = [unit.name.lower() for unit in Unit]
BASES = 10 + 8j, 75 + 62j
FRACTIONAL = {"falloff": 2.37, "friend_falloff": 1.6, "wall_falloff": 3.2, "enemy_attraction": -0.5}


def points(record, x, y, count):
    return list(map(complex, record[x][:count].tolist(), record[y][:count].tolist()))


def team(world, seat):
    side = world["sides"][seat]
    way = (BASES[1 - seat] - BASES[seat]) / abs(BASES[1] - BASES[0])
    army = side["army"][: side["army_size"]]
    return Team(
        gold=int(side["gold"]),
        built=[kind for kind, n in zip(KINDS, side["built"], strict=True) for _ in range(n)],
        collectors=points(side, "x", "y", side["collectors"]),
        fighters=[(KINDS[f["kind"]], BASES[seat] + way * float(f["advance"])) for f in army],
        base=BASES[seat],
    )


def follow(seed, values, opponent, seat):
    """Check each turn of one game, and return the behaviours that took control."""
    world, twin, seen = new_world(Rules()), Champion(**values), set()
    players = (gravity.player(values), opponent)
    turns = play_by_turns(world, Matchup(seed, players[::-1] if seat else players))
    result, side = next(turns), world["sides"][seat]
    while result is None:
        me, enemy = team(world, seat), team(world, 1 - seat)
        places = points(world, "coin_x", "coin_y", world["coins"])
        coins = list(zip(places, world["coin_value"].tolist(), strict=False))
        goals = list(twin.destinations(me, enemy, coins))
        purchase = twin.purchase(world["turn"] / 4, me, enemy, coins)

        result = next(turns)

        if len(set(me.collectors)) == len(goals):  # On one spot, the original has no direction.
            assert points(side, "goal_x", "goal_y", len(goals)) == pytest.approx(goals, abs=0.01)
        assert sorted(team(world, seat).built) == sorted(me.built + [purchase] * bool(purchase))
        report = side["report"]
        assert Behaviour(report["behaviour"]).name.lower() == twin.state
        assert (report["forecast_low"], report["forecast_high"]) == pytest.approx(
            twin.bounds or (0, 0), abs=1e-6
        )
        seen.add(twin.state)
    return seen


@pytest.mark.parametrize("values", [{}, FRACTIONAL], ids=["published", "fractional"])
def test_steering_forecasts_and_purchases_agree(values):
    opponents = [gravity.player(), gravity.player({"falloff": 3}), bump.player(), zones.player()]
    seen = set()
    for seed, opponent in enumerate(opponents * 2, start=1):
        seen |= follow(seed, values, opponent, seat=int(seed > len(opponents)))
    assert seen == {behaviour.name.lower() for behaviour in Behaviour}
