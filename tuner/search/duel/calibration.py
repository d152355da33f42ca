"""Narrows the first probes until they are not far weaker than the start."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np

from tuner.core.params import Values
from tuner.core.tally import Tally
from tuner.search.duel.optimizer import DuelOptimizer
from tuner.search.interface import Pairing, Problem, Round
from tuner.search.trials import measured_elo

MAX_ROUNDS = 16
"""The most rounds spent on calibration."""
MAX_SHARE = 1 / 8
"""The largest share of the remaining blocks that a calibration round may take."""
MIN_PROBES, MAX_PROBES = 4, 20
"""The probes of a round that moves all numbers. Each plays one block."""
TOO_WEAK_ELO = -140
"""The probes' Elo against the start below which their widths are narrowed."""
MAX_GROUPS, GROUP_BLOCKS = 16, 4
"""Numbers are tested apart in at most so many groups, with so many blocks to either side."""
GROUP_NARROWING = 3.0
"""The factor by which a group's widths fall each time that it proves too weak."""


class Calibration:
    """Plays probes against the start, or both against the opponents, until the probes hold up.

    The first failure halves every width. After a second, some ranges must be far too wide, so the
    numbers are tested apart, and only those that fail are narrowed.
    """

    def __init__(self, problem: Problem, optimizer: DuelOptimizer, axes: int) -> None:
        self._problem, self._optimizer, self._axes = problem, optimizer, axes
        self._rounds_left = MAX_ROUNDS if axes else 0
        self._failures = 0
        self._groups = np.arange(axes) % MAX_GROUPS
        self._suspects: list[int] = []
        self._start_tallies: list[Tally] = []
        """The start's games against the opponents."""

    def end(self) -> None:
        self._rounds_left = 0

    def ask(self, rng: np.random.Generator, blocks_left: int) -> Round:
        """Return the next calibration round, or nothing if none is needed or can be afforded."""
        blocks = int(blocks_left * MAX_SHARE)
        if self._rounds_left <= 0 or blocks < MIN_PROBES:
            return []
        each = min(GROUP_BLOCKS, blocks // max(1, 2 * len(self._suspects)))
        if self._suspects and each > 1:
            sides = np.outer([1, -1], rng.choice([1, -1], self._axes))
            return [
                pairing
                for group in self._suspects
                for pairing in self._pairings(
                    self._optimizer.moved(sides * (self._groups == group)), each, group
                )
            ]
        count = min(MAX_PROBES, blocks)
        if not duels_allowed(self._problem):
            memo, half = {"calibration": True}, count // 2
            own = Pairing(self._optimizer.best(), None, half, memo)
            return [own, *self._pairings(self._optimizer.check_probes(rng, count - half), 1)]
        return self._pairings(self._optimizer.check_probes(rng, count), 1)

    def tell(self, pairings: Round, tallies: Sequence[Tally]) -> None:
        self._rounds_left -= 1
        if "group" in pairings[0].memo:
            pairs = zip(pairings[::2], tallies[::2], tallies[1::2], strict=True)
            self._suspects = [p.memo["group"] for p, up, down in pairs if self._fails(up + down)]
            is_suspect = np.isin(self._groups, self._suspects)
            self._optimizer.narrow(np.where(is_suspect, 1 / GROUP_NARROWING, 1))
            return
        if self._problem.against_opponents and pairings[0].second is None:
            self._start_tallies.append(tallies[0])
            tallies = tallies[1:]
        if not self._fails(reduce(add, tallies)):
            self.end()
            return
        self._failures += 1
        self._optimizer.narrow(np.full(self._axes, 0.5))
        apart = self._failures == 2 and self._axes > 1
        self._suspects = np.unique(self._groups).tolist() if apart else []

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

    def _fails(self, tally: Tally) -> bool:
        level = measured_elo(reduce(add, self._start_tallies)) if self._start_tallies else 0
        return bool(tally.games) and measured_elo(tally) - level < TOO_WEAK_ELO


def duels_allowed(problem: Problem) -> bool:
    """Return whether two sets of values may play each other."""
    return not problem.against_opponents or problem.self_share > 0
