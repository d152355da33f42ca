"""Keep the parts of pages and their drawn plots, so that an open page costs a run next to nothing.

A page that is opened shows the database as it is. One that polls gets each part again only after
a rest. The rests are so long that all the parts of a page take a hundredth of a core together.
"""

import hashlib
import math
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache

from tuner.report.figures.plot_data import Plot
from tuner.store.database import Database
from tuner.store.playing import playing_ids
from tuner.store.runs import milestones

REST, SHORT_REST = 100, 5
"""The rest for each second of work: while games come in, and after a run began or ended."""
SETTLING_SECONDS = 1.0
"""Until a file's time is this old, another write may leave it as it is."""
MAX_PARTS, MAX_PLOTS = 100, 300

Made = TypeVar("Made")


@dataclass(frozen=True)
class _Part:
    value: Any
    stamp: object
    outline: object
    made_at: float
    cost: float
    rest_cost: float
    """The lesser of its last two costs, as a single one may include imports."""

    @property
    def weight(self) -> float:
        """Return its claim on a page's CPU time. The square root makes the mean lag the least."""
        return math.sqrt(self.rest_cost)


class View:
    """One request's view of the database, which takes what it can from the kept parts."""

    def __init__(
        self,
        path: str,
        parts: "LRUCache[Hashable, _Part]",
        is_poll: bool,
        page_keys: Iterable[Hashable] = (),
    ) -> None:
        """Open the view. `page_keys` are those of the parts that the page had last time."""
        self.database, self.is_poll = Database(path), is_poll
        self.used: dict[Hashable, float] = {}
        """When each part that was asked for was made. If these are equal, so are the pages."""
        self._parts, self._may_rest = parts, is_poll
        self._page_weight = sum(parts[key].weight for key in page_keys if key in parts)
        self._stamp = _stamp(self.database)
        self.playing = playing_ids(self.database)
        """The ids of the runs that are playing."""
        known = parts.get("milestones")
        if known is None or known.stamp != self._stamp:
            known = _Part(milestones(self.database), self._stamp, None, 0, 0, 0)
            parts["milestones"] = known
        self.outline = (known.value, self.playing)
        """What changes when a run or a version comes or goes, or a run starts or stops."""

    def part(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Return what `make` gives, or what it gave before if that is unchanged or resting."""
        part = self._parts.get(key)
        if part is None or not self._will_do(part):
            outer = self._may_rest, self.used
            self._may_rest, self.used = False, {}  # A fresh part is made only of fresh parts.
            started = time.thread_time()
            try:
                value = make()
            finally:
                self._may_rest, self.used = outer
            cost = time.thread_time() - started
            rest_cost = min(cost, part.cost) if part else 0
            part = _Part(value, self._stamp, self.outline, time.monotonic(), cost, rest_cost)
            self._parts[key] = part
        self.used[key] = part.made_at
        made: Made = part.value
        return made

    def _will_do(self, part: _Part) -> bool:
        if (part.stamp, part.outline) == (self._stamp, self.outline):
            return True
        if part.outline == self.outline:
            rest = REST * part.weight * max(part.weight, self._page_weight)
        else:
            rest = SHORT_REST * part.rest_cost
        return self._may_rest and time.monotonic() < part.made_at + rest


def _stamp(database: Database) -> object:
    """Return a value that is equal to an earlier one only if nothing was written in between."""
    states = []
    for path in (Path(f"{database.path}-wal"), Path(f"{database.path}")):
        with suppress(OSError):
            status = path.stat()
            if status.st_size:  # A reader makes an empty journal.
                if abs(time.time() - status.st_mtime) < SETTLING_SECONDS:
                    return object()
                states.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return states


@dataclass
class _Drawing:
    plot: Plot
    width: float
    svg: bytes = b""
    cost: float = 0


class Drawings:
    """Gives plots keys, and draws each when a browser first asks for its key."""

    def __init__(self) -> None:
        self._drawings = LRUCache[str, _Drawing](MAX_PLOTS)
        self._lock, self._drawing = threading.Lock(), threading.Lock()

    def key(self, plot: Plot, width: float) -> str:
        key = hashlib.sha256(ascii((plot, width)).encode()).hexdigest()[:24]
        with self._lock:
            self._drawings.setdefault(key, _Drawing(plot, width))
        return key

    def rest(self, keys: Iterable[str]) -> float:
        """Return for how many seconds a page that polls keeps these plots."""
        with self._lock:
            return REST * sum(self._drawings[key].cost for key in keys if key in self._drawings)

    def svg(self, key: str) -> bytes | None:
        """Return a plot's picture. Only one is drawn at a time, as that changes global state."""
        from tuner.report.figures.layout import render

        with self._lock:
            found = self._drawings.get(key)
        if found is None:
            return None
        with self._drawing:
            if not found.svg:
                started = time.thread_time()
                found.svg = render(found.plot, "svg", found.width)
                found.cost = time.thread_time() - started
        return found.svg
