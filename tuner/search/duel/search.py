"""The duel method as a search: what it plays in each round of a stage."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
from optuna.trial import FrozenTrial

from tuner.core.tally import Tally
from tuner.search.duel.optimizer import DuelOptimizer
from tuner.search.interface import Pairing, Problem, Recommendation
from tuner.search.observations import observations_of
from tuner.search.rounds import round_rng, share
from tuner.search.trials import distributions_of, finished_trial, measured_elo, raw_counts
from tuner.search.unit_space import UnitSpace
from tuner.stats.elo import score_of

ROUNDS = 24
WIDTH = 20
"""Pairings in a round."""
MIN_ROUND = 10
"""Blocks. A small stage has fewer rounds sooner than smaller ones than this."""
CALIBRATIONS = 5
CALIBRATION_SHARE = 1 / 8
MIN_CALIBRATION = 4
TOO_WEAK = -280
"""Elo against the start, below which the first probes lie too far out."""
MIN_ANCHORS, MAX_ANCHORS = 0.2, 0.8
"""The share of pairings against the defaults, where duels can be trusted and where they cannot."""
ANCHORS_FROM_GAMES = 2000
"""Fewer games could not show that duels mislead. The share is in full from three times as many."""


class DuelSearch:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._unit_space = UnitSpace(problem.space)
        self._defaults = {param.name: param.default for param in problem.space}
        self._optimizer = DuelOptimizer(self._unit_space, problem.start, self._defaults)
        self._calibrations_left = CALIBRATIONS if self._unit_space.numbers else 0
        self._rounds = self._rounds_in_stage = 0
        self._spent = self._stage_begin = self._stage_end = 0
        """In blocks, from the study's beginning."""
        self._last: list[tuple[Pairing, Tally]] = []

    def extend(self, blocks: int) -> None:
        self._stage_begin, self._stage_end = self._spent, self._spent + blocks
        self._rounds_in_stage = 0

    def ask(self) -> Sequence[Pairing]:
        left = self._stage_end - self._spent
        if left <= 0:
            return []
        rng = round_rng(self._problem.seed, self._rounds)
        width = min(WIDTH, int(left * CALIBRATION_SHARE))
        if self._calibrations_left and width >= MIN_CALIBRATION:
            return self._calibration(rng, width)
        # A short extension of a long study keeps to rounds that can tell the model something.
        least = max(MIN_ROUND, self._stage_begin // (2 * ROUNDS))
        blocks = left // max(1, min(ROUNDS - self._rounds_in_stage, left // least))
        sizes = share(blocks, min(WIDTH, blocks))
        anchors = self._anchors(len(sizes))
        alone = self._optimizer.probes(rng, (anchors + 1) // 2)[:anchors]
        paired = self._optimizer.probes(rng, len(sizes) - anchors)
        firsts, seconds = [*alone, *paired[::2]], [*[None] * anchors, *paired[1::2]]
        return [Pairing(*contest) for contest in zip(firsts, seconds, sizes, strict=True)]

    def tell(self, pairings: Sequence[Pairing], tallies: Sequence[Tally]) -> None:
        self._last = list(zip(pairings, tallies, strict=True))
        self._rounds += 1
        self._spent += sum(pairing.blocks for pairing in pairings)
        if pairings[0].memo.get("calibration"):
            self._calibrate(tallies)
            return
        self._calibrations_left = 0
        self._rounds_in_stage += 1
        progress = (self._spent - self._stage_begin) / (self._stage_end - self._stage_begin)
        self._optimizer.learn(observations_of(self._unit_space, self._last), progress)

    def last_trials(self) -> Sequence[FrozenTrial]:
        against_opponents = self._problem.against_opponents
        distributions, trials = distributions_of(self._problem.space), []
        for place, (pairing, tally) in enumerate(self._last):
            sides = [pairing.first]
            if pairing.second is not None and not pairing.memo.get("calibration"):
                sides.append(pairing.second)
            elos = self._optimizer.elo(sides, self._defaults if against_opponents else None)
            if pairing.second is None and not against_opponents and tally.games:
                elos = [measured_elo(tally)]
            for side, (values, elo) in enumerate(zip(sides, elos, strict=True)):
                partner = {} if pairing.second is None else {"duel": place}
                attributes = raw_counts(tally, side) | partner
                trials.append(finished_trial(distributions, values, elo, attributes))
        return trials

    def recommend(self) -> Recommendation:
        values = self._optimizer.best()
        return Recommendation(values, self._unit_space.at_edge(values))

    def _anchors(self, width: int) -> int:
        """How many of a round's pairings play the reference."""
        if self._problem.against_opponents:
            return width
        games = self._stage_end * self._problem.games_per_block
        wanted = MIN_ANCHORS + (MAX_ANCHORS - MIN_ANCHORS) * self._optimizer.intransitivity
        # Games against the defaults say little once nearly all of them go one way.
        score = score_of(self._optimizer.elo([self._optimizer.best()])[0])
        wanted *= min(1, (games / ANCHORS_FROM_GAMES - 1) / 2, 6 * score * (1 - score))
        return 2 * min(width // 2, max(games > ANCHORS_FROM_GAMES, round(wanted * width / 2)))

    def _calibration(self, rng: np.random.Generator, width: int) -> list[Pairing]:
        """Probes against the start, or both against the opponents."""
        start, memo = self._problem.start, {"calibration": True}
        probes = self._optimizer.probes(rng, width)[::2]
        if not self._problem.against_opponents:
            rival = None if start == self._defaults else start
            return [Pairing(probe, rival, 1, memo) for probe in probes]
        half = width // 2
        return [Pairing(start, None, half, memo), *(Pairing(p, None, 1) for p in probes[half:])]

    def _calibrate(self, tallies: Sequence[Tally]) -> None:
        if self._problem.against_opponents:
            lead = measured_elo(reduce(add, tallies[1:])) - measured_elo(tallies[0])
        else:
            lead = measured_elo(reduce(add, tallies))
        if lead < TOO_WEAK:
            self._optimizer.rescale(0.5)
            self._calibrations_left -= 1
        else:
            self._calibrations_left = 0
