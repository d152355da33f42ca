import errno
import sqlite3
from pathlib import Path

import pytest
from matplotlib import pyplot

import tuner
from tests.report.hostile import MATH, STUDY

SWEEP = ("sweep", "hill.toml", "x=0.2,0.7", "--games", 20, "--jobs", 1)


def files():
    return {path.name for path in Path().iterdir()} - {"__pycache__"}


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("new/a.pdf", b"%PDF")]
)
def test_a_plot_is_saved_in_the_format_of_its_suffix(command, hill, name, start):
    open_figures = pyplot.get_fignums()
    ran = command(*SWEEP, "-o", name, "--json")
    assert len(ran.json["rows"]) == 2 and f"Saved: {name}" in ran.err
    assert Path(name).read_bytes().startswith(start)
    assert pyplot.get_fignums() == open_figures


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("plot.jpg", ".png, .svg or .pdf"),
        ("", ".png, .svg or .pdf"),
        ("folder.png/", ".png, .svg or .pdf"),
        ("folder.png", "not a file"),
        ("hill.toml/plot.png", "not a folder"),
        ("link.png", "a link to"),
        ("new/" + "n" * 300 + ".png", "too long"),
    ],
)
def test_a_bad_path_is_refused_before_any_game(command, hill, name, cause):
    Path("folder.png").mkdir()
    Path("link.png").symlink_to(hill)
    before = files()
    ran = command(*SWEEP, "-o", name)
    assert ran.status == 2 and cause in ran.err
    assert files() == before


def test_a_refused_run_makes_no_folder(command, hill):
    assert command("sweep", hill, "x=7", "-o", "new/plot.png").status == 2
    assert "new" not in files()


def test_neither_the_database_nor_the_study_file_is_overwritten(command, hill):
    source = hill.rename("hill.html")
    text = source.read_text()
    assert command("sweep", source, *SWEEP[2:], "--db", "runs.html").status == 0
    for victim in ("runs.html", source):
        ran = command("report", "hill", "--db", "runs.html", "-o", victim)
        assert ran.status == 2 and "Choose another path" in ran.err
    assert source.read_text() == text
    assert sqlite3.connect("runs.html").execute("PRAGMA quick_check").fetchone() == ("ok",)


def test_a_full_disk_leaves_the_old_page_whole(command, runs, monkeypatch):
    def disk_is_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("page.html").write_text("old")
    monkeypatch.setattr("os.fsync", disk_is_full)
    ran = command("report", "_curve", "--db", runs.db, "-o", "page.html")
    assert ran.status == 1 and "No space left" in ran.err
    assert files() == {"page.html"} and Path("page.html").read_text() == "old"


def test_a_default_page_stays_in_the_working_directory(command, hill):
    command(*SWEEP, "--name", "../up/../a b")
    page = Path(command("report", "../up/../a b", "--json").json["page"])
    assert page.parent == Path.cwd() and page.is_file()


def test_studies_are_compared_by_their_confirmations_and_values(command, runs):
    ran = command("compare", STUDY, "small", "--db", runs.db, "-o", "both.svg")
    assert ran.status == 0 and f"{runs.study.confirmation.elo:+.1f}" in ran.out
    assert "not shown" in Path("both.svg").read_text()
    frame = tuner.compare(STUDY, runs.small, db=runs.db).to_frame()
    assert frame["elo"].tolist() == [runs.study.confirmation.elo, runs.small.confirmation.elo]
    assert frame["_x"][0] == runs.study.params["_x"] and frame["_x"].isna()[1]


def test_sweeps_of_any_shapes_are_compared(command, runs):
    names = ["_curve", MATH, "choices", "grid"]
    found = command("compare", *names, "--db", runs.db, "--json", "-o", "all.png").json
    assert [run["name"] for run in found["runs"]] == names
    assert len(tuner.compare(*names, db=runs.db).to_frame()) == 4 + 4 + 4 + 12


def test_runs_on_different_scales_are_compared_with_a_warning(runs):
    moved = runs.source["params"] | {"_x": {"default": 0.7, "low": 0.0, "high": 1.0}}
    source = runs.source | {"params": moved}
    other = tuner.sweep(source, {"_x": [0.5]}, name="moved", games=10, db=":memory:", jobs=1)
    assert "different defaults" in tuner.compare(runs.curve, other).warnings[0]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["small", "grid"], "'small' is a study and 'grid' is a sweep"),
        (["grid", "league"], "not the league"),
        (["grid"], "from 2"),
        (["grid", "grid"], "twice"),
        (["grid", "smal"], "Did you mean 'small'"),
    ],
)
def test_what_cannot_be_compared_is_refused(command, runs, names, cause):
    ran = command("compare", *names, "--db", runs.db)
    assert ran.status == 2 and cause in ran.err


@pytest.mark.parametrize(
    ("game", "fixed", "difference"),
    [
        ({}, 1, None),
        ({"players": 3}, 1, "numbers of seats"),
        ({"referee": "sh -c 'echo 2; echo 1' {players} {seed}"}, 1, "referees"),
        ({}, 2, "defaults"),
    ],
)
def test_all_that_moves_the_scale_is_named(tmp_path, monkeypatch, game, fixed, difference):
    monkeypatch.chdir(tmp_path)

    def sweep(name, game, fixed):
        source = {
            "game": {"referee": "sh -c 'seq $#' {seed} {players}"} | game,
            "bot": {"run": "true {x} {y}"},
            "params": {"x": {"default": 1, "low": 0, "high": 2}, "y": fixed},
        }
        return tuner.sweep(source, {"x": [0]}, name=name, games=6, db=":memory:", jobs=1)

    warnings = tuner.compare(sweep("a", {}, 1), sweep("b", game, fixed)).warnings
    found = [line for line in warnings if "one scale" in line]
    assert [f"different {difference}" in line for line in found] == [True] * bool(difference)
