"""The searches that the duel sampler is measured against, and the choice of their settings.

python -m experiments.search.rivals [RIVAL...]   tries each setting on other landscapes
"""

import sys
from collections.abc import Callable, Sequence
from itertools import product
from statistics import mean

import numpy as np
from optuna.samplers import TPESampler
from optuna.trial import FrozenTrial

from experiments.search.landscapes import Landscape, random_landscape
from experiments.search.simulation import play_stage
from tuner.core.params import Value
from tuner.core.tally import Tally
from tuner.search.cmaes_search import CmaesSearch
from tuner.search.interface import Pairing, Problem, Round, Search
from tuner.search.optuna_search import OptunaSearch
from tuner.search.rounds import round_rng, split_evenly
from tuner.search.unit_space import Array, Points, UnitSpace

BUDGETS = (2_000, 20_000)


class Spsa:
    """SPSA on fishtest's schedule, in 100 batches of 10 duels. `c_end` is a share of each range."""

    ROUNDS, WIDTH = 100, 10
    ALPHA, GAMMA, OFFSET = 0.602, 0.101, 0.1

    left_out: tuple[str, ...] = ()

    def __init__(self, problem: Problem, c_end: float, r_end: float) -> None:
        self._unit_space, self._seed, self._c_end, self._r_end = (
            UnitSpace(problem.space),
            problem.seed,
            c_end,
            r_end,
        )
        self._centre = self._unit_space.encode([problem.start]).numbers
        self._round = 0

    def extend(self, blocks: int) -> None:
        self._sizes = split_evenly(blocks, self.ROUNDS)

    def ask(self, pending: Sequence[Round] = ()) -> Round:
        if pending or self._round == self.ROUNDS:
            return []
        moves = self._perturbation() * self._signs()
        plus, minus = self._values(self._centre + moves), self._values(self._centre - moves)
        sizes = split_evenly(self._sizes[self._round], self.WIDTH)
        return [Pairing(*duel) for duel in zip(plus, minus, sizes, strict=True)]

    def tell(self, pairings: Sequence[Pairing], tallies: Sequence[Tally]) -> None:
        decay = (1 + self.OFFSET) / (self.OFFSET + self._progress())
        step = self._r_end * self._c_end**2 * decay**self.ALPHA / self._perturbation()
        wins_less_losses = np.array([(2 * tally.score() - 1) * tally.games for tally in tallies])
        self._centre = (self._centre + step * wins_less_losses @ self._signs()).clip(0, 1)
        self._round += 1

    def last_trials(self) -> Sequence[FrozenTrial]:
        return []

    def recommend(self) -> dict[str, Value]:
        return self._values(self._centre)[0]

    def _progress(self) -> float:
        return (self._round + 0.5) / self.ROUNDS

    def _perturbation(self) -> float:
        return self._c_end / self._progress() ** self.GAMMA

    def _signs(self) -> Array:
        return round_rng(self._seed, self._round).choice(
            [-1.0, 1.0], (self.WIDTH, self._centre.size)
        )

    def _values(self, numbers: Array) -> list[dict]:
        return self._unit_space.decode(Points(numbers, np.zeros((len(numbers), 0), dtype=np.intp)))


def tpe(problem: Problem, race_share: float, games_per_trial: int) -> Search:
    return OptunaSearch(problem, lambda seed: TPESampler(seed=seed), race_share, games_per_trial)


RIVALS: dict[str, Callable[..., Search]] = {"spsa": Spsa, "cmaes": CmaesSearch, "tpe": tpe}
SETTINGS: dict[tuple[str, int], list[tuple[float, float]]] = {
    ("spsa", 2_000): [*product((0.05, 0.06, 0.08), (0.01, 0.02, 0.03))],
    ("spsa", 20_000): [*product((0.03, 0.05), (0.002, 0.004, 0.006, 0.008))],
    ("cmaes", 2_000): [*product((0.05, 0.1), (8, 20))],
    ("cmaes", 20_000): [*product((0.05, 0.1), (60, 150))],
    ("tpe", 2_000): [(0, 20), (0.4, 12), (0.4, 24)],
    ("tpe", 20_000): [(0, 100), (0.4, 80), (0.4, 40)],
}
"""The grid that `main` tries for each rival and budget: its arguments after the problem."""
BEST = {
    ("spsa", 2_000): (0.06, 0.02),
    ("spsa", 20_000): (0.05, 0.004),
    ("cmaes", 2_000): (0.1, 8),
    ("cmaes", 20_000): (0.1, 60),
    ("tpe", 2_000): (0.4, 12),
    ("tpe", 20_000): (0.4, 80),
}
"""The settings that the regret benchmark uses.

Each is its grid's best, except TPE's at 2,000 games, which suits the benchmark's landscapes better.
"""


def regret(landscape: Landscape, build: Callable[[Problem], Search], games: int) -> float:
    """Run a search on simulated games, and return the Elo by which it misses the optimum."""
    start = {param.name: param.default for param in landscape.space}
    search = build(Problem(landscape.space, start, False, 2, seed=1))
    play_stage(search, games // 2, lambda v: -landscape.regret(v), -landscape.regret(start), seed=1)
    return landscape.regret(search.recommend())


def builder(rival: str, setting: tuple[float, float]) -> Callable[[Problem], Search]:
    return lambda problem: RIVALS[rival](problem, *setting)


def main() -> None:
    for rival, games in product(sys.argv[1:] or RIVALS, BUDGETS):
        # SPSA is the closest rival and the cheapest, so its settings get the closest look.
        landscapes = [random_landscape(1000 + n) for n in range(90 if rival == "spsa" else 6)]
        for setting in SETTINGS[rival, games]:
            regrets = [regret(own, builder(rival, setting), games) for own in landscapes]
            print(f"{rival} at {games:,} games, {setting}: {mean(regrets):.1f} Elo", flush=True)


if __name__ == "__main__":
    main()
