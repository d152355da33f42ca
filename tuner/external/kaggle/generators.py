"""Private states for the global random generators, which environments and agents draw from."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_numpy_random: Any = np.random  # Its type stubs omit get_ and set_bit_generator.


class Generators:
    """One user's `random` and `numpy.random`. Its draws and reseeding disturb nobody else's."""

    def __init__(self, seed: int, stream: int) -> None:
        self._python = random.Random(f"{seed} {stream}").getstate()
        self._numpy: Any = np.random.MT19937([seed, stream])

    @contextmanager
    def in_use(self) -> Iterator[None]:
        python, numpy = random.getstate(), _numpy_random.get_bit_generator()
        try:
            random.setstate(self._python)
            _numpy_random.set_bit_generator(self._numpy)
            yield
        finally:
            self._python, self._numpy = random.getstate(), _numpy_random.get_bit_generator()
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
