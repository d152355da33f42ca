"""Build the HTML page that replays one game. The game supplies only its frames and drawing."""

import math
from typing import Any

from tuner.core.recording import Chart, Recording, Series
from tuner.report.templating import (
    asset,
    render_template,
    script_data,
    script_source,
    security_policy,
)

SEAT_COLORS = (
    "#4db2ff",
    "#ff8a4c",
    "#5fd6a0",
    "#e88ad1",
    "#f2d857",
    "#a99bff",
    "#6fe0e6",
    "#d0d4da",
)
SPEEDS = (0.25, 0.5, 1, 2, 4, 8)


def replay_page(recording: Recording) -> str:
    seats = seat_results(recording)
    colors = [SEAT_COLORS[seat % len(SEAT_COLORS)] for seat in range(len(seats))]
    data = {
        "size": recording.size,
        "scene": recording.scene,
        "frames": recording.frames,
        "framesPerSecond": recording.frames_per_second,
        "colors": colors,
        "charts": [_chart(chart) for chart in recording.charts],
        "captions": recording.captions,
    }
    drawing, player = script_source(recording.drawing), asset("replay.js")
    return render_template(
        "replay.html",
        recording=recording,
        seats=seats,
        colors=colors,
        outcome=outcome_line(recording),
        speeds=SPEEDS,
        data=script_data(data),
        drawing=drawing,
        player=player,
        style=asset("replay.css"),
        policy=security_policy(drawing, player),
    )


def seat_results(recording: Recording) -> list[dict[str, Any]]:
    """Return each seat's name, place, score and failure.

    Places count from 1, and ties share one.
    """
    result = recording.result
    failures = {failure.seat: failure.reason for failure in result.failures}
    return [
        {
            "name": name,
            "place": 1 + sum(rank < result.ranks[seat] for rank in result.ranks),
            "score": float(result.scores[seat]),
            "failure": failures.get(seat),
        }
        for seat, name in enumerate(recording.players)
    ]


def outcome_line(recording: Recording) -> str:
    seats = seat_results(recording)
    first = [f"{s['name']} (seat {n})" for n, s in enumerate(seats, 1) if s["place"] == 1]
    if len(first) == len(seats):
        return "A draw."
    return f"{first[0]} wins." if len(first) == 1 else f"{' and '.join(first)} share first place."


def _chart(chart: Chart) -> dict[str, Any]:
    bands = [{"seat": b.seat, "low": _finite(b.low), "high": _finite(b.high)} for b in chart.bands]
    return {"lines": [_finite(line) for line in chart.lines], "bands": bands}


def _finite(series: Series) -> list[float | None]:
    """Replace infinities and NaN, which JSON lacks, with None."""
    return [None if n is None or not math.isfinite(n) else n for n in series]
