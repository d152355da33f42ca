"""Ratings for a league: the Bradley-Terry model, with intervals from the blocks' own spread."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tuner.stats.bounds import critical_value
from tuner.stats.elo import ELO_PER_LOGIT
from tuner.stats.sample import Sample

PRIOR_EVEN_BLOCKS = 0.5
"""Level blocks added to each pairing, so that a player who always wins has a finite rating."""
PRIOR_VARIANCE = 0.25
"""One won or lost block's variance, added to each pairing, so that no interval has zero width."""
PRIOR_PRECISION = (ELO_PER_LOGIT / 5000) ** 2
"""A very weak pull towards a rating of 0, which places players that no games connect."""
MAX_STEPS = 100


@dataclass(frozen=True)
class Rating:
    """A player's Elo above the league's mean, with its 95% interval."""

    elo: float
    elo_low: float
    elo_high: float


def rate(players: int, results: Mapping[tuple[int, int], Sample]) -> list[Rating]:
    """Fit every player's rating. `results` has a sample for each pair, from its first's side."""
    played = {pair: sample for pair, sample in sorted(results.items()) if sample.blocks}
    sides = np.zeros((len(played), players))
    for row, (first, second) in enumerate(played):
        sides[row, first], sides[row, second] = 1, -1
    samples = played.values()
    blocks = np.array([sample.blocks + PRIOR_EVEN_BLOCKS for sample in samples])
    points = np.array([sample.blocks * sample.mean + PRIOR_EVEN_BLOCKS / 2 for sample in samples])
    spread = np.array([sample.blocks * sample.variance + PRIOR_VARIANCE for sample in samples])
    prior = PRIOR_PRECISION * np.eye(players)

    logits = np.zeros(players)
    for _ in range(MAX_STEPS):
        expected = 1 / (1 + np.exp(-sides @ logits))
        information = (sides.T * (blocks * expected * (1 - expected))) @ sides + prior
        step = np.linalg.solve(information, sides.T @ (points - blocks * expected) - prior @ logits)
        longest = np.abs(step).max(initial=0)
        logits += step / max(1, longest)
        if longest < 1e-9:
            break

    # The sandwich estimate, of each rating less the mean.
    influence = (np.eye(players) - 1 / players) @ np.linalg.inv(information)
    variances = np.diag(influence @ ((sides.T * spread) @ sides + prior) @ influence.T)
    margins = critical_value(0.05) * ELO_PER_LOGIT * np.sqrt(variances.clip(0))
    elos = ELO_PER_LOGIT * (logits - logits.mean()) + 0.0
    return [
        Rating(elo, elo - margin, elo + margin)
        for elo, margin in zip(elos.tolist(), margins.tolist(), strict=True)
    ]
