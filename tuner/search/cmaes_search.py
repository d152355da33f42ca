"""The `cmaes` search: CMA-ES, whose trials play the reference, one generation a round."""

from collections.abc import Sequence

import numpy as np
from cmaes import CMA
from optuna.trial import FrozenTrial

from tuner.core.errors import InputError
from tuner.core.params import Value
from tuner.core.tally import Tally
from tuner.search.interface import Pairing, Problem, Round
from tuner.search.posterior import one_thread
from tuner.search.rounds import round_seed, split_evenly, trial_count
from tuner.search.trials import Candidate, distributions_of
from tuner.search.unit_space import Array, Points, UnitSpace

POPULATION = 20
"""The trials in a generation."""
FIRST_SIGMA = 0.1
"""The first generation's standard deviation, as a share of each range."""


class CmaesSearch:
    """Samples each generation from `cmaes.CMA`, and recommends the mean of its distribution.

    CMA-ES is told the values that played and is reseeded each round, so the logged values and
    results rebuild it exactly. Memos are never read: those of older studies hold pickles.
    """

    left_out: tuple[str, ...] = ()

    def __init__(
        self, problem: Problem, sigma: float = FIRST_SIGMA, games_per_trial: int | None = None
    ) -> None:
        self._problem, self._games_per_trial = problem, games_per_trial
        self._unit_space = unit_space = UnitSpace(problem.space, problem.constraints)
        if unit_space.choices:
            raise InputError(
                f"The cmaes sampler tunes numbers only, and {unit_space.choices[0].name} is a "
                "choice. Fix its value, or use the duel or tpe sampler."
            )
        start = unit_space.encode([problem.start]).numbers[0]
        # An integer with few values needs more than sigma, or every trial rounds to its start.
        stretch = np.maximum(1, unit_space.steps(start) / 2 / sigma)
        self._cma = CMA(
            mean=start,
            sigma=sigma,
            bounds=np.tile([0.0, 1.0], (len(start), 1)),
            population_size=POPULATION,
            cov=np.diag(stretch**2),
        )
        self._rounds = self._stage_blocks = self._blocks_left = self._generations_left = 0
        self._last: list[Candidate] = []
        self._pending: list[Candidate] = []
        """Trials that do not yet fill a generation, as in a stage of very few blocks."""

    def extend(self, blocks: int) -> None:
        trials = trial_count(blocks, self._problem.games_per_block, self._games_per_trial)
        self._blocks_left, self._generations_left = blocks, trials // POPULATION
        self._stage_blocks = blocks

    def resize(self, blocks: int) -> None:
        self._blocks_left += blocks - self._stage_blocks
        self._stage_blocks = blocks

    def ask(self, pending: Sequence[Round] = ()) -> Round:
        if pending or self._blocks_left <= 0:  # Each generation comes from the one before.
            return []
        generations = min(self._generations_left, self._blocks_left // POPULATION)
        blocks = self._blocks_left // max(1, generations)
        sizes = split_evenly(blocks, min(POPULATION, blocks))
        self._cma.reseed_rng(round_seed(self._problem.seed, self._rounds))
        with one_thread():
            samples = self._values(np.array([self._cma.ask() for _ in sizes]))
        return [Pairing(values, None, size) for values, size in zip(samples, sizes, strict=True)]

    def tell(self, pairings: Sequence[Pairing], tallies: Sequence[Tally]) -> None:
        self._rounds += 1
        self._blocks_left -= sum(pairing.blocks for pairing in pairings)
        self._last = [Candidate(p.first, t) for p, t in zip(pairings, tallies, strict=True)]
        self._pending += self._last
        if len(self._pending) < POPULATION:
            return
        generation, self._pending = self._pending[-POPULATION:], []
        self._generations_left -= 1
        if any(candidate.tally.games for candidate in generation):
            points = self._unit_space.encode([candidate.values for candidate in generation])
            losses = [-candidate.elo for candidate in generation]
            with one_thread():
                self._cma.tell(list(zip(points.numbers, losses, strict=True)))

    def last_trials(self) -> Sequence[FrozenTrial]:
        distributions = distributions_of(self._problem.space)
        return [candidate.as_trial(distributions) for candidate in self._last]

    def recommend(self) -> dict[str, Value]:
        if self._cma.generation:
            return self._values(self._cma.mean[None])[0]
        if played := [candidate for candidate in self._pending if candidate.tally.games]:
            return dict(max(played, key=lambda candidate: candidate.elo).values)
        return self._unit_space.legal(self._problem.start)

    def _values(self, numbers: Array) -> list[dict[str, Value]]:
        """Return the legal values nearest to each row of scaled numbers."""
        return self._unit_space.decode(Points(numbers, np.zeros((len(numbers), 0), dtype=np.intp)))
