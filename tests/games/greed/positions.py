"""Positions built by hand, and ways to play on from them."""

import numpy as np

from tuner.core.matchups import Matchup
from tuner.games.compiled.strategy import packed_values
from tuner.games.greed.batch import compile_strategy
from tuner.games.greed.combat import add_fighter
from tuner.games.greed.constants import Rules, Unit
from tuner.games.greed.economy import add_collector
from tuner.games.greed.game import Greed
from tuner.games.greed.loop import BATCH_ENTRY, compiled_loop
from tuner.games.greed.plugin import Behaviour, strategy
from tuner.games.greed.rules import start_game, step
from tuner.games.greed.state import MAX_PARAMS, new_world
from tuner.games.greed.strategies.gravity import gravity

# Bases 80 m apart make distances easy to work out. No coin appears unless a test asks for it.
PLAIN_RULES = {"base_x": 2.5, "base_y": 35.0, "coins_per_turn": 0}
ROAD = 80.0


@strategy()
def idle(view, values):
    """Gives no order."""


class Position:
    def __init__(self, seed=1, **rules):
        self.world = new_world(Rules(**PLAIN_RULES | rules))
        start_game(self.world, seed)
        self.sides = self.world["sides"]

    def coin(self, x, y, value=1):
        for column, number in (("coin_x", x), ("coin_y", y), ("coin_value", value)):
            self.world[column][self.world["coins"]] = number
        self.world["coins"] += 1

    def collector(self, seat, x, y, goal=None):
        side = self.sides[seat]
        add_collector(side)
        index = side["collectors"] - 1
        side["x"][index], side["y"][index] = x, y
        side["order_x"][index], side["order_y"][index] = goal or (x, y)

    def fighter(self, seat, kind, advance, health=None):
        """Add them front first."""
        side = self.sides[seat]
        add_fighter(self.world, side, int(kind))
        fighter = side["army"][side["army_size"] - 1]
        fighter["advance"] = advance
        fighter["health"] = health or fighter["health"]

    def army(self, seat, field):
        return self.sides[seat]["army"][field][: self.sides[seat]["army_size"]].tolist()

    def collectors(self, seat, prefix=""):
        side = self.sides[seat]
        columns = (side[prefix + axis][: side["collectors"]].tolist() for axis in "xy")
        return list(zip(*columns, strict=True))

    def step(self, turns=1):
        for _ in range(turns):
            step(self.world)

    def play(self, player=None, turns=1, **values):
        """Let a player (the champion) act in the first seat. Returns any unit that it bought."""
        player = player or gravity.player(values)
        self.sides[0]["values"][: len(player.items)] = packed_values(player)
        entries = np.zeros(1, BATCH_ENTRY)
        entries["turns"] = 1  # Marks the game as begun.
        before = self.sides[0]["built"].copy()
        kernels = compile_strategy(player.bot), compile_strategy(idle)
        compiled_loop()(self.world, *kernels, entries, np.zeros((1, MAX_PARAMS)), turns)
        return next((unit for unit in Unit if self.sides[0]["built"][unit] > before[unit]), None)

    @property
    def behaviour(self):
        return Behaviour(self.sides[0]["report"]["behaviour"])

    @property
    def goals(self):
        return self.collectors(0, "goal_")


def scores(player, opponent, games, **rules):
    """The player's score in each game, each on a seed of its own, in alternate seats."""
    seatings = (player, opponent), (opponent, player)
    results = Greed(rules=rules).play([Matchup(1 + n, seatings[n % 2]) for n in range(games)])
    assert not any(result.failures for result in results)
    return np.array([(1 + r.ranks[1 - n % 2] - r.ranks[n % 2]) / 2 for n, r in enumerate(results)])
