import http.client
import json
import os
import threading
from contextlib import closing, contextmanager
from wsgiref.simple_server import make_server

import pytest

import tuner
from tests.arenas import logged_blocks, start, wait_for_blocks


@contextmanager
def dashboard(db):
    """Yields a function that gets a path from optuna-dashboard, served on loopback."""
    app = pytest.importorskip("optuna_dashboard").wsgi(f"sqlite:///{db}")

    def get(path):
        with closing(http.client.HTTPConnection(*server.server_address, timeout=60)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            assert response.status == 200
            return response.read()

    with make_server("127.0.0.1", 0, app) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield get
        finally:
            server.shutdown()


def test_the_dashboard_and_the_report_open_a_study_while_it_runs(hill):
    db = hill.with_name("live.db")
    slowly = os.environ | {"HILL_PAUSE": "0.0005"}
    process = start("tune", hill, "--db", db, "--games", 400_000, "--jobs", 1, env=slowly)
    try:
        wait_for_blocks(db, 60, process)
        with dashboard(db) as get:
            assert b"Optuna Dashboard" in get("/dashboard")
            (listed,) = json.loads(get("/api/studies"))["study_summaries"]
            trials = json.loads(get(f"/api/studies/{listed['study_id']}"))["trials"]
        assert listed["study_name"] == "hill"
        assert {param["name"] for param in trials[0]["params"]} == {"x", "y"}
        assert "Unfinished" in tuner.load("hill", db=db).report("page.html").read_text()
        wait_for_blocks(db, logged_blocks(db) + 1, process)
    finally:
        process.terminate()
        process.communicate(timeout=60)
    assert process.returncode == 130
