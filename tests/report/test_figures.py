import io
import math
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text

import tuner
from tests.report.hostile import LONG, MATH, POLICIES
from tuner.report.figures import layout, style
from tuner.report.figures.layout import render
from tuner.report.figures.plot_data import Axis, Curves, Line, Plot, Point
from tuner.study.runs.gains import OpponentGain

PLOTS = {
    "curve": lambda runs, ax: runs.curve.plot(ax),
    "choices": lambda runs, ax: runs.choices.plot(ax),
    "grid": lambda runs, ax: runs.grid.plot(ax),
    "league": lambda runs, ax: runs.league.plot(ax),
    "cross table": lambda runs, ax: runs.league.plot_cross_table(ax),
    "match": lambda runs, ax: runs.match.plot(ax),
    "importance": lambda runs, ax: runs.study.plot_importance(ax),
    "response": lambda runs, ax: runs.study.plot_responses(LONG, ax=ax)[0],
    "progress": lambda runs, ax: runs.study.plot_progress(ax=ax),
    "path": lambda runs, ax: runs.study.plot_progress("policy", ax=ax),
    "values": lambda runs, ax: runs.study.plot_values(ax),
    "overlay": lambda runs, ax: tuner.compare(runs.curve, runs.other).plot(ax),
}


def texts(ax):
    return [text.get_text() for text in ax.figure.findobj(Text) if text.get_text()]


def markers(ax, shape):
    return [tuple(line.get_xydata()[0]) for line in ax.lines if line.get_marker() == shape]


@pytest.mark.filterwarnings("ignore:Glyph", "error::UserWarning:matplotlib._constrained_layout")
@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_fits_its_own_figure_or_goes_on_the_given_axes(runs, name):
    pyplot.close(pyplot.figure())  # Settles the backend.
    before = matplotlib.rcParams.copy()
    own = PLOTS[name](runs, None)
    own.figure.savefig(io.BytesIO(), dpi=30)  # Raises if a name is read as mathtext.
    drawn, (width, height) = own.figure.get_tightbbox(), own.figure.get_size_inches()
    assert drawn.x0 >= 0 and drawn.y0 >= 0 and drawn.x1 <= width and drawn.y1 <= height
    assert own.get_xlabel()

    figure, ax = pyplot.subplots()
    assert PLOTS[name](runs, ax) is ax
    assert ax.has_data() and len(pyplot.get_fignums()) == 2
    assert not any(t.get_parse_math() for t in figure.findobj(Text) if "$" in t.get_text())
    assert matplotlib.rcParams == before


@pytest.mark.parametrize(
    "axis",
    [
        Axis("x", span=(0, 1)),
        Axis(f"{LONG} and some more words", span=(-0.000123, 0.000456)),
        Axis("wide", log=True, span=(1e-6, 1e12)),
        Axis("narrow", span=(123456.1, 123456.2)),
        Axis("policy", POLICIES, span=(0, len(POLICIES) - 1)),
    ],
    ids=lambda axis: axis.label[:6],
)
@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_small_plot_s_labels_fit_its_page_and_each_other(axis):
    points = [Point(end, end, None, None) for end in axis.span]
    plot, figure = Plot("", "", [Curves([Line("", points, "bare")], axis, axis)]), Figure()
    (ax,) = layout._lay_out(figure, plot, 3.3)
    layout._fix_layout(figure, plot)
    drawn = ax.get_tightbbox(for_layout_only=True)
    assert figure.bbox.contains(*drawn.min) and figure.bbox.contains(*drawn.max)
    assert drawn.width > 0.8 * figure.bbox.width and drawn.height > 0.8 * figure.bbox.height
    for each in (ax.xaxis, ax.yaxis):
        low, high = each.get_view_interval()
        shown = [tick for tick in each.get_major_ticks() if low <= tick.get_loc() <= high]
        ticks = [tick.label1.get_window_extent() for tick in shown]
        assert not each.label.get_window_extent().count_overlaps(ticks)


def test_a_curve_runs_through_the_rows_in_order_within_their_intervals(runs):
    ax = runs.curve.plot()
    rows = sorted(runs.curve.rows, key=lambda row: row.params["_x"])
    assert ax.lines[0].get_xydata().tolist() == [[row.params["_x"], row.elo] for row in rows]
    band = set(map(tuple, ax.collections[0].get_paths()[0].vertices))
    assert band == {(r.params["_x"], end) for r in rows for end in (r.elo_low, r.elo_high)}
    assert [0.4, 0.4] in [list(line.get_xdata()) for line in ax.lines]
    assert "default: 0.4" in texts(ax)


def test_each_cell_of_a_heat_map_stands_at_its_values(runs):
    ax = runs.grid.plot()
    across = [float(label.get_text()) for label in ax.get_xticklabels()]
    assert across == [0.1, 0.4, 0.7]
    shown = ax.collections[0].get_array()
    for row in runs.grid.rows:
        down = POLICIES[::-1].index(row.params["policy"])
        assert shown[down, across.index(row.params["_x"])] == row.elo
    assert ax.get_yticklabels()[3].get_text() == MATH
    assert (markers(ax, "^")[0][0], markers(ax, ">")[0][1]) == (1, 3)


def test_close_values_keep_the_digits_that_tell_them_apart(runs):
    grid = {"_x": [0.50001, 0.50002], "prune": [False, True]}
    sweep = tuner.sweep(runs.source, grid, games=2, db=":memory:", jobs=1)
    assert [label.get_text() for label in sweep.plot().get_xticklabels()] == ["0.50001", "0.50002"]
    assert "0.50002" in sweep._repr_html_()


def test_an_unbounded_end_is_an_arrow_at_the_edge(runs):
    first, *rest = runs.curve.rows
    ax = replace(runs.curve, rows=(replace(first, elo_low=None), *rest)).plot()
    assert markers(ax, "v") == [(0.9, ax.get_ylim()[0])]

    top, *rest = runs.league.players
    ax = replace(runs.league, players=(replace(top, elo_high=None), *rest)).plot()
    assert markers(ax, ">") == [(ax.get_xlim()[1], 0)]
    assert any("+\u221e" in text for text in texts(ax))


def test_names_stay_whole_in_legends_and_files(runs):
    comparison = tuner.compare(runs.curve, runs.other)
    (legend,) = comparison.plot().figure.legends
    assert [text.get_text() for text in legend.get_texts()][:2] == ["_curve", MATH]
    svg = ElementTree.fromstring(render(comparison._plot(), "svg"))
    assert {"_curve", MATH} <= set(svg.itertext())


def test_long_names_are_shortened_and_stay_different():
    names = ["a" * 50 + middle + "z" * 50 for middle in "121"]
    first, second, again = style.distinct_labels(names)
    assert first == again != second and len(first) < 45
    assert style.shorten("two\nlines\x00") == "two\ufffdlines\ufffd"


def test_only_a_confirmed_gain_is_called_one(runs):
    assert (runs.study.verdict, runs.small.verdict) == ("improved", "not_shown")
    assert f"Confirmed gain: +{runs.study.confirmation.elo:.1f}" in " ".join(
        texts(runs.study.plot_values())
    )
    assert "Confirmed gain" not in " ".join(texts(runs.small.plot_importance()))
    assert "gain" not in " ".join(texts(runs.curve.plot())).lower().split()


def test_a_gain_is_never_shown_without_a_loss_against_the_pool(runs):
    pool = (OpponentGain("rival", 200, 0.3, 0.8, -388, -500, -280, worse=True),)
    titles = replace(runs.study, pool=pool).plot_importance().figure.texts
    assert "Worse than the defaults against rival." in titles[1].get_text().replace("\n", " ")


def test_importance_bars_are_the_effects_most_important_on_top(runs):
    found = runs.study.importance()
    ax = found.plot()
    assert [bar.get_width() for bar in ax.patches] == [effect.elo for effect in found]
    assert ax.yaxis_inverted() and ax.get_yticklabels()[0].get_text() == found.params[0].name


def test_responses_take_as_many_axes_or_divide_one(runs):
    figure, ax = pyplot.subplots()
    assert len(runs.study.plot_responses(ax=ax)) == len(figure.axes) == 5
    _, pair = pyplot.subplots(2)
    assert list(runs.study.plot_responses("_x", "depth", ax=pair)) == list(pair)
    assert [ax.get_xlabel() for ax in pair] == ["_x", "depth"]
    with pytest.raises(tuner.InputError, match="5 panels"):
        runs.study.plot_responses(ax=pair)
    with pytest.raises(tuner.InputError, match="Did you mean 'depth'"):
        runs.study.plot_responses("dept")


def test_axes_that_share_a_scale_keep_both_plots_in_view(runs):
    _, (left, right) = pyplot.subplots(1, 2, sharey=True)
    runs.curve.plot(left)
    runs.choices.plot(right)
    bottom, top = left.get_ylim()
    rows = [*runs.curve.rows, *runs.choices.rows]
    assert all(bottom < row.elo_low < row.elo_high < top for row in rows)


def test_the_cross_frame_holds_each_score_from_both_sides(runs):
    frame = runs.league.cross_frame()
    first, second = [player.name for player in runs.league.players[:2]]
    assert frame.loc[first, second] == runs.league.cross_table[first][second]
    assert frame.loc[first, second] + frame.loc[second, first] == pytest.approx(1)
    assert math.isnan(frame.loc[first, first])


def test_trials_against_opponents_share_their_scale_with_the_confirmation(runs):
    source = runs.source | {"search": {"opponents": ["bot:_x=0.7"], "sampler": "random"}}
    study = tuner.tune(source, only="_x", games=600, db=":memory:", jobs=1)
    ax = study.plot_progress()
    assert ax.get_ylabel() == "Elo against the opponents"
    assert markers(ax, "o") == [(study.budget, study.confirmation.recommended.elo)]
