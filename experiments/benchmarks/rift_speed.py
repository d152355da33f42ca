"""Whole games of Platinum Rift per CPU-second, with every parameter at its default."""

import statistics
import time

from tuner.core.matches import Match
from tuner.games.compiled.strategy import Strategy
from tuner.games.rift.game import Rift
from tuner.games.rift.strategies.grmel import grmel
from tuner.games.rift.strategies.recar import recar

ROUNDS = 5
CASES = ((grmel, 2, 2000), (grmel, 4, 1000), (recar, 2, 50), (recar, 4, 50))
"""The strategy in every seat, the number of seats, and the games in a round."""


def rate(strategy: Strategy, seats: int, games: int, first_seed: int) -> float:
    players = (strategy.player(),) * seats
    matches = [Match(first_seed + game, players) for game in range(games)]
    start = time.process_time()
    Rift().play(matches)
    return games / (time.process_time() - start)


def main() -> None:
    for strategy, seats, games in CASES:
        rate(strategy, seats, 1, 1)  # Compile.
        rates = [rate(strategy, seats, games, 1 + number * games) for number in range(ROUNDS)]
        print(
            f"{strategy.name}, {seats} players: {statistics.median(rates):6,.0f} games per "
            f"CPU-second (median of {ROUNDS} rounds, from {min(rates):,.0f} to {max(rates):,.0f})"
        )


if __name__ == "__main__":
    main()
