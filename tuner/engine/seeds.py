"""A run's sequence of seeds: a keyed permutation, so that no seed occurs twice."""

import hashlib

from tuner.core.matches import MAX_SEED

_ROUNDS = 4


class Seeds:
    """Every seed from 1 to MAX_SEED, in an order that the key decides.

    Stored runs resume on this order, so it must never change.
    """

    def __init__(self, key: str) -> None:
        digest = hashlib.sha256(key.encode()).digest()
        words = [int.from_bytes(digest[at : at + 4], "big") for at in range(0, 8 * _ROUNDS, 4)]
        self._steps = [(odd | 1, shift) for odd, shift in zip(words[::2], words[1::2], strict=True)]

    def __getitem__(self, index: int) -> int:
        if not 0 <= index < MAX_SEED:
            raise IndexError(index)
        # Zero is no seed. Stepping over it keeps this a permutation of the rest.
        return self._shuffle(index + 1) or self._shuffle(0)

    def _shuffle(self, bits: int) -> int:
        """Permute the 31-bit numbers. Each step can be undone, so no two collide."""
        for odd, shift in self._steps:
            bits = (bits * odd + shift) & MAX_SEED
            bits ^= bits >> 15
        return bits
