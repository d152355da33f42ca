"""What Psyho's bot works out in a turn, laid over its seat's memory, and scans over it."""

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
    flags,
    reals,
    record,
    wholes,
)
from tuner.games.halite2.strategies.psyho.params import LONGEST_FORECAST, PARAMS

ROOM = MAX_SHIPS + MAX_PLANETS + LANES
MAX_FORECASTS = MAX_PLANETS * LONGEST_FORECAST
LONG = ROOM + MAX_FORECASTS
CORNERS = 4
US, THEM = 0, 1
FAR_AWAY = 1e9


class Task(IntEnum):
    NONE = 0
    COLONISE = 1
    ATTACK = 2
    HIDE = 3


def singles(names: str) -> list[tuple[str, str]]:
    return [(name, "f4") for name in names.split()]


def columns(names: str, size: int = ROOM) -> list[tuple[str, str, tuple[int]]]:
    return [(name, "f4", (size,)) for name in names.split()]


# Points in columns, for scans. A member is a ship's number; the last vector is padded.
GROUP = record(*wholes("count"), *columns("x y"), ("members", "i2", (ROOM,)))
FOUND = record(*wholes("count"), ("members", "i2", (ROOM,)))
SIDE = record(("all", GROUP), ("free", GROUP), ("busy", GROUP))

UNIT = record(  # One for each ship, ours or not.
    *reals("x y vx vy"),  # The velocity is its present plan.
    *reals("nearest incoming"),
    *reals("goal_x goal_y top_speed ring"),
    *wholes("number owner health status"),
    *wholes("task target speed angle"),
    *wholes("cap places"),  # How many of our ships may attack this enemy, and how many more.
    *wholes("safety"),
    *wholes("review_until"),
    *singles("planet_cost other_cost"),  # Its best remaining orders; a cost is minus a value.
    ("best_planet", "i2"),
    ("best_other", "i2"),
    *flags("busy lone predicted has_safety"),
    *flags("docks dodges may_retreat retreats settled stale grouped"),
)

WORLD = record(  # One for each planet.
    *reals("worth next_spawn"),
    *wholes("claimed"),  # Our ships that are attached to it or sent to it.
    ("joining", "i8", (DOCK_TURNS,)),  # The ships that begin to produce in each coming turn.
    *flags("open"),
)
SPAWN = record(*reals("x y"), *wholes("turns"), *flags("ours"))

# Bodies are placed relative to the ship that is searching.
BODY = record(*singles("x y vx vy room"))
BODIES = record(*wholes("count"), ("bodies", BODY, (ROOM,)))
SEARCH = record(
    *singles("ring left right top bottom margin home home_sign gap_wanted"),
    *wholes("top_speed bearing"),
    *flags("avoid cluster has_bait"),
    ("target", BODY),  # Its room is its distance.
    ("bait", BODY),
    *[
        (name, BODIES)
        for name in ("obstacles", "planets", "threats", "spawns", "shelters", "prey", "mates")
    ],
    # The best move so far, and the least cost of any that was refused for an obstacle.
    *wholes("speed angle place"),
    *singles("cost hindrance"),
    *columns("arcs slices moves", LANES * LANES),
)

MIND = record(
    # All that lasts from turn to turn.
    *wholes("ban_ends"),
    *flags("starts_left has_docked"),
    ("params", PARAMS),
    *wholes("player turn docked_now queue_length spawn_count imminent_count"),
    *flags("duel may_colonise may_dock may_hide"),
    ("corner_taken", "u1", (CORNERS,)),
    ("sides", SIDE, (2,)),
    ("units", UNIT, (MAX_SHIPS,)),
    ("worlds", WORLD, (MAX_PLANETS,)),
    ("spawns", SPAWN, (MAX_FORECASTS,)),  # The imminent ones first.
    *columns("enemy_cost enemy_reach"),  # By place in the group of all enemies.
    *columns("order_cost", LONG),  # By place in the group of our free ships.
    *columns("scratch weights", LONG),
    ("queue", "i2", (ROOM,)),  # Our ships, in the order in which they got their orders.
    *[(name, FOUND) for name in ("found", "enemies", "band")],
    ("expected", BODIES),
    ("plans", "i2", (2, ROOM, 2)),  # A band's speeds and angles: before baiting, and at best.
    ("search", SEARCH),
)
MIND_SIZE = MIND.itemsize // 8
assert MIND_SIZE <= MEMORY_SLOTS


@inlined
def mind_of(me: Any) -> Any:
    return me["memory"][:MIND_SIZE].view(MIND)[0]


@inlined
def join(group: Any, member: int, x: float, y: float) -> None:
    place = group["count"]
    if place % LANES == 0:
        store(group["x"], place, spread(FAR_AWAY))
        store(group["y"], place, spread(FAR_AWAY))
    group["x"][place], group["y"][place], group["members"][place] = x, y, member
    group["count"] += 1


@inlined
def squared_distances(group: Any, start: int, x: float, y: float) -> Any:
    dx, dy = load(group["x"], start) - x, load(group["y"], start) - y
    return dx * dx + dy * dy


@kernel
def within(group: Any, x: float, y: float, radius: float, found: Any) -> Any:
    """The members that are nearer than the radius, in order. They are kept in `found`."""
    count = 0
    for start in range(0, group["count"], LANES):
        near = bits(squared_distances(group, start, x, y) < radius * radius)
        while near:
            found["members"][count] = group["members"][start + last_lane(near & -near)]
            count += 1
            near &= near - 1
    found["count"] = count
    return found["members"][:count]


@inlined
def lowest(column: Any, count: int) -> int:
    """The place of the first minimum. Pad the column with infinities, and spare one more vector."""
    lows = spread(math.inf)
    for start in range(0, count, LANES):
        lows = least(load(column, start), lows)
    spare = len(column) - LANES
    store(column, spare, lows)
    low = column[spare]
    for lane in range(1, LANES):
        low = min(low, column[spare + lane])
    for start in range(0, count, LANES):
        hits = bits(load(column, start) <= low)
        if hits:
            return start + last_lane(hits & -hits)
    return 0


@inlined
def apart(first: Any, second: Any) -> float:
    return length(first["x"] - second["x"], first["y"] - second["y"])


@inlined
def edge_distance(state: Any, x: float, y: float) -> float:
    return min(x, state["width"] - x, y, state["height"] - y)


@inlined
def add_body(bodies: Any, x: float, y: float, vx: float, vy: float, room: float) -> None:
    body = bodies["bodies"][bodies["count"]]
    body["x"], body["y"], body["vx"], body["vy"], body["room"] = x, y, vx, vy, room
    bodies["count"] += 1
