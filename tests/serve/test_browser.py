"""The served pages in a real browser, beside commands that play in processes of their own."""

import http.client
import re
from urllib.parse import urlsplit

import pytest

import tuner
from tests.report.hostile import SCRIPT
from tests.serve.contest import database_of, running, save, served, wait_for
from tuner.core.errors import RunError


@pytest.fixture
def page(browser):
    """A tab. The test fails if a script of ours errs in it, or one of a user's runs."""
    tab, errors = browser.new_page(viewport={"width": 900, "height": 500}), []
    tab.set_default_timeout(60_000)
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    assert not errors and not tab.evaluate("window.hacked")
    tab.close()


@pytest.fixture(scope="module")
def address(contest):
    with served(contest) as found:
        yield found


def test_a_foreign_host_header_is_refused_even_with_the_token(address):
    parts = urlsplit(address)
    assert parts.hostname == "127.0.0.1"
    for host, status in ((parts.netloc, 200), ("localhost", 200), ("evil.example", 403)):
        connection = http.client.HTTPConnection("127.0.0.1", parts.port)
        connection.request("GET", f"/api/runs?{parts.query}", headers={"Host": host})
        assert connection.getresponse().status == status
        connection.close()


def test_a_lost_game_is_three_clicks_from_the_first_page(page, address):
    page.goto(address)
    page.get_by_role("link", name="edit", exact=True).click()
    page.get_by_role("link", name="Lost games").click()
    page.locator("td a").first.click()
    assert "@v2: lost." in page.inner_text("#verdict")
    assert f"log {SCRIPT}" in page.inner_text("main")


def test_a_note_that_holds_a_script_stays_text(page, address):
    page.goto(address)
    page.get_by_role("link", name="v2", exact=True).click()
    with page.expect_response(lambda answer: "x-poll" in answer.request.headers):
        assert SCRIPT in page.inner_text("#verdict")
    assert not page.locator("header img, main img").count()


def test_a_running_match_changes_without_a_reload_or_a_move(page, tmp_path):
    save(tmp_path, "v1", 10)
    match = ("match", "study.toml", "bot", "@v1", "--name", "long", "--games", "100000")
    with served(tmp_path) as address, running(tmp_path, *match, "--jobs", "1"):
        page.goto(address)
        page.get_by_role("link", name="long").click()
        page.get_by_text(re.compile(r"Playing: [1-9]")).wait_for()
        page.get_by_text("As a table").click()
        place = """() => {
            const fold = document.querySelector("details");
            return [window.mark, fold.open, fold.getBoundingClientRect().top];
        }"""
        page.wait_for_function("() => document.querySelector('figure img').naturalWidth")
        page.evaluate("window.mark = 1; document.querySelector('details').scrollIntoView()")
        before, figures = page.evaluate(place), page.inner_text("#verdict")
        wait_for(lambda: page.inner_text("#verdict") != figures)
        for mark, is_open, top in (before, page.evaluate(place)):
            assert (mark, is_open) == (1, True)
            assert abs(top) <= 1  # Layout has fractions of a pixel, and scrolling has none.


def test_a_version_saved_during_follow_appears_and_gets_games(page, tmp_path):
    save(tmp_path, "v1", 10)
    save(tmp_path, "v2", 11)
    follow = running(tmp_path, "ladder", "study.toml", "--follow", "--jobs", "1")
    with served(tmp_path) as address, follow as process:
        page.goto(address)
        page.get_by_text("Playing: ladder").wait_for()
        with pytest.raises(RunError):
            save(tmp_path, "broken", 12, build="exit 1")
        save(tmp_path, "v3", 13)
        games = page.locator("tr", has=page.get_by_role("link", name="v3")).locator("td").nth(2)
        wait_for(lambda: games.inner_text() != "0")
    ladder = tuner.load("ladder", db=database_of(tmp_path))
    assert process.returncode == 0 and ladder.finished and ladder.unplayed == ("broken",)
