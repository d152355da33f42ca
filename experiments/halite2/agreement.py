"""How often does `psyho` do what Psyho's own bot did, on the frames that it saw?

    python -m experiments.halite2.agreement REPLAY.hlt...

Give it official replays with a player named Psyho. Each of that player's free ships counts once a
turn, and so does a docked ship that either bot tells to undock. A thrust of 0 is no command.
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tuner.games.halite2 import hlt
from tuner.games.halite2.positions import ShipRow, ships_of
from tuner.games.halite2.state import Action, Status
from tuner.games.halite2.strategies.psyho.strategy import psyho

NEAR = 1.0


class Command(NamedTuple):
    action: Action
    speed: int = 0
    angle: int = 0

    @classmethod
    def of(cls, action: int, speed: int, angle: int, *_: object) -> "Command":
        if action != Action.THRUST:
            return cls(Action(action))
        return cls(Action.THRUST, speed, angle % 360) if speed else cls(Action.NONE)

    @property
    def velocity(self) -> tuple[float, float]:
        angle = math.radians(self.angle)
        return self.speed * math.cos(angle), self.speed * math.sin(angle)


class Comparison(NamedTuple):
    turn: int
    ship: ShipRow
    ours: Command
    theirs: Command

    @property
    def same_kind(self) -> bool:
        return self.ours.action == self.theirs.action

    @property
    def ends_near(self) -> bool:
        return math.dist(self.ours.velocity, self.theirs.velocity) <= NEAR


def comparisons(playback: hlt.Playback) -> Iterator[Comparison]:
    replay, simulator = playback.replay, playback.simulator
    seat = replay["player_names"].index("Psyho")
    player = psyho.player({"opening_scatter": 0})
    simulator.seat_players(
        [player if index == seat else None for index in range(replay["num_players"])]
    )
    for number in range(len(replay["moves"])):
        playback.load(number)
        simulator.decide(seat)
        moves = hlt.moves_of(replay, number, seat)
        for place, ship in enumerate(ships_of(simulator.state)):
            if ship.owner != seat:
                continue
            ours = Command.of(*simulator.seats[seat]["orders"][place].tolist())
            theirs = Command(Action.NONE)
            if ship.id in moves:
                theirs = Command.of(*hlt.order_of(moves[ship.id]))
            leaving = ship.status == Status.UNDOCKING and ship.countdown == 1
            if ship.status == Status.UNDOCKED or leaving or Action.UNDOCK in (ours[0], theirs[0]):
                yield Comparison(number + 1, ship, ours, theirs)


def report(label: str, found: list[Comparison]) -> None:
    kind = sum(each.same_kind for each in found) / len(found)
    near = sum(each.ends_near for each in found) / len(found)
    exact = sum(each.ours == each.theirs for each in found) / len(found)
    print(
        f"{label}: {len(found):,} commands, {kind:.1%} of the same kind, "
        f"{near:.1%} ending within {NEAR:g}, {exact:.1%} identical"
    )


def main(paths: list[str]) -> None:
    if not paths:
        sys.exit(__doc__)
    total: list[Comparison] = []
    for path in map(Path, paths):
        found = list(comparisons(hlt.Playback(hlt.read_replay(path))))
        report(path.name, found)
        total += found
    report("All", total)


if __name__ == "__main__":
    main(sys.argv[1:])
