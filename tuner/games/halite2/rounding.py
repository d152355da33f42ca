"""Tells whether a difference from a replay is due to the official engine's rounding.

Two outcomes hang on it, and no replay settles them: a sum of damage shares that is just at a whole
number, and a choice between two equally good spawn points.
"""

import math
from collections import defaultdict
from fractions import Fraction
from typing import Any

from tuner.games.halite2.hlt import Frame, planet_rows, ship_rows
from tuner.games.halite2.positions import ShipRow, planets_of, ships_of
from tuner.games.halite2.production import SPAWN_SHIP_CLEARANCE
from tuner.games.halite2.state import WEAPON_DAMAGE

TOLERANCE = 1e-9  # The official engine keeps positions in 80 bits.


def is_close(here: float, there: float) -> bool:
    return abs(here - there) <= TOLERANCE


def explained_by_rounding(state: Any, before: Frame, after: Frame) -> bool:
    """Return whether only a borderline damage sum or spawn point differs from `after`."""
    ours, theirs = ships_of(state), ship_rows(after)
    if len(ours) != len(theirs) or planets_of(state) != planet_rows(after):
        return False
    old, marginal = {ship.id for ship in ship_rows(before)}, _marginal_victims(before)
    for our, their in zip(ours, theirs, strict=True):
        if our.id in marginal and abs(our.health - their.health) == 1:
            our = our._replace(health=their.health)
        if our.id not in old and _is_marginal_spawn(state, our, their, theirs):
            our = our._replace(x=their.x, y=their.y)
        if not all(map(is_close, our, their)):
            return False
    return True


def _marginal_victims(frame: Frame) -> set[int]:
    """Return the ships whose shares of damage, such as thirds, add up to about a whole number."""
    volleys: dict[tuple[int, float | None], list[Fraction]] = defaultdict(list)
    for event in frame.get("events", []):
        crowd = event.get("participants", [])
        shots = [event.get("targets", [])]
        shots += [
            [other for other in crowd if other.get("owner") != one.get("owner")] for one in crowd
        ]
        for targets in shots:
            for target in targets:
                volley = volleys[target["id"], event.get("time")]
                volley.append(Fraction(WEAPON_DAMAGE, len(targets)))
    return {
        ship
        for (ship, _), shares in volleys.items()
        if sum(shares).denominator == 1 and any(float(share) != share for share in shares)
    }


def _is_marginal_spawn(state: Any, our: ShipRow, their: ShipRow, ships: list[ShipRow]) -> bool:
    """Return whether rounding could decide between the points at which a new ship appeared.

    It could if they are equally central, or if a ship is exactly on the better one's limit.
    """
    points = [(our.x, our.y), (their.x, their.y)]
    planets = state["planets"][: state["planet_count"]]
    if not any(all(_is_spawn_point(planet, point) for point in points) for planet in planets):
        return False
    centre = (state["width"] / 2, state["height"] / 2)
    better, worse = sorted(points, key=lambda point: math.dist(point, centre))
    tied = is_close(math.dist(better, centre), math.dist(worse, centre))
    gaps = (math.dist(better, (ship.x, ship.y)) for ship in ships)
    return tied or any(is_close(gap, SPAWN_SHIP_CLEARANCE) for gap in gaps)


def _is_spawn_point(planet: Any, point: tuple[float, float]) -> bool:
    offset = (point[0] - planet["x"], point[1] - planet["y"])
    spawn_offsets = planet["spawn_offsets"][: planet["spawn_offset_count"]].tolist()
    return any(math.dist(known, offset) <= TOLERANCE for known in spawn_offsets)
