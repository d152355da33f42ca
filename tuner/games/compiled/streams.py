"""Random streams for kernels (SplitMix64). A stream is a record with a uint64 field `random`."""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined

RANDOM_FIELD = ("random", np.uint64)
"""The field that a record's dtype needs, to serve as a stream."""

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


@inlined
def seed_stream(stream: Any, seed: int, number: int) -> None:
    """Start one of a matchup's independent streams: 0 for the world, 1 + seat for a player."""
    stream["random"] = _mix((np.uint64(seed) << np.uint64(8)) + np.uint64(number))


@inlined
def uniform(stream: Any) -> float:
    """Return the next random number in [0, 1)."""
    stream["random"] += _STEP
    return float(_mix(stream["random"]) >> np.uint64(11)) * 2.0**-53


@inlined
def below(stream: Any, count: int) -> int:
    """Return the next random integer from 0 to count - 1."""
    return int(uniform(stream) * count)


@inlined
def _mix(bits: np.uint64) -> np.uint64:
    """Scramble 64 bits with SplitMix64's output function."""
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIX
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIX
    return bits ^ (bits >> np.uint64(31))
