"""Adds planets and ships to the map, and turns planets' production into new ships."""

import math
from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.geometry import length
from tuner.games.halite2.state import (
    MAX_SHIPS,
    NOBODY,
    PRODUCTIVITY,
    SHIP_HEALTH,
    SHIP_PRICE,
    SPAWN_RADIUS,
    Status,
)

RADIUS_PER_SPOT = 3
SPAWN_PLANET_CLEARANCE = 1.5  # From the surface.
SPAWN_SHIP_CLEARANCE = 2.0  # Between centres.


@inlined
def on_map(state: Any, x: float, y: float) -> bool:
    return 0 <= x < state["width"] and 0 <= y < state["height"]


@kernel
def add_ship(state: Any, owner: int, x: float, y: float) -> None:
    """Add an undocked ship with full health and the next id."""
    if state["ship_count"] == MAX_SHIPS:
        raise OverflowError("There are more ships than any standard game can have.")
    ship = state["ships"][state["ship_count"]]
    ship["id"], ship["owner"], ship["x"], ship["y"] = state["next_id"], owner, x, y
    ship["health"], ship["status"] = SHIP_HEALTH, Status.UNDOCKED
    ship["planet"] = ship["countdown"] = ship["docked_in"] = 0
    state["ship_count"] += 1
    state["next_id"] += 1
    state["players"][owner]["ships"] += 1


@kernel
def add_planet(state: Any, x: float, y: float, radius: float) -> None:
    """Add a free planet, and list the points around it at which its ships may appear."""
    planet = state["planets"][state["planet_count"]]
    state["planet_count"] += 1
    planet["x"], planet["y"], planet["radius"] = x, y, radius
    planet["health"] = int(SHIP_HEALTH * radius)
    planet["spots"] = max(1, math.ceil(radius / RADIUS_PER_SPOT))
    planet["owner"] = NOBODY
    planet["attached"] = planet["docked"] = planet["production"] = planet["spawn_offset_count"] = 0
    for across in range(-SPAWN_RADIUS, SPAWN_RADIUS + 1):
        for down in range(-SPAWN_RADIUS, SPAWN_RADIUS + 1):
            step = length(float(across), float(down))
            if step > SPAWN_PLANET_CLEARANCE:
                offset_x = across + radius * (across / step)
                offset_y = down + radius * (down / step)
                if on_map(state, x + offset_x, y + offset_y):
                    _add_spawn_offset(state, planet, offset_x, offset_y)


@inlined
def _add_spawn_offset(state: Any, planet: Any, offset_x: float, offset_y: float) -> None:
    """Insert an offset from the planet into its list, sorted by distance from the map's centre."""
    x, y = planet["x"] - state["width"] / 2, planet["y"] - state["height"] / 2
    distance = length(x + offset_x, y + offset_y)
    place = planet["spawn_offset_count"]
    planet["spawn_offset_count"] += 1
    while place > 0:
        before = planet["spawn_offsets"][place - 1]
        if length(x + before["x"], y + before["y"]) <= distance:
            break
        planet["spawn_offsets"][place] = before
        place -= 1
    planet["spawn_offsets"][place]["x"], planet["spawn_offsets"][place]["y"] = offset_x, offset_y


@kernel
def spawn_point(state: Any, planet: Any) -> tuple[bool, float, float]:
    """Return whether the planet has room for a new ship, and where it would appear."""
    for place in range(planet["spawn_offset_count"]):
        x = planet["x"] + planet["spawn_offsets"][place]["x"]
        y = planet["y"] + planet["spawn_offsets"][place]["y"]
        if _is_clear(state, x, y):
            return True, x, y
    return False, 0.0, 0.0


@inlined
def _is_clear(state: Any, x: float, y: float) -> bool:
    """Return whether a new ship at this point would be far enough from every ship and planet."""
    for index in range(state["ship_count"]):
        dx, dy = x - state["ships"][index]["x"], y - state["ships"][index]["y"]
        if abs(dx) <= SPAWN_SHIP_CLEARANCE and length(dx, dy) <= SPAWN_SHIP_CLEARANCE:
            return False
    for index in range(state["planet_count"]):
        planet = state["planets"][index]
        room = planet["radius"] + SPAWN_PLANET_CLEARANCE
        dx, dy = x - planet["x"], y - planet["y"]
        if abs(dx) <= room and planet["health"] > 0 and length(dx, dy) <= room:
            return False
    return True


@kernel
def produce(state: Any) -> None:
    """Add a turn's production to each owned planet, and spawn the ships that it pays for."""
    for index in range(state["planet_count"]):
        planet = state["planets"][index]
        if planet["owner"] == NOBODY:
            continue
        planet["production"] += PRODUCTIVITY * planet["docked"]
        while planet["production"] >= SHIP_PRICE:
            has_room, x, y = spawn_point(state, planet)
            if not has_room:
                break
            planet["production"] -= SHIP_PRICE
            add_ship(state, planet["owner"], x, y)
            state["players"][planet["owner"]]["spawned"] += 1
