"""The polynomial power, and through it the lanes, against NumPy."""

import numpy as np
import pytest

from tuner.games.compiled.kernels import kernel
from tuner.games.compiled.lanes import LANES, load, store
from tuner.games.greed.power import power


@kernel
def raise_all(numbers, degree):
    for start in range(0, len(numbers), LANES):
        store(numbers, start, power(load(numbers, start), degree))


@pytest.mark.parametrize("degree", [-4.5, -1.685, -0.5, 0.0, 1.0, 3.3])
def test_relative_error_over_all_distances(degree):
    bases = np.geomspace(1e-6, 4e6, 100_000, dtype=np.float32)
    powers = bases.copy()
    raise_all(powers, degree)
    np.testing.assert_allclose(powers, bases.astype(float) ** degree, rtol=2e-5)
