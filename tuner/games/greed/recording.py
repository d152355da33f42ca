"""Record one game as frames and charts for a replay page."""

from pathlib import Path
from typing import Any

import numpy as np

from tuner.core.matchups import GameResult, Matchup
from tuner.core.recording import Band, Chart, Recording
from tuner.games.greed.plugin import Behaviour
from tuner.games.greed.state import SEATS, Side, World
from tuner.games.greed.turns import play_by_turns

MARGIN = 4.0
"""Metres drawn around the arena."""
LEGEND = (
    "Rings are collectors and their reach; diamonds are coins, larger for more gold. Fighters: "
    "circle soldier, square knight, cross caster, triangle griffin, hexagon captain; a green "
    "halo is a heal. They all walk one line, and are fanned out here to be seen."
)
CAPTIONS = {
    Behaviour.WAIT: "waiting",
    Behaviour.POKE: "poking",
    Behaviour.COLLECT: "buying collectors",
    Behaviour.STOCKPILE: "stockpiling",
    Behaviour.DEFEND: "defending",
    Behaviour.ATTACK: "attacking",
}

# What the charts and captions need of a side, at one frame.
_SUMMARY = ("gold", "spent", "army_worth")


def record_matchup(world: World, matchup: Matchup) -> Recording:
    frames, summaries, reports = [], [], []
    for pause in play_by_turns(world, matchup):
        result = pause
        frames.append(_frame(world))
        summaries.append([world["sides"][name].tolist() for name in _SUMMARY])
        reports.append(world["sides"]["report"].copy())
    assert isinstance(result, GameResult)
    settings, names = world["settings"], [player.name for player in matchup.players]
    gold, spent, army = np.transpose(summaries, (1, 2, 0))
    by_seat = np.stack(reports, axis=1)
    bands = [_band(world, by_seat[seat], seat, names[seat]) for seat in range(SEATS)]
    return Recording(
        game="greed",
        seed=matchup.seed,
        players=names,
        result=result,
        drawing=Path(__file__).with_name("drawing.js").read_text(),
        size=(float(settings["width"]) + 2 * MARGIN, float(settings["height"]) + 2 * MARGIN),
        scene=_scene(world),
        frames=frames,
        frames_per_second=4 / float(settings["turn_seconds"]),  # Four times life.
        charts=(
            Chart("Gold in hand", gold.tolist()),
            Chart("Army (its price in gold)", army.tolist()),
            Chart("Gold so far, spent or not", (gold + spent).tolist(), [b for b in bands if b]),
        ),
        captions=[
            [CAPTIONS.get(code, "") for code in row] for row in by_seat["behaviour"].tolist()
        ],
        legend=LEGEND,
    )


def _scene(world: World) -> dict[str, Any]:
    settings = world["settings"]
    names = ("width", "height", "road", "pickup_radius", "turn_seconds")
    return {name: float(settings[name]) for name in names} | {
        "margin": MARGIN,
        "bases": [[float(side["base_x"]), float(side["base_y"])] for side in world["sides"]],
    }


def _frame(world: World) -> dict[str, Any]:
    return {
        "turn": int(world["turn"]),
        "coins": _rows(world, ("coin_x", "coin_y", "coin_value"), world["coins"]),
        "sides": [_side(world, side) for side in world["sides"]],
    }


def _side(world: World, side: Side) -> dict[str, Any]:
    settings, army = world["settings"], side["army"][: side["army_size"]]
    columns = (
        army["kind"],
        army["advance"].round(1),
        np.ceil(100 * army["health"] / settings["health"][army["kind"]]).astype(int),
        army["born"],
        (army["healed_until"] >= world["turn"]).astype(int),
    )
    return {
        "base": max(0, int(np.ceil(100 * side["base_health"] / settings["base_health"]))),
        "collectors": _rows(side, ("x", "y"), side["collectors"]),
        "army": [list(row) for row in zip(*(column.tolist() for column in columns), strict=True)],
    }


def _rows(record: Any, columns: tuple[str, ...], count: int) -> list[list[float]]:
    return np.array([record[name][:count] for name in columns], float).T.round(1).tolist()


def _band(world: World, reports: Any, seat: int, name: str) -> Band | None:
    """Return one seat's forecasts of the other's gold, each placed at the time that it predicts."""
    low: list[float | None] = [None] * len(reports)
    high = low.copy()
    for report in reports:
        turn = report["forecast_time"] / world["settings"]["turn_seconds"]
        bounds = float(report["forecast_low"]), float(report["forecast_high"])
        if 0 < turn <= len(reports) - 1 and np.isfinite(bounds).all():
            low[round(turn)], high[round(turn)] = round(bounds[0], 1), round(bounds[1], 1)
    if all(bound is None for bound in high):
        return None
    return Band(1 - seat, f"as {name} forecast it", low, high)
