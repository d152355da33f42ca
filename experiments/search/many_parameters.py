"""How far from the optimum do the duel search and a tuned SPSA end, with many parameters?

python -m experiments.search.many_parameters [FAMILY...] [--games N...] [--landscapes N]
    [--keep FILE]
"""

import argparse
from functools import partial
from itertools import product
from pathlib import Path

from experiments.search.results import ResultCache, mean_and_error
from experiments.search.simulation import play_stage
from experiments.search.spsa import BEST, BUDGETS, FAMILIES, SIZES, regrets
from tuner.search.interface import Problem
from tuner.search.posterior import one_thread
from tuner.search.samplers import make_search

FIRST_SEED = 700
"""Move it after a change to the search, so that no landscape has had a say in the method."""


def both_regrets(family: str, size: int, games: int, seed: int) -> tuple[float, float]:
    """Return the regret of the duel search and of SPSA on one landscape, from simulated games."""
    landscape = FAMILIES[family](size, seed)
    start = {param.name: param.default for param in landscape.space}
    search = make_search("duel", Problem(landscape.space, start, False, 2, seed))
    with one_thread():
        play_stage(
            search, games // 2, lambda v: -landscape.regret(v), -landscape.regret(start), seed
        )
        rival = regrets(landscape, games, [BEST[family, size, games]], seed)
    return landscape.regret(search.recommend()), float(rival[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--games", type=int, nargs="+", choices=BUDGETS, default=BUDGETS)
    parser.add_argument("--landscapes", type=int, default=32)
    parser.add_argument("--keep", type=Path, help="a file in which to keep finished runs")
    options = parser.parse_args()
    runs, seeds = ResultCache(options.keep), range(FIRST_SEED, FIRST_SEED + options.landscapes)
    print("| Family | Parameters | Games | duel | SPSA | Ratio |")
    for family, size, games in product(options.families, SIZES, options.games):
        cases = [(family, size, games, seed) for seed in seeds]
        results = [runs.result(str(case), partial(both_regrets, *case)) for case in cases]
        duel, rival = (mean_and_error(column) for column in zip(*results, strict=True))
        cells = " | ".join("{:.1f} ± {:.1f}".format(*figures) for figures in (duel, rival))
        print(f"| {family} | {size} | {games:,} | {cells} | {duel[0] / rival[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
