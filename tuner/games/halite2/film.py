"""Keeps what a replay page shows: of a game that we play, or of an official replay."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from tuner.core.matches import Result
from tuner.core.recording import Chart, Recording
from tuner.games.halite2 import replays
from tuner.games.halite2.positions import circles_of, planets_of, ships_of
from tuner.games.halite2.rules import step
from tuner.games.halite2.state import SHIP_HEALTH, Status

TENTHS = 10  # Frames hold lengths in whole tenths.
HEALTH_LEVELS = 4
FRAMES_PER_SECOND = 8
LEGEND = (
    "Ships trail their last move and fade as they are hit; squares are docked. Bright lines are "
    "shots and white rings are deaths. A planet's dots are its spots, and its arc is the next ship."
)


class Film:
    """A frame is a position, with the shots and deaths of the turn that led to it."""

    def __init__(self, state: Any) -> None:
        self._state = state
        self._frames: list[dict[str, list[int]]] = []
        self._places: dict[int, tuple[float, float]] = {}
        self._fleets: list[list[int]] = []
        self._planets: list[list[int]] = []
        self._spawned: list[list[int]] = []

    def keep_frame(self) -> None:
        state = self._state
        ships, planets = ships_of(state), planets_of(state)
        drawn = []
        for ship in ships:
            from_x, from_y = self._places.get(ship.id, (ship.x, ship.y))
            level = min(ship.health, SHIP_HEALTH) * HEALTH_LEVELS // (SHIP_HEALTH + 1)
            look = (ship.owner * HEALTH_LEVELS + level) * 2 + (ship.status != Status.UNDOCKED)
            drawn += [
                *_tenths(ship.x, ship.y),
                round(from_x - ship.x),
                round(from_y - ship.y),
                look,
            ]
        self._places = {ship.id: (ship.x, ship.y) for ship in ships}
        shots = state["shots"][: state["shot_count"]].tolist()
        wrecks = state["wrecks"][: state["wreck_count"]].tolist()
        self._frames.append(
            {
                "ships": drawn,
                "planets": [n for p in planets for n in (p.id, p.owner, p.attached, p.production)],
                "shots": [n for *line, owner in shots for n in (*_tenths(*line), owner)],
                "wrecks": [n for wreck in wrecks for n in _tenths(*wreck)],
            }
        )
        seats = range(state["player_count"])
        self._fleets.append([sum(ship.owner == seat for ship in ships) for seat in seats])
        self._planets.append([sum(planet.owner == seat for planet in planets) for seat in seats])
        self._spawned.append(state["players"]["spawned"][: len(seats)].tolist())

    def recording(self, seed: int, names: Sequence[str], result: Result) -> Recording:
        state = self._state
        size = (int(state["width"]), int(state["height"]))
        fleets, planets, spawned = (
            np.transpose(counts).tolist() for counts in (self._fleets, self._planets, self._spawned)
        )
        return Recording(
            game="halite2",
            seed=seed,
            players=names,
            result=result,
            drawing=files(__package__).joinpath("drawing.js").read_text(encoding="utf-8"),
            size=size,
            scene={
                "planets": [
                    [*(round(number, 2) for number in circle), int(planet["spots"])]
                    for circle, planet in zip(circles_of(state), state["planets"], strict=False)
                ]
            },
            frames=self._frames,
            frames_per_second=FRAMES_PER_SECOND,
            charts=(
                Chart("Ships alive", fleets),
                Chart("Ships spawned", spawned),
                Chart("Planets owned", planets),
            ),
            captions=[
                [_caption(*counts) for counts in zip(*seat, strict=True)]
                for seat in zip(fleets, planets, strict=True)
            ],
            legend=LEGEND,
        )


def film_replay(path: Path) -> Recording:
    """Positions and the result are the replay's own. The shots come from playing each step."""
    replay = replays.read(path)
    playback = replays.Playback(replay)
    table, seats = playback.table, range(replay["num_players"])
    table.seat([None for _ in seats])
    film = Film(table.state)
    for number in range(len(replay["frames"])):
        playback.load(number)
        film.keep_frame()
        if number < len(replay["moves"]):
            playback.give_orders(number)
            step(table.state, table.seats)
    result = table.result()._replace(
        ranks=tuple(replay["stats"][seat]["rank"] - 1 for seat in seats),
        scores=tuple(replay["stats"][seat]["total_ship_count"] for seat in seats),
    )
    return film.recording(replay["seed"], replay["player_names"], result)


def _tenths(*lengths: float) -> list[int]:
    return [round(TENTHS * length) for length in lengths]


def _caption(ships: int, planets: int) -> str:
    if not ships:
        return "out"
    return f"{ships} ship{'s' * (ships != 1)}, {planets} planet{'s' * (planets != 1)}"
