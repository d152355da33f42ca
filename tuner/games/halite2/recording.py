"""Builds the frames of a replay page, from a matchup that we play or from an official replay."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from tuner.core.matchups import GameResult, Matchup
from tuner.core.recording import Chart, Recording
from tuner.core.wording import counted
from tuner.games.halite2 import hlt
from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.positions import circles_of, planets_of, ships_of
from tuner.games.halite2.rules import Rules, step
from tuner.games.halite2.state import SHIP_HEALTH, Status
from tuner.games.halite2.turns import play_by_turns

TENTHS = 10  # Frames hold lengths in whole tenths.
HEALTH_LEVELS = 4
FRAMES_PER_SECOND = 8
LEGEND = (
    "Ships trail their last move and fade as they are hit; squares are docked. Bright lines are "
    "shots and white rings are deaths. A planet's dots are its spots, and its arc is the next ship."
)


class FrameRecorder:
    """Collects frames from a state as it changes.

    A frame is a position, with the shots and deaths of the turn that led to it.
    """

    def __init__(self, state: Any) -> None:
        self._state = state
        self._frames: list[dict[str, list[int]]] = []
        self._last_positions: dict[int, tuple[float, float]] = {}
        self._counts: list[list[list[int]]] = []  # By frame, then ships, planets or spawned.

    def add_frame(self) -> None:
        """Add the state's present position, in the flat lists that drawing.js reads."""
        state = self._state
        ships, planets = ships_of(state), planets_of(state)
        drawn = []
        for ship in ships:
            from_x, from_y = self._last_positions.get(ship.id, (ship.x, ship.y))
            level = min(ship.health, SHIP_HEALTH) * HEALTH_LEVELS // (SHIP_HEALTH + 1)
            look = (ship.owner * HEALTH_LEVELS + level) * 2 + (ship.status != Status.UNDOCKED)
            trail = (round(from_x - ship.x), round(from_y - ship.y))
            drawn += [*_tenths(ship.x, ship.y), *trail, look]
        self._last_positions = {ship.id: (ship.x, ship.y) for ship in ships}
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
        owned = [[sum(row.owner == s for row in rows) for s in seats] for rows in (ships, planets)]
        self._counts.append([*owned, state["players"]["spawned"][: len(seats)].tolist()])

    def recording(self, seed: int, names: Sequence[str], result: GameResult) -> Recording:
        """Return the frames so far, with their charts and captions."""
        state = self._state
        fleets, planets, spawned = np.transpose(self._counts, (1, 2, 0)).tolist()
        return Recording(
            game="halite2",
            seed=seed,
            players=names,
            result=result,
            drawing=files(__package__).joinpath("drawing.js").read_text(encoding="utf-8"),
            size=(int(state["width"]), int(state["height"])),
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


def record_matchup(matchup: Matchup, rules: Rules) -> Recording:
    """Play a matchup, and keep a frame for each of its positions."""
    simulator = Simulator()
    recorder = FrameRecorder(simulator.state)
    result = play_by_turns(simulator, matchup, rules, recorder.add_frame)
    return recorder.recording(matchup.seed, [player.name for player in matchup.players], result)


def recording_of_replay(path: Path) -> Recording:
    """Turn an .hlt file into a recording.

    Positions and the result are the replay's own. The shots come from playing each step.
    """
    replay = hlt.read_replay(path)
    playback = hlt.Playback(replay)
    simulator, seats = playback.simulator, range(replay["num_players"])
    recorder = FrameRecorder(simulator.state)
    for number in range(len(replay["frames"])):
        playback.load(number)
        recorder.add_frame()
        if number < len(replay["moves"]):
            playback.give_orders(number)
            step(simulator.state, simulator.seats)
    result = simulator.result()._replace(
        ranks=tuple(replay["stats"][seat]["rank"] - 1 for seat in seats),
        scores=tuple(replay["stats"][seat]["total_ship_count"] for seat in seats),
    )
    return recorder.recording(replay["seed"], replay["player_names"], result)


def _tenths(*lengths: float) -> list[int]:
    return [round(TENTHS * length) for length in lengths]


def _caption(ships: int, planets: int) -> str:
    if not ships:
        return "out"
    return f"{counted(ships, 'ship')}, {counted(planets, 'planet')}"
