"""How far from the optimum does a study end on narrow, bent ridges?

python -m experiments.search.ridges
"""

from experiments.search.landscape_game import FIRST_NARROW, tuned_regret
from experiments.search.results import mean_and_error

LANDSCAPES, GAMES = 120, 5_000


def main() -> None:
    regrets = [tuned_regret(FIRST_NARROW + seed, GAMES, seed) for seed in range(LANDSCAPES)]
    mean, error = mean_and_error(regrets)
    print(f"{LANDSCAPES} narrow ridges, {GAMES:,} games: {mean:.1f} ± {error:.1f} Elo")


if __name__ == "__main__":
    main()
