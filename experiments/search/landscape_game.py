"""The landscapes as a function game, so that the benchmarks go through the real tuning loop."""

from functools import cache, lru_cache
from typing import Any

import tuner
from experiments.search.landscapes import NAMED, Landscape, narrow_ridge, random_landscape
from tuner.stats.elo import score_of

FLAT = -len(NAMED) - 1
"""The number of a landscape whose parameters do nothing."""
FIRST_NARROW = 1_000_000
"""The number from which landscapes are narrow ridges."""
CONFIRM = 20
"""The games of confirmation, beyond the budget. Few will do, since regret is known exactly."""
MASK = 2**64 - 1


@cache
def landscape(number: int) -> Landscape:
    """Return a landscape by number: a named one if negative, and otherwise a random one."""
    if number == FLAT:
        return Landscape("flat", (0.5, 0.3, 0.7, 0.5), lambda x: 0.0)
    if number >= FIRST_NARROW:
        return narrow_ridge(number - FIRST_NARROW)
    return NAMED[number] if number < 0 else random_landscape(number)


def play(seats: list[dict[str, Any]], seed: int) -> list[float]:
    chance, key = _chance(*(tuple(seat.items()) for seat in seats))
    return [1, 0] if _uniform(key + seed) < chance else [0, 1]


def tune(number: int, **options: Any) -> tuner.StudyResult:
    """Run a study on a landscape, in memory and in this process."""
    params: dict[str, Any] = {"landscape": number}
    for param in landscape(number).space:
        params[param.name] = {"default": param.default, "low": param.low, "high": param.high}
    source = {"game": {"function": f"{__file__}:play"}, "params": params}
    return tuner.tune(source, db=":memory:", jobs=1, progress=False, **options)


def tuned_regret(number: int, games: int, seed: int) -> float:
    """Search a landscape for so many games, and return the Elo by which the result falls short."""
    result = tune(number, games=games + CONFIRM, confirm=CONFIRM, seed=seed)
    return landscape(number).regret(result.params)


@lru_cache(maxsize=256)
def _chance(*seats: tuple[tuple[str, Any], ...]) -> tuple[float, int]:
    """Return the first seat's chance to win, and a key that gives each seating its own luck."""
    first, second = map(dict, seats)
    own = landscape(first["landscape"])
    return score_of(own.regret(second) - own.regret(first)), hash(
        (*first.values(), *second.values())
    )


def _uniform(key: int) -> float:
    """Hash a key to [0, 1) by SplitMix64. Seeding a generator would cost more than the game."""
    key = key * 0x9E3779B97F4A7C15 & MASK
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & MASK
    key = (key ^ key >> 27) * 0x94D049BB133111EB & MASK
    return (key ^ key >> 31) / 2**64
