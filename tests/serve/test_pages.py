import html
import json
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

import tuner
from tests.serve.contest import SECRET, SHORT_SECRET, database_of, save
from tuner.core.errors import RunError
from tuner.serve import cache, parts
from tuner.serve.app import make_app
from tuner.serve.guard import Guard
from tuner.store.database import Database
from tuner.store.playing import playing_ids


def client_of(db):
    guard = Guard("127.0.0.1")
    client = make_app(str(db), guard).test_client()
    assert client.get(f"/?token={guard.token}").location == "http://localhost/"
    return client


@pytest.fixture
def client(contest):
    return client_of(database_of(contest))


def crawl(client):
    """Return the pages that links lead to, by address, but only two of each sort."""
    pages, waiting, sorts = {}, ["/"], []
    while waiting:
        address = waiting.pop(0)
        sort = re.sub(r"=[^&]*|(?<=/games/)\d+", "", address)
        if address not in pages and sorts.count(sort) < 2:
            sorts.append(sort)
            answer = client.get(address)
            assert answer.status_code == 200, (address, answer.text[-2500:])
            pages[address] = answer.text
            waiting += map(html.unescape, re.findall(r'<a href="(/[^"]*)"', answer.text))
    return pages


def test_every_link_works_and_no_page_shows_an_env_value_or_a_script(client):
    pages = crawl(client)
    assert "Version a/games?%2F#" in pages["/versions/a%252Fgames%3F%25252F%23"]
    assert "Stored as ..." in pages["/runs/%252E%252E"]
    assert any("key $TOKEN" in text for address, text in pages.items() if "game.log" in address)
    for address, text in pages.items():
        assert SECRET not in text and f"{SHORT_SECRET}1" not in text, address
        assert address.endswith((".log", ".txt")) or "<script>window" not in text, address


def test_each_kind_of_run_has_its_pages(hill):
    tuner.tune("hill.toml", name="study", games=400, jobs=1)
    tuner.league("hill.toml", "bot", "@study", name="league", games=20, jobs=1)
    parameter = next(iter(tuner.load("study").params))
    for name in ("first", "second"):
        tuner.sweep("hill.toml", {parameter: [0.2, 0.5]}, name=name, games=20, jobs=1)
    client = client_of("studies/tuner.db")
    pages = crawl(client)
    assert "Importance" in pages["/runs/study"] and "Cross table" in pages["/runs/league"]
    compared = client.get("/compare?run=first&run=second").text
    assert "Sweeps side by side" in compared
    assert "<svg" in client.get(re.search(r'src="(/plots/[^"]+)"', compared)[1]).text


@pytest.mark.parametrize("fixture", sorted(Path(__file__).parents[1].glob("store/format_*/*.db")))
def test_an_older_database_is_shown_and_left_as_it_is(fixture, tmp_path):
    copy = Path(shutil.copy(fixture, tmp_path))
    assert len(crawl(client_of(copy))) > 4
    assert copy.read_bytes() == fixture.read_bytes()


def test_an_empty_database_says_how_to_begin_and_is_not_created(tmp_path):
    assert "tuner init" in crawl(client_of(tmp_path / "none.db"))["/"]
    assert not list(tmp_path.iterdir())


def test_a_version_has_its_diff_its_rivals_and_its_build(client, contest):
    page = client.get("/versions/v2").text
    assert '"removed">-echo 10<' in page and '"added">+echo 12<' in page
    assert "<pre>compiled" in page and '<a href="/runs/edit">' in page
    met = tuner.load("ladder", db=database_of(contest)).meetings["v2"]["v1"]
    assert re.search(rf">v1</a>.*>{met.games}</td><td[^>]*>{met.score:.0%}<", page)


def test_a_file_beside_the_bot_does_not_bury_its_change(tmp_path):
    save(tmp_path, "v1", 1)
    (tmp_path / "a-report.html").write_text("<p>A line of a report</p>\n" * 200)
    save(tmp_path, "v2", 2)
    page = client_of(database_of(tmp_path)).get("/versions/v2").text
    assert page.index("<details open><summary>bot.sh") < page.index("<details><summary>a-report")


def test_a_failed_build_is_on_its_versions_page(tmp_path):
    with pytest.raises(RunError):
        save(tmp_path, "broken", 1, build="echo missing semicolon; exit 1")
    assert "missing semicolon" in client_of(database_of(tmp_path)).get("/versions/broken").text


def test_filters_list_the_games_that_results_does(client, contest):
    lost = tuner.results("ladder", lost=True, player="v1", db=database_of(contest))
    page = client.get("/runs/ladder/games?lost=1&player=v1").text
    assert re.findall(r'/games/(\d+)"', page) == [str(game.id) for game in lost] != []


def test_a_comparison_in_the_address_filters_games_and_ratings(client, contest):
    db = database_of(contest)
    small = [str(g.id) for g in tuner.results("edit", db=db) if int(g.tags["cells"]) < 60]
    page = client.get("/runs/edit/games?tag=cells<60").text
    assert re.findall(r'/games/(\d+)"', page) == small != []
    games = tuner.load("ladder", db=db).split("cells<60").rated_games
    page = client.get("/runs/ladder?tag=cells<60").text
    assert re.search(rf">{games} games.* with cells&lt;60", page)


def test_the_json_is_that_of_show(client, contest, command):
    for address, words in (("/api/runs", ()), ("/api/runs/edit", ("edit",))):
        shown = command("show", *words, "--json", "--db", database_of(contest))
        assert client.get(address).json == json.loads(shown.out)


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("/nothing", "There is no page /nothing."),
        ("/runs/edti", "Did you mean 'edit'?"),
        ("/runs/edit/games/999", "has no game 999"),
        ("/runs/edit/games?lots=1", "Did you mean 'lost'?"),
        ("/runs/edit/games?page=x", "takes a whole number"),
        ("/versions/edit", "is a match, not a version"),
        ("/compare?run=edit&run=ladder", "can be compared"),
        ("/api/runs/nothing", "Unknown run"),
    ],
)
def test_a_mistaken_address_gets_a_clear_404(client, address, reason):
    answer = client.get(address)
    assert answer.status_code == 404 and reason in html.unescape(answer.text)


def test_only_a_games_own_files_are_served(client, contest):
    game = next(game for game in tuner.results("edit", db=database_of(contest)) if game.kept)
    Path(game.kept, "planted.txt").symlink_to(contest / "study.toml")
    files = f"/runs/edit/games/{game.id}"
    log = client.get(f"{files}/game_dir%252Fgame.log")
    assert log.mimetype == "text/plain" and log.text.startswith("log ")
    for file in (
        "planted.txt",
        "..%252F..%252F..%252F..%252Fstudy.toml",
        f"{contest}/study.toml".replace("/", "%252F"),
    ):
        assert client.get(f"{files}/{file}").status_code == 404


def test_every_page_needs_the_token_and_nothing_can_be_posted(client):
    assert client.post("/").status_code == 405
    stranger = client.application.test_client()
    for address in ("/", "/api/runs", "/versions/v1", "/plots/x.svg", "/nothing", "/?token=é"):
        assert stranger.get(address).status_code == 403


def test_a_poll_reads_nothing_until_the_database_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SETTLING_SECONDS", 0)
    save(tmp_path, "v1", 1)
    client = client_of(database_of(tmp_path))
    poll = {"X-Poll": "1", "If-None-Match": client.get("/").headers["ETag"]}
    with monkeypatch.context() as patch:
        patch.delattr(Database, "reading")
        assert client.get("/", headers=poll).status_code == 304
    save(tmp_path, "v2", 2)
    assert ">v2<" in client.get("/", headers=poll).text


def test_a_costly_part_rests_between_polls_but_not_for_a_reload(contest, monkeypatch):
    monkeypatch.setattr(cache, "REST", 1e9)
    monkeypatch.setattr(cache, "_stamp", lambda database: object())
    kept = {}

    def read(is_poll):
        return parts.result(cache.View(database_of(contest), kept, is_poll), "edit")

    read(is_poll=False)
    result = read(is_poll=False)
    assert read(is_poll=True) is result and read(is_poll=False) is not result


@pytest.mark.parametrize("costs", [[0.05], [0.05] * 12, [0.4, 0.02, 0.02, 0.005]])
def test_a_page_takes_a_hundredth_of_a_core_however_many_parts_it_has(contest, monkeypatch, costs):
    clock = SimpleNamespace(now=0.0, work=0.0)
    clock.monotonic, clock.thread_time = lambda: clock.now, lambda: clock.work
    monkeypatch.setattr(cache, "time", clock)
    monkeypatch.setattr(cache, "_stamp", lambda database: object())
    monkeypatch.setattr(cache, "milestones", lambda database: ())
    kept, keys = {}, ()

    def work(seconds):
        clock.work += seconds

    for poll in range(1500):
        clock.now = 2.0 * poll
        view = cache.View(database_of(contest), kept, True, keys)
        for key, cost in enumerate(costs):
            view.part(key, partial(work, cost))
        keys = view.used
    assert 0.008 < clock.work / clock.now < 0.011


def test_a_drawn_plot_stays_between_polls_but_not_for_a_reload(hill, monkeypatch):
    def plot(**headers):
        return re.search(r'src="(/plots/[^"]+)"', client.get("/runs/m", headers=headers).text)[1]

    monkeypatch.setattr(cache, "REST", 1e9)
    monkeypatch.setattr(cache, "milestones", lambda database: ())
    tuner.match("hill.toml", "bot", "bot", name="m", games=10, jobs=1)
    client = client_of("studies/tuner.db")
    first = plot()
    client.get(first)
    tuner.match("hill.toml", "bot", "bot", name="m", games=40, jobs=1)
    assert plot(**{"X-Poll": "1"}) == first != plot()


def test_a_run_counts_as_playing_until_its_process_dies(contest):
    database = Database(database_of(contest))
    code = f"""
from tuner.store import database, playing, runs
with playing.marked_as_playing(runs.get_run(database.Database({database.label!r}), "v1")):
    input("playing\\n")"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        process.stdout.readline()
        assert playing_ids(database) == {1}
        process.kill()
    assert not playing_ids(database)
