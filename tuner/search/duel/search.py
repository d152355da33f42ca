"""The `duel` search: how a stage's blocks become rounds of pairings for the duel optimizer."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
from optuna.trial import FrozenTrial

from tuner.core.params import Value
from tuner.core.tally import Tally
from tuner.search.duel.optimizer import DuelOptimizer
from tuner.search.interface import Pairing, Problem, Round
from tuner.search.observations import observations_of
from tuner.search.rounds import round_rng, split_evenly
from tuner.search.trials import distributions_of, finished_trial, measured_elo, raw_counts
from tuner.search.unit_space import UnitSpace
from tuner.stats.elo import score_of

ROUNDS = 24
"""The rounds in a stage, besides calibration."""
PAIRINGS_PER_ROUND = 20
"""The most pairings in a round."""
MIN_ROUND_BLOCKS = 10
"""The fewest blocks in a round. A small stage has fewer rounds instead of smaller ones."""
MAX_CALIBRATIONS = 5
"""The most rounds spent on checking that the first widths are not far too wide."""
CALIBRATION_SHARE = 1 / 8
"""The largest share of the remaining blocks that a calibration round may take."""
MIN_CALIBRATION = 4
"""The fewest blocks worth a calibration round."""
TOO_WEAK_ELO = -280
"""The probes' Elo against the start below which calibration halves the widths."""
MIN_REFERENCE_SHARE, MAX_REFERENCE_SHARE = 0.2, 0.8
"""The share of pairings against the defaults, where duels can be trusted and where they cannot."""
REFERENCE_FROM_GAMES = 2000
"""The budget above which some pairings play the defaults, in full from three times as much.

Fewer games could not show that duels mislead.
"""


class DuelSearch:
    """Calibrates the widths, and then plays probes against each other and against the reference."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._unit_space = UnitSpace(problem.space)
        self._defaults = {param.name: param.default for param in problem.space}
        self._optimizer = DuelOptimizer(self._unit_space, problem.start, self._defaults)
        self._calibrations_left = MAX_CALIBRATIONS if self._unit_space.numbers else 0
        self._rounds = self._rounds_in_stage = 0
        self._spent = self._stage_begin = self._stage_end = 0
        """In blocks, from the study's beginning."""
        self._last: list[tuple[Pairing, Tally]] = []

    def extend(self, blocks: int) -> None:
        self._stage_begin, self._stage_end = self._spent, self._spent + blocks
        self._rounds_in_stage = 0

    def resize(self, blocks: int) -> None:
        self._stage_end = self._stage_begin + blocks

    def ask(self, pending: Sequence[Round] = ()) -> Round:
        left = self._stage_end - self._spent - sum(p.blocks for own in pending for p in own)
        if left <= 0 or any(own[0].memo.get("calibration") for own in pending):
            return []
        rng = round_rng(self._problem.seed, self._rounds + len(pending))
        width = min(PAIRINGS_PER_ROUND, int(left * CALIBRATION_SHARE))
        if self._calibrations_left and not pending and width >= MIN_CALIBRATION:
            return self._calibration(rng, width)
        # A short extension of a long study keeps to rounds that can tell the model something.
        least = max(MIN_ROUND_BLOCKS, self._stage_begin // (2 * ROUNDS))
        rounds_left = ROUNDS - self._rounds_in_stage - len(pending)
        blocks = left // max(1, min(rounds_left, left // least))
        sizes = split_evenly(blocks, min(PAIRINGS_PER_ROUND, blocks))
        unpaired = self._reference_pairings(len(sizes))
        alone = self._optimizer.probes(rng, (unpaired + 1) // 2)[:unpaired]
        paired = self._optimizer.probes(rng, len(sizes) - unpaired)
        firsts, seconds = [*alone, *paired[::2]], [*[None] * unpaired, *paired[1::2]]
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

    def recommend(self) -> dict[str, Value]:
        return self._optimizer.best()

    def _reference_pairings(self, width: int) -> int:
        """Return how many of a round's pairings play the reference."""
        if self._problem.against_opponents:
            return width
        games = self._stage_end * self._problem.games_per_block
        span = MAX_REFERENCE_SHARE - MIN_REFERENCE_SHARE
        wanted = MIN_REFERENCE_SHARE + span * self._optimizer.intransitivity
        # Games against the defaults say little once nearly all of them go one way.
        score = score_of(self._optimizer.elo([self._optimizer.best()])[0])
        wanted *= min(1, (games / REFERENCE_FROM_GAMES - 1) / 2, 6 * score * (1 - score))
        return 2 * min(width // 2, max(games > REFERENCE_FROM_GAMES, round(wanted * width / 2)))

    def _calibration(self, rng: np.random.Generator, width: int) -> list[Pairing]:
        """Return a round of probes against the start, or of both against the opponents."""
        start, memo = self._problem.start, {"calibration": True}
        probes = self._optimizer.probes(rng, width)[::2]
        if not self._problem.against_opponents:
            rival = None if start == self._defaults else start
            return [Pairing(probe, rival, 1, memo) for probe in probes]
        half = width // 2
        return [Pairing(start, None, half, memo), *(Pairing(p, None, 1) for p in probes[half:])]

    def _calibrate(self, tallies: Sequence[Tally]) -> None:
        """Halve the widths if the probes lost heavily to the start, or else stop calibrating."""
        if self._problem.against_opponents:
            lead = measured_elo(reduce(add, tallies[1:])) - measured_elo(tallies[0])
        else:
            lead = measured_elo(reduce(add, tallies))
        if lead < TOO_WEAK_ELO:
            self._optimizer.rescale(0.5)
            self._calibrations_left -= 1
        else:
            self._calibrations_left = 0
