"""A sweep: each value of a parameter, or each cell of a grid, against the defaults."""

import math
from dataclasses import dataclass, field
from itertools import product
from statistics import NormalDist
from typing import Any

from tuner.core.params import Value, format_value
from tuner.stats.elo import Estimate, score_of
from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.study.config.constraints import check_holds
from tuner.study.config.setup import Setup
from tuner.study.runs import estimates
from tuner.study.tournaments.grid import Grid, expand_grid
from tuner.study.tournaments.schedule import (
    Schedule,
    pair_warnings,
    read_pair_results,
    shared_fields,
)

DEFAULT_GAMES = 1000


@dataclass(frozen=True)
class SweepRow:
    """How one value, or one cell of a grid, did against the defaults."""

    params: dict[str, Value]
    games: int
    score: float
    elo: float
    elo_low: float | None
    elo_high: float | None
    near_best: bool
    """It has games, and they cannot tell it apart from the best row."""


@dataclass(frozen=True)
class Sweep:
    """The result of a stored sweep, finished or not."""

    name: str
    source: str
    game: str
    seed: int
    games: int
    finished: bool
    axes: dict[str, list[Value]]
    defaults: dict[str, Value]
    """The defaults of the swept parameters."""
    rows: tuple[SweepRow, ...] = field(repr=False)
    command: str
    versions: dict[str, str] = field(repr=False)
    warnings: tuple[str, ...]
    _database: Database = field(repr=False, compare=False)


def sweep_schedule(setup: Setup, grid: Grid) -> Schedule:
    axes = expand_grid(setup.bot.bot, grid)
    defaults = setup.bot.with_values({}, "default")
    cells = _cells(axes)
    illegal = _illegal_cells(setup, cells)
    legal, left_out = _without(cells, illegal), {"left_out": illegal} if illegal else {}
    return Schedule(
        kind="sweep",
        suffix="-".join(axes),
        question={"parameters": list(axes), "values": axes} | left_out,
        arguments=[f"{name}={','.join(map(format_value, axes[name]))}" for name in axes],
        entrants=[defaults],
        pairs=[(defaults.with_values(cell, _label(cell)), defaults) for cell in legal],
        default_games=DEFAULT_GAMES,
    )


def read_sweep(run: Run) -> Sweep:
    axes = run.fingerprint["question"]["values"]
    illegal = run.fingerprint["question"].get("left_out", [])
    played = read_pair_results(run)
    found = [estimates.strength(pair.distinct) for pair in played]
    rows = [
        SweepRow(cell, pair.tally.games, own.score, own.elo, own.elo_low, own.elo_high, near)
        for cell, pair, own, near in zip(
            _without(_cells(axes), illegal), played, found, _near_best(found), strict=True
        )
    ]
    is_level = len(found) > 1 and all(own.all_level for own in found)
    left_out = [f"The constraints rule out {len(illegal):,} of the cells."] * bool(illegal)
    return Sweep(
        **shared_fields(run),
        games=sum(row.games for row in rows),
        axes=axes,
        defaults={name: run.description["defaults"][name] for name in axes},
        rows=tuple(rows),
        warnings=(
            *pair_warnings(played),
            *[estimates.ALL_LEVEL] * is_level,
            *left_out,
        ),
    )


def _cells(axes: dict[str, list[Any]]) -> list[dict[str, Value]]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _illegal_cells(setup: Setup, cells: list[dict[str, Value]]) -> list[int]:
    """Return the places of the cells that break a constraint. Refuses a sweep of no others."""
    constraints, defaults = setup.param_set.constraints, setup.bot.values
    illegal = [
        place
        for place, cell in enumerate(cells)
        if not all(own.holds(defaults | cell) for own in constraints)
    ]
    if len(illegal) == len(cells):
        mend = "Every other cell breaks one too, so sweep other values."
        check_holds(constraints, defaults | cells[0], "The swept values", mend)
    return illegal


def _without(cells: list[dict[str, Value]], places: list[int]) -> list[dict[str, Value]]:
    left_out = set(places)
    return [cell for place, cell in enumerate(cells) if place not in left_out]


def _label(cell: dict[str, Value]) -> str:
    return ",".join(f"{name}={format_value(value)}" for name, value in cell.items())


def _near_best(rows: list[Estimate]) -> list[bool]:
    """Return, for each row, whether it cannot be told apart from the top row.

    The top row is the best of many, so each test is stricter by their number. The truly best row
    is then ruled out at most 5% of the time (Gupta's subset selection).
    """
    best = max(rows, key=lambda row: (row.games > 0, row.score))
    normal = NormalDist()
    strictness = normal.inv_cdf(1 - estimates.ALPHA / max(len(rows) - 1, 2))
    scale = strictness / normal.inv_cdf(1 - estimates.ALPHA / 2)
    down = best.score - (0.0 if best.elo_low is None else score_of(best.elo_low))
    ups = [(1.0 if row.elo_high is None else score_of(row.elo_high)) - row.score for row in rows]
    return [
        row.games > 0 and best.score - row.score <= scale * math.hypot(down, up)
        for row, up in zip(rows, ups, strict=True)
    ]
