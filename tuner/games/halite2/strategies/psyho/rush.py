"""Rush defence: no special way of fighting, only rules on when not to be docked."""

import math
from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.state import (
    DOCK_TURNS,
    PRODUCTIVITY,
    SHIP_PRICE,
    SHIPS_PER_PLAYER,
    Action,
    Status,
)
from tuner.games.halite2.strategies.psyho.mind import US, apart

NONE_BUSY = DOCK_TURNS + 1


@kernel
def defend_against_rush(state: Any, me: Any, mind: Any) -> None:
    """Decides whether ships may colonise and dock, and gives the orders to undock."""
    params, ours = mind["params"], mind["sides"][US]["all"]
    mind["may_dock"] = True
    if params["rush_defence"] and mind["turn"] <= params["rush_turns"]:
        undocked = 0
        for place in range(ours["count"]):
            undocked += mind["units"][ours["members"][place]]["status"] == Status.UNDOCKED
        opening = (
            undocked == ours["count"] == SHIPS_PER_PLAYER and mind["turn"] < params["rush_turns"]
        )
        for opponent in range(state["player_count"]):
            if opponent != mind["player"] and state["players"][opponent]["ships"] > 0:
                countdown = _least_countdown(state, mind, opponent)
                if opening:
                    _put_off_docking(state, mind, opponent, countdown)
                if countdown == NONE_BUSY:
                    _undock(state, me, mind, opponent)
    mind["may_colonise"] = mind["turn"] >= mind["ban_ends"]


@inlined
def _least_countdown(state: Any, mind: Any, opponent: int) -> int:
    countdown = NONE_BUSY
    for number in range(state["ship_count"]):
        if mind["units"][number]["owner"] == opponent and mind["units"][number]["busy"]:
            countdown = min(countdown, state["ships"][number]["countdown"])
    return countdown


@kernel
def _span(state: Any, ship: Any, player: int) -> tuple[float, float]:
    """The distances from a ship to the nearest and the farthest of a player's."""
    least, greatest = math.inf, 0.0
    for number in range(state["ship_count"]):
        if state["ships"][number]["owner"] == player:
            distance = apart(ship, state["ships"][number])
            least, greatest = min(least, distance), max(greatest, distance)
    return least, greatest


@inlined
def _put_off_docking(state: Any, mind: Any, opponent: int, countdown: int) -> None:
    params = mind["params"]
    first, last = math.inf, 0.0  # How near their nearest and farthest ships are to all of ours.
    for number in range(state["ship_count"]):
        if state["ships"][number]["owner"] == opponent:
            distance = _span(state, state["ships"][number], mind["player"])[1]
            first, last = min(first, distance), max(last, distance)
    radius = params["ban_radius"] + params["ban_radius_per_turn"] * countdown
    if mind["ban_ends"] == 0 and last < radius + params["ban_radius_2p"] * mind["duel"]:
        mind["ban_ends"] = mind["turn"] + int(params["ban_turns"])
    whole_fleet = state["players"][opponent]["ships"] == SHIPS_PER_PLAYER
    if whole_fleet and countdown == NONE_BUSY and first < params["wait_radius"]:
        mind["may_dock"] = False


@inlined
def _undock(state: Any, me: Any, mind: Any, opponent: int) -> None:
    params = mind["params"]
    for number in range(state["ship_count"]):
        ship = state["ships"][number]
        if ship["owner"] == mind["player"] and _produces(ship):
            first, last = _span(state, ship, opponent)
            rushed = first < params["undock_nearest"] and last < params["undock_farthest"]
            if rushed and not _spawn_needs_all(state, me, ship["planet"]):
                me["orders"][number]["action"] = Action.UNDOCK


@inlined
def _produces(ship: Any) -> bool:
    arriving = ship["status"] == Status.DOCKING and ship["countdown"] == 1
    return ship["status"] == Status.DOCKED or arriving


@inlined
def _spawn_needs_all(state: Any, me: Any, planet: int) -> bool:
    """Whether the planet spawns in this turn only if no more of its ships undock."""
    production = state["planets"][planet]["production"]
    for number in range(state["ship_count"]):
        ship = state["ships"][number]
        if _produces(ship) and ship["planet"] == planet:
            production += PRODUCTIVITY * (me["orders"][number]["action"] != Action.UNDOCK)
    return SHIP_PRICE <= production < SHIP_PRICE + PRODUCTIVITY
