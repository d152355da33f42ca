"""Do the intervals of the shares of the gain hold the true shares, and do the shares add up?

Each synthetic study has bowls, plateaus, inert parameters and pair interactions. Its simulated
games, draws among them, go through the product's own design, confirmation and fit.

    python -m experiments.statistics.share_coverage [--studies 200]
"""

import argparse
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from tuner.core.tally import Tally
from tuner.search.posterior import one_thread
from tuner.stats.elo import ELO_PER_LOGIT
from tuner.stats.shares import contest_sizes, draw_subsets, fewest_contests, fit_shares
from tuner.study.analysis.shares import gain_with_error
from tuner.study.runs.confirmation import confirm

CONFIRM_GAMES = 3000
ORDERS = 200
"""The random orders that give the true shares. With their reverses, they are exact for pairs."""


@dataclass(frozen=True)
class Setting:
    label: str
    changes: tuple[int, int] = (3, 32)
    games: int = 2000
    """0 stands for the fewest that are accepted."""
    opponents: tuple[float, ...] = ()
    """Their Elo above the defaults."""
    is_costly: bool = False
    array_size: int = 1
    triple: float = 0.0
    """The Elo that three changes bring only when all three are made."""


SETTINGS = (
    Setting("Self-play"),
    Setting("20,000 games", games=20_000),
    Setting("The fewest games accepted", games=0),
    Setting("Against three opponents", games=6000, opponents=(-100, 50, 200)),
    Setting("A build for each candidate", games=20_000, is_costly=True),
    Setting("100 changes, in arrays of 20", (100, 100), 6000, array_size=20),
    Setting("Three changes that need each other", (3, 13), 20_000, triple=150),
)


class Landscape:
    """The true Elo of any mixture of a study's default and recommended values."""

    def __init__(self, random: np.random.Generator, changes: int, triple: float) -> None:
        default, best = random.random((2, changes))
        found = best + random.normal(0, 0.08, changes)
        height = random.lognormal(0, 1.2, changes) * (random.random(changes) < 0.7)
        height[0] += 0.5
        is_plateau = random.random(changes) < 0.4

        def loss(values: np.ndarray) -> np.ndarray:
            on_slope = (values - best) * (default - best) > 0
            return height * (values - best) ** 2 * (on_slope | ~is_plateau)

        self._alone = random.uniform(50, 300) * (loss(default) - loss(found)) / loss(default).sum()
        self._pairs = np.zeros((changes, changes))
        for _ in range(min(changes // 2, 6)):
            self._pairs[tuple(random.choice(changes, 2, replace=False))] += random.normal(0, 25)
        self._triple = triple

    def elo(self, subsets: np.ndarray) -> np.ndarray:
        together = (subsets @ self._pairs * subsets).sum(-1)
        return subsets @ self._alone + together + self._triple * subsets[..., :3].all(-1)


def true_shares(
    random: np.random.Generator, landscape: Landscape, changes: int, opponents: tuple[float, ...]
) -> np.ndarray:
    """Shapley's values: what each change adds, on average over the orders of making them."""
    turns = random.permuted(np.tile(np.arange(changes), (ORDERS, 1)), axis=1)
    turns = np.vstack([turns, changes - 1 - turns])
    elo = landscape.elo(turns[:, None, :] < np.arange(changes + 1)[:, None])
    if opponents:
        elo = ELO_PER_LOGIT * logit(expit((elo[..., None] - opponents) / ELO_PER_LOGIT).mean(-1))
    return np.take_along_axis(np.diff(elo), turns, axis=1).mean(0)


def block_scores(
    random: np.random.Generator, first: np.ndarray, second: np.ndarray, opponents: tuple[float, ...]
) -> np.ndarray:
    """Play a block for each pair of strengths. Against opponents, both sides have the same luck."""
    leads = (first - second)[:, None, None]
    if opponents:
        leads = np.stack([first, second], axis=1)[..., None] - opponents
    chance = expit(leads / ELO_PER_LOGIT)[..., None]
    luck = random.random((len(leads), 1, leads.shape[2], 2))
    luck = np.where(random.random((*leads.shape, 2)) < 0.5, luck, random.random((*leads.shape, 2)))
    half_draws = 0.4 * chance * (1 - chance)
    points = ((luck < chance - half_draws) * 1.0 + (luck < chance + half_draws)) / 2
    return points.mean(axis=(2, 3))


def simulate(setting: Setting, seed: int) -> dict[str, list[float]]:
    """Confirm one study and measure its shares. Returns the samples of each column."""
    random, opponents = np.random.default_rng([15, seed]), setting.opponents
    changes = int(random.integers(setting.changes[0], setting.changes[1] + 1))
    landscape = Landscape(random, changes, setting.triple)
    truth, block = true_shares(random, landscape, changes, opponents), 4 * len(opponents) or 2

    best = np.full(CONFIRM_GAMES // block, landscape.elo(np.ones(changes)))
    confirmed = block_scores(random, best, 0 * best, opponents)
    if not opponents:  # A tally holds the defaults' score too.
        confirmed = np.hstack([confirmed, 1 - confirmed])
    tally = Tally(block, Counter(map(tuple, confirmed.round(12).tolist())))
    gain = gain_with_error(confirm(tally, 0.05, bool(opponents)))

    blocks = setting.games // block or fewest_contests(changes)
    sizes = np.array(contest_sizes(blocks, changes, setting.is_costly))
    arrays = np.arange(changes) // setting.array_size
    subsets = draw_subsets(random, len(sizes), [*map(str, arrays)])
    sides = (np.repeat(landscape.elo(own), sizes) for own in (subsets, ~subsets))
    scores = np.add.reduceat(block_scores(random, *sides, opponents), sizes.cumsum() - sizes)
    fit = fit_shares(subsets, scores / sizes[:, None], sizes * block / scores.shape[1], gain)

    def holds(places: list[int]) -> bool:
        found = fit.total(places)
        return found.low <= truth[places].sum() <= found.high

    each = [fit.total([place]) for place in range(changes)]
    return {
        "hold": [holds([place]) for place in range(changes)],
        "largest": [holds([int(truth.argmax())])],
        "arrays": [holds(np.flatnonzero(arrays == own).tolist()) for own in set(arrays)],
        "sum": [holds(list(range(changes)))],
        "unadjusted sum": [fit.unadjusted_sum.low <= truth.sum() <= fit.unadjusted_sum.high],
        "warned": [not fit.is_additive],
        "reach": [(found.high - found.low) / 2 for found in each],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=200)
    studies = parser.parse_args().studies
    print("Setting | Intervals that hold | Of the largest | Of arrays | Of the sum", end=" | ")
    print("Of the sum, unadjusted | Warned | Half-width")
    for setting in SETTINGS:
        with one_thread():
            runs = [simulate(setting, seed) for seed in range(studies)]
        means = {key: np.mean([x for run in runs for x in run[key]]) for key in runs[0]}
        reach = means.pop("reach")
        cells = [f"{mean:.1%}" for mean in means.values()]
        print(setting.label, *cells, f"{reach:.1f}", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
