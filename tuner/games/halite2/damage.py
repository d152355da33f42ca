"""Damage to ships and planets, with the wrecks and explosions that follow."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.geometry import length
from tuner.games.halite2.state import NOBODY, SHIP_HEALTH, SHIP_RADIUS, Status

MIN_BLAST_REACH = 4.0
RIM_DAMAGE = 0.5 * SHIP_HEALTH
SURFACE_DAMAGE = 5.0 * SHIP_HEALTH
FATAL = 1 << 40


@inlined
def detach(state: Any, ship: Any) -> None:
    """Take a ship off its planet, which has an owner only while it has a ship."""
    planet = state["planets"][ship["planet"]]
    ship["status"], ship["countdown"] = Status.UNDOCKED, 0
    planet["attached"] -= 1
    if planet["attached"] == 0:
        planet["owner"] = NOBODY


@kernel
def damage_ship(state: Any, ship: Any, damage: int, time: float) -> None:
    """Lower a ship's health. If it dies, free its docking spot and note its wreck.

    `time` is the share of the turn that has passed.
    """
    if ship["health"] == 0:
        return
    ship["health"] = max(0, ship["health"] - damage)
    if ship["health"] == 0:
        if ship["status"] != Status.UNDOCKED:
            detach(state, ship)
        wreck = state["wrecks"][state["wreck_count"]]
        wreck["x"], wreck["y"] = ship["x"] + time * ship["vx"], ship["y"] + time * ship["vy"]
        state["wreck_count"] += 1


@kernel
def damage_planet(state: Any, index: int, damage: int, time: float) -> None:
    """Lower a planet's health. If it dies it explodes, which may set off others."""
    planets = state["planets"]
    if planets[index]["health"] > damage:
        planets[index]["health"] -= damage
        return
    exploding = 1 << index if planets[index]["health"] > 0 else 0  # A bit for each planet.
    planets[index]["health"] = 0
    while exploding:
        for source in range(state["planet_count"]):
            if exploding >> source & 1:
                exploding = exploding ^ (1 << source) | _explode(state, source, time)


@inlined
def _explode(state: Any, source: int, time: float) -> int:
    """Deal a planet's blast to all around it. Returns a bit for each planet that it destroys."""
    planet = state["planets"][source]
    for index in range(state["ship_count"]):
        ship = state["ships"][index]
        if ship["status"] != Status.UNDOCKED and ship["planet"] == source:
            detach(state, ship)
        # The official engine takes ships where they stood at the start of the turn.
        damage_ship(state, ship, _blast_damage(planet, ship["x"], ship["y"], SHIP_RADIUS), time)
    destroyed = 0
    for index in range(state["planet_count"]):
        other = state["planets"][index]
        if other["health"] > 0:
            damage = _blast_damage(planet, other["x"], other["y"], other["radius"])
            other["health"] = max(0, other["health"] - damage)
            if other["health"] == 0:
                destroyed |= 1 << index
    return destroyed


@inlined
def _blast_damage(planet: Any, x: float, y: float, radius: float) -> int:
    """Return the damage that a planet's explosion does to a body of that centre and radius."""
    reach = max(planet["radius"], MIN_BLAST_REACH)
    gap = length(x - planet["x"], y - planet["y"]) - planet["radius"] - radius
    if gap < 0:
        return FATAL
    if gap > reach:
        return 0
    return int(RIM_DAMAGE + (SURFACE_DAMAGE - RIM_DAMAGE) * (1 - gap / reach))
