"""What several pages read from the database."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tuner.api.results.base import ReportedResult
from tuner.api.results.ladder import LadderResult
from tuner.api.results.tournaments import MatchResult
from tuner.api.stored import load
from tuner.core.errors import unknown
from tuner.report.document import Meter, Section, Summary, Table
from tuner.report.ladders import who_is_best
from tuner.report.wording import elo_with_interval, llr_text, match_title, sprt_line
from tuner.serve.addresses import version_path
from tuner.serve.cache import View
from tuner.store.failures import env_hider
from tuner.store.runs import Run, all_runs
from tuner.study.analysis.run_list import RunSummary, summary_of
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.saved_versions import KIND as VERSION
from tuner.study.tournaments.matches import SprtResult

NO_TABLE = Table([], [])


class Page(NamedTuple):
    summary: Summary
    sections: Sequence[Section]


class Entry(NamedTuple):
    """A run or a version, as far as it never changes."""

    id: int
    name: str
    kind: str


def entries(view: View) -> dict[str, Entry]:
    """Return the runs and the versions by name, the newest first."""

    def read() -> dict[str, Entry]:
        return {r.name: Entry(r.id, r.name, r.kind) for r in reversed(all_runs(view.database))}

    return view.part("entries", read)


def names_of(view: View, kind: str) -> list[str]:
    return [entry.name for entry in entries(view).values() if entry.kind == kind]


def find(view: View, name: str) -> Entry:
    known = entries(view)
    if name not in known:
        raise unknown("run or version", name, known, f"in {view.database.label}")
    return known[name]


def result(view: View, name: str) -> Any:
    """Return what `tuner.load` gives."""
    return view.part(("result", name), lambda: load(name, db=view.database.label))


def ladders(view: View) -> list[LadderResult]:
    return [result(view, name) for name in names_of(view, "ladder")]


def from_run(view: View, name: str, read: Callable[[Run], Any]) -> Any:
    """Return what a function reads from a stored run."""

    def make() -> Any:
        with stored_run(view.database, name) as run:
            return read(run)

    return view.part((read, name), make)


def progress(view: View, name: str) -> Meter:
    """Return how far a playing run is."""
    run: RunSummary = from_run(view, name, summary_of)
    if run.kind == "ladder" and run.games >= run.budget:  # A ladder that follows has no budget.
        return Meter(f"Playing: {run.games:,} games", None)
    return Meter(f"Playing: {run.games:,} of {run.budget:,} games", run.games / max(run.budget, 1))


def finding(run: ReportedResult, is_playing: bool) -> list[str]:
    """Return a result's finding, with a gauge for a test. A playing run needs no resuming."""
    lines = [
        line
        for line in run._summary().finding
        if not (is_playing and line.startswith("Unfinished"))
    ]
    if test := getattr(run, "sprt", None):
        lines = [gauge(line, test) if line == sprt_line(test) else line for line in lines]
    return lines


def standing(view: View, run: Entry) -> str:
    """Return a run's result in one line."""
    found = result(view, run.name)
    if isinstance(found, LadderResult):
        return who_is_best(found)[0]
    if not (isinstance(found, MatchResult) and found.games):
        return finding(found, run.id in view.playing)[0]
    line = f"{match_title(found)}: {elo_with_interval(found)}."
    if not (found.finished or run.id in view.playing):
        line += " Unfinished."
    if (test := found.sprt) is None:
        return line
    if found.finished:
        return f"{line} SPRT: {test.decision}."
    return gauge(f"{line} {llr_text(test.lower, test.llr, test.upper)}.", test)


def gauge(text: str, test: SprtResult) -> Meter:
    """Return a text above a test's log-likelihood ratio, between its bounds."""
    return Meter(text, (test.llr - test.lower) / (test.upper - test.lower), ("H0", "H1"))


def version_addresses(view: View) -> dict[str, str]:
    """Return each version's address, by both of the names under which it may play."""

    def make() -> dict[str, str]:
        paths = {name: version_path(name) for name in names_of(view, VERSION)}
        return paths | {f"@{name}": path for name, path in paths.items()}

    return view.part("version addresses", make)


def hide_env(view: View) -> Callable[[str], str]:
    """Return a function that takes the value of every stored `env` setting out of a text."""

    def make() -> Callable[[str], str]:
        with view.database.reading():
            return env_hider(view.database)

    return view.part("env", make)
