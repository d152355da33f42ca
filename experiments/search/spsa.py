"""SPSA on landscapes of many parameters, and the choice of its two gains.

python -m experiments.search.spsa   tunes the gains for each family, size and budget
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from experiments.search.landscapes import Array, Landscape, even_landscape, uneven_landscape
from tuner.search.posterior import one_thread
from tuner.stats.elo import ELO_PER_LOGIT

FAMILIES = {"uneven": uneven_landscape, "even": even_landscape}
SIZES, BUDGETS = (30, 100, 300), (5_000, 50_000)
UPDATES, DUELS = 500, 5
"""Its updates, and the duels in each. At 5,000 games a duel is a single pair of games."""
ALPHA, GAMMA, OFFSET = 0.602, 0.101, 0.1
"""Fishtest's schedule."""
TUNING_SEEDS = range(1000, 1008)
WIDTH_STEP, RATE_STEP = 1.5, 2.0
"""The factors between neighbouring gains in the search for the best."""

Gains = tuple[float, float]
"""c_end, as a share of each range, and r_end."""
BEST: dict[tuple[str, int, int], Gains] = {
    ("uneven", 30, 5000): (0.051, 0.014),
    ("uneven", 30, 50000): (0.051, 0.0028),
    ("uneven", 100, 5000): (0.032, 0.014),
    ("uneven", 100, 50000): (0.032, 0.0028),
    ("uneven", 300, 5000): (0.046, 0.007),
    ("uneven", 300, 50000): (0.046, 0.0028),
    ("even", 30, 5000): (0.077, 0.0035),
    ("even", 30, 50000): (0.051, 0.0014),
    ("even", 100, 5000): (0.048, 0.0035),
    ("even", 100, 50000): (0.048, 0.0014),
    ("even", 300, 5000): (0.031, 0.0035),
    ("even", 300, 50000): (0.031, 0.0014),
}
"""What `main` found, by family, parameters and games."""


def regrets(landscape: Landscape, games: int, settings: Sequence[Gains], seed: int) -> Array:
    """Run SPSA once with each setting, side by side, and return the Elo that each falls short."""
    rng = np.random.default_rng(seed)
    c_end, r_end = np.array(settings).T[..., None, None]
    centres = np.tile(landscape.default, (len(settings), 1, 1))
    each = games // (UPDATES * DUELS)
    for progress in (np.arange(UPDATES) + 0.5) / UPDATES:
        width = c_end / progress**GAMMA
        signs = rng.choice([-1.0, 1.0], (DUELS, centres.shape[-1]))
        probes = (centres + width * np.vstack([signs, -signs])).clip(0, 1)
        losses = np.reshape(landscape.loss(probes.reshape(-1, probes.shape[-1])), (-1, 2, DUELS))
        chances = 1 / (1 + np.exp((losses[:, 0] - losses[:, 1]) / ELO_PER_LOGIT))
        wins_less_losses = 2 * rng.binomial(each, chances) - each
        step = r_end * c_end**2 * ((1 + OFFSET) / (OFFSET + progress)) ** ALPHA / width
        centres = (centres + step * (wins_less_losses @ signs)[:, None]).clip(0, 1)
    return np.asarray(landscape.loss(centres[:, 0]))


def best_gains(landscapes: Sequence[Landscape], games: int) -> tuple[Gains, float]:
    """Climb a grid of gains until all eight neighbours do worse. Returns the gains and regret."""
    first = (0.3 / len(landscapes[0].default) ** 0.4, 0.007 * (games / 5000) ** -0.7)

    def gains(cell: tuple[int, int]) -> Gains:
        width, rate = first[0] * WIDTH_STEP ** cell[0], first[1] * RATE_STEP ** cell[1]
        return float(f"{width:.2g}"), float(f"{rate:.2g}")

    means: dict[tuple[int, int], float] = {}
    best = (0, 0)
    while cells := sorted({*product(*(range(at - 1, at + 2) for at in best))} - means.keys()):
        settings = [gains(cell) for cell in cells]
        runs = [regrets(own, games, settings, seed) for seed, own in enumerate(landscapes)]
        means |= dict(zip(cells, np.mean(runs, axis=0), strict=True))
        best = min(means, key=means.__getitem__)
    return gains(best), means[best]


def main() -> None:
    for family, size, games in product(FAMILIES, SIZES, BUDGETS):
        with one_thread():
            gains, mean = best_gains([FAMILIES[family](size, s) for s in TUNING_SEEDS], games)
        print(f"    {(family, size, games)}: {gains},  # {mean:.1f} Elo", flush=True)


if __name__ == "__main__":
    main()
