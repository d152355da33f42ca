"""Whole games of Greed per CPU-second: the engine against straightforward Numba.

Both play the same pair of champions, all of whose falloffs are fractional, so the engine's short
cut for inverse squares never applies. Exits with status 1 if the two are not the same game.
"""

import statistics
import sys
import time

import numpy as np
from numpy.typing import NDArray

from experiments.speed import greed_baseline
from tuner.core.matchups import Matchup
from tuner.games.greed.game import Greed
from tuner.games.greed.strategies.gravity import gravity

ROUNDS = 9
GAMES = 500
"""In each round, by each implementation."""
FALLOFFS = ((2.37, 2.1, 1.9), (1.7, 1.9, 2.1))
"""By seat: of coins, of friends and of walls."""
MAX_STANDARD_ERRORS = 4

NAMES = ("falloff", "friend_falloff", "wall_falloff")
PLAYERS = tuple(gravity.player(dict(zip(NAMES, row, strict=True))) for row in FALLOFFS)


def play_baseline(round_number: int, games: int) -> NDArray[np.float64]:
    return greed_baseline.play(games, np.array(FALLOFFS), np.random.default_rng(round_number))


def play_engine(round_number: int, games: int) -> NDArray[np.float64]:
    matchups = [Matchup(1 + round_number * games + game, PLAYERS) for game in range(games)]
    results = Greed().play(matchups)
    return np.array([((1 + r.ranks[1] - r.ranks[0]) / 2, *r.scores) for r in results])


def measures(results: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    score, first, second = results.T
    return {
        "first seat's score, %": 100 * score,
        "ties, %": 100.0 * (score == 0.5),
        "gold collected in a game": first + second,
        "first seat's share of it, %": 100 * first / (first + second),
    }


def are_the_same_game(baseline: NDArray[np.float64], engine: NDArray[np.float64]) -> bool:
    print(f"{f'Mean of {len(engine):,} games':30}{'baseline':>10}{'engine':>10}{'z':>7}")
    is_same = True
    for (name, old), new in zip(measures(baseline).items(), measures(engine).values(), strict=True):
        z = (new.mean() - old.mean()) / np.sqrt((old.var() + new.var()) / len(new))
        print(f"{name:30}{old.mean():10.2f}{new.mean():10.2f}{z:7.1f}")
        is_same = is_same and abs(z) < MAX_STANDARD_ERRORS
    return is_same


def main() -> None:
    contenders = (play_baseline, play_engine)
    for play in contenders:
        play(0, 1)  # Compile.
    rates: tuple[list[float], ...] = ([], [])
    results: tuple[list[NDArray[np.float64]], ...] = ([], [])
    for round_number in range(ROUNDS):
        for index, play in enumerate(contenders):
            start = time.process_time()
            results[index].append(play(round_number, GAMES))
            rates[index].append(GAMES / (time.process_time() - start))
    ratios = [engine / baseline for baseline, engine in zip(*rates, strict=True)]
    print(f"Straightforward Numba: {statistics.median(rates[0]):6,.0f} games per CPU-second")
    print(f"Engine:                {statistics.median(rates[1]):6,.0f} games per CPU-second")
    print(
        f"Ratio: {statistics.median(ratios):.1f} "
        f"(median of {ROUNDS} interleaved rounds, from {min(ratios):.1f} to {max(ratios):.1f})"
    )
    if not are_the_same_game(np.concatenate(results[0]), np.concatenate(results[1])):
        sys.exit("The engine and the baseline do not play the same game.")


if __name__ == "__main__":
    main()
