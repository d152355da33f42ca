"""The functions with which a Halite II strategy reads the game and gives orders.

A strategy is a function `(view, values)`, compiled by Numba. Pass `view`, its handle on the
game, as the first argument of the functions here; what is inside it may change.

Ships are numbered from 0 to `ship_count(view) - 1` afresh in each turn, in order of their lasting
ids. Planets keep their numbers, dead or alive. A number out of range raises IndexError,
and a strategy that raises is ejected.
"""

from functools import partial
from typing import Any

from tuner.core.params import Choice, Tune
from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.packing import Numbers, unpack
from tuner.games.compiled.strategy import declare_strategy
from tuner.games.compiled.streams import uniform
from tuner.games.halite2.docking import in_docking_range
from tuner.games.halite2.geometry import bearing
from tuner.games.halite2.state import MAX_SPEED, MEMORY_SLOTS, NOBODY, Action, Fault, Status, View

__all__ = [
    "MAX_SPEED",
    "MEMORY_SLOTS",
    "NOBODY",
    "Choice",
    "Numbers",
    "Status",
    "Tune",
    "View",
    "bearing",
    "can_dock",
    "dock",
    "kernel",
    "map_size",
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
    "recall",
    "remember",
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
def turn(view: View) -> int:
    """Return the number of the turn being decided, from 1."""
    return view.state["turn"] + 1


@inlined
def map_size(view: View) -> tuple[int, int]:
    """Return the map's width and height."""
    return view.state["width"], view.state["height"]


@inlined
def player_count(view: View) -> int:
    """Return the number of players at the start of the game: 2 or 4."""
    return view.state["player_count"]


@inlined
def my_player(view: View) -> int:
    """Return your own player number, from 0."""
    return view.seat["player"]


@inlined
def ship_count(view: View) -> int:
    """Return the number of living ships, of all players together."""
    return view.state["ship_count"]


@inlined
def ship_id(view: View, ship: int) -> int:
    """Return the id of ship number `ship`. Unlike the number, it lasts from turn to turn."""
    return _ship(view, ship)["id"]


@inlined
def ship_owner(view: View, ship: int) -> int:
    """Return the player who owns ship number `ship`."""
    return _ship(view, ship)["owner"]


@inlined
def ship_position(view: View, ship: int) -> tuple[float, float]:
    """Return the x and y of the centre of ship number `ship`."""
    found = _ship(view, ship)
    return found["x"], found["y"]


@inlined
def ship_health(view: View, ship: int) -> int:
    """Return the health of ship number `ship`, from 1 to 255."""
    return _ship(view, ship)["health"]


@inlined
def ship_status(view: View, ship: int) -> int:
    """Return the `Status` of ship number `ship`: undocked, docking, docked or undocking."""
    return _ship(view, ship)["status"]


@inlined
def ship_planet(view: View, ship: int) -> int:
    """Return the planet that ship number `ship` is attached to, or NOBODY if it is undocked."""
    found = _ship(view, ship)
    return NOBODY if found["status"] == Status.UNDOCKED else found["planet"]


@inlined
def ship_countdown(view: View, ship: int) -> int:
    """Return the turns of docking or undocking that ship number `ship` has left."""
    return _ship(view, ship)["countdown"]


@inlined
def planet_count(view: View) -> int:
    """Return the number of planets, those that have exploded included."""
    return view.state["planet_count"]


@inlined
def planet_position(view: View, planet: int) -> tuple[float, float]:
    """Return the x and y of the centre of planet number `planet`."""
    found = _planet(view, planet)
    return found["x"], found["y"]


@inlined
def planet_radius(view: View, planet: int) -> float:
    """Return the radius of planet number `planet`."""
    return _planet(view, planet)["radius"]


@inlined
def planet_health(view: View, planet: int) -> int:
    """Return the health of planet number `planet`: 0 once it has exploded."""
    return _planet(view, planet)["health"]


@inlined
def planet_owner(view: View, planet: int) -> int:
    """Return the player who owns planet number `planet`, or NOBODY."""
    return _planet(view, planet)["owner"]


@inlined
def planet_spots(view: View, planet: int) -> int:
    """Return how many ships planet number `planet` has room for, taken spots included."""
    return _planet(view, planet)["spots"]


@inlined
def planet_attached(view: View, planet: int) -> int:
    """Return how many ships are docking, docked or undocking at planet number `planet`."""
    return _planet(view, planet)["attached"]


@inlined
def planet_production(view: View, planet: int) -> int:
    """Return what planet number `planet` has saved toward its next ship, which costs 72."""
    return _planet(view, planet)["production"]


@inlined
def can_dock(view: View, ship: int, planet: int) -> bool:
    """Return whether planet number `planet` is alive and in docking range of ship number `ship`.

    It may still be full, or an enemy's.
    """
    found, target = _ship(view, ship), _planet(view, planet)
    return target["health"] > 0 and in_docking_range(target, found["x"], found["y"])


@inlined
def thrust(view: View, ship: int, speed: int, angle: int) -> None:
    """Order ship number `ship` to move in this turn.

    `speed` is a whole number from 0 to 7. `angle` is in whole degrees, with 0 along +x and 90 along
    +y. Anything else ejects the player.

    As with `dock` and `undock`, a ship's last order counts, and orders for others' ships are
    ignored.
    """
    order = _order(view, ship)
    in_range = 0 <= speed <= MAX_SPEED and -LARGEST_ANGLE < angle < LARGEST_ANGLE
    if in_range and speed == int(speed) and angle == int(angle):
        order["action"] = Action.THRUST
        order["speed"], order["angle"] = int(speed), int(angle) % 360
    else:
        view.seat["fault"] = Fault.ILLEGAL_ORDER


@inlined
def dock(view: View, ship: int, planet: int) -> None:
    """Order ship number `ship` to dock at planet number `planet`. See `can_dock`."""
    _planet(view, planet)
    order = _order(view, ship)
    order["action"], order["planet"] = Action.DOCK, planet


@inlined
def undock(view: View, ship: int) -> None:
    """Order ship number `ship` to undock. Nothing happens unless it is fully docked."""
    _order(view, ship)["action"] = Action.UNDOCK


@inlined
def remember(view: View, slot: int, number: float) -> None:
    """Store `number` for later turns, in a `slot` from 0 to MEMORY_SLOTS - 1."""
    view.seat["memory"][_slot(slot)] = number


@inlined
def recall(view: View, slot: int) -> float:
    """Return the number last stored in `slot` by `remember`. Each slot starts a game at 0."""
    return view.seat["memory"][_slot(slot)]


@inlined
def random(view: View) -> float:
    """Return a random number in [0, 1), from the seat's own stream, which the seed decides."""
    return uniform(view.seat)


@inlined
def _ship(view: View, ship: int) -> Any:
    if not 0 <= ship < view.state["ship_count"]:
        raise IndexError("There is no ship with that number.")
    return view.state["ships"][ship]


@inlined
def _planet(view: View, planet: int) -> Any:
    if not 0 <= planet < view.state["planet_count"]:
        raise IndexError("There is no planet with that number.")
    return view.state["planets"][planet]


@inlined
def _order(view: View, ship: int) -> Any:
    _ship(view, ship)
    return view.seat["orders"][ship]


@inlined
def _slot(slot: int) -> int:
    if not 0 <= slot < MEMORY_SLOTS:
        raise IndexError("There is no memory slot with that number.")
    return slot
