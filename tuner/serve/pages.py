"""Answer a request with a page, which is rendered again only if a part of it was made again."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache
from flask import Response, request

from tuner.core.errors import unknown
from tuner.report.document import Link, Site, html_page
from tuner.report.figures.plot_data import Curves, Plot
from tuner.serve.cache import MAX_PARTS, Drawings, View
from tuner.serve.parts import Page

MENU = {"Overview": "/", "Runs": "/runs", "Versions": "/versions", "Compare": "/compare"}
MAX_PAGES = 16


@dataclass(frozen=True)
class _Rendered:
    html: str = ""
    state: object = None
    part_keys: tuple[Hashable, ...] = ()
    outline: object = None
    plots: dict[Hashable, str] = field(default_factory=dict)
    """The key of each plot, by what it is a plot of."""
    plots_changed: float = 0


class Pages:
    """Renders the pages of one database, one at a time, and keeps what it has made."""

    def __init__(self, db: str) -> None:
        self.drawings = Drawings()
        self._db, self._lock = db, threading.Lock()
        self._parts = LRUCache[Hashable, Any](MAX_PARTS)
        self._rendered = LRUCache[str, _Rendered](MAX_PAGES)

    @contextmanager
    def view(self, *filters: str) -> Iterator[View]:
        """Yield this request's view, if its address has no other filters than these."""
        if others := request.args.keys() - {"token", *filters}:
            raise unknown("filter", min(others), filters, "on this page")
        with self._lock:
            part_keys = self._rendered.get(request.full_path, _Rendered()).part_keys
            yield View(self._db, self._parts, "X-Poll" in request.headers, part_keys)

    def send(self, build: Callable[[View], Page], *filters: str) -> Response:
        """Answer with a page, or with "not modified" to a poll that has it already."""
        with self.view(*filters) as view:
            page, last = build(view), self._rendered.get(request.full_path, _Rendered())
            now, rest = time.monotonic(), self.drawings.rest(last.plots.values())
            is_resting = view.outline == last.outline and now < last.plots_changed + rest
            keeps_plots = view.is_poll and is_resting
            state = (view.used, view.outline, keeps_plots)
            if not view.is_poll or state != last.state:
                html, plots = self.render(page, last.plots if keeps_plots else {})
                changed = last.plots_changed if plots == last.plots else now
                last = _Rendered(html, state, tuple(view.used), view.outline, plots, changed)
                self._rendered[request.full_path] = last
        response = Response(last.html)
        response.add_etag()
        response.make_conditional(request)
        return response

    def render(self, page: Page, kept: dict[Hashable, str]) -> tuple[str, dict[Hashable, str]]:
        """Return a page's HTML and the keys of its plots, among which those `kept` stay."""
        plots: dict[Hashable, str] = {}
        seen = Counter[Hashable]()

        def image(plot: Plot, width: float) -> str:
            panel = plot.panels[0]
            axes = (panel.x.label, panel.y.label) if isinstance(panel, Curves) else ()
            subject = (type(panel).__name__, axes, width)
            seen[subject] += 1
            place = (subject, seen[subject])
            plots[place] = kept.get(place) or self.drawings.key(plot, width)
            return f"/plots/{plots[place]}.svg"

        top = "/" + request.path.split("/")[1]
        menu = [Link(text, path, path == top) for text, path in MENU.items()]
        return html_page(*page, Site(menu, image)), plots
