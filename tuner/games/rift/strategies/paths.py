"""Shortest paths from a player's own zones to the nearest zone that it does not own."""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import kernel
from tuner.games.rift.state import NOWHERE, SIDES, SLOTS, ZONES, as_int64

PATHS = np.dtype([("distance", np.int32, SLOTS), ("queue", np.uint8, SLOTS), ("known", np.bool_)])
"""Starts as zeros each turn, and is filled when it is first needed."""

UNREACHED = 1000


@kernel
def step_to_border(game: Any, me: int, paths: Any, zone: int, barren_penalty: int) -> int:
    """Return the neighbour on the way to the nearest zone that is not ours, or else `zone`.

    A goal without platinum counts as `barren_penalty` links further away.
    """
    continent = game["continent"][zone]
    if game["continent_owned"][continent, me] == game["continent_size"][continent]:
        return zone
    if not paths["known"]:
        _measure(game, me, paths, barren_penalty)
    best = zone
    for side in range(SIDES):
        other = as_int64(game["neighbours"][zone, side])
        if paths["distance"][other] < paths["distance"][best]:
            best = other
    return best


@kernel
def _measure(game: Any, me: int, paths: Any, barren_penalty: int) -> None:
    """Search breadth-first from all goals at once. The barren ones join the search late."""
    for zone in range(ZONES):
        paths["distance"][zone] = UNREACHED
    paths["distance"][NOWHERE] = UNREACHED + 1
    head = tail = level = 0
    while head < tail or level <= barren_penalty:
        if level == 0 or level == barren_penalty:
            for zone in range(ZONES):
                due = (game["platinum"][zone] > 0) | (level == barren_penalty)
                fresh = due & (game["owner"][zone] != me) & (paths["distance"][zone] == UNREACHED)
                paths["distance"][zone] = level if fresh else paths["distance"][zone]
                paths["queue"][tail] = zone
                tail += fresh
        level += 1
        end = tail
        for place in range(head, end):
            source = paths["queue"][place]
            for side in range(SIDES):
                other = game["neighbours"][source, side]
                fresh = paths["distance"][other] == UNREACHED
                paths["distance"][other] = level if fresh else paths["distance"][other]
                paths["queue"][tail] = other
                tail += fresh
        head = end
    paths["known"] = True
