"""The constants of the official engine, and the records that hold one game."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from tuner.games.compiled.streams import RANDOM_FIELD

SHIPS_PER_PLAYER = 3
MAX_TURNS = 300
MAX_SPEED = 7
SHIP_RADIUS = 0.5
SHIP_HEALTH = 255
WEAPON_RANGE = 6.0  # Between centres.
WEAPON_DAMAGE = 64
DOCK_RADIUS = 4.0  # From hull to surface.
DOCK_TURNS = 5
PRODUCTIVITY = 6  # For each docked ship and turn.
SHIP_PRICE = 72
RESOURCES_PER_RADIUS = 144
SPAWN_RADIUS = 2

MAX_PLAYERS = 4
MAX_PLANETS = 32  # The generator makes 26 at most.
# The largest map has at most 4 * 3 + 22 * 6 docking spots, so it spawns 12 ships a turn at most.
MAX_SHIPS = 3712
MAX_SPAWN_OFFSETS = (2 * SPAWN_RADIUS + 1) ** 2
GRID_SIDE = 32
MEMORY_SLOTS = 1 << 18
NOBODY = -1


class Status(IntEnum):
    """Whether a ship is attached to a planet. Only an undocked ship moves and fires."""

    UNDOCKED = 0
    DOCKING = 1
    DOCKED = 2
    UNDOCKING = 3


class Action(IntEnum):
    """The kind of order that a ship has for a turn."""

    NONE = 0
    THRUST = 1
    DOCK = 2
    UNDOCK = 3


class Fault(IntEnum):
    """Why a seat is ejected."""

    NONE = 0
    ILLEGAL_ORDER = 1
    CRASH = 2


def record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """Return a structured type with these fields, aligned for compiled code."""
    return np.dtype(list(fields), align=True)


def int_fields(names: str) -> list[tuple[str, str]]:
    """Return an int64 field for each of the space-separated names."""
    return [(name, "i8") for name in names.split()]


def float_fields(names: str) -> list[tuple[str, str]]:
    """Return a float64 field for each of the space-separated names."""
    return [(name, "f8") for name in names.split()]


def bool_fields(names: str) -> list[tuple[str, str]]:
    """Return a boolean field for each of the space-separated names."""
    return [(name, "?") for name in names.split()]


POINT = record(*float_fields("x y"))

SHIP = record(
    *float_fields("x y"),
    *int_fields("id owner health status"),  # A health of 0 marks a ship that died in this turn.
    *int_fields("planet countdown docked_in"),  # They mean nothing while it is undocked.
    # The rest holds only within a turn.
    *float_fields("vx vy incoming"),  # `incoming` sums the shares of one volley.
    *int_fields("targets contends next_in_cell"),
    *bool_fields("fired"),
)

PLANET = record(
    *float_fields("x y radius"),
    *int_fields("health spots owner attached docked production"),  # A dead planet has no health.
    *int_fields("spawn_offset_count"),
    ("spawn_offsets", POINT, (MAX_SPAWN_OFFSETS,)),  # Where ships appear, the best point first.
    *bool_fields("just_claimed frozen"),  # They hold only within a turn.
)

PLAYER = record(*int_fields("ships spawned damage_dealt out_in_turn tie_break"))

SHOT = record(*float_fields("x y target_x target_y"), *int_fields("owner"))

STATE = record(
    *int_fields("width height player_count turn turn_limit"),  # `turn` counts the turns played.
    *int_fields("ship_count planet_count next_id"),
    RANDOM_FIELD,
    *bool_fields("over"),
    ("players", PLAYER, (MAX_PLAYERS,)),
    ("planets", PLANET, (MAX_PLANETS,)),  # By id.
    ("ships", SHIP, (MAX_SHIPS,)),  # The living, in increasing id.
    # What the last turn looked like, for replays: one shot a ship, and where ships died.
    *int_fields("shot_count wreck_count"),
    ("shots", SHOT, (MAX_SHIPS,)),
    ("wrecks", POINT, (MAX_SHIPS,)),
    # The rules' scratch space.
    ("cells", "i8", (GRID_SIDE, GRID_SIDE)),
    ("dockers", "i8", (MAX_SHIPS,)),
)

# An `early` dock order is handled before its player's others. The official engine leaves that
# order to a hash table, so a check against its replays has to be told.
ORDER = record(*int_fields("action speed angle planet"), *bool_fields("early"))

SEAT = record(
    *int_fields("player fault"),
    *int_fields("answered"),  # The last turn, from 1, for which its orders are in.
    RANDOM_FIELD,
    *bool_fields("deciding"),  # Still set after its strategy has raised.
    ("orders", ORDER, (MAX_SHIPS,)),  # By the ship's place in the state.
    ("memory", "f8", (MEMORY_SLOTS,)),
)


class View(NamedTuple):
    """What a strategy is handed: the game's STATE record and its own SEAT record."""

    state: Any
    seat: Any
