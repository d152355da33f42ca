"""Narrows the first probes until they are not far weaker than the start."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from tuner.core.params import Values
from tuner.core.tally import Tally
from tuner.search.duel.optimizer import DuelOptimizer
from tuner.search.duel.settings import Settings
from tuner.search.interface import Pairing, Problem, Round
from tuner.search.trials import measured_elo


class Calibration:
    """Plays probes against the start, or both against the opponents, until the probes hold up.

    The first failure halves every width. After a second, some ranges must be far too wide, so the
    numbers are tested apart, and only those that fail are narrowed. A number whose start is small
    for its range is tested first, and more closely: its wide probes may lose only a little, and
    still show nothing.
    """

    def __init__(self, problem: Problem, optimizer: DuelOptimizer, settings: Settings) -> None:
        self._problem, self._optimizer, self._settings = problem, optimizer, settings
        self._axes = axes = optimizer.axes
        self._rounds_left = settings.calibration_rounds if axes else 0
        self._failures = 0
        self._groups = np.arange(axes) % settings.max_groups
        self._suspects: list[int] = []
        self._is_small = np.abs(optimizer.start_sizes) < settings.small_value
        self._start_tallies: list[Tally] = []
        """The start's games against the opponents."""

    def end(self) -> None:
        self._rounds_left = 0

    def ask(self, rng: np.random.Generator, blocks_left: int) -> Round:
        """Return the next calibration round, or nothing if none is needed or can be afforded."""
        settings, (fewest, most) = self._settings, self._settings.calibration_probes
        blocks = int(blocks_left * settings.calibration_share)
        if self._rounds_left <= 0 or blocks < fewest:
            return []
        if wide_probes := self._wide_probes(blocks):
            return wide_probes
        each = min(settings.group_blocks, blocks // max(1, 2 * len(self._suspects)))
        if self._suspects and each > 1:
            sides = np.outer([1, -1], rng.choice([1, -1], self._axes))
            probes = {g: self._optimizer.moved(sides * (self._groups == g)) for g in self._suspects}
            return [p for group in probes for p in self._pairings(probes[group], each, group)]
        count = min(most, blocks)
        if not duels_allowed(self._problem):
            memo, half = {"calibration": True}, count // 2
            start = Pairing(self._optimizer.best(), None, half, memo)
            return [start, *self._pairings(self._optimizer.check_probes(rng, count - half), 1)]
        return self._pairings(self._optimizer.check_probes(rng, count), 1)

    def tell(self, pairings: Round, tallies: Sequence[Tally]) -> None:
        settings = self._settings
        self._rounds_left -= 1
        if "group" in pairings[0].memo:
            pairs = zip(pairings[::2], tallies[::2], tallies[1::2], strict=True)
            self._suspects = [
                p.memo["group"]
                for p, up, down in pairs
                if self._fails(up + down, settings.group_too_weak_elo)
            ]
            is_suspect = np.isin(self._groups, self._suspects)
            self._optimizer.narrow(np.where(is_suspect, 1 / settings.group_narrowing, 1))
            return
        if self._problem.against_opponents and pairings[0].second is None:
            self._start_tallies.append(tallies[0])
            pairings, tallies = pairings[1:], tallies[1:]
        is_small, self._is_small = self._is_small, np.zeros_like(self._is_small)
        if "end" in pairings[0].memo:
            least, contests = settings.small_value_elo, zip(pairings, tallies, strict=True)
            failed = [p.memo["end"] for p, tally in contests if self._fails(tally, least)]
            factors = settings.range_per_value * np.abs(self._optimizer.start_sizes)
            self._optimizer.narrow(np.where(is_small & np.isin(self._groups, failed), factors, 1))
            return
        if not self._fails(reduce(add, tallies), settings.too_weak_elo):
            self.end()
            return
        self._failures += 1
        self._optimizer.narrow(np.full(self._axes, 0.5))
        apart = self._failures == settings.failures_before_groups and self._axes > 1
        self._suspects = np.unique(self._groups).tolist() if apart else []

    def _wide_probes(self, blocks: int) -> list[Pairing]:
        """Return a probe for each group that has small start values, if the blocks allow."""
        groups = np.unique(self._groups[self._is_small])
        each = min(self._settings.small_value_blocks, blocks // (len(groups) + 1))
        if not len(groups) or each < self._settings.calibration_probes[0]:
            return []
        inwards = np.sign(self._optimizer.start_sizes) * self._is_small
        probes = self._optimizer.moved(inwards * (self._groups == groups[:, None]))
        pairings = [
            replace(pairing, memo={**pairing.memo, "end": group})
            for pairing, group in zip(self._pairings(probes, each), groups.tolist(), strict=True)
        ]
        if duels_allowed(self._problem):
            return pairings
        return [Pairing(self._optimizer.best(), None, each, {"calibration": True}), *pairings]

    def _pairings(
        self, probes: Sequence[Values], blocks: int, group: int | None = None
    ) -> list[Pairing]:
        memo = {"calibration": True} | ({} if group is None else {"group": group})
        problem, start = self._problem, self._optimizer.best()
        is_reference = not problem.against_opponents and all(
            start[param.name] == param.default for param in problem.space
        )
        rival = start if duels_allowed(problem) and not is_reference else None
        return [Pairing(probe, rival, blocks, memo) for probe in probes]

    def _fails(self, tally: Tally, least: float) -> bool:
        level = measured_elo(reduce(add, self._start_tallies)) if self._start_tallies else 0
        return bool(tally.games) and measured_elo(tally) - level < least


def duels_allowed(problem: Problem) -> bool:
    """Return whether two sets of values may play each other."""
    return not problem.against_opponents or problem.self_share > 0
