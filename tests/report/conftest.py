from types import SimpleNamespace

import matplotlib
import pytest

import tuner
from tests.report import hostile

matplotlib.use("agg")


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """One run of each kind, on the hostile game."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "arena.py").write_text(hostile.GAME, encoding="utf-8")
    source = {"game": {"function": f"{folder}/arena.py:play"}, "params": hostile.PARAMS}
    db = folder / "runs.db"

    def sweep(name, grid, games=200):
        return tuner.sweep(source, grid, name=name, games=games, db=db, jobs=1)

    return SimpleNamespace(
        db=db,
        source=source,
        study=tuner.tune(source, name=hostile.STUDY, games=4000, db=db, jobs=1),
        small=tuner.tune(source, name="small", only="prune", games=200, db=db, jobs=1),
        curve=sweep("_curve", {"_x": [0.9, 0.1, 0.5, 0.7]}),
        other=sweep(hostile.MATH, {"_x": "0.2:0.8:0.2"}),
        choices=sweep("choices", {"policy": hostile.POLICIES}),
        grid=sweep("grid", {"_x": [0.7, 0.1, 0.4], "policy": hostile.POLICIES}, 100),
        league=tuner.league(source, *hostile.PLAYERS, name="league", games=100, db=db, jobs=1),
        match=tuner.match(source, *hostile.PLAYERS[1:3], games=400, db=":memory:", jobs=1),
    )


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture
def visit(browser):
    """Opens a page offline. The test fails if it asks for anything else, errs or is hacked."""
    context = browser.new_context(offline=True)
    complaints = []

    def open_page(path, width=1200, has_clock=False):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        own = (path.as_uri(), "data:")
        page.on("request", lambda r: r.url.startswith(own) or complaints.append(r.url))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda m: m.type == "error" and complaints.append(m.text))
        if has_clock:
            page.clock.install(time=0)
            page.clock.pause_at(60)
        page.goto(path.as_uri())
        return page

    yield open_page
    assert not any(page.evaluate("window.hacked") for page in context.pages)
    context.close()
    assert not complaints
