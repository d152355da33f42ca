"""Copies ships and planets between a state and plain rows, for replays and the protocol."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tuner.games.halite2.production import add_planet
from tuner.games.halite2.state import NOBODY, Status


class ShipRow(NamedTuple):
    """One ship, as a replay or a state line gives it."""

    id: int
    owner: int
    x: float
    y: float
    health: int
    status: int
    planet: int
    countdown: int


class PlanetRow(NamedTuple):
    """The parts of one planet that change during a game."""

    id: int
    health: int
    owner: int
    attached: int
    production: int


def place_planets(state: Any, circles: Iterable[tuple[float, float, float]]) -> None:
    """Replace the map by new planets, each given as x, y and radius."""
    state["planet_count"] = 0
    for x, y, radius in circles:
        add_planet(state, x, y, radius)


def set_position(state: Any, ships: Sequence[ShipRow], planets: Iterable[PlanetRow]) -> None:
    """Replace the state's ships, given in increasing id, and its living planets.

    The caller has checked their ids.
    """
    state["ship_count"] = len(ships)
    state["ships"][list(ShipRow._fields)][: len(ships)] = [tuple(ship) for ship in ships]
    for player in range(state["player_count"]):
        state["players"][player]["ships"] = sum(ship.owner == player for ship in ships)
    changing = state["planets"][list(PlanetRow._fields[1:])]
    changing[:] = (0, NOBODY, 0, 0)
    for planet in planets:
        changing[planet.id] = planet[1:]


def ships_of(state: Any) -> list[ShipRow]:
    """Return the living ships, in increasing id."""
    rows = state["ships"][list(ShipRow._fields)][: state["ship_count"]].tolist()
    return [
        ship._replace(planet=0) if ship.status == Status.UNDOCKED else ship
        for ship in map(ShipRow._make, rows)
    ]


def planets_of(state: Any) -> list[PlanetRow]:
    """Return the living planets, in increasing id."""
    rows = state["planets"][list(PlanetRow._fields[1:])][: state["planet_count"]].tolist()
    planets = [PlanetRow(number, *row) for number, row in enumerate(rows)]
    return [planet for planet in planets if planet.health > 0]


def circles_of(state: Any) -> list[tuple[float, float, float]]:
    """Return each planet's x, y and radius, the dead included."""
    return list(state["planets"][["x", "y", "radius"]][: state["planet_count"]].tolist())
