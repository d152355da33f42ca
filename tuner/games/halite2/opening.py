"""The kind of opening that a map leads to, which results carry as a tag."""

import math
from itertools import combinations
from typing import Any

import numpy as np

from tuner.games.halite2.state import DOCK_RADIUS, SHIPS_PER_PLAYER

STANDOFF_DISTANCE = 95.0
"""Psyho's bot refuses to dock in a duel while a whole enemy fleet is this near."""


def opening_of(state: Any) -> str:
    """Classify a map before its first turn, as "standoff" or "apart".

    It is a stand-off if two fleets come near each other by flying to their nearest planets.
    Whoever docks there is open to a rush, so careful bots fight with their first three ships.
    """
    starts = state["ships"][: state["ship_count"] : SHIPS_PER_PLAYER]
    planets = state["planets"][: state["planet_count"]]
    landings = [_landing(start["x"], start["y"], planets) for start in starts]
    nearest = min(math.dist(*pair) for pair in combinations(landings, 2))
    return "standoff" if nearest < STANDOFF_DISTANCE else "apart"


def _landing(x: float, y: float, planets: Any) -> tuple[float, float]:
    """Return the first point in docking range on the straight way to the nearest planet."""
    dx, dy = planets["x"] - x, planets["y"] - y
    distances = np.hypot(dx, dy)
    flights = distances - planets["radius"] - DOCK_RADIUS
    planet = flights.argmin()
    share = flights[planet] / distances[planet]
    return x + share * dx[planet], y + share * dy[planet]
