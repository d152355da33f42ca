"""Rush defence: puts off docking, or undocks, while an enemy's starting fleet is near."""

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
from tuner.games.halite2.strategies.psyho.workspace import US, distance_between

NONE_BUSY = DOCK_TURNS + 1


@kernel
def defend_against_rush(state: Any, seat: Any, workspace: Any) -> None:
    """Decide whether ships may colonise and dock, and give the orders to undock."""
    params, ours = workspace["params"], workspace["sides"][US]["all"]
    workspace["may_dock"] = True
    if params["rush_defence"] and workspace["turn"] <= params["rush_turns"]:
        undocked = 0
        for place in range(ours["count"]):
            undocked += workspace["units"][ours["members"][place]]["status"] == Status.UNDOCKED
        none_docked = undocked == ours["count"] == SHIPS_PER_PLAYER
        opening = none_docked and workspace["turn"] < params["rush_turns"]
        for opponent in range(state["player_count"]):
            if opponent != workspace["player"] and state["players"][opponent]["ships"] > 0:
                countdown = _least_countdown(state, workspace, opponent)
                if opening:
                    _put_off_docking(state, workspace, opponent, countdown)
                if countdown == NONE_BUSY:
                    _undock(state, seat, workspace, opponent)
    workspace["may_colonise"] = workspace["turn"] >= workspace["ban_ends"]


@inlined
def _least_countdown(state: Any, workspace: Any, opponent: int) -> int:
    """Return the least docking countdown among an opponent's attached ships, or NONE_BUSY."""
    countdown = NONE_BUSY
    for number in range(state["ship_count"]):
        if workspace["units"][number]["owner"] == opponent and workspace["units"][number]["busy"]:
            countdown = min(countdown, state["ships"][number]["countdown"])
    return countdown


@kernel
def _distance_range(state: Any, ship: Any, player: int) -> tuple[float, float]:
    """Return the distances from a ship to the nearest and the farthest of a player's."""
    least, greatest = math.inf, 0.0
    for number in range(state["ship_count"]):
        if state["ships"][number]["owner"] == player:
            distance = distance_between(ship, state["ships"][number])
            least, greatest = min(least, distance), max(greatest, distance)
    return least, greatest


@inlined
def _put_off_docking(state: Any, workspace: Any, opponent: int, countdown: int) -> None:
    """Ban colonising for some turns, or docking for this one, if the opponent is near enough."""
    params = workspace["params"]
    first, last = math.inf, 0.0  # How near their nearest and farthest ships are to all of ours.
    for number in range(state["ship_count"]):
        if state["ships"][number]["owner"] == opponent:
            distance = _distance_range(state, state["ships"][number], workspace["player"])[1]
            first, last = min(first, distance), max(last, distance)
    radius = params["ban_radius"] + params["ban_radius_per_turn"] * countdown
    if workspace["ban_ends"] == 0 and last < radius + params["ban_radius_2p"] * workspace["duel"]:
        workspace["ban_ends"] = workspace["turn"] + int(params["ban_turns"])
    whole_fleet = state["players"][opponent]["ships"] == SHIPS_PER_PLAYER
    if whole_fleet and countdown == NONE_BUSY and first < params["wait_radius"]:
        workspace["may_dock"] = False


@inlined
def _undock(state: Any, seat: Any, workspace: Any, opponent: int) -> None:
    """Order our producing ships to undock if the opponent's whole fleet is closing in."""
    params = workspace["params"]
    for number in range(state["ship_count"]):
        ship = state["ships"][number]
        if ship["owner"] == workspace["player"] and _produces(ship):
            first, last = _distance_range(state, ship, opponent)
            rushed = first < params["undock_nearest"] and last < params["undock_farthest"]
            if rushed and not _spawn_needs_all(state, seat, ship["planet"]):
                seat["orders"][number]["action"] = Action.UNDOCK


@inlined
def _produces(ship: Any) -> bool:
    """Return whether a ship adds to its planet's production in the coming turn."""
    arriving = ship["status"] == Status.DOCKING and ship["countdown"] == 1
    return ship["status"] == Status.DOCKED or arriving


@inlined
def _spawn_needs_all(state: Any, seat: Any, planet: int) -> bool:
    """Return whether the planet spawns in this turn only if no more of its ships undock."""
    production = state["planets"][planet]["production"]
    for number in range(state["ship_count"]):
        ship = state["ships"][number]
        if _produces(ship) and ship["planet"] == planet:
            production += PRODUCTIVITY * (seat["orders"][number]["action"] != Action.UNDOCK)
    return SHIP_PRICE <= production < SHIP_PRICE + PRODUCTIVITY
