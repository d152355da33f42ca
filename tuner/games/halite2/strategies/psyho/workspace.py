"""The records in which Psyho's bot works out a turn, and vectorised scans over them.

They lie in the seat's memory, so that no turn allocates anything.
"""

import math
from enum import IntEnum
from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.lanes import LANES, bits, last_lane, least, load, spread, store
from tuner.games.halite2.geometry import length
from tuner.games.halite2.state import (
    DOCK_TURNS,
    MAX_PLANETS,
    MAX_SHIPS,
    MEMORY_SLOTS,
    bool_fields,
    float_fields,
    int_fields,
    record,
)
from tuner.games.halite2.strategies.psyho.params import LONGEST_FORECAST, PARAMS

CAPACITY = MAX_SHIPS + MAX_PLANETS + LANES
MAX_FORECASTS = MAX_PLANETS * LONGEST_FORECAST
LONG_CAPACITY = CAPACITY + MAX_FORECASTS
CORNERS = 4
US, THEM = 0, 1
FAR_AWAY = 1e9


class Task(IntEnum):
    """What one of our ships has been told to do in this turn."""

    NONE = 0
    COLONISE = 1
    ATTACK = 2
    HIDE = 3


def float32_fields(names: str) -> list[tuple[str, str]]:
    """Return a float32 field for each of the space-separated names."""
    return [(name, "f4") for name in names.split()]


def column_fields(names: str, size: int = CAPACITY) -> list[tuple[str, str, tuple[int]]]:
    """Return a float32 array field for each of the space-separated names."""
    return [(name, "f4", (size,)) for name in names.split()]


# Points in columns, for scans. A member is a ship's number; the last vector is padded.
GROUP = record(*int_fields("count"), *column_fields("x y"), ("members", "i2", (CAPACITY,)))
# A side's ships: all, those that can move this turn, and those attached to a planet ("busy").
SIDE = record(("all", GROUP), ("free", GROUP), ("busy", GROUP))

UNIT = record(  # One for each ship, ours or not.
    *float_fields("x y vx vy"),  # The velocity is its present plan.
    *float_fields("nearest incoming"),
    *float_fields("goal_x goal_y top_speed ring"),
    *int_fields("number owner health status"),
    *int_fields("task target speed angle"),
    *int_fields("cap places"),  # How many of our ships may attack this enemy, and how many more.
    *int_fields("safety"),
    *int_fields("review_until"),
    # Its best remaining orders; a cost is minus a value.
    *float32_fields("planet_cost other_cost"),
    ("best_planet", "i2"),
    ("best_other", "i2"),
    *bool_fields("busy lone predicted has_safety"),
    *bool_fields("docks dodges may_retreat retreats settled stale grouped"),
)

PLANET_INFO = record(  # One for each planet.
    *float_fields("worth next_spawn"),
    *int_fields("claimed"),  # Our ships that are attached to it or sent to it.
    ("joining", "i8", (DOCK_TURNS,)),  # The ships that begin to produce in each coming turn.
    *bool_fields("open"),
)
SPAWN = record(*float_fields("x y"), *int_fields("turns"), *bool_fields("ours"))

# Bodies are placed relative to the ship that is searching.
BODY = record(*float32_fields("x y vx vy room"))
BODIES = record(*int_fields("count"), ("bodies", BODY, (CAPACITY,)))
SEARCH = record(
    *float32_fields("ring left right top bottom margin home home_sign gap_wanted"),
    *int_fields("top_speed bearing"),
    *bool_fields("avoid cluster has_bait"),
    ("target", BODY),  # Its room is its distance.
    ("bait", BODY),
    *[
        (name, BODIES)
        for name in ("obstacles", "planets", "threats", "spawns", "shelters", "prey", "mates")
    ],
    # The best move so far, and the least cost of any that was refused for an obstacle.
    *int_fields("speed angle place"),
    *float32_fields("cost blocked_cost"),
    *column_fields("arcs slices moves", LANES * LANES),
)

WORKSPACE = record(
    # All that lasts from turn to turn.
    *int_fields("ban_ends"),
    *bool_fields("starts_left has_docked"),
    ("params", PARAMS),
    *int_fields("player turn docked_now queue_length spawn_count imminent_count"),
    *bool_fields("duel may_colonise may_dock may_hide"),
    ("corner_taken", "u1", (CORNERS,)),
    ("sides", SIDE, (2,)),
    ("units", UNIT, (MAX_SHIPS,)),
    ("planets", PLANET_INFO, (MAX_PLANETS,)),
    ("spawns", SPAWN, (MAX_FORECASTS,)),  # The imminent ones first.
    *column_fields("enemy_cost enemy_reach"),  # By place in the group of all enemies.
    *column_fields("order_cost", LONG_CAPACITY),  # By place in the group of our free ships.
    *column_fields("scratch weights", LONG_CAPACITY),
    ("queue", "i2", (CAPACITY,)),  # Our ships, in the order in which they got their orders.
    # Lists of ship numbers.
    *[(name, "i2", (CAPACITY,)) for name in ("found", "pursuers", "squad")],
    ("expected", BODIES),
    ("plans", "i2", (2, CAPACITY, 2)),  # A squad's speeds and angles: before baiting, and at best.
    ("search", SEARCH),
)
WORKSPACE_SIZE = WORKSPACE.itemsize // 8
assert WORKSPACE_SIZE <= MEMORY_SLOTS


@inlined
def workspace_of(seat: Any) -> Any:
    """Return the seat's memory, viewed as a WORKSPACE record."""
    return seat["memory"][:WORKSPACE_SIZE].view(WORKSPACE)[0]


@inlined
def add_member(group: Any, member: int, x: float, y: float) -> None:
    """Append a ship to a group, padding each new vector with far-off points."""
    place = group["count"]
    if place % LANES == 0:
        store(group["x"], place, spread(FAR_AWAY))
        store(group["y"], place, spread(FAR_AWAY))
    group["x"][place], group["y"][place], group["members"][place] = x, y, member
    group["count"] += 1


@inlined
def squared_distances(group: Any, start: int, x: float, y: float) -> Any:
    """Return the squared distances from a point to the vector of members at `start`."""
    dx, dy = load(group["x"], start) - x, load(group["y"], start) - y
    return dx * dx + dy * dy


@kernel
def members_within(group: Any, x: float, y: float, radius: float, found: Any) -> Any:
    """Return the group's members within the radius of a point, in order, as a slice of `found`."""
    count = 0
    for start in range(0, group["count"], LANES):
        near = bits(squared_distances(group, start, x, y) < radius * radius)
        while near:
            found[count] = group["members"][start + last_lane(near & -near)]
            count += 1
            near &= near - 1
    return found[:count]


@inlined
def ships_near(workspace: Any, group: Any, unit: Any, radius: float) -> Any:
    """Return the group's ships within the radius of a unit. The next call overwrites the list."""
    return members_within(group, unit["x"], unit["y"], radius, workspace["found"])


@inlined
def min_lane(lanes: Any, column: Any) -> float:
    """Return the least number in a vector. The column's last vector serves as scratch space."""
    spare = len(column) - LANES
    store(column, spare, lanes)
    low = column[spare]
    for lane in range(1, LANES):
        low = min(low, column[spare + lane])
    return low


@inlined
def argmin(column: Any, count: int) -> int:
    """Return the place of a column's first minimum.

    Pad it with infinities, and spare one more vector.
    """
    lows = spread(math.inf)
    for start in range(0, count, LANES):
        lows = least(load(column, start), lows)
    low = min_lane(lows, column)
    for start in range(0, count, LANES):
        hits = bits(load(column, start) <= low)
        if hits:
            return start + last_lane(hits & -hits)
    return 0


@inlined
def offset(origin: Any, point: Any) -> tuple[float, float]:
    """Return the x and y of a point, as seen from the origin."""
    return point["x"] - origin["x"], point["y"] - origin["y"]


@inlined
def distance_between(first: Any, second: Any) -> float:
    return length(first["x"] - second["x"], first["y"] - second["y"])


@inlined
def edge_distance(state: Any, x: float, y: float) -> float:
    return min(x, state["width"] - x, y, state["height"] - y)


@inlined
def add_body(bodies: Any, x: float, y: float, vx: float, vy: float, room: float) -> None:
    """Append a moving circle of radius `room` to a list of bodies."""
    body = bodies["bodies"][bodies["count"]]
    body["x"], body["y"], body["vx"], body["vy"], body["room"] = x, y, vx, vy, room
    bodies["count"] += 1
