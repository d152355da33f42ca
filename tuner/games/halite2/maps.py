"""The official map generator: a seed gives the very map that the official engine makes."""

import math
from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.geometry import direction, length
from tuner.games.halite2.production import add_planet, add_ship
from tuner.games.halite2.state import SHIPS_PER_PLAYER

SIZES = np.repeat([80, 88, 96, 104, 112, 120, 128], [2, 2, 3, 4, 3, 2, 2])
PLANETS_PER_PLAYER = 6
CENTRAL_PLANETS = 4
MAX_ATTEMPTS = 75_000
ATTEMPTS_PER_RING = 100
PLANET_MARGIN = 4.0
RING_GAP = 5.0
START_SPACING = 3.0

TWISTER_WORDS = 624
TWISTER_SHIFT = 397
WORD = 0xFFFFFFFF


@kernel
def map_size(seed: int) -> tuple[int, int]:
    """Return the width and height that the official engine picks for a seed."""
    size = SIZES[_random_int(_new_twister(seed), len(SIZES))]
    return 3 * size, 2 * size


@kernel
def generate_map(state: Any, seed: int) -> None:
    """Put ships and planets on an empty map, whose size and player count are set."""
    twister = _new_twister(seed)
    scale = math.sqrt(min(state["width"], state["height"]))
    _place_fleets(state, twister)
    radius = _random_float(twister, max(2.0, scale / 3), max(4.0, scale / 2))
    for corner in range(CENTRAL_PLANETS):
        x, y = direction(math.pi / 4 + corner * math.pi / 2)
        reach = 2 * radius + 1
        add_planet(state, state["width"] / 2 + reach * x, state["height"] / 2 + reach * y, radius)

    target = PLANETS_PER_PLAYER * state["player_count"]
    attempts = 0
    while state["planet_count"] < target and attempts < MAX_ATTEMPTS:
        count = 2 * (2 + _random_int(twister, 2))
        if state["planet_count"] + count > target:
            count = 4
        for _ in range(ATTEMPTS_PER_RING):
            attempts += 1
            if _try_ring(state, twister, count, scale):
                break


@kernel
def _place_fleets(state: Any, twister: Any) -> None:
    """Add each player's three starting ships."""
    side_by_side = state["player_count"] == 2 and _random_word(twister) % 2 == 0
    for player in range(state["player_count"]):
        if state["player_count"] == 4:
            column, row = 1 + 2 * (player % 2), 1 + 2 * (player // 2)
        elif side_by_side:
            column, row = 1 + 2 * player, 2
        else:
            column, row = 2, 1 + 2 * player
        x, y = float(column * state["width"] // 4), float(row * state["height"] // 4)
        for shift in (0.0, -START_SPACING, START_SPACING):
            add_ship(state, player, x, y + shift)


@kernel
def _try_ring(state: Any, twister: Any, count: int, scale: float) -> bool:
    """Add `count` equal planets on a random ellipse around the centre, if they all fit."""
    x_axis = 1 + _random_int(twister, state["width"] // 2 - 1)
    y_axis = 1 + _random_int(twister, state["height"] // 2 - 1)
    phase = _random_float(twister, 0.0, 2 * math.pi)
    radius = _random_float(twister, max(4.0, scale / 4), max(5.0, scale))
    first = state["planet_count"]
    for place in range(count):
        cosine, sine = direction(phase + 2 * math.pi * place / count)
        x, y = state["width"] / 2 + x_axis * cosine, state["height"] / 2 + y_axis * sine
        if not _fits(state, x, y, radius + PLANET_MARGIN, first, scale / 1.5):
            state["planet_count"] = first
            return False
        add_planet(state, x, y, radius)
    return True


@kernel
def _fits(state: Any, x: float, y: float, room: float, first_of_ring: int, gap: float) -> bool:
    """Return whether a circle of radius `room` is on the map, and clear of fleets and planets."""
    if x - room < 0 or x + room > state["width"] or y - room < 0 or y + room > state["height"]:
        return False
    for player in range(state["player_count"]):
        start = state["ships"][SHIPS_PER_PLAYER * player]
        if length(x - start["x"], y - start["y"]) <= 1 + room + gap:
            return False
    for index in range(state["planet_count"]):
        planet = state["planets"][index]
        between = gap if index < first_of_ring else RING_GAP
        if length(x - planet["x"], y - planet["y"]) <= planet["radius"] + room + between:
            return False
    return True


@kernel
def _new_twister(seed: int) -> Any:
    """Seed a Mersenne Twister (MT19937): an array of its words, then the place of the next one."""
    words = np.empty(TWISTER_WORDS + 1, np.int64)
    words[0] = seed & WORD
    for index in range(1, TWISTER_WORDS):
        words[index] = (1812433253 * (words[index - 1] ^ (words[index - 1] >> 30)) + index) & WORD
    words[TWISTER_WORDS] = 0
    return words


@kernel
def _random_word(words: Any) -> int:
    """Draw the twister's next 32 bits."""
    place = words[TWISTER_WORDS]
    following = (place + 1) % TWISTER_WORDS
    joined = (words[place] & 0x80000000) | (words[following] & 0x7FFFFFFF)
    bits = words[(place + TWISTER_SHIFT) % TWISTER_WORDS] ^ (joined >> 1)
    bits ^= 0x9908B0DF * (joined & 1)
    words[place], words[TWISTER_WORDS] = bits, following
    bits ^= bits >> 11
    bits ^= (bits << 7) & 0x9D2C5680
    bits ^= (bits << 15) & 0xEFC60000
    return bits ^ (bits >> 18)


@inlined
def _random_int(twister: Any, count: int) -> int:
    """Draw an integer from 0 to count - 1, by rejection on the low bits."""
    mask = 0
    while mask + 1 < count:
        mask = 2 * mask + 1
    while mask:
        value = _random_word(twister) & mask
        if value < count:
            return value
    return 0


@inlined
def _random_float(twister: Any, low: float, high: float) -> float:
    """Draw a number from `low` to `high`, using two words."""
    first = _random_word(twister)
    return (high - low) * ((first + _random_word(twister) * 2.0**32) / 2.0**64) + low
