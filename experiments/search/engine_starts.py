"""What does it cost a search to give each pairing several blocks, so that fewer engines start?

python -m experiments.search.engine_starts [--landscapes N] [--games N]

It compares at equal games, and at equal CPU time where a start costs as much as a game.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

from experiments.search.landscapes import Landscape, random_landscape
from experiments.search.results import mean_and_error
from experiments.search.simulation import play_stage
from tuner.search.interface import Problem
from tuner.search.samplers import make_search
from tuner.study.tuning.builds import BLOCKS_PER_START


def searched(landscape: Landscape, games: int, least_blocks: int, seed: int) -> tuple[float, int]:
    """Return the Elo by which a search misses the optimum, and how many sets of values it tried."""
    start = {param.name: param.default for param in landscape.space}
    problem = Problem(landscape.space, start, False, 2, seed, least_blocks=least_blocks)
    search, level = make_search("duel", problem), -landscape.regret(start)
    history = play_stage(search, games // 2, lambda x: -landscape.regret(x), level, seed)
    tried = {tuple(x.values()) for p, _ in history for x in (p.first, p.second) if x}
    return landscape.regret(search.recommend()), len(tried)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--landscapes", type=int, default=120)
    parser.add_argument("--games", type=int, default=1500)
    args = parser.parse_args()

    def measure(games: int, least: int) -> NDArray[np.float64]:
        numbers = range(args.landscapes)
        return np.array([searched(random_landscape(n), games, least, n) for n in numbers]).T

    usual, starts = measure(args.games, 1)
    print(f"{args.games} games, {starts.mean():.0f} starts: {usual.mean():.1f} Elo of regret")
    in_equal_time = round((args.games + starts.mean()) / (1 + 1 / BLOCKS_PER_START))
    for games in (in_equal_time, args.games):
        regrets, starts = measure(games, BLOCKS_PER_START)
        extra, error = mean_and_error((regrets - usual).tolist())
        print(f"{games} games, {starts.mean():.0f} starts: {extra:+.1f} ± {error:.1f}", flush=True)


if __name__ == "__main__":
    main()
