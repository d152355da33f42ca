"""The server: its routes, its headers and its refusals."""

import json
import logging
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

import waitress
from flask import Flask, Response, abort, redirect, request
from werkzeug.exceptions import HTTPException
from werkzeug.routing import BaseConverter

from tuner.api.json_data import to_json_data
from tuner.api.recordings import PAGE
from tuner.core.errors import InputError, RunError
from tuner.report.document import Summary
from tuner.serve import games, overview, parts, runs, versions
from tuner.serve.addresses import version_path
from tuner.serve.guard import Guard
from tuner.serve.pages import Pages
from tuner.serve.parts import VERSION, Page
from tuner.store.database import Database
from tuner.study.analysis.run_list import summaries
from tuner.study.runs.saved_versions import list_versions

THREADS = 8
"""More than a browser's six connections, which may all wait for plots."""
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
SANDBOX = (
    "sandbox allow-scripts; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
"""The policy for a kept replay, which a user's program may have written: it can read no page."""


class _Name(BaseConverter):
    """Reads what `addresses.segment` wrote."""

    def to_python(self, value: str) -> str:
        return unquote(value)


def make_app(db: str, guard: Guard) -> Flask:
    """Return the application that shows this database."""
    app, pages = Flask("tuner-serve", static_folder=None), Pages(db)
    app.url_map.converters["name"] = _Name
    app.before_request(guard.check)

    @app.get("/")
    def first_page() -> Response:
        return pages.send(overview.first_page)

    @app.get("/runs")
    def all_runs() -> Response:
        return pages.send(lambda view: overview.runs_page(view, _text("kind")), "kind")

    @app.get("/versions")
    def all_versions() -> Response:
        return pages.send(overview.versions_page)

    @app.get("/runs/<name:name>")
    def run(name: str) -> Any:
        with pages.view("tag") as view:
            if parts.find(view, name).kind == VERSION:
                return redirect(version_path(name))
        return pages.send(lambda view: runs.run_page(view, name, _texts("tag")), "tag")

    @app.get("/runs/<name:name>/games")
    def game_list(name: str) -> Response:
        filters = games.Filters(
            _number("lost"), _text("player"), _text("against"), _texts("tag"), _number("page")
        )
        return pages.send(lambda view: games.games_page(view, name, filters), *vars(filters))

    @app.get("/runs/<name:name>/games/<int:number>")
    def game(name: str, number: int) -> Response:
        return pages.send(lambda view: games.game_page(view, name, number))

    @app.get("/runs/<name:name>/games/<int:number>/<name:file>")
    def kept_file(name: str, number: int, file: str) -> Response:
        with pages.view() as view:
            content = games.kept_file(view, name, number, file)
        kind = "text/html" if file == PAGE else "text/plain"
        return Response(content, mimetype=kind, headers={"Content-Security-Policy": SANDBOX})

    @app.get("/versions/<name:name>")
    def version(name: str) -> Response:
        return pages.send(lambda view: versions.version_page(view, name, _text("from")), "from")

    @app.get("/compare")
    def compare() -> Response:
        return pages.send(lambda view: runs.compare_page(view, _texts("run")), "run")

    @app.get("/plots/<key>.svg")
    def plot(key: str) -> Response:
        picture = pages.drawings.svg(key) or abort(404, "This plot is out of date.")
        headers = {"Cache-Control": "private, max-age=3600", "Content-Security-Policy": SANDBOX}
        return Response(picture, mimetype="image/svg+xml", headers=headers)

    @app.get("/api/runs")
    def runs_as_json() -> Response:
        with pages.view() as view:
            return _json(
                {"runs": summaries(view.database), "versions": list_versions(view.database)}
            )

    @app.get("/api/runs/<path:name>")
    def run_as_json(name: str) -> Response:
        with pages.view() as view:
            return _json(parts.result(view, name).to_dict())

    def refuse(status: int, title: str, reason: str) -> Response:
        if request.path.startswith("/api/"):
            return _json({"error": reason}, status)
        summary = Summary(title, "", reason.splitlines(), parts.NO_TABLE)
        return Response(pages.render(Page(summary, []), {})[0], status)

    @app.errorhandler(HTTPException)
    def refuse_request(error: HTTPException) -> Response:
        reason = error.description if request.url_rule or error.code != 404 else None
        return refuse(error.code or 500, error.name, reason or f"There is no page {request.path}.")

    app.register_error_handler(InputError, lambda error: refuse(404, "Not Found", str(error)))
    app.register_error_handler(RunError, lambda error: refuse(503, "Cannot Read", str(error)))

    @app.after_request
    def add_headers(response: Response) -> Response:
        for header, value in HEADERS.items():
            response.headers.setdefault(header, value)
        return response

    return app


def serve(db: str, host: str, port: int, announce: Callable[[str], object]) -> None:
    """Serve a database until Ctrl+C. `announce` gets the address once the server listens."""
    with Database(db).reading():  # Refuses a file that is not a database of ours.
        pass
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. --port 0 picks a free port."
        ) from None
    guard = Guard(host)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(make_app(db, guard), sockets=[listener], threads=THREADS)
    shown = f"[{host}]" if ":" in host else host
    announce(f"http://{shown}:{listener.getsockname()[1]}/?token={guard.token}")
    server.run()


def _texts(key: str) -> tuple[str, ...]:
    return tuple(text.strip() for text in request.args.getlist(key) if text.strip())


def _text(key: str) -> str | None:
    return request.args.get(key) or None


def _number(key: str) -> int:
    text = request.args.get(key, "0")
    if not (text.isdecimal() and len(text) < 10):
        raise InputError(f"{key} takes a whole number, not {text!r}.")
    return int(text)


def _json(content: object, status: int = 200) -> Response:
    text = json.dumps(to_json_data(content), allow_nan=False)
    return Response(text, status, mimetype="application/json")
