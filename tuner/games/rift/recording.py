"""Record one game as frames and charts for a replay page."""

import math
from importlib.resources import files
from typing import Any

import numpy as np

from tuner.core.matchups import Matchup
from tuner.core.recording import Chart, Recording
from tuner.games.rift.boards import places
from tuner.games.rift.protocol import moves_of, purchases_of
from tuner.games.rift.state import NEUTRAL, ZONES, Rules
from tuner.games.rift.turns import TurnLoop, scores_of

RADIUS = 20.0
MARGIN = 1.5 * RADIUS
CHARTS = {"score": "Score (zones + bonus)", "income": "Income (platinum a turn)", "pods": "PODs"}
LEGEND = (
    "A zone has its owner's colour and a white dot for each platinum it yields. Discs count PODs, "
    "arrows are the last turn's moves, a white outline is a purchase, and a cross marks a fight."
)


def record_matchup(rules: Rules, matchup: Matchup) -> Recording:
    turns = TurnLoop(rules, matchup)
    positions: list[dict[str, Any]] = []
    standings: list[list[dict[str, int]]] = []
    orders: list[dict[str, Any]] = [{"moves": [], "purchases": [], "fights": []}]

    def keep_position(game: Any) -> None:
        positions.append(_position(game))
        standings.append(_standings(game))

    def keep_turn(game: Any) -> None:
        keep_position(game)
        orders.append(_orders(game))

    result = turns.play(keep_turn)
    keep_position(turns.game)
    by_seat = list(zip(*standings, strict=True))
    centres = [
        (
            round(MARGIN + 1.5 * RADIUS * column, 1),
            round(MARGIN + RADIUS * math.sqrt(0.75) * line, 1),
        )
        for column, line in places(rules.board)
    ]
    platinum = turns.game["platinum"][:ZONES].tolist()
    return Recording(
        game="rift",
        seed=matchup.seed,
        players=[player.name for player in matchup.players],
        result=result,
        drawing=files(__package__).joinpath("drawing.js").read_text(encoding="utf-8"),
        size=(max(x for x, _ in centres) + MARGIN, max(y for _, y in centres) + MARGIN),
        scene={"radius": RADIUS, "centres": centres, "platinum": platinum},
        frames=[position | given for position, given in zip(positions, orders, strict=True)],
        frames_per_second=3,
        charts=[
            Chart(title, [[standing[key] for standing in seat] for seat in by_seat])
            for key, title in CHARTS.items()
        ],
        captions=[[_caption(standing) for standing in seat] for seat in by_seat],
        legend=LEGEND,
    )


def _position(game: Any) -> dict[str, Any]:
    owners = game["owner"][:ZONES].tolist()
    stacks = game["pods"][: game["players"]].T.tolist()
    return {
        "owners": "".join("." if owner == NEUTRAL else str(owner) for owner in owners),
        "pods": [[zone, *counts] for zone, counts in enumerate(stacks) if any(counts)],
    }


def _orders(game: Any) -> dict[str, Any]:
    seats = range(game["players"])
    return {
        "moves": [[seat, *move[1:]] for seat in seats for move in moves_of(game, seat)],
        "purchases": sorted({zone for seat in seats for _, zone in purchases_of(game, seat)}),
        "fights": np.flatnonzero(np.count_nonzero(game["planned"], axis=0) > 1).tolist(),
    }


def _standings(game: Any) -> list[dict[str, int]]:
    fields = {"income": "income", "pods": "pods_owned", "stock": "stock", "out": "out"}
    return [
        {"score": score} | {key: int(game[field][seat]) for key, field in fields.items()}
        for seat, score in enumerate(scores_of(game))
    ]


def _caption(standing: dict[str, int]) -> str:
    if standing["out"]:
        return "out, score {score}".format_map(standing)
    return "score {score}, income {income}, stock {stock}".format_map(standing)
