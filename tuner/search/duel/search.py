"""The `duel` search: how a stage's blocks become rounds of pairings for the duel optimizer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from optuna.trial import FrozenTrial

from tuner.core.params import Value
from tuner.core.tally import Tally
from tuner.search.duel.calibration import Calibration, duels_allowed
from tuner.search.duel.checks import check_pairings
from tuner.search.duel.optimizer import DuelOptimizer
from tuner.search.duel.signs import balanced_signs, orthogonal_signs
from tuner.search.interface import Pairing, Problem, Round
from tuner.search.rounds import round_rng, split_evenly
from tuner.search.trials import distributions_of, finished_trial, measured_elo, raw_counts
from tuner.search.unit_space import UnitSpace
from tuner.stats.elo import score_of


class Layout(NamedTuple):
    """The rounds in a stage besides calibration, and the most pairings in each."""

    rounds: int
    pairings: int


FEW, MANY = Layout(32, 20), Layout(44, 46)
"""The layouts where interactions are fitted, and where there are too many parameters for that."""
FEW_COSTLY, MANY_COSTLY = Layout(24, 12), Layout(24, 20)
"""The same where each candidate needs a build."""
MIN_ROUND_BLOCKS = 10
"""The fewest blocks in a round. A small stage has fewer rounds instead of smaller ones."""
FIRST_ROUND_BLOCKS = 400
"""The most blocks in the first rounds. Later ones may hold half as many as all before them."""
CHECK_SHARE, FIRST_CHECK_SHARE, FIRST_BLOCKS = 0.03, 0.07, 500
"""The share of pairings that check the probes' strength, and that in a study's first blocks."""
MIN_REFERENCE_SHARE, MAX_REFERENCE_SHARE = 0.1, 0.8
"""The share of pairings against the defaults, where duels can be trusted and where they cannot."""
CENTRE_PAIRINGS = 2
"""How many of a round's pairings against the reference play the centre, if others are duels.

They show whether the gains that the duels promise are real.
"""
MIN_FIELD_SHARE = 0.5
"""The least share of pairings against a field that holds the defaults and others."""
REFERENCE_FROM_GAMES = 2000
"""The budget above which some pairings play the defaults, in full from three times as much.

Fewer games could not show that duels mislead.
"""


class DuelSearch:
    """Calibrates the widths, and then plays probes against each other and against the reference."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        unit_space = UnitSpace(problem.space, problem.constraints)
        self._defaults = {param.name: param.default for param in problem.space}
        self._optimizer = optimizer = DuelOptimizer(
            unit_space, problem.start, self._defaults, problem.against_opponents
        )
        self._calibration = Calibration(problem, optimizer)
        layouts = (MANY_COSTLY, FEW_COSTLY) if problem.costly_candidates else (MANY, FEW)
        self._layout = layouts[optimizer.fits_interactions]
        self._rounds = self._rounds_in_stage = self._duels = 0
        self._spent = self._stage_begin = self._stage_end = 0
        """In blocks, from the study's beginning."""
        self._last: list[tuple[Pairing, Tally]] = []

    def extend(self, blocks: int) -> None:
        self._stage_begin, self._stage_end = self._spent, self._spent + blocks
        self._rounds_in_stage = 0

    def resize(self, blocks: int) -> None:
        self._stage_end = self._stage_begin + blocks

    def ask(self, pending: Sequence[Round] = ()) -> Round:
        asked = self._spent + sum(pairing.blocks for own in pending for pairing in own)
        left = self._stage_end - asked
        if left <= 0 or any(own[0].memo.get("calibration") for own in pending):
            return []
        rng = round_rng(self._problem.seed, self._rounds + len(pending))
        if not pending and (calibration := self._calibration.ask(rng, left)):
            return calibration
        # A short extension of a long study keeps to rounds that can tell the model something.
        least = max(MIN_ROUND_BLOCKS, self._stage_begin // (2 * self._layout.rounds))
        rounds_left = self._layout.rounds - self._rounds_in_stage - len(pending)
        blocks = left // max(1, min(rounds_left, left // least))
        blocks = min(blocks, max(FIRST_ROUND_BLOCKS, asked // 2))
        sizes = split_evenly(blocks, min(self._layout.pairings, blocks))
        checks = self._checks(rng, sizes, asked)
        sizes = sizes[: len(sizes) - len(checks)]
        unpaired, optimizer = self._reference_pairings(len(sizes)), self._optimizer
        signs = balanced_signs(rng, (unpaired + 1) // 2, optimizer.axes)
        alone = optimizer.probes(rng, signs)[:unpaired]
        if duels_allowed(self._problem):
            alone[:CENTRE_PAIRINGS] = [optimizer.best()] * min(unpaired, CENTRE_PAIRINGS)
        duels = self._duels + sum(map(_count_duels, pending))
        signs = orthogonal_signs(self._problem.seed, duels, len(sizes) - unpaired, optimizer.axes)
        paired = optimizer.probes(rng, signs)
        firsts, seconds = [*alone, *paired[::2]], [*[None] * unpaired, *paired[1::2]]
        return [*map(Pairing, firsts, seconds, sizes), *checks]

    def tell(self, pairings: Round, tallies: Sequence[Tally]) -> None:
        self._last = list(zip(pairings, tallies, strict=True))
        self._rounds += 1
        self._duels += _count_duels(pairings)
        self._spent += sum(pairing.blocks for pairing in pairings)
        if pairings[0].memo.get("calibration"):
            self._calibration.tell(pairings, tallies)
            return
        self._calibration.end()
        self._rounds_in_stage += 1
        progress = (self._spent - self._stage_begin) / (self._stage_end - self._stage_begin)
        self._optimizer.learn(self._last, progress)

    def last_trials(self) -> Sequence[FrozenTrial]:
        against_opponents = self._problem.against_opponents
        sides = [
            (place, side, values)
            for place, (pairing, _) in enumerate(self._last)
            for side, values in enumerate([pairing.first, pairing.second])
            if values is not None and not (side and pairing.memo.get("calibration"))
        ]
        over = self._defaults if against_opponents else None
        elos = self._optimizer.elo([values for _, _, values in sides], over)
        distributions, trials = distributions_of(self._problem.space), []
        for (place, side, values), modelled in zip(sides, elos, strict=True):
            pairing, tally = self._last[place]
            is_measured = pairing.second is None and not against_opponents and tally.games
            elo = measured_elo(tally) if is_measured else modelled
            partner = {} if pairing.second is None else {"duel": place}
            trials.append(
                finished_trial(distributions, values, elo, raw_counts(tally, side) | partner)
            )
        return trials

    def recommend(self) -> dict[str, Value]:
        return self._optimizer.best()

    def _checks(self, rng: np.random.Generator, sizes: list[int], asked: int) -> list[Pairing]:
        """Return the pairings that check the probes' strength, with the last of these sizes."""
        by_duels = duels_allowed(self._problem)
        if not self._optimizer.needs_checks(by_duels) or len(sizes) < MIN_ROUND_BLOCKS:
            return []
        share = FIRST_CHECK_SHARE if asked < FIRST_BLOCKS else CHECK_SHARE
        count = max(1, round(share * len(sizes))) * (1 if by_duels else 2)
        probes = self._optimizer.check_probes(rng, count)
        return check_pairings(probes, self._optimizer.best(), sizes[-count:], by_duels)

    def _reference_pairings(self, width: int) -> int:
        """Return how many of a round's pairings play the reference."""
        problem, doubt = self._problem, self._optimizer.intransitivity
        if problem.against_opponents:
            wanted = MIN_FIELD_SHARE + (MAX_REFERENCE_SHARE - MIN_FIELD_SHARE) * doubt
            return min(width, 2 * round(wanted * width / 2)) if problem.self_share else width
        if not self._optimizer.fits_interactions:
            return 0
        games = self._stage_end * problem.games_per_block
        wanted = MIN_REFERENCE_SHARE + (MAX_REFERENCE_SHARE - MIN_REFERENCE_SHARE) * doubt
        # Games against the defaults say little once nearly all of them go one way.
        score = score_of(self._optimizer.elo([self._optimizer.best()])[0])
        wanted *= min(1, (games / REFERENCE_FROM_GAMES - 1) / 2, 6 * score * (1 - score))
        return 2 * min(width // 2, max(games > REFERENCE_FROM_GAMES, round(wanted * width / 2)))


def _count_duels(pairings: Round) -> int:
    """Return how many pairings are duels between opposite probes."""
    return sum(pairing.second is not None and not pairing.memo for pairing in pairings)
