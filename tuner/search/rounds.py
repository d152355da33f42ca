"""Sharing out blocks, and the random numbers of each round."""

import numpy as np


def share(blocks: int, parts: int) -> list[int]:
    """Nearly equal whole parts that add up exactly, the larger ones first."""
    each, extra = divmod(blocks, parts)
    return [each + (place < extra) for place in range(parts)]


def round_rng(seed: int, number: int) -> np.random.Generator:
    """A round's own stream, so that no round depends on what earlier ones drew."""
    return np.random.default_rng([seed % 2**64, number])
