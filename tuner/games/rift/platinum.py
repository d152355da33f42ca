"""The platinum layout, drawn as the referee draws it, seed for seed."""

from enum import IntEnum
from typing import Any

import numpy as np

from tuner.games.compiled.kernels import kernel
from tuner.games.rift.state import MAX_DEPOSIT, ZONES

BUDGET = 120
AMERICAS_SHARE = 0.55
"""Of the budget, in a layout with rich Americas."""


class Layout(IntEnum):
    """How large the deposits tend to be. The names are the referee's."""

    LOWISH = 0
    HIGHISH = 1
    MOSTLY_LOW = 2
    MOSTLY_HIGH = 3


EXPONENTS = np.array([(5, 1), (1, 1), (10, 1), (2, 5)])
"""By layout, as fractions: the power to which a deposit's uniform draw is raised."""

# The classic board's continents, which serve for both boards, in the referee's order.
# fmt: off
LANDMASSES = np.array([
    # Africa, Eurasia and Oceania
    120, 129, 137, 142, 148, 141, 130, 122, 117, 108, 101, 92, 81, 70, 59, 52, 53, 69, 79, 90, 99,
    106, 105, 98, 68, 58, 82, 71, 61, 54, 50, 51, 56, 63, 73, 85, 96, 95, 103, 110, 119, 124, 133,
    132, 125, 126, 127, 134, 138, 139, 145, 146, 147, 152, 153, 135, 136, 140, 144, 151, 111, 112,
    86, 75, 65, 66, 77, 88, 76, 87, 84, 64, 74, 55, 62, 60, 72, 83, 94, 80, 91, 93, 102, 100, 107,
    109, 118, 116, 123, 131, 115, 114, 121, 128,
    # The Americas
    2, 1, 0, 3, 4, 5, 6, 11, 12, 18, 24, 30, 31, 26, 32, 33, 34, 35, 36, 42, 41, 45, 44, 40, 39,
    25, 17, 23, 22, 15, 14, 20, 28, 38, 27, 37, 43, 46, 49, 47, 48, 19, 13, 29, 21, 16, 10, 9, 8,
    7,
    # Antarctica
    57, 67, 78, 89, 97, 104, 113,
    # Japan
    143, 150, 149,
])
# fmt: on
LANDMASS_STARTS = np.array([0, 94, 144, 151, 154])
AMERICAS = 1

_MULTIPLIER = np.uint64(0x5DEECE66D)
_INCREMENT = np.uint64(11)
_MASK = np.uint64(2**48 - 1)


@kernel
def place_platinum(game: Any, seed: np.uint64) -> None:
    """Fill the board from one of the referee's 64-bit seeds."""
    game["random"] = (seed ^ _MULTIPLIER) & _MASK
    no_empty_islands = _index(game, 2) == 1
    rich_americas = _index(game, 2) == 1
    game["layout"] = _index(game, len(EXPONENTS))
    platinum = game["platinum"]
    platinum[:] = 0
    budget = BUDGET
    if no_empty_islands:
        for landmass in range(len(LANDMASS_STARTS) - 1):
            start, end = LANDMASS_STARTS[landmass], LANDMASS_STARTS[landmass + 1]
            zone = LANDMASSES[start + _index(game, end - start)]
            platinum[zone] = _deposit(game)
            budget -= platinum[zone]
    first = 0
    if rich_americas:
        americas = LANDMASSES[LANDMASS_STARTS[AMERICAS] : LANDMASS_STARTS[AMERICAS + 1]].copy()
        share = int(AMERICAS_SHARE * budget)
        _scatter(game, americas, share)
        budget -= share
        first = len(americas)  # They are the zones with the lowest numbers.
    _scatter(game, np.arange(first, ZONES), budget)


@kernel
def _scatter(game: Any, pool: Any, budget: int) -> None:
    """Spend a budget on the zones of `pool`, which is used up. Earlier deposits are replaced."""
    platinum = game["platinum"]
    used = pool.copy()
    unused = len(pool)
    while budget > 0 and unused > 0:
        zone = _remove(pool, unused, _index(game, unused))
        used[len(pool) - unused] = zone
        unused -= 1
        platinum[zone] = min(_deposit(game), budget)
        budget -= platinum[zone]
    growing = len(pool) - unused
    while budget > 0 and growing > 0:
        place = _index(game, growing)
        if platinum[used[place]] < MAX_DEPOSIT:
            platinum[used[place]] += 1
            budget -= 1
        else:
            _remove(used, growing, place)
            growing -= 1


@kernel
def _remove(zones: Any, count: int, place: int) -> int:
    zone = zones[place]
    for later in range(place + 1, count):
        zones[later - 1] = zones[later]
    return zone


@kernel
def _deposit(game: Any) -> int:
    """Draw a zone's platinum: 1 + round(5 * draw ** exponent).

    It uses products alone, which every processor rounds alike.
    """
    draw = ((_bits(game, 26) << 27) + _bits(game, 27)) * 2.0**-53
    numerator, denominator = EXPONENTS[game["layout"], 0], EXPONENTS[game["layout"], 1]
    amount = 1
    while amount < MAX_DEPOSIT:
        if draw**numerator < ((amount - 0.5) / (MAX_DEPOSIT - 1)) ** denominator:
            break
        amount += 1
    return amount


@kernel
def _index(game: Any, count: int) -> int:
    """Draw a number below `count`, as java.util.Random.nextInt does."""
    drawn = _bits(game, 31)
    if count & (count - 1) == 0:
        return (count * drawn) >> 31
    while drawn - drawn % count + count - 1 >= 2**31:
        drawn = _bits(game, 31)
    return drawn % count


@kernel
def _bits(game: Any, count: int) -> Any:
    """Draw `count` random bits, as java.util.Random.next does."""
    game["random"] = (game["random"] * _MULTIPLIER + _INCREMENT) & _MASK
    return np.int64(game["random"]) >> (48 - count)
