"""The terminal shows what the HTML shows."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import tuner
from tests.report.test_reports import stop_after


def html_rows(html):
    """The first table's rows, without their empty cells, which the terminal shows as spaces."""
    table = ElementTree.fromstring(re.search(r"<table>.*?</table>", html, re.DOTALL)[0])
    return [[cell.text for cell in row if cell.text] for row in table.iter("tr")]


def terminal_rows(out):
    header, _rule, *rows = out.split("\n\n")[1].splitlines()
    return [re.split(r"\s{2,}", line.strip()) for line in (header, *rows)]


def assert_agree(out, result):
    page = result.report("page.html").read_text()
    assert terminal_rows(out) == html_rows(page) == html_rows(result._repr_html_())
    finding = ElementTree.fromstring(re.search(r'<div id="verdict".*?</div>', page, re.DOTALL)[0])
    assert out.split("\n\n")[-1].splitlines() == [line.text for line in finding]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (("sweep", "x=0,1"), [["0", "0"], ["1", "0"]]),
        (("league", "bot", "bot:x=1"), [["1", "bot", "0", "0"], ["2", "bot:x=1", "0", "0"]]),
    ],
    ids=["sweep", "league"],
)
def test_a_row_without_games_has_no_figures(command, hill, monkeypatch, words, expected):
    stop_after(monkeypatch, 0)
    assert command(words[0], hill, *words[1:], "--jobs", 1).status == 130
    out = command("show", "hill").out
    assert terminal_rows(out)[1:] == expected
    assert "No game has a result yet.\nUnfinished" in out
    assert_agree(out, tuner.load("hill"))


def test_a_sweep_agrees_when_finished_and_when_its_extension_is_not(command, hill, monkeypatch):
    out = command("sweep", hill, "x=0,0.7", "--games", 20, "--jobs", 1).out
    assert "Unfinished" not in out
    assert_agree(out, tuner.load("hill"))
    stop_after(monkeypatch, 0)
    assert command("sweep", hill, "x=0,0.7", "--games", 40, "--jobs", 1).status == 130
    out = command("show", "hill").out
    assert "Highest score: x = " in out and "Unfinished" in out
    assert_agree(out, tuner.load("hill"))


def test_an_unfinished_study_recommends_nothing(command, hill, monkeypatch):
    stop_after(monkeypatch, 0)
    assert command("tune", hill, "--jobs", 1).status == 130
    out = command("show", "hill").out
    assert terminal_rows(out)[0] == ["Parameter", "Default", "So far", "Range"]
    assert_agree(out, tuner.load("hill"))


def test_printing_a_result_imports_no_library_for_pages_plots_or_play(hill):
    tuner.tune(hill, games=200, jobs=1)
    code = "import sys, tuner.cli; tuner.cli.run(['show', 'hill']); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "Verdict:" in words
    assert not words & {"matplotlib", "jinja2", "pandas", "optuna", "joblib", "scipy"}


def test_a_public_name_imports_only_its_own_module():
    code = "import sys, tuner; tuner.replay; print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "tuner.api.replaying" in words
    assert not words & {"tuner.api.marking", "tuner.api.running", "optuna", "scipy"}
