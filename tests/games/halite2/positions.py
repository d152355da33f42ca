"""Positions built by hand, and orders written as the protocol has them."""

from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.positions import (
    PlanetRow,
    ShipRow,
    place_planets,
    planets_of,
    set_position,
    ships_of,
)
from tuner.games.halite2.protocol import read_commands, write_commands
from tuner.games.halite2.rules import step
from tuner.games.halite2.state import NOBODY, Status

HOME = (60.0, 80.0, 6.0)  # Two spots.
SPARE = (200.0, 20.0, 4.0)  # Stays free, so that nobody wins by holding every planet.


def ship(owner, x, y, health=255, status=Status.UNDOCKED, planet=0, countdown=0):
    return ShipRow(0, owner, x, y, health, status, planet, countdown)


def docked(owner, x, y, planet=0, health=255):
    return ship(owner, x, y, health, Status.DOCKED, planet)


class Position:
    """A 240 by 160 map. Ships get their ids in the order given."""

    def __init__(self, *ships, planets=(HOME, SPARE), players=2, turn=0, production=0):
        self.simulator = Simulator()
        self.simulator.new_game(1, players, size=(240, 160))
        self.state = self.simulator.state
        place_planets(self.state, planets)
        rows = []
        for number, (_, _, radius) in enumerate(planets):
            owners = [s.owner for s in ships if s.status != Status.UNDOCKED and s.planet == number]
            owner = owners[0] if owners else NOBODY
            rows.append(PlanetRow(number, int(255 * radius), owner, len(owners), production))
        set_position(self.state, [s._replace(id=n) for n, s in enumerate(ships)], rows)
        self.state["next_id"], self.state["turn"] = len(ships), turn
        self.simulator.seat_players([None] * players)

    def play(self, *lines, turns=1):
        """One line for each seat, in the first of the turns."""
        for turn in range(turns):
            for seat in range(self.state["player_count"]):
                line = lines[seat] if seat < len(lines) and turn == 0 else ""
                read_commands(line, self.state, self.simulator.seats[seat])
            step(self.state, self.simulator.seats)
        return self

    def ask(self, player):
        """What the player would do in seat 0: each ship's command, as a letter and numbers."""
        self.simulator.seat_players([player] + [None] * (self.state["player_count"] - 1))
        self.simulator.decide(0)
        commands = {}
        words = write_commands(self.state, self.simulator.seats[0]).split()
        while words:
            size = {"t": 4, "d": 3, "u": 2}[words[0]]
            commands[int(words[1])] = (words[0], *map(int, words[2:size]))
            words = words[size:]
        return commands

    @property
    def ships(self):
        return {row.id: row for row in ships_of(self.state)}

    @property
    def healths(self):
        return {row.id: row.health for row in ships_of(self.state)}

    @property
    def planets(self):
        return {row.id: row for row in planets_of(self.state)}

    @property
    def damage_dealt(self):
        return self.state["players"]["damage_dealt"][: self.state["player_count"]].tolist()
