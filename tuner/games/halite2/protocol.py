"""Reads and writes the lines of the official text protocol: states and commands."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tuner.games.halite2.loop import clear_orders
from tuner.games.halite2.positions import PlanetRow, ShipRow
from tuner.games.halite2.state import (
    MAX_PLANETS,
    MAX_SHIPS,
    MAX_SPEED,
    NOBODY,
    RESOURCES_PER_RADIUS,
    Action,
    Status,
)

AT_REST = f"{0:.17f} {0:.17f}"
ANGLE_RANGE = 1 << 16  # The official engine reads an angle as an unsigned 16-bit number.
MAX_NUMBER = 1 << 31
NUMBER = r" *(-?[0-9]{1,18})(?![0-9])"
COMMAND = re.compile(rf" *(?:t{NUMBER}{NUMBER}{NUMBER}|d{NUMBER}{NUMBER}|u{NUMBER})")
MAX_QUOTED = 40


class ProtocolError(ValueError):
    """A line breaks the protocol."""


class Position(NamedTuple):
    """A parsed state line. `circles` holds each living planet's x, y and radius."""

    player_count: int
    ships: list[ShipRow]
    planets: list[PlanetRow]
    circles: list[tuple[float, float, float]]


def write_state(state: Any) -> str:
    """Return the state as the line that the official engine sends to bots."""
    ships = state["ships"][[*ShipRow._fields, "docked_in"]][: state["ship_count"]].tolist()
    fields = ["x", "y", "health", "radius", "spots", "production", "owner"]
    planets = state["planets"][fields][: state["planet_count"]].tolist()
    fleets: list[list[str]] = [[] for _ in range(state["player_count"])]
    attached: list[list[tuple[int, int]]] = [[] for _ in planets]
    for number, owner, x, y, health, status, planet, countdown, since in ships:
        fleets[owner].append(
            f"{number} {x:.17f} {y:.17f} {health} {AT_REST} {status} {planet} {countdown} 0"
        )
        if status != Status.UNDOCKED:
            attached[planet].append((since, -number))
    words: list[object] = ["", len(fleets)]
    for player, fleet in enumerate(fleets):
        words += [player, len(fleet), *fleet]
    words.append(sum(planet[2] > 0 for planet in planets))
    for number, (x, y, health, radius, spots, production, owner) in enumerate(planets):
        if health > 0:
            words += [number, f"{x:.17f} {y:.17f}", health, f"{radius:.17f}", spots, production]
            words += [int(RESOURCES_PER_RADIUS * radius), int(owner != NOBODY), max(owner, 0)]
            words += [len(attached[number]), *(-ship for _, ship in sorted(attached[number]))]
    return " ".join(map(str, words)) + "\n"


def read_state(line: str) -> Position:
    """Parse a state line. Raises ProtocolError if it is malformed."""
    words = iter(line.split())
    ships: list[ShipRow] = []
    player_count = _read_int(words)
    if player_count not in (2, 4):
        raise ProtocolError(f"it is for {player_count} players, not 2 or 4")
    for _ in range(player_count):
        owner = _read_int(words, player_count)
        for _ in range(_read_int(words, MAX_SHIPS + 1 - len(ships))):
            number, x, y, health = _read_entity(words)
            # The velocity is always zero, like the cooldown below.
            _read_float(words), _read_float(words)
            status, planet = _read_int(words, len(Status)), _read_int(words, MAX_PLANETS)
            countdown, _cooldown = _read_int(words), _read_int(words)
            planet = 0 if status == Status.UNDOCKED else planet
            ships.append(ShipRow(number, owner, x, y, health, status, planet, countdown))
    planets, circles = [], []
    for _ in range(_read_int(words, MAX_PLANETS + 1)):
        number, x, y, health = _read_entity(words, MAX_PLANETS)
        circles.append((x, y, _read_float(words)))
        _spots, production, _remaining, owned = (_read_int(words) for _ in range(4))
        owner, attached = _read_int(words, player_count), _read_int(words)
        for _ in range(attached):
            _read_int(words)
        planets.append(PlanetRow(number, health, owner if owned else NOBODY, attached, production))
    if next(words, None) is not None:
        raise ProtocolError("it goes on after the last planet")
    return Position(player_count, sorted(ships), planets, circles)


def _read_entity(words: Iterator[str], id_limit: int = MAX_NUMBER) -> tuple[int, float, float, int]:
    """Read the id, x, y and health with which both a ship and a planet begin."""
    return _read_int(words, id_limit), _read_float(words), _read_float(words), _read_int(words)


def _read_float(words: Iterator[str]) -> float:
    word = next(words, None)
    if word is None:
        raise ProtocolError("it ends too soon")
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not abs(number) < MAX_NUMBER:
        raise ProtocolError(f"{word[:MAX_QUOTED]!r} stands where a number should")
    return number


def _read_int(words: Iterator[str], limit: int = MAX_NUMBER) -> int:
    number = _read_float(words)
    if not (number.is_integer() and 0 <= number < limit):
        raise ProtocolError(f"{number:g} stands where a whole number below {limit} should")
    return int(number)


def write_commands(state: Any, seat: Any) -> str:
    """Return a seat's orders as the line that a bot sends to the official engine."""
    count = state["ship_count"]
    ships = state["ships"][["id", "owner"]][:count].tolist()
    commands = []
    for (ship, owner), order in zip(ships, seat["orders"][:count].tolist(), strict=True):
        action, speed, angle, planet, _ = order
        if owner != seat["player"]:
            continue
        if action == Action.THRUST:
            commands.append(f"t {ship} {speed} {angle}")
        elif action == Action.DOCK:
            commands.append(f"d {ship} {planet}")
        elif action == Action.UNDOCK:
            commands.append(f"u {ship}")
    return " ".join(commands) + "\n"


def read_commands(line: str, state: Any, seat: Any) -> None:
    """Parse a line into a seat's orders. Raises ProtocolError where the official engine ejects."""
    orders: dict[int, tuple[int, int, int, int, bool]] = {}
    line, start = line.rstrip(" "), 0
    while start < len(line):
        command = COMMAND.match(line, start)
        if command is None:
            rest = line[start:].lstrip()
            raise ProtocolError(f"sent {rest[:MAX_QUOTED]!r}, which is no command,")
        start = command.end()
        ship, *numbers = (int(number) for number in command.groups() if number is not None)
        if ship in orders:
            raise ProtocolError(f"sent two commands for ship {ship}")
        if len(numbers) == 2:
            if not 0 <= numbers[0] <= MAX_SPEED:
                raise ProtocolError(f"sent a thrust of {numbers[0]}, outside 0 to {MAX_SPEED},")
            orders[ship] = (Action.THRUST, numbers[0], numbers[1] % ANGLE_RANGE, 0, False)
        elif numbers:
            orders[ship] = (Action.DOCK, 0, 0, numbers[0], False)
        else:
            orders[ship] = (Action.UNDOCK, 0, 0, 0, False)
    clear_orders(state, seat)
    for place, ship in enumerate(state["ships"]["id"][: state["ship_count"]].tolist()):
        if ship in orders:
            seat["orders"][place] = orders[ship]
