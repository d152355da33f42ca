"""How a search divides its blocks among trials, and the random numbers of each round."""

from itertools import accumulate, islice, pairwise

import numpy as np

MAX_TRIALS = 400
"""The most trials that a stage samples. Optuna's samplers slow down with every trial."""


def split_evenly(blocks: int, parts: int) -> list[int]:
    """Split blocks into nearly equal whole parts that add up exactly, the larger ones first."""
    each, extra = divmod(blocks, parts)
    return [each + (place < extra) for place in range(parts)]


def scale_rounds(rounds: list[list[int]], blocks: int) -> list[list[int]]:
    """Scale the trials' sizes in these rounds to add up to `blocks`. Empty trials are left out."""
    sizes = [size for trials in rounds for size in trials]
    total = sum(sizes)
    ends = [0, *(end * blocks // total for end in accumulate(sizes))]
    scaled = (last - first for first, last in pairwise(ends))
    return [[size for size in islice(scaled, len(trials)) if size] for trials in rounds]


def trial_count(blocks: int, games_per_block: int, games_per_trial: int | None) -> int:
    """Return how many trials to sample with so many blocks.

    Without `games_per_trial`, a trial gets about 13 of 1,200 games, and 80 of 12,000.
    """
    games = blocks * games_per_block
    wanted = games / games_per_trial if games_per_trial else 22 * games**0.2
    return max(1, min(int(wanted), blocks, MAX_TRIALS))


def round_rng(seed: int, number: int) -> np.random.Generator:
    """Return a round's own generator, so that no round depends on what earlier ones drew."""
    return np.random.default_rng([seed % 2**64, number])


def round_seed(seed: int, number: int) -> int:
    """Return a round's own seed, for a library that makes its generator itself."""
    return int(round_rng(seed, number).integers(2**31))
