"""Build the plots of sweeps, leagues and matches."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import median

import numpy as np

from tuner.core.params import Value
from tuner.report.figures.plot_data import (
    Axis,
    Cell,
    Curves,
    Forest,
    HeatMap,
    Line,
    Mark,
    Panel,
    Plot,
    Point,
    Row,
    Tone,
)
from tuner.report.wording import (
    STOPPED_BY_TEST,
    HasElo,
    best_row,
    elo_with_interval,
    games_of,
    match_title,
    short_value,
    sweep_labels,
    value_labels,
    was_stopped,
)
from tuner.study.runs.splits import Split
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.matches import MatchRecord
from tuner.study.tournaments.sweeps import Sweep, SweepRow

AGAINST_DEFAULTS = "Elo against the defaults"
NEAR_BEST = "cannot be told apart from the best"
MIN_REACH, CLIPPED_LOSS = 10.0, 250.0
"""In Elo: the least that a heat map's colours span from 0, and the loss at which they stop."""
LOG_RATIO = 50
"""Values that span more than this, and crowd at the low end, get a log scale."""


def sweep_plot(sweep: Sweep) -> Plot:
    games = sorted({row.games for row in sweep.rows})
    each = f"{games[0]:,}" if len(games) == 1 else f"{games[0]:,} to {games[-1]:,}"
    title = f"Strength by {' and '.join(sweep.axes)}"
    unfinished = "" if sweep.finished else " Unfinished."
    if len(sweep.axes) == 1:
        subtitle = f"{each} {games_of(sweep.game)} for each value, with 95% intervals.{unfinished}"
        return Plot(title, subtitle + _best_value_text(sweep), [_curves([sweep], [0], named=False)])
    reaches = [
        (row.elo_high - row.elo_low) / 2
        for row in sweep.rows
        if row.elo_low is not None and row.elo_high is not None
    ]
    typical = f" A typical 95% interval is \u00b1{median(reaches):.0f} Elo." if reaches else ""
    subtitle = f"{each} {games_of(sweep.game)} for each cell.{typical}{unfinished}"
    return Plot(title, subtitle, [_heat(sweep, _colour_reach([sweep]))])


def sweeps_plot(sweeps: Sequence[Sweep]) -> Plot:
    """Overlay sweeps. Those of the same parameter share a panel, and all panels share a scale."""
    by_parameter: dict[str, list[int]] = {}
    for place, sweep in enumerate(sweeps):
        if len(sweep.axes) == 1:
            by_parameter.setdefault(next(iter(sweep.axes)), []).append(place)
    grids = [sweep for sweep in sweeps if len(sweep.axes) == 2]
    panels: list[Panel] = [
        _curves([sweeps[place] for place in places], places, named=True)
        for places in by_parameter.values()
    ]
    panels += [_heat(sweep, _colour_reach(grids), sweep.name) for sweep in grids]
    games = ", ".join(dict.fromkeys(sweep.game for sweep in sweeps))
    swept = ", ".join(dict.fromkeys(name for sweep in sweeps for name in sweep.axes))
    subtitle = f"Games of {games}. Each sweep against its own defaults, with 95% intervals."
    return Plot(f"Strength by {swept}", subtitle, panels)


def league_plot(league: League) -> Plot:
    rows = [elo_row(p.name, p) if p.games else Row(p.name, note="no games") for p in league.players]
    subtitle = f"{_games_text(league)} Ratings average 0, with 95% intervals."
    return Plot("League ratings", subtitle, [Forest(rows, "Rating (Elo)")])


def cross_table_plot(league: League) -> Plot:
    table = league.cross_table
    heat = score_map({a: {b: (score, "") for b, score in table[a].items()} for a in table})
    subtitle = f"{_games_text(league)} Each row's score against each column; a tie counts half."
    return Plot("Cross table", subtitle, [heat])


def score_map(scores: Mapping[str, Mapping[str, tuple[float, str]]], title: str = "") -> HeatMap:
    """Return the heat map of each player's score against each other one, with a detail under it."""

    def cell(score: float, detail: str) -> Cell:
        return Cell(100 * score, f"{100 * score:.0f}", detail)

    names = list(scores)
    cells = [[cell(*row[b]) if b in row else None for b in names] for row in scores.values()]
    axes = Axis("Opponent", names), Axis("Player", names)
    return HeatMap(cells, *axes, "Score (%)", 50, 50, title=title)


def match_plot(match: MatchRecord) -> Plot:
    rows = [elo_row("All games", match, 1)._replace(is_heading=True), *split_rows(match.splits)]
    subtitle = f"{elo_with_interval(match)} in {match.games:,} games."
    footnote = STOPPED_BY_TEST if was_stopped(match) else ""
    return Plot(match_title(match), subtitle, [Forest(rows, "Elo of the first player")], footnote)


def matches_plot(matches: Sequence[MatchRecord]) -> Plot:
    labels = [f"{m.name}: {match_title(m)}" if m.name else match_title(m) for m in matches]
    rows = [
        elo_row(label, match) if match.games else Row(label, note="no games")
        for label, match in zip(labels, matches, strict=True)
    ]
    subtitle = "Each match's first player against its opponents, with 95% intervals."
    footnote = STOPPED_BY_TEST if any(map(was_stopped, matches)) else ""
    return Plot("Matches", subtitle, [Forest(rows, "Elo of the first player")], footnote)


def informative_splits(splits: Sequence[Split]) -> list[Split]:
    """Leave out each grouping that has one group, which would only repeat the total."""
    groups = [list(group) for _, group in groupby(splits, lambda split: split.by)]
    return [split for group in groups if len(group) > 1 for split in group]


def split_rows(splits: Sequence[Split]) -> list[Row]:
    rows = []
    for label, group in groupby(informative_splits(splits), lambda split: split.label):
        rows.append(Row(f"By {label}", is_heading=True))
        rows += [elo_row(split.value, split) for split in group]
    return rows


def elo_row(label: str, found: HasElo, tone: Tone = 0) -> Row:
    note = f"{_whole_elo(found.elo)}  ({_whole_interval(found)})"
    return Row(label, found.elo, found.elo_low, found.elo_high, note, tone)


def is_number(value: Value) -> bool:
    return not isinstance(value, bool | str)


def _curves(sweeps: Sequence[Sweep], tones: Sequence[int], named: bool) -> Curves:
    """Return the panel of sweeps of one parameter. `named` puts each sweep's name in the legend."""
    (name,) = sweeps[0].axes
    values = [value for sweep in sweeps for value in sweep.axes[name]]
    defaults = list(dict.fromkeys(sweep.defaults[name] for sweep in sweeps))
    is_numeric = all(map(is_number, [*values, *defaults]))
    categories = [] if is_numeric else list(dict.fromkeys(map(str, [*values, *defaults])))

    def place(value: Value) -> float:
        return float(value) if is_numeric else categories.index(str(value))

    def line(sweep: Sweep, tone: int) -> Line:
        points = [
            Point(place(row.params[name]), row.elo, row.elo_low, row.elo_high, row.near_best)
            for row in sweep.rows
            if row.games
        ]
        points.sort(key=lambda point: point.x)
        label = sweep.name if named else NEAR_BEST
        # A line would claim a strength for a value that has no games.
        is_joined = is_numeric and len(points) == len(sweep.rows)
        return Line(label, points, "measured" if is_joined else "apart", tone)

    xs = sorted(map(place, [*values, *defaults]))
    is_log = is_numeric and 0 < LOG_RATIO * xs[0] < xs[-1] and median(xs) < xs[-1] / 5
    texts = {str(value): short_value(value) for value in (*values, *defaults)}
    is_whole = all(isinstance(value, int) for value in values)
    return Curves(
        [line(sweep, tone) for sweep, tone in zip(sweeps, tones, strict=True)],
        Axis(name, [texts[each] for each in categories], is_log, is_whole, (xs[0], xs[-1])),
        Axis(AGAINST_DEFAULTS),
        [Mark("default" if named else f"default: {short_value(d)}", place(d)) for d in defaults],
        [Mark("", 0)],
        hollow="below its sweep's best" if named else "below the best",
    )


def _heat(sweep: Sweep, reach: float, title: str = "") -> HeatMap:
    across, up = sweep.axes
    xs, ys = (_ordered(sweep.axes[name]) for name in sweep.axes)
    by_values = {(row.params[across], row.params[up]): row for row in sweep.rows}

    def cell(row: SweepRow | None) -> Cell | None:
        return (
            Cell(row.elo, _whole_elo(row.elo), _whole_interval(row), row.near_best)
            if row and row.games
            else None
        )

    column, row = _position(sweep.defaults[across], xs), _position(sweep.defaults[up], ys)
    return HeatMap(
        [[cell(by_values.get((x, y))) for x in xs] for y in reversed(ys)],
        Axis(across, value_labels(xs)),
        Axis(up, value_labels(ys[::-1])),
        AGAINST_DEFAULTS,
        centre=0,
        reach=reach,
        default=None if column is None or row is None else (column, len(ys) - 1 - row),
        mark=NEAR_BEST,
        title=title,
    )


def _ordered(values: list[Value]) -> list[Value]:
    return sorted(values, key=float) if all(map(is_number, values)) else values


def _position(value: Value, values: list[Value]) -> float | None:
    """Return a value's place on a heat map's axis: on a cell, between two, or None if outside."""
    if value in values:
        return values.index(value)
    if all(map(is_number, [value, *values])) and float(values[0]) < float(value) < float(
        values[-1]
    ):
        return float(np.interp(float(value), [*map(float, values)], range(len(values))))
    return None


def _colour_reach(sweeps: Sequence[Sweep]) -> float:
    """Return how far from 0 the colours run.

    Very weak cells are clipped, so as not to hide the rest.
    """
    elos = [row.elo for sweep in sweeps for row in sweep.rows]
    return max(MIN_REACH, *elos, min(-min(elos), CLIPPED_LOSS))


def _best_value_text(sweep: Sweep) -> str:
    best = best_row(sweep)
    if best is None:
        return ""
    ((name, value),) = best.params.items()
    label = sweep_labels(sweep)[name][value]
    return f" Highest at {label}: {_whole_elo(best.elo)} Elo ({_whole_interval(best)})."


def _games_text(league: League) -> str:
    return f"{league.games:,} {games_of(league.game)}{'' if league.finished else ', unfinished'}."


def _whole_elo(elo: float) -> str:
    return f"{elo:+z.0f}".replace("-", "\u2212")


def _whole_interval(found: HasElo) -> str:
    low = "\u2212\u221e" if found.elo_low is None else _whole_elo(found.elo_low)
    high = "+\u221e" if found.elo_high is None else _whole_elo(found.elo_high)
    return f"{low} to {high}"
