"""One game, kept turn by turn for a replay page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tuner.core.matchups import GameResult

Series = Sequence[float | None]
"""One number for each frame; None where there is none."""


@dataclass(frozen=True)
class Band:
    """A range drawn around one seat's line, such as the other side's forecast of it."""

    seat: int
    label: str
    low: Series
    high: Series


@dataclass(frozen=True)
class Chart:
    """A line chart beside the replay, with a point for each frame."""

    title: str
    """The quantity and its unit."""
    lines: Sequence[Series]
    """By seat."""
    bands: Sequence[Band] = ()


@dataclass(frozen=True)
class Recording:
    """All that a replay page needs of one game: frames, drawing code, charts and result."""

    game: str
    seed: int
    players: Sequence[str]
    result: GameResult
    drawing: str
    """JavaScript that defines `function draw(context, scene, frame, colors)`.

    The canvas context is cleared, and scaled so that (0, 0) to `size` fills it, y downwards.
    `colors` holds a CSS colour for each seat. The page's background is dark.
    """
    size: tuple[float, float]
    scene: Any
    """JSON: what stays the same all game."""
    frames: Sequence[Any]
    """JSON: one for each turn, the first being the opening position."""
    frames_per_second: float
    """At normal speed."""
    charts: Sequence[Chart] = ()
    captions: Sequence[Sequence[str]] = ()
    """By seat, then by frame: a few words on what the seat is doing."""
    legend: str = ""
    """A sentence that explains the drawing."""
