"""Which way each probe moves each number."""

from functools import cache

import numpy as np
from scipy.linalg import hadamard

from tuner.search.unit_space import Array

MIN_CYCLE = 16
"""The fewest rows in a cycle of orthogonal signs."""
_hadamard = cache(hadamard)


def balanced_signs(rng: np.random.Generator, rows: int, axes: int) -> Array:
    """Return random signs, with as many of each in every column as the rows allow."""
    alternating = np.resize([1.0, -1.0], rows)[:, None] * rng.choice([1, -1], axes)
    return rng.permuted(alternating, axis=0)


def orthogonal_signs(seed: int, first_row: int, rows: int, axes: int) -> Array:
    """Return some rows of an endless table of signs, which runs in cycles.

    Over each cycle any two columns agree as often as they differ, so that one number's slope adds
    no noise to another's. A cycle is a shuffled Hadamard matrix, and may span many rounds.
    """
    length = max(MIN_CYCLE, 1 << axes.bit_length())
    cycles, places = np.divmod(np.arange(first_row, first_row + rows), length)
    signs = np.empty((rows, axes))
    for cycle in np.unique(cycles).tolist():
        rng = np.random.default_rng(np.random.SeedSequence(seed % 2**64, spawn_key=[cycle]))
        wanted = rng.permutation(length)[places[cycles == cycle]]
        columns = 1 + rng.permutation(length - 1)[:axes]
        flips = rng.choice([1, -1], (length, 1))[wanted] * rng.choice([1, -1], axes)
        signs[cycles == cycle] = _hadamard(length, np.int8)[np.ix_(wanted, columns)] * flips
    return signs
