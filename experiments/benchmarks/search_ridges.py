"""How far from the optimum does a study end on narrow, bent ridges? Runs on earlier releases too.

python -m experiments.benchmarks.search_ridges
"""

from experiments.benchmarks.search_game import FIRST_NARROW, landscape, tune
from experiments.benchmarks.search_runs import mean_and_error

LANDSCAPES, GAMES, CONFIRM = 40, 5_000, 20


def regret(seed: int) -> float:
    result = tune(FIRST_NARROW + seed, games=GAMES + CONFIRM, confirm=CONFIRM, seed=seed)
    return landscape(FIRST_NARROW + seed).regret(result.params)


def main() -> None:
    mean, error = mean_and_error([regret(seed) for seed in range(LANDSCAPES)])
    print(f"{LANDSCAPES} narrow ridges, {GAMES:,} games: {mean:.1f} ± {error:.1f} Elo")


if __name__ == "__main__":
    main()
