"""A run's sequence of seeds: a keyed permutation, so that no seed occurs twice."""

import hashlib
import logging
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tuner.core.matchups import MAX_SEED
from tuner.core.wording import counted

log = logging.getLogger(__name__)

_ROUNDS = 4
MANY_SEEDS = 24
"""From this many seeds on, NumPy is quicker than a loop."""

Bits = TypeVar("Bits", int, NDArray[np.int64])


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

    def at(self, indexes: list[int]) -> list[int]:
        """Return the seeds at these indexes, which rise. Many are worked out at once."""
        if len(indexes) < MANY_SEEDS or indexes[-1] >= MAX_SEED:
            return [self[index] for index in indexes]
        seeds = self._shuffle(np.array(indexes, np.int64) + 1)
        return list(np.where(seeds, seeds, self._shuffle(0)).tolist())

    def for_book(self, openings: int | None) -> "Seeds | BookSeeds":
        """Return the seeds for a game whose opening book has this size, or that has none."""
        return self if openings is None else BookSeeds(self, openings)

    def shuffled(self, number: int, count: int) -> int:
        """Permute the numbers below `count`."""
        width = max(count.bit_length(), 8)
        while (number := self._shuffle(number, width)) >= count:
            pass
        return number

    def _shuffle(self, bits: Bits, width: int = 31) -> Bits:
        """Permute the numbers of `width` bits. Each step can be undone, so no two collide."""
        mask, half = (1 << width) - 1, width // 2
        for odd, shift in self._steps:
            bits = (bits * odd + shift) & mask
            bits ^= bits >> half
        return bits


class BookSeeds:
    """Seeds that go through an opening book in the key's order, and then through it again.

    `seed % openings` is the opening, so the seed alone is enough to play a game again.
    """

    def __init__(self, seeds: Seeds, openings: int) -> None:
        self._seeds = seeds
        self._openings = openings
        self._has_warned = False

    def __getitem__(self, index: int) -> int:
        lap, place = divmod(index, self._openings)
        is_control_game = index > MAX_SEED // 2
        if lap and not (is_control_game or self._has_warned):
            self._has_warned = True
            log.warning(
                f"The book has run out after {counted(self._openings, 'opening')}, and starts "
                "again. Players without luck or a clock now repeat their games, which adds no "
                "evidence. Use a larger book, or none."
            )
        multiple = 1 + (self._seeds[0] + lap) % (MAX_SEED // self._openings - 1)
        return multiple * self._openings + self._seeds.shuffled(place, self._openings)

    def at(self, indexes: list[int]) -> list[int]:
        return [self[index] for index in indexes]
