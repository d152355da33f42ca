"""The `duel` search: how a stage's blocks become rounds of pairings for the duel optimizer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from optuna.trial import FrozenTrial

from tuner.core.params import Value
from tuner.core.tally import Tally
from tuner.search.duel.calibration import Calibration, duels_allowed
from tuner.search.duel.checks import check_pairings
from tuner.search.duel.optimizer import DuelOptimizer
from tuner.search.duel.settings import SETTINGS, Settings
from tuner.search.duel.signs import balanced_signs, orthogonal_signs
from tuner.search.inert import RESCREEN_FACTOR, InertRounds
from tuner.search.interface import Pairing, Problem, Round
from tuner.search.rounds import round_rng, split_evenly
from tuner.search.trials import distributions_of, finished_trial, measured_elo, raw_counts
from tuner.search.unit_space import UnitSpace
from tuner.stats.elo import score_of


class DuelSearch:
    """Screens out inert constants, calibrates the widths, and then plays rounds of probes."""

    def __init__(self, problem: Problem, settings: Settings = SETTINGS) -> None:
        self._problem, self._settings = problem, settings
        self._defaults = {param.name: param.default for param in problem.space}
        self._screening: InertRounds | None = None
        self._begin_without(())
        self._rounds = self._rounds_in_stage = self._duels = 0
        self._spent = self._stage_begin = self._stage_end = 0
        """In blocks, from the study's beginning."""
        self._last: list[tuple[Pairing, Tally]] = []

    def extend(self, blocks: int) -> None:
        self._stage_begin, self._stage_end = self._spent, self._spent + blocks
        self._rounds_in_stage = 0
        if blocks >= RESCREEN_FACTOR * self._spent:
            self._problem = replace(self._problem, start=self.recommend())
            self._screening = InertRounds(self._problem, blocks)

    def resize(self, blocks: int) -> None:
        self._stage_end = self._stage_begin + blocks

    def ask(self, pending: Sequence[Round] = ()) -> Round:
        asked = self._spent + sum(pairing.blocks for pairings in pending for pairing in pairings)
        left = self._stage_end - asked
        if left <= 0 or any({"calibration", "replay"} & set(r[0].memo) for r in pending):
            return []
        rng = round_rng(self._problem.seed, self._rounds + len(pending))
        if not pending and self._screening and (replays := self._screening.ask(left)):
            return replays
        if not pending and (calibration := self._calibration.ask(rng, left)):
            return calibration
        sizes = self._sizes(asked, len(pending))
        checks = self._checks(rng, sizes, asked)
        sizes = sizes[: len(sizes) - len(checks)]
        unpaired, optimizer = self._reference_pairings(len(sizes)), self._optimizer
        signs = balanced_signs(rng, (unpaired + 1) // 2, optimizer.axes)
        alone = optimizer.probes(rng, signs)[:unpaired]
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
        if self._screening and pairings[0].replayed is not None:
            self._screening.tell(pairings, tallies)
            if tuple(self._screening.inert) != self.left_out:
                self._begin_without(self._screening.inert)
            return
        self._screening = None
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

    def _begin_without(self, inert: Sequence[str]) -> None:
        """Make a new model, in which these constants keep their start values."""
        problem, settings = self._problem, self._settings
        self.left_out = tuple(inert)
        space = UnitSpace(problem.space, problem.constraints, {n: problem.start[n] for n in inert})
        self._optimizer = DuelOptimizer(
            space, problem.start, self._defaults, problem.against_opponents, settings
        )
        self._calibration = Calibration(problem, self._optimizer, settings)
        parameters = len(space.numbers) + len(space.choices)
        self._layout = settings.layout(parameters, problem.costly_candidates)

    def _sizes(self, asked: int, pending: int) -> list[int]:
        """Return the blocks of each pairing in the next round, after so many blocks and rounds."""
        settings, layout, left = self._settings, self._layout, self._stage_end - asked
        least_round = settings.min_round_pairings * self._problem.least_blocks
        # A short extension of a long study keeps to rounds that can tell the model something.
        least_round = max(least_round, self._stage_begin // (2 * layout.rounds))
        rounds_left = layout.rounds - self._rounds_in_stage - pending
        blocks = left // max(1, min(rounds_left, left // least_round))
        blocks = min(blocks, max(settings.first_round_blocks, asked // 2))
        pairings = max(1, blocks // self._problem.least_blocks)
        return split_evenly(blocks, min(layout.pairings, pairings))

    def _checks(self, rng: np.random.Generator, sizes: list[int], asked: int) -> list[Pairing]:
        """Return the pairings that check the probes' strength, with the last of these sizes."""
        settings, by_duels = self._settings, duels_allowed(self._problem)
        if not self._optimizer.needs_checks(by_duels) or len(sizes) < settings.min_round_pairings:
            return []
        is_early = asked < settings.first_check_blocks
        share = settings.first_check_share if is_early else settings.check_share
        count = max(1, round(share * len(sizes))) * (1 if by_duels else 2)
        probes = self._optimizer.check_probes(rng, count)
        return check_pairings(probes, self._optimizer.best(), sizes[-count:], by_duels)

    def _reference_pairings(self, pairings: int) -> int:
        """Return how many of a round's pairings play the reference."""
        problem, settings, optimizer = self._problem, self._settings, self._optimizer
        if not duels_allowed(problem):
            return pairings
        is_field = problem.against_opponents
        least = settings.min_field_share if is_field else settings.min_reference_share
        share = least + (settings.max_reference_share - least) * optimizer.intransitivity
        if is_field:
            return min(pairings, 2 * round(share * pairings / 2))
        if not (optimizer.fits_interactions and share):
            return 0
        # Games against the defaults say little once nearly all of them go one way.
        score = score_of(optimizer.elo([optimizer.best()])[0])
        share *= min(1, 6 * score * (1 - score))
        return 2 * min(pairings // 2, max(1, round(share * pairings / 2)))


def _count_duels(pairings: Round) -> int:
    """Return how many pairings are duels between opposite probes."""
    return sum(pairing.second is not None and not pairing.memo for pairing in pairings)
