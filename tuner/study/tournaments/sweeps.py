"""A sweep: each value of a parameter, or each cell of a grid, against the defaults."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from tuner.core.params import Value, format_value
from tuner.core.players import Player
from tuner.stats.bounds import critical_value
from tuner.stats.elo import Estimate, score_of
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run
from tuner.study.config.constraints import check_holds
from tuner.study.config.setup import Setup
from tuner.study.runs import estimates
from tuner.study.runs.context import RunContext
from tuner.study.runs.frozen import as_started
from tuner.study.runs.lifecycle import choose_name, choose_seed
from tuner.study.runs.player_stats import Stats, contest_stats
from tuner.study.tournaments.grid import Grid, expand_grid
from tuner.study.tournaments.pairs import Pair, PairsRequest, play_pairs, read_pairs
from tuner.study.tournaments.tournament import Tournament, common_fields

Cell = dict[str, Value]


class SweepRequest(PairsRequest):
    """The values to sweep. Its one player is the bot with its defaults."""

    kind = "sweep"
    default_games = 1000

    axes: dict[str, list[Value]]
    left_out: list[int]
    """The places of the grid's cells that break a constraint."""
    defaults: dict[str, Value]

    def question(self) -> dict[str, Any]:
        question = {"parameters": list(self.axes), "values": self.axes}
        return {**question, "left_out": self.left_out} if self.left_out else question

    def pairs(self, players: Sequence[Player]) -> list[Pair]:
        (defaults,) = players
        return [(defaults.with_values(cell, _label(cell)), defaults) for cell in self.cells()]

    def cells(self) -> list[Cell]:
        """Return the cells that are played."""
        left_out = set(self.left_out)
        return [cell for place, cell in enumerate(_grid(self.axes)) if place not in left_out]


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
    stats: Stats = field(default_factory=dict)
    """The figures that the bot reports of itself with these values."""


@dataclass(frozen=True)
class Sweep(Tournament):
    """The result of a stored sweep, finished or not."""

    axes: dict[str, list[Value]]
    defaults: dict[str, Value]
    """The defaults of the swept parameters."""
    rows: tuple[SweepRow, ...] = field(repr=False)
    default_stats: Stats = field(repr=False)
    """The figures that the bot reports of itself with the defaults, against all rows."""


def play_sweep(
    setup: Setup,
    grid: Grid,
    name: str | None,
    games: int | None,
    seed: int | None,
    context: RunContext,
) -> str:
    """Start, resume or extend a sweep, and return its name."""
    axes = expand_grid(setup.bot.bot, grid)
    request = SweepRequest(
        source=setup.source,
        game=setup.game.name,
        axes=axes,
        left_out=_illegal_cells(setup, _grid(axes)),
        defaults=setup.bot.values,
    )
    name, stored = choose_name(
        context.database, request.kind, name, setup.name, "-".join(axes), request.question()
    )
    setup = as_started(setup, stored)
    seed = choose_seed(seed, setup, stored)
    play_pairs(name, request.changed(seed=seed), setup, _defaults(setup), games, context)
    return name


def resume_sweep(run: Run, setup: Setup, context: RunContext) -> None:
    """Play what a stored sweep lacks."""
    play_pairs(run.name, SweepRequest.of(run), setup, _defaults(setup), None, context)


def sweep_players(run: Run, setup: Setup, contest: LoggedContest) -> Pair:
    """Return the players of one of a sweep's contests."""
    return SweepRequest.of(run).pairs(_defaults(setup))[int(contest.subject)]


def read_sweep(run: Run) -> Sweep:
    """Return a stored sweep's result, as it stands."""
    request = SweepRequest.of(run)
    tallies, warnings = read_pairs(run)
    strengths = [estimates.strength(tally) for tally in tallies]
    log, default_player = Log(run), len(tallies)
    stats = contest_stats(log, (((int(c.subject), default_player), c) for c in log.entries()))
    cells = zip(request.cells(), tallies, strengths, _near_best(strengths), strict=True)
    rows = [
        SweepRow(cell, tally.played, e.score, e.elo, e.elo_low, e.elo_high, near, stats.of(place))
        for place, (cell, tally, e, near) in enumerate(cells)
    ]
    if len(strengths) > 1 and all(found.all_level for found in strengths):
        warnings.append(estimates.ALL_LEVEL)
    if request.left_out:
        warnings.append(f"The constraints rule out {len(request.left_out):,} of the cells.")
    axes = [f"{name}={','.join(map(format_value, row))}" for name, row in request.axes.items()]
    return Sweep(
        **common_fields(run, request, axes),
        games=sum(row.games for row in rows),
        axes=request.axes,
        defaults={name: request.defaults[name] for name in request.axes},
        rows=tuple(rows),
        default_stats=stats.of(default_player),
        warnings=tuple(warnings),
    )


def _defaults(setup: Setup) -> list[Player]:
    return [setup.bot.with_values({}, "default")]


def _grid(axes: dict[str, list[Value]]) -> list[Cell]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _illegal_cells(setup: Setup, cells: list[Cell]) -> list[int]:
    """Return the places of the cells that break a constraint. Refuse a sweep of no others."""
    constraints, defaults = setup.param_set.constraints, setup.bot.values
    illegal = [
        place
        for place, cell in enumerate(cells)
        if not all(constraint.holds(defaults | cell) for constraint in constraints)
    ]
    if len(illegal) == len(cells):
        advice = "Every other cell breaks one too, so sweep other values."
        check_holds(constraints, defaults | cells[0], "The swept values", advice)
    return illegal


def _label(cell: Cell) -> str:
    return ",".join(f"{name}={format_value(value)}" for name, value in cell.items())


def _near_best(rows: list[Estimate]) -> list[bool]:
    """Return, for each row, whether it cannot be told apart from the top row.

    The top row is the best of many, so each test is stricter by their number. The truly best row
    is then ruled out at most 5% of the time (Gupta's subset selection).
    """
    best = max(rows, key=lambda row: (row.games > 0, row.score))
    strictness = critical_value(2 * estimates.ALPHA / max(len(rows) - 1, 2))
    scale = strictness / critical_value(estimates.ALPHA)
    down = best.score - (0.0 if best.elo_low is None else score_of(best.elo_low))
    ups = [(1.0 if row.elo_high is None else score_of(row.elo_high)) - row.score for row in rows]
    return [
        row.games > 0 and best.score - row.score <= scale * math.hypot(down, up)
        for row, up in zip(rows, ups, strict=True)
    ]
