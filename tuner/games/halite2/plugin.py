"""What a Halite II strategy is written with.

A strategy is a function `(state, me, values)`, compiled by Numba. It reads `state` and gives orders
through `me`. Ships are numbered from 0 to `ship_count(state) - 1` afresh in each turn, in order of
their lasting ids. Planets keep their numbers, dead or alive. A number out of range raises
IndexError, and a strategy that raises is ejected.
"""

from functools import partial
from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.packing import unpack
from tuner.games.compiled.strategy import declare_strategy
from tuner.games.compiled.streams import uniform
from tuner.games.halite2.docking import in_docking_range
from tuner.games.halite2.geometry import bearing
from tuner.games.halite2.state import MAX_SPEED, NOBODY, Action, Fault, Status

__all__ = [
    "MAX_SPEED",
    "NOBODY",
    "Status",
    "bearing",
    "can_dock",
    "dock",
    "kernel",
    "map_size",
    "memory",
    "my_player",
    "planet_attached",
    "planet_count",
    "planet_health",
    "planet_owner",
    "planet_position",
    "planet_production",
    "planet_radius",
    "planet_spots",
    "player_count",
    "random",
    "ship_count",
    "ship_countdown",
    "ship_health",
    "ship_id",
    "ship_owner",
    "ship_planet",
    "ship_position",
    "ship_status",
    "strategy",
    "thrust",
    "turn",
    "undock",
    "unpack",
]

LARGEST_ANGLE = 2**31

strategy = partial(declare_strategy, "halite2")


@inlined
def turn(state: Any) -> int:
    """The turn being decided, from 1."""
    return state["turn"] + 1


@inlined
def map_size(state: Any) -> tuple[int, int]:
    return state["width"], state["height"]


@inlined
def player_count(state: Any) -> int:
    """At the start of the game."""
    return state["player_count"]


@inlined
def my_player(me: Any) -> int:
    return me["player"]


@inlined
def ship_count(state: Any) -> int:
    """The living ships of all players."""
    return state["ship_count"]


@inlined
def ship_id(state: Any, ship: int) -> int:
    return _ship(state, ship)["id"]


@inlined
def ship_owner(state: Any, ship: int) -> int:
    return _ship(state, ship)["owner"]


@inlined
def ship_position(state: Any, ship: int) -> tuple[float, float]:
    found = _ship(state, ship)
    return found["x"], found["y"]


@inlined
def ship_health(state: Any, ship: int) -> int:
    return _ship(state, ship)["health"]


@inlined
def ship_status(state: Any, ship: int) -> int:
    """A `Status`."""
    return _ship(state, ship)["status"]


@inlined
def ship_planet(state: Any, ship: int) -> int:
    """The planet that it is attached to, or NOBODY."""
    found = _ship(state, ship)
    return NOBODY if found["status"] == Status.UNDOCKED else found["planet"]


@inlined
def ship_countdown(state: Any, ship: int) -> int:
    """The turns of docking or undocking that are left."""
    return _ship(state, ship)["countdown"]


@inlined
def planet_count(state: Any) -> int:
    """The dead included."""
    return state["planet_count"]


@inlined
def planet_position(state: Any, planet: int) -> tuple[float, float]:
    found = _planet(state, planet)
    return found["x"], found["y"]


@inlined
def planet_radius(state: Any, planet: int) -> float:
    return _planet(state, planet)["radius"]


@inlined
def planet_health(state: Any, planet: int) -> int:
    """0 once it has exploded."""
    return _planet(state, planet)["health"]


@inlined
def planet_owner(state: Any, planet: int) -> int:
    """A player, or NOBODY."""
    return _planet(state, planet)["owner"]


@inlined
def planet_spots(state: Any, planet: int) -> int:
    return _planet(state, planet)["spots"]


@inlined
def planet_attached(state: Any, planet: int) -> int:
    """The spots that are taken, by ships that are docking, docked or undocking."""
    return _planet(state, planet)["attached"]


@inlined
def planet_production(state: Any, planet: int) -> int:
    """What it has saved toward its next ship, which costs 72."""
    return _planet(state, planet)["production"]


@inlined
def can_dock(state: Any, ship: int, planet: int) -> bool:
    """Whether the planet is alive and in docking range. It may still be full, or an enemy's."""
    found, target = _ship(state, ship), _planet(state, planet)
    return target["health"] > 0 and in_docking_range(target, found["x"], found["y"])


@inlined
def thrust(me: Any, ship: int, speed: int, angle: int) -> None:
    """A whole speed from 0 to 7 and a whole angle in degrees: anything else ejects the player.

    Here and below, a ship's last order counts, and orders for others' ships are ignored.
    """
    order = _order(me, ship)
    in_range = 0 <= speed <= MAX_SPEED and -LARGEST_ANGLE < angle < LARGEST_ANGLE
    if in_range and speed == int(speed) and angle == int(angle):
        order["action"], order["speed"], order["angle"] = (
            Action.THRUST,
            int(speed),
            int(angle) % 360,
        )
    else:
        me["fault"] = Fault.ILLEGAL_ORDER


@inlined
def dock(me: Any, ship: int, planet: int) -> None:
    order = _order(me, ship)
    order["action"], order["planet"] = Action.DOCK, planet


@inlined
def undock(me: Any, ship: int) -> None:
    _order(me, ship)["action"] = Action.UNDOCK


@inlined
def memory(me: Any) -> Any:
    """262,144 floats of the seat's own, which start at zero and last for the game."""
    return me["memory"]


@inlined
def random(me: Any) -> float:
    """The next number in [0, 1) of the seat's own stream."""
    return uniform(me)


@inlined
def _ship(state: Any, ship: int) -> Any:
    if not 0 <= ship < state["ship_count"]:
        raise IndexError("There is no ship with that number.")
    return state["ships"][ship]


@inlined
def _planet(state: Any, planet: int) -> Any:
    if not 0 <= planet < state["planet_count"]:
        raise IndexError("There is no planet with that number.")
    return state["planets"][planet]


@inlined
def _order(me: Any, ship: int) -> Any:
    if not 0 <= ship < me["ship_count"]:
        raise IndexError("There is no ship with that number.")
    return me["orders"][ship]
