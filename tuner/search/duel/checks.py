"""Measures how much weaker probes are than their centre, which their own duels hardly show.

Both sides of a duel lose alike by lying far out, so duels between two ruined bots look as if no
number mattered. Unchecked, the model would then widen them further.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from tuner.core.params import Values
from tuner.core.tally import Tally
from tuner.search.duel.settings import SETTINGS, Settings
from tuner.search.interface import Pairing
from tuner.search.unit_space import Array, UnitSpace
from tuner.stats.elo import ELO_PER_LOGIT

CENTRE = {"check": "centre"}


class Checks(NamedTuple):
    """Fading sums over checks, in which a probe plays its centre, or both play a reference."""

    squares: Array
    """For each axis, the probes' squared distance from the centre, summed over their games."""
    results: Array
    """The points won and lost, in a row for the probes and a row for the centres."""
    settings: Settings = SETTINGS

    @classmethod
    def none(cls, axes: int, settings: Settings = SETTINGS) -> "Checks":
        return cls(np.zeros(axes), np.zeros((2, 2)), settings)

    def after(self, unit_space: UnitSpace, contests: Sequence[tuple[Pairing, Tally]]) -> "Checks":
        """Add a round's checks, which `check_pairings` made around one centre."""
        memory = self.settings.check_memory
        squares, results = memory * self.squares, memory * self.results
        centres = [p.second or p.first for p, _ in contests if p.second or p.memo == CENTRE]
        for pairing, tally in contests if centres else ():
            won = tally.score() * tally.games
            results[int(pairing.memo == CENTRE)] += won, tally.games - won
            probe, centre = unit_space.encode([pairing.first, centres[0]]).numbers
            squares += tally.games * (probe - centre) ** 2
        return Checks(squares, results, self.settings)

    def log_likelihood(self, curvatures: Array) -> Array:
        """Return the log-likelihood of each column of curvatures."""
        (won, lost), centre = self.results[0], self.results[1] + 0.5
        if not won + lost:
            return np.zeros(curvatures.shape[1])
        losses = self.squares @ curvatures / ((won + lost) * ELO_PER_LOGIT)
        level, level_variance = np.log(centre[0] / centre[1]), np.sum(1 / centre)
        logits = level - losses
        fit = -won * np.logaddexp(0, -logits) - lost * np.logaddexp(0, logits)
        # Doubts other than the probes' own luck flatten the likelihood.
        measured = level - np.log((won + 0.5) / (lost + 0.5))
        other = (self.settings.check_misfit * measured) ** 2 + level_variance * self.results[
            1
        ].any()
        return np.asarray(fit / (1 + other / (1 / (won + 0.5) + 1 / (lost + 0.5))))

    def excess(self, curvatures: Array) -> float:
        """Return the likely factor by which probes lose more than these curvatures say."""
        z, spread = np.linspace(-3, 3, 25), self.settings.excess_spread
        log_odds = self.log_likelihood(np.outer(curvatures, np.exp(spread * z))) - z * z / 2
        return float(np.exp(spread * softmax(log_odds) @ z))


def check_pairings(
    probes: Sequence[Values], centre: Values, sizes: Sequence[int], by_duels: bool
) -> list[Pairing]:
    """Return a check of each size. Without duels, probes and the centre take turns."""
    return [
        Pairing(probe, centre if by_duels else None, blocks, {"check": "probe"})
        if by_duels or place % 2 == 0
        else Pairing(centre, None, blocks, CENTRE)
        for place, (probe, blocks) in enumerate(zip(probes, sizes, strict=True))
    ]
