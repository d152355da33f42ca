"""What happens while ships fly: attacks, collisions and departures, in continuous time.

An event is one integer that holds its tick, its kind and its two bodies, from the high bits down,
so that sorting puts a turn's events in the order in which they run.
"""

import math
from enum import IntEnum
from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.damage import damage_planet, damage_ship
from tuner.games.halite2.production import on_map
from tuner.games.halite2.state import (
    GRID_SIDE,
    MAX_SPEED,
    NOBODY,
    SHIP_RADIUS,
    WEAPON_DAMAGE,
    WEAPON_RANGE,
    Status,
)

TICKS_PER_TURN = 10_000
FIELD_BITS = 12
FIELD = (1 << FIELD_BITS) - 1
# Ships that start further apart than this cannot meet, so only neighbouring cells are searched.
CELL_SIZE = WEAPON_RANGE + 2 * MAX_SPEED + 0.001
NEVER = -1.0


class Kind(IntEnum):
    """The kinds of event, in the order in which they run within one tick."""

    SHIP_COLLISION = 0
    PLANET_COLLISION = 1
    DEPARTURE = 2
    ATTACK = 3


@kernel
def find_events(state: Any) -> list[int]:
    """List the turn's events in order, from the start positions and the velocities."""
    events = [0 for _ in range(0)]
    cells, ships = state["cells"], state["ships"]
    for row in range(_cell(float(state["height"])) + 1):
        for column in range(_cell(float(state["width"])) + 1):
            cells[row, column] = NOBODY
    for index in range(state["ship_count"]):
        ship = ships[index]
        if ship["health"] == 0:
            continue
        row, column = _cell(ship["y"]), _cell(ship["x"])
        for near_row in _cells_around(ship["y"], state["height"]):
            for near_column in _cells_around(ship["x"], state["width"]):
                other = cells[near_row, near_column]
                while other != NOBODY:
                    attack, collision = _meeting_times(ships[other], ship)
                    if attack != NEVER:
                        events.append(_event(attack, Kind.ATTACK, other, index))
                    if collision != NEVER:
                        events.append(_event(collision, Kind.SHIP_COLLISION, other, index))
                    other = ships[other]["next_in_cell"]
        ship["next_in_cell"], cells[row, column] = cells[row, column], index
        for target in range(state["planet_count"]):
            time = _crash_time(ship, state["planets"][target])
            if time != NEVER:
                events.append(_event(time, Kind.PLANET_COLLISION, index, target))
        if not on_map(state, ship["x"] + ship["vx"], ship["y"] + ship["vy"]):
            events.append(_event(_departure_time(state, ship), Kind.DEPARTURE, index, index))
    _sort(events)
    return events


@inlined
def _cell(coordinate: float) -> int:
    """Return the grid cell of a coordinate.

    On a map wider than the grid, the last takes the rest.
    """
    return min(max(0, int(coordinate * (1 / CELL_SIZE))), GRID_SIDE - 1)


@inlined
def _cells_around(coordinate: float, side: int) -> range:
    """Return a coordinate's cell and its neighbours, along a side of the map of that length."""
    return range(max(0, _cell(coordinate) - 1), _cell(min(coordinate + CELL_SIZE, side)) + 1)


@inlined
def _meeting_times(ship: Any, other: Any) -> tuple[float, float]:
    """Return when two ships come into weapon range, and when they collide."""
    x, y = ship["x"] - other["x"], ship["y"] - other["y"]
    vx, vy = ship["vx"] - other["vx"], ship["vy"] - other["vy"]
    hostile = ship["owner"] != other["owner"]
    attack = _contact_time(x, y, vx, vy, WEAPON_RANGE) if hostile else NEVER
    return attack, _contact_time(x, y, vx, vy, 2 * SHIP_RADIUS)


@inlined
def _crash_time(ship: Any, planet: Any) -> float:
    """Return when in the turn a ship hits a planet, or NEVER."""
    if planet["health"] == 0:
        return NEVER
    x, y = ship["x"] - planet["x"], ship["y"] - planet["y"]
    return _contact_time(x, y, ship["vx"], ship["vy"], planet["radius"] + SHIP_RADIUS)


@inlined
def _contact_time(x: float, y: float, vx: float, vy: float, distance: float) -> float:
    """Return when in the turn a moving point comes within `distance` of the origin, or NEVER."""
    a, b, c = vx * vx + vy * vy, 2 * (x * vx + y * vy), x * x + y * y - distance * distance
    discriminant = b * b - 4 * a * c
    if (c > 0) & ((discriminant < 0) | (b >= 0)):  # One branch, nearly always taken.
        return NEVER
    if c <= 0:
        return 0.0
    time = (-b - math.sqrt(discriminant)) / (2 * a)
    return time if 0 <= time <= 1 else NEVER


@inlined
def _departure_time(state: Any, ship: Any) -> float:
    """Return when in the turn a ship crosses the edge of the map."""
    first = 1.0
    for time in (
        -ship["x"] / ship["vx"],
        (state["width"] - ship["x"]) / ship["vx"],
        -ship["y"] / ship["vy"],
        (state["height"] - ship["y"]) / ship["vy"],
    ):
        if 0 <= time < first:
            first = time
    return first


@inlined
def _event(time: float, kind: Kind, first: int, second: int) -> int:
    """Pack an event into one integer."""
    tick = int(TICKS_PER_TURN * time + 0.5)
    return ((tick << FIELD_BITS | kind.value) << FIELD_BITS | first) << FIELD_BITS | second


@inlined
def _fields(event: int) -> tuple[int, int, int, int]:
    """Unpack an event into its tick, kind, ship and other body."""
    return (
        event >> 3 * FIELD_BITS,
        event >> 2 * FIELD_BITS & FIELD,
        event >> FIELD_BITS & FIELD,
        event & FIELD,
    )


@kernel
def _sort(events: list[int]) -> None:
    """Sort in place by Shell's method: as quick as Numba's sort here, and quicker to compile."""
    gap = len(events)
    while gap > 1:
        gap = gap // 3 | 1
        for index in range(gap, len(events)):
            event, place = events[index], index
            while place >= gap and events[place - gap] > event:
                events[place] = events[place - gap]
                place -= gap
            events[place] = event


@kernel
def run_events(state: Any, events: list[int]) -> None:
    """Run the events in batches of one tick: collisions first, then all attacks at once.

    Events of dead bodies are dropped, by moving the rest of their batch up in the list.
    """
    start = 0
    while start < len(events):
        tick, stop, end = _fields(events[start])[0], start, start
        while stop < len(events) and _fields(events[stop])[0] == tick:
            if _is_live(state, events[stop]):
                events[end] = events[stop]
                end += 1
            stop += 1
        time = tick / TICKS_PER_TURN
        while start < end and _fields(events[start])[1] != Kind.ATTACK:
            _collide(state, events[start], time)
            start += 1
        for place in range(start, end):
            ship, other = _pair(state, events[place])
            ship["targets"] += _can_fire(ship)
            other["targets"] += _can_fire(other)
        for place in range(start, end):
            ship, other = _pair(state, events[place])
            _fire(state, ship, other, time)
            _fire(state, other, ship, time)
        for place in range(start, end):
            for victim in _pair(state, events[place]):
                damage_ship(state, victim, int(victim["incoming"]), time)
                victim["incoming"], victim["targets"] = 0.0, 0
        start = stop


@inlined
def _pair(state: Any, event: int) -> tuple[Any, Any]:
    _, _, first, second = _fields(event)
    return state["ships"][first], state["ships"][second]


@inlined
def _is_live(state: Any, event: int) -> bool:
    """Return whether both of an event's bodies still exist."""
    _, kind, first, second = _fields(event)
    if state["ships"][first]["health"] == 0:
        return False
    if kind == Kind.PLANET_COLLISION:
        return state["planets"][second]["health"] > 0
    return state["ships"][second]["health"] > 0


@kernel
def _collide(state: Any, event: int, time: float) -> None:
    """Destroy a ship that collides or leaves the map, and damage what it hit."""
    _, kind, first, second = _fields(event)
    ship = state["ships"][first]
    health, player = ship["health"], state["players"][ship["owner"]]
    damage_ship(state, ship, health, time)
    if kind == Kind.SHIP_COLLISION:
        other = state["ships"][second]
        if other["owner"] != ship["owner"]:
            player["damage_dealt"] += other["health"]
            state["players"][other["owner"]]["damage_dealt"] += health
        damage_ship(state, other, other["health"], time)
    elif kind == Kind.PLANET_COLLISION:
        if NOBODY != state["planets"][second]["owner"] != ship["owner"]:
            player["damage_dealt"] += min(health, state["planets"][second]["health"])
        damage_planet(state, second, health, time)


@inlined
def _can_fire(ship: Any) -> bool:
    return ship["health"] > 0 and ship["status"] == Status.UNDOCKED and not ship["fired"]


@inlined
def _fire(state: Any, ship: Any, target: Any, time: float) -> None:
    """Give one target its share of the ship's shot, if the ship aimed in this batch."""
    if ship["targets"] == 0:
        return
    target["incoming"] += WEAPON_DAMAGE / ship["targets"]
    if not ship["fired"]:
        ship["fired"] = True
        state["players"][ship["owner"]]["damage_dealt"] += WEAPON_DAMAGE
        shot = state["shots"][state["shot_count"]]
        state["shot_count"] += 1
        shot["x"], shot["y"] = ship["x"] + time * ship["vx"], ship["y"] + time * ship["vy"]
        shot["target_x"] = target["x"] + time * target["vx"]
        shot["target_y"] = target["y"] + time * target["vy"]
        shot["owner"] = ship["owner"]
