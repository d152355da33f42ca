"""Build the plots of studies. Only what a confirmation measured is called a gain."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import TYPE_CHECKING

from tuner.core.errors import InputError
from tuner.core.params import Param, Value, find_param
from tuner.report.figures.plot_data import (
    Axis,
    Curves,
    Forest,
    Line,
    Mark,
    Plot,
    Point,
    RangeRow,
    Ranges,
    Row,
    Tone,
)
from tuner.report.figures.tournaments import elo_row, is_number, split_rows
from tuner.report.wording import (
    ESTIMATES,
    elo_with_interval,
    study_value,
    value_labels,
    values_word,
    verdict_text,
)
from tuner.store.trials import Trial
from tuner.study.analysis.details import Checkpoint
from tuner.study.runs.splits import Split
from tuner.study.tuning.outcome.studies import Study

if TYPE_CHECKING:
    from tuner.study.analysis.importance import Effect

RESPONSES = f"Strength as one parameter moves and the others stay put. {ESTIMATES}"
VERDICT_TONES: dict[str | None, Tone] = {"improved": "good", "worse": "bad"}
LOG_RATIO = 8
"""A log scale over a smaller ratio than this would have too few ticks."""
MAX_TRIALS = 400
"""How many trials the progress plot draws at most, evenly spaced."""
MAX_OUTSIDE = 0.12
"""How far beyond its range, as a share of it, a value that lies outside is drawn at most."""


def headline(study: Study) -> str:
    """Return the study's verdict in one line, as a figure's subtitle."""
    gain = study.confirmation
    if gain is None:
        return f"Unfinished, after {study.games:,} of {study.budget:,} games: nothing is confirmed."
    if not gain.games:
        return "No gain is shown: the confirmation has no game that counts."
    verdict = {"improved": "Confirmed gain", "worse": "Confirmed loss"}.get(
        study.verdict or "", "No gain is shown"
    )
    found = elo_with_interval(gain, gain.confidence)
    line = f"{verdict}: {found} against the defaults, on {gain.games:,} fresh games."
    if rivals := [check.opponent for check in (*study.against, *study.pool) if check.worse]:
        line += f" Worse than the defaults against {', '.join(rivals)}."
    return line


def responses_plot(study: Study, effects: "Sequence[Effect]", names: Sequence[str] = ()) -> Plot:
    by_name = {effect.name: effect for effect in effects}
    chosen = [by_name[_tuned_param(study, name).name] for name in names] or effects
    return Plot(
        f"{study.name}: response curves",
        RESPONSES,
        [response_panel(study, effect) for effect in chosen],
    )


def response_tiles(study: Study, effects: "Sequence[Effect]") -> list[Plot]:
    """Return a small plot for each effect, all on one scale, or noise would look like an effect."""
    ends = [end for effect in effects for end in (*effect.curve.low, *effect.curve.high)]
    panels = [response_panel(study, effect) for effect in effects]
    span = (min(ends), max(ends))
    return [Plot("", "", [replace(p, y=replace(p.y, span=span))]) for p in panels]


def progress_plot(study: Study, checkpoints: Sequence[Checkpoint], trials: Sequence[Trial]) -> Plot:
    by_round: dict[int, list[float]] = defaultdict(list)
    for trial in trials:
        if trial.elo is not None:
            by_round[trial.attributes["round"]].append(trial.elo)
    played = [(point.games, elos) for point in checkpoints if (elos := by_round[point.round])]
    dots = [Point(games, elo, None, None) for games, elos in played for elo in elos]
    medians = [Point(games, median(elos), None, None) for games, elos in played]
    lines = [
        Line("values tried: rough estimates", dots[:: len(dots) // MAX_TRIALS + 1], "cloud"),
        Line("their median", medians, "bare"),
    ]
    # Optuna's samplers rate a trial by whom it played, and the duel sampler by its model.
    is_raw = bool(study.opponents) and study.sampler != "duel"
    for verdict in dict.fromkeys(stage.verdict for stage in study.stages):
        points = [
            Point(stage.budget, measured.elo, measured.elo_low, measured.elo_high)
            for stage in study.stages
            if stage.verdict == verdict and (gain := stage.confirmation) and gain.games
            if (measured := gain.recommended if is_raw else gain)
        ]
        if points:
            label = f"fresh games, with interval: {verdict_text(verdict)}"
            lines.append(Line(label, points, "apart", VERDICT_TONES.get(verdict, "muted")))
    levels = [Mark("", 0)]
    if is_raw and (last := study.confirmation) and last.games and last.default:
        levels.append(Mark("the defaults", last.default.elo))
    y = Axis(f"Elo against the {'opponents' if is_raw else 'defaults'}")
    curves = Curves(lines, _games_axis(study), y, levels=levels)
    footnote = (
        "Each faint dot is a set of values that the search tried. It tries values all around its "
        "best ones, so most are weaker, and their spread is no margin of error. Only the fresh "
        "games at the end measure the gain."
    )
    return Plot(f"{study.name}: progress", headline(study), [curves], footnote)


def path_plot(study: Study, checkpoints: Sequence[Checkpoint], name: str) -> Plot:
    """Return what the search would have recommended for one parameter, round by round."""
    param, default = _tuned_param(study, name), study.defaults[name]
    choices = list(dict.fromkeys([*param.choices, default])) if param.choices else []
    points = [Point(c.games, _axis_place(c.params[name], choices), None, None) for c in checkpoints]
    span = None if choices else (param.low, param.high)
    is_log = param.log and LOG_RATIO * param.low < param.high
    y = Axis(name, value_labels(choices), is_log, param.kind == "int", span)
    line = Line("best value so far", points, "bare")
    curves = Curves(
        [line], _games_axis(study), y, levels=[Mark("default", _axis_place(default, choices))]
    )
    return Plot(f"{study.name}: {name} during the search", headline(study), [curves])


def values_plot(study: Study, most: int | None = None) -> Plot:
    """Plot the values in their ranges: all, or the `most` that moved furthest."""
    rows = [
        RangeRow(
            p.name,
            _range_place(p, study.defaults[p.name]),
            [_range_place(p, study.params[p.name])],
            change_text(study, p.name),
        )
        for p in study.space
    ]
    furthest = sorted(rows, key=lambda row: -abs((row.values[0] or 0) - row.default))[:most]
    shown = [row for row in rows if row in furthest]
    footnote = "A long move need not be an important one."
    if len(shown) < len(rows):
        footnote = f"These {len(shown)} of {len(rows):,} moved furthest. {footnote}"
    word = values_word(study)
    title = f"{study.name}: default and {word} values"
    return Plot(title, headline(study), [Ranges(shown, [word])], footnote)


def splits_plot(study: Study, splits: Sequence[Split]) -> Plot:
    rivals = "opponents" if study.opponents else "defaults"
    return Plot(
        f"{study.name}: the confirmation, split",
        "The fresh games of the verdict, in groups, with 95% intervals. "
        "Of many groups, some will stand out by chance.",
        [
            Forest(
                split_rows(splits), f"Elo of the {values_word(study)} values against the {rivals}"
            )
        ],
    )


def pool_plot(study: Study) -> Plot:
    rows = [elo_row(c.opponent, c, "bad" if c.worse else 0) for c in (*study.against, *study.pool)]
    return Plot(
        f"{study.name}: against {'each opponent' if study.against else 'other strategies'}",
        f"The {values_word(study)} values and the defaults played the same seeds. With 95% "
        "intervals; red is clearly worse, allowing for the number of opponents.",
        [Forest(rows, f"Elo of the {values_word(study)} values, less that of the defaults")],
    )


def studies_plot(studies: Sequence[Study]) -> Plot:
    def gain(study: Study, place: int) -> Row:
        if study.confirmation is None or not study.confirmation.games:
            return Row(study.name, note="not confirmed" if study.verdict else "unfinished")
        row = elo_row(study.name, study.confirmation, place)
        return row._replace(note=f"{row.note}  {verdict_text(study.verdict)}")

    gains = [gain(study, place) for place, study in enumerate(studies)]
    names = dict.fromkeys(param.name for study in studies for param in study.space)
    return Plot(
        "Studies side by side",
        "Each on fresh games against its own defaults. Intervals are 95%, or wider after a retry.",
        [
            Forest(gains, "Elo over the defaults, in the confirmation"),
            Ranges([_range_row(studies, name) for name in names], [s.name for s in studies]),
        ],
    )


def _range_row(studies: Sequence[Study], name: str) -> RangeRow:
    """Return one parameter's value in each study, on the range of the first study that tunes it."""
    first, param = next((s, p) for s in studies for p in s.space if p.name == name)
    values = [study.params.get(name) for study in studies]
    shares = [
        _range_place(param, value)
        if value is not None and (value in param.choices if param.choices else is_number(value))
        else None
        for value in values
    ]
    note = ", ".join(
        "\u2013" if value is None else study_value(first, name, value) for value in values
    )
    return RangeRow(name, _range_place(param, first.defaults[name]), shares, note)


def response_panel(study: Study, effect: "Effect") -> Curves:
    """Return the panel of one parameter's response curve."""
    param, curve = _tuned_param(study, effect.name), effect.curve
    default, best = study.defaults[param.name], study.params[param.name]
    choices = list(dict.fromkeys([*param.choices, default, best])) if param.choices else []
    places = [_axis_place(value, choices) for value in curve.values]
    points = [*map(Point, places, curve.elo, curve.low, curve.high)] if study.games else []
    marks = [Mark("default", _axis_place(default, choices))]
    marks.append(Mark(values_word(study), _axis_place(best, choices), 1))
    xs = [*(point.x for point in points), *(mark.at for mark in marks)]
    is_log = param.log and 0 < LOG_RATIO * min(xs) < max(xs)
    x = Axis(param.name, value_labels(choices), is_log, param.kind == "int", (min(xs), max(xs)))
    line = Line("", points, "apart" if choices else "fitted", effect_tone(effect))
    return Curves([line], x, Axis(f"Elo vs. {values_word(study)}"), marks, [Mark("", 0)])


def _tuned_param(study: Study, name: str) -> Param:
    if not isinstance(name, str):
        raise InputError(f"Give a parameter's name, not {type(name).__name__}. Axes go in ax=.")
    return find_param(study.space, name, f"among those that {study.name} tunes")


def _games_axis(study: Study) -> Axis:
    return Axis("Games played", whole=True, span=(0, study.budget))


def effect_tone(effect: "Effect") -> Tone:
    return 0 if effect.detected else "muted"


def change_text(study: Study, name: str) -> str:
    values = (study.defaults[name], study.params[name])
    return " \u2192 ".join(study_value(study, name, value) for value in values)


def _axis_place(value: Value, choices: Sequence[Value]) -> float:
    """Return a value's place on an axis: the number itself, or a choice's index."""
    return choices.index(value) if choices else float(value)


def _range_place(param: Param, value: Value) -> float:
    """Return a value's place in the searched range, from 0 to 1."""
    if param.choices:
        if value not in param.choices:
            return -MAX_OUTSIDE
        low, high, at = 0.0, len(param.choices) - 1.0, float(param.choices.index(value))
    else:
        low, high, at = param.low, param.high, float(value)
    if param.log:
        low, high, at = (math.log(max(number, 1e-300)) for number in (low, high, at))
    share = (at - low) / (high - low) if high > low else 0.5
    return min(max(share, -MAX_OUTSIDE), 1 + MAX_OUTSIDE)
