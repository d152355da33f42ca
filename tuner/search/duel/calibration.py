"""Narrows the first probes until they are not far weaker than the start."""

from collections.abc import Sequence
from dataclasses import replace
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
TOO_WEAK_ELO = -260
"""The probes' Elo against the start below which their widths are narrowed.

It is low, because a false alarm costs more than probes that are a little wide.
"""
MAX_GROUPS, GROUP_BLOCKS = 16, 4
"""Numbers are tested apart in at most so many groups, with so many blocks to either side."""
GROUP_TOO_WEAK_ELO, GROUP_NARROWING = -140, 3.0
"""The Elo below which a group's widths fall, and by what factor. One ruined side gives -191."""
NEAR_END, NEAR_END_BLOCKS, NEAR_END_ELO = 1 / 8, 48, -70
"""A start this many widths from an end of its range hints that the range is far too wide.

A probe away from that end then plays so many blocks, and confirms the hint below this Elo.
"""


class Calibration:
    """Plays probes against the start, or both against the opponents, until the probes hold up.

    The first failure halves every width. After a second, some ranges must be far too wide, so the
    numbers are tested apart, and only those that fail are narrowed. A number that starts close to
    an end of its range is tested first: a probe cut off by that end could hide how weak the
    opposite one is, and would draw the centre to the end.
    """

    def __init__(self, problem: Problem, optimizer: DuelOptimizer) -> None:
        axes = optimizer.axes
        self._problem, self._optimizer, self._axes = problem, optimizer, axes
        self._rounds_left = MAX_ROUNDS if axes else 0
        self._failures = 0
        self._groups = np.arange(axes) % MAX_GROUPS
        self._suspects: list[int] = []
        self._near_end = (optimizer.room != 0) & (np.abs(optimizer.room) < NEAR_END)
        self._start_tallies: list[Tally] = []
        """The start's games against the opponents."""

    def end(self) -> None:
        self._rounds_left = 0

    def ask(self, rng: np.random.Generator, blocks_left: int) -> Round:
        """Return the next calibration round, or nothing if none is needed or can be afforded."""
        blocks = int(blocks_left * MAX_SHARE)
        if self._rounds_left <= 0 or blocks < MIN_PROBES:
            return []
        if near_end := self._away_from_ends(blocks):
            return near_end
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
            self._suspects = [
                p.memo["group"]
                for p, up, down in pairs
                if self._fails(up + down, GROUP_TOO_WEAK_ELO)
            ]
            is_suspect = np.isin(self._groups, self._suspects)
            self._optimizer.narrow(np.where(is_suspect, 1 / GROUP_NARROWING, 1))
            return
        if self._problem.against_opponents and pairings[0].second is None:
            self._start_tallies.append(tallies[0])
            pairings, tallies = pairings[1:], tallies[1:]
        near_end, self._near_end = self._near_end, np.zeros_like(self._near_end)
        if "end" in pairings[0].memo:
            contests = zip(pairings, tallies, strict=True)
            failed = [p.memo["end"] for p, tally in contests if self._fails(tally, NEAR_END_ELO)]
            is_too_wide = near_end & np.isin(self._groups, failed)
            self._optimizer.narrow(np.where(is_too_wide, np.abs(self._optimizer.room) / 2, 1))
            return
        if not self._fails(reduce(add, tallies), TOO_WEAK_ELO):
            self.end()
            return
        self._failures += 1
        self._optimizer.narrow(np.full(self._axes, 0.5))
        apart = self._failures == 2 and self._axes > 1
        self._suspects = np.unique(self._groups).tolist() if apart else []

    def _away_from_ends(self, blocks: int) -> list[Pairing]:
        """Return a probe for each group that has numbers near an end, if the blocks allow."""
        groups = np.unique(self._groups[self._near_end])
        each = min(NEAR_END_BLOCKS, blocks // (len(groups) + 1))
        if not len(groups) or each < MIN_PROBES:
            return []
        away = -np.sign(self._optimizer.room) * self._near_end
        probes = self._optimizer.moved(away * (self._groups == groups[:, None]))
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
