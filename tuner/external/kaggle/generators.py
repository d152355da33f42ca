"""Seed the global random generators, which environments and agents draw from."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_numpy_random: Any = np.random  # Its type stubs omit get_ and set_bit_generator.


def seed_generators(seed: int, stream: int) -> None:
    """Seed `random` and `numpy.random`. Stream 0 is the environment's, and the seats follow."""
    random.seed(f"{seed} {stream}")
    _numpy_random.set_bit_generator(np.random.MT19937([seed, stream]))


@contextmanager
def generators_seeded(seed: int) -> Iterator[None]:
    """Seed the generators for the environment, and give the caller its own back afterwards."""
    python, numpy = random.getstate(), _numpy_random.get_bit_generator()
    try:
        seed_generators(seed, 0)
        yield
    finally:
        random.setstate(python)
        _numpy_random.set_bit_generator(numpy)


@contextmanager
def module_generators_seeded(namespace: dict[str, Any], seed: int) -> Iterator[None]:
    """Replace a module's own generators, such as the SystemRandom of mab, by seeded ones."""
    usual = {name: value for name, value in namespace.items() if isinstance(value, random.Random)}
    namespace.update({name: random.Random(f"{seed} {name}") for name in usual})
    try:
        yield
    finally:
        namespace.update(usual)
