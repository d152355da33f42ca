import base64
import csv
import io
import re
import tomllib
from xml.etree import ElementTree

import pytest

import tuner
from tests.report.hostile import FORMULA, MATH, SCRIPT, STUDY
from tuner.study.runs.driver import Driver

SCROLLS_SIDEWAYS = "document.documentElement.scrollWidth > window.innerWidth"
BROKEN_IMAGES = "[...document.images].filter((image) => !image.naturalWidth).length"


@pytest.fixture(scope="module")
def study_page(runs, tmp_path_factory):
    return runs.study.report(tmp_path_factory.mktemp("pages") / "study.html")


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


def test_a_study_report_starts_with_the_verdict_and_holds_the_rest(runs, study_page, visit):
    page, study = visit(study_page), runs.study
    verdict = page.locator("#verdict")
    assert verdict.inner_text().startswith(f"Verdict: improved. +{study.confirmation.elo:.1f} Elo")
    assert verdict.bounding_box()["y"] < 200
    assert tomllib.loads(section(page, "Values").locator("pre").first.inner_text()) == study.params
    for heading, pictures in {"Importance": 1, "Response curves": 5, "Progress": 6}.items():
        assert section(page, heading).locator("img").count() == pictures
    groups = section(page, "By opponent, seat and tag").locator("tbody td:nth-child(2)")
    assert groups.all_text_contents() == [split.value for split in study.splits] != []
    assert f"{len(study.failures):,} in all" in section(page, "Failures").inner_text()
    reproduce = section(page, "Reproduce").inner_text()
    assert study.stages[0].command in reproduce and "Seed 1; tuner 0." in reproduce
    assert page.evaluate(BROKEN_IMAGES) == 0
    assert page.pdf().startswith(b"%PDF")


def test_names_stay_text_on_a_phone_and_in_the_figures(study_page, visit):
    page = visit(study_page, width=360)
    assert page.locator("h1").inner_text() == f"Study {STUDY}"
    assert SCRIPT in section(page, "Failures").inner_text()
    assert page.locator("script").count() == page.evaluate(BROKEN_IMAGES) == 0
    assert not page.evaluate(SCROLLS_SIDEWAYS)
    encoded = re.findall(r'base64,([^"]+)', study_page.read_text())
    drawings = [ElementTree.fromstring(base64.b64decode(svg)) for svg in encoded]
    assert not any(node.tag.endswith("script") for svg in drawings for node in svg.iter())
    assert any(MATH in svg.itertext() for svg in drawings)


@pytest.mark.parametrize(("kind", "rows"), [("grid", 12), ("league", 4), ("match", 2)])
def test_the_other_results_have_reports_too(runs, visit, tmp_path, kind, rows):
    page = visit(getattr(runs, kind).report(tmp_path / "page.html"), width=360)
    assert page.locator("table").first.locator("tbody tr").count() == rows
    assert page.locator("figure").count() and "Elo" in page.locator("#verdict").inner_text()
    assert page.evaluate(BROKEN_IMAGES) == 0 and not page.evaluate(SCROLLS_SIDEWAYS)


def stop_after(monkeypatch, rounds):
    play, left = Driver._play_round, iter(range(rounds))

    def play_or_stop(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return play(*arguments)

    monkeypatch.setattr(Driver, "_play_round", play_or_stop)


@pytest.mark.parametrize("rounds", [0, 3])
def test_an_interrupted_study_claims_nothing(hill, monkeypatch, rounds):
    stop_after(monkeypatch, rounds)
    with pytest.raises(KeyboardInterrupt):
        tuner.tune(hill, games=2000, jobs=1)
    study = tuner.load("hill")
    text = study.report("page.html").read_text()
    assert f"Unfinished: {study.games:,} of 2,000" in text and "Verdict" not in text
    assert ("Response curves" in text) == (rounds > 0) == (study.games > 0)
    for ax in (study.plot_importance(), study.plot_progress(), *study.plot_responses()):
        ax.figure.draw_without_rendering()
        assert "confirmed" in " ".join(text.get_text() for text in ax.figure.texts)


@pytest.mark.parametrize(
    "words",
    [("sweep", "x=0,1"), ("sweep", "x=0,1", "y=0,1"), ("league", "bot", "bot:x=1")],
    ids=" ".join,
)
def test_a_run_without_games_has_a_report(command, hill, monkeypatch, words):
    stop_after(monkeypatch, 0)
    assert command(words[0], hill, *words[1:], "--jobs", 1).status == 130
    assert "No game has a result yet" in tuner.load("hill").report("page.html").read_text()


def test_every_result_shows_in_a_notebook_with_its_names_as_text(runs):
    comparisons = [tuner.compare(runs.study, runs.small), tuner.compare(runs.other, runs.choices)]
    results = [runs.study, runs.study.importance(), runs.choices, runs.league, runs.match]
    for result in [*results, *comparisons]:
        fragment = ElementTree.fromstring(result._repr_html_().replace("<br>", ""))
        assert MATH in "".join(fragment.itertext()) and "mathjax_ignore" in fragment.get("class")
        assert fragment.find("table/tbody/tr") is not None and fragment.find(".//script") is None


def test_a_choice_is_no_formula_in_the_trials(runs):
    policies = {row["policy"] for row in csv.DictReader(io.StringIO(runs.study.export("csv")))}
    assert f"'{FORMULA}" in policies and FORMULA not in policies and SCRIPT in policies
