"""Docking, and the fight that follows when rivals dock at one planet in one turn."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.damage import damage_ship, detach
from tuner.games.halite2.geometry import length
from tuner.games.halite2.state import (
    DOCK_RADIUS,
    DOCK_TURNS,
    NOBODY,
    SHIP_RADIUS,
    WEAPON_DAMAGE,
    Status,
)


@inlined
def in_docking_range(planet: Any, x: float, y: float) -> bool:
    return length(x - planet["x"], y - planet["y"]) <= planet["radius"] + DOCK_RADIUS + SHIP_RADIUS


@kernel
def dock_ships(state: Any, seats: Any, count: int) -> None:
    """Handle the first `count` of the state's dockers: by player, and then in decreasing id."""
    for index in range(state["planet_count"]):
        state["planets"][index]["just_claimed"] = state["planets"][index]["frozen"] = False
    for player in range(state["player_count"]):
        for early in (True, False):
            for place in range(count - 1, -1, -1):
                index = state["dockers"][place]
                ship, order = state["ships"][index], seats[player]["orders"][index]
                if ship["owner"] == player and order["early"] == early:
                    _dock(state, ship, order["planet"], count)
    _fight_over_planets(state, count)


@inlined
def _dock(state: Any, ship: Any, target: int, count: int) -> None:
    """Try one dock order: the ship starts to dock, contends for the planet, or does nothing."""
    if not 0 <= target < state["planet_count"]:
        return
    planet = state["planets"][target]
    if planet["health"] == 0 or not in_docking_range(planet, ship["x"], ship["y"]):
        return
    if planet["owner"] == NOBODY and not planet["frozen"]:
        planet["owner"], planet["production"], planet["just_claimed"] = ship["owner"], 0, True
    if planet["owner"] == ship["owner"] and planet["attached"] < planet["spots"]:
        ship["status"], ship["countdown"] = Status.DOCKING, DOCK_TURNS
        ship["planet"], ship["docked_in"] = target, state["turn"]
        planet["attached"] += 1
    elif planet["frozen"] or planet["owner"] == ship["owner"]:
        ship["contends"] = target
    elif planet["just_claimed"]:
        planet["frozen"], ship["contends"] = True, target
        for place in range(count):
            rival = state["ships"][state["dockers"][place]]
            if rival["status"] == Status.DOCKING and rival["planet"] == target:
                detach(state, rival)
                rival["contends"] = target


@inlined
def _fight_over_planets(state: Any, count: int) -> None:
    """Share each contender's shot among its rivals for the planet, at any distance."""
    ships, dockers = state["ships"], state["dockers"]
    for place in range(count):
        shooter = ships[dockers[place]]
        rivals = 0
        for other in range(count):
            rivals += _are_rivals(shooter, ships[dockers[other]])
        for other in range(count):
            if _are_rivals(shooter, ships[dockers[other]]):
                ships[dockers[other]]["incoming"] += WEAPON_DAMAGE / rivals
                shooter["fired"] = True
    for place in range(count):
        victim = ships[dockers[place]]
        damage_ship(state, victim, int(victim["incoming"]), 0.0)
        victim["incoming"] = 0.0


@inlined
def _are_rivals(ship: Any, other: Any) -> bool:
    """Return whether two ships of different players contend for the same planet."""
    return NOBODY != ship["contends"] == other["contends"] and ship["owner"] != other["owner"]
