from typing import Annotated, NamedTuple

import pytest

from tuner.core.errors import InputError
from tuner.core.matchups import Matchup
from tuner.games.halite2 import plugin as halite
from tuner.games.halite2.game import Halite2
from tuner.games.halite2.strategies.baselines import settler

SLIPS = ("none", "ship", "memory", "speed", "nan", "planet")


class Params(NamedTuple):
    slip: Annotated[int, halite.Tune(0, len(SLIPS))] = 0


@halite.strategy(Params)
def clumsy(view, values):
    """Counts its turns, and slips in the third."""
    halite.remember(view, 0, halite.recall(view, 0) + 1)
    if halite.recall(view, 0) == halite.turn(view) == 3:
        slip = halite.unpack(Params, values).slip
        halite.ship_health(view, halite.ship_count(view) if slip == 1 else 0)
        halite.remember(view, halite.MEMORY_SLOTS if slip == 2 else 1, halite.random(view))
        halite.thrust(view, 0, 8.0 if slip == 3 else 1.0, float("nan") if slip == 4 else -90.0)
        if slip == 5:
            halite.dock(view, 0, 10**9)


def test_a_slip_costs_that_game_and_no_other():
    game = Halite2(rules={"max_turns": 40})
    matches = [
        Matchup(1, (clumsy.player({"slip": n}), settler.player())) for n in range(len(SLIPS))
    ]
    results = game.play([*matches, matches[0]])
    reasons = {
        slip: [f.reason for f in r.failures] for slip, r in zip(SLIPS, results, strict=False)
    }
    assert reasons["none"] == []
    assert "no planet" in reasons["planet"][0]
    assert reasons["ship"] == ["raised IndexError: There is no ship with that number."]
    assert "no memory slot" in reasons["memory"][0]
    assert "whole speed" in reasons["speed"][0]
    assert "whole angle" in reasons["nan"][0]
    assert all(result.ranks == (1, 0) for result in results)
    assert results[-1] == results[0]


def test_a_strategy_that_does_not_compile_is_refused_with_the_cause():
    @halite.strategy()
    def misspelt(view, values):
        halite.trust(view, 0, 1, 0)

    with pytest.raises(InputError, match=r"(?s)misspelt does not compile.*trust"):
        Halite2().prepare([misspelt.player()])
