"""Whole games per CPU-second of each built-in game, with one strategy in every seat."""

import statistics
import time

from tuner.core.matchups import Matchup
from tuner.games import game_class

ROUNDS = 5
CASES = (
    ("greed", "gravity", 2, 2000),
    ("greed", "gravity_tuned", 2, 1500),
    ("rift", "grmel", 2, 2000),
    ("rift", "grmel", 4, 1000),
    ("rift", "recar", 2, 50),
    ("rift", "recar", 4, 50),
    ("halite2", "psyho", 2, 20),
    ("halite2", "psyho", 4, 8),
)
"""The game, the player, the number of seats, and the games in a round."""


def rate(game_name: str, player_name: str, seats: int, games: int, first_seed: int) -> float:
    game = game_class(game_name)((seats,))
    known = [*(strategy.player() for strategy in game.strategies), *game.presets]
    players = (next(player for player in known if player.name == player_name),) * seats
    matchups = [Matchup(first_seed + number, players) for number in range(games)]
    start = time.process_time()
    game.play(matchups)
    return games / (time.process_time() - start)


def main() -> None:
    for game, player, seats, games in CASES:
        rate(game, player, seats, 1, 1)  # Compile.
        rates = [rate(game, player, seats, games, 1 + number * games) for number in range(ROUNDS)]
        print(
            f"{game}, {player}, {seats} seats: {statistics.median(rates):,.1f} games per "
            f"CPU-second (median of {ROUNDS} rounds, from {min(rates):,.1f} to {max(rates):,.1f})"
        )


if __name__ == "__main__":
    main()
