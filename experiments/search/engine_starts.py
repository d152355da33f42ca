"""What does it cost a search to give each pairing several blocks, so that fewer engines start?

python -m experiments.search.engine_starts [--landscapes N] [--games N]
"""

import argparse

import numpy as np

from experiments.search.landscapes import Landscape, random_landscape, uneven_landscape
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
    families = {"3 to 12": random_landscape, "40": lambda seed: uneven_landscape(40, seed)}
    for size, draw in families.items():
        usual, fewer = (
            np.array([searched(draw(n), args.games, least, n) for n in range(args.landscapes)])
            for least in (1, BLOCKS_PER_START)
        )
        extra, error = mean_and_error((fewer - usual)[:, 0].tolist())
        print(
            f"{size} parameters: {fewer[:, 1].mean():.0f} sets of values in place of "
            f"{usual[:, 1].mean():.0f}. The regret of {usual[:, 0].mean():.1f} Elo changes by "
            f"{extra:+.1f} ± {error:.1f}."
        )


if __name__ == "__main__":
    main()
