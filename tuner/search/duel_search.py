"""The duel method as a search: what it plays in each round of a stage."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from optuna.trial import FrozenTrial

from tuner.core.params import Values
from tuner.core.tally import Tally
from tuner.search.climber import Climber
from tuner.search.cube import Cube
from tuner.search.evidence import gather
from tuner.search.rounds import round_rng, share
from tuner.search.seam import Pairing, Problem, Recommendation
from tuner.search.trials import distributions_of, finished_trial, raw_counts
from tuner.stats.elo import elo_of

ROUNDS = 24
WIDTH = 20
"""Pairings in a round."""
LEAST_ROUND = 10
"""Blocks. A small stage has fewer rounds sooner than smaller ones than this."""
CALIBRATIONS = 5
CALIBRATION_SHARE = 1 / 8
LEAST_CALIBRATION = 4
TOO_WEAK = -300
"""Elo against the start, below which the first probes lie too far out."""


class DuelSearch:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._cube = Cube(problem.space)
        self._climber = Climber(self._cube, problem.start, problem.against_opponents)
        self._defaults = {param.name: param.default for param in problem.space}
        self._calibrations_left = CALIBRATIONS
        self._rounds = self._rounds_in_stage = self._blocks_left = 0
        self._last: list[tuple[Pairing, Tally]] = []

    def extend(self, blocks: int) -> None:
        self._blocks_left, self._rounds_in_stage = blocks, 0

    def ask(self) -> Sequence[Pairing]:
        if not self._blocks_left:
            return []
        width = min(WIDTH, int(self._blocks_left * CALIBRATION_SHARE))
        if self._calibrations_left and width >= LEAST_CALIBRATION:
            return self._calibration(width)
        rounds = max(1, min(ROUNDS - self._rounds_in_stage, self._blocks_left // LEAST_ROUND))
        blocks = self._blocks_left // rounds
        sizes = share(blocks, min(WIDTH, blocks))
        if self._problem.against_opponents:
            probes = self._probes((len(sizes) + 1) // 2)
            return [Pairing(probe, None, size) for probe, size in zip(probes, sizes, strict=False)]
        probes = self._probes(len(sizes))
        return [Pairing(*duel) for duel in zip(probes[::2], probes[1::2], sizes, strict=True)]

    def tell(self, pairings: Sequence[Pairing], tallies: Sequence[Tally]) -> None:
        self._last = list(zip(pairings, tallies, strict=True))
        self._rounds += 1
        self._blocks_left = max(0, self._blocks_left - sum(pairing.blocks for pairing in pairings))
        if pairings[0].memo.get("calibration"):
            self._calibrate(tallies)
            return
        self._calibrations_left = 0
        self._rounds_in_stage += 1
        self._climber.learn(gather(self._cube, None, self._last))

    def last_trials(self) -> Sequence[FrozenTrial]:
        sides: list[tuple[Values, dict[str, float]]] = []
        for place, (pairing, tally) in enumerate(self._last):
            sides.append((pairing.first, raw_counts(tally) | {"duel": place}))
            if pairing.second is not None and pairing.second != self._problem.start:
                sides.append((pairing.second, raw_counts(tally, 1) | {"duel": place}))
        leads = self._climber.leads([values for values, _ in sides], self._defaults)
        distributions = distributions_of(self._problem.space)
        return [
            finished_trial(distributions, values, elo, attributes)
            for (values, attributes), elo in zip(sides, leads, strict=True)
        ]

    def recommend(self) -> Recommendation:
        values = self._climber.best()
        return Recommendation(values, self._cube.at_edge(values))

    def _probes(self, pairs: int) -> Sequence[Values]:
        return self._climber.probes(round_rng(self._problem.seed, self._rounds), pairs)

    def _calibration(self, width: int) -> list[Pairing]:
        """Probes against the start, or both against the opponents."""
        start, memo = self._problem.start, {"calibration": True}
        probes = self._probes(width)[::2]
        if not self._problem.against_opponents:
            return [Pairing(probe, start, 1, memo) for probe in probes]
        half = width // 2
        return [Pairing(start, None, half, memo), *(Pairing(p, None, 1) for p in probes[half:])]

    def _calibrate(self, tallies: Sequence[Tally]) -> None:
        if self._problem.against_opponents:
            lead = _rough_elo(tallies[1:]) - _rough_elo(tallies[:1])
        else:
            lead = _rough_elo(tallies)
        if lead < TOO_WEAK:
            self._climber.narrow()
            self._calibrations_left -= 1
        else:
            self._calibrations_left = 0


def _rough_elo(tallies: Sequence[Tally]) -> float:
    total = reduce(add, tallies)
    return elo_of((total.score() * total.games + 0.25) / (total.games + 0.5))
