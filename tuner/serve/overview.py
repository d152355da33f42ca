"""The first page, and the lists of runs and of versions."""

import shlex
from dataclasses import replace
from itertools import islice

from tuner.api.kinds import KINDS
from tuner.api.results.ladder import LadderResult
from tuner.core.errors import unknown
from tuner.core.files import DEFAULT_DB
from tuner.core.wording import counted
from tuner.report import ladders, listings
from tuner.report.document import Element, Link, Links, Section, Snippet, Summary, Table
from tuner.serve import parts
from tuner.serve.addresses import address, run_link, run_path, with_links
from tuner.serve.cache import View
from tuner.serve.parts import NO_TABLE, VERSION, Page
from tuner.study.analysis.run_list import summaries
from tuner.study.runs.saved_versions import list_versions

STRONGEST, NEWEST, LATEST_RUNS = 8, 3, 8
"""How many versions of each sort, and how many runs, the first page has."""
MAX_PLOTTED = 15
"""With more players, a ladder's plot would push the latest runs out of sight."""
BEGINNING = (
    ("Try a built-in game, in another terminal:", "tuner tune greed"),
    (
        "Or write a study file for your own bot:",
        'tuner init --referee "python3 referee.py {p1} {p2} {seed}"',
    ),
    (
        "Save a version after each change, and let a ladder rate them as they come:",
        "tuner save study.toml v1\ntuner ladder study.toml --follow",
    ),
)


def first_page(view: View) -> Page:
    """Return what is playing, how far it is, and what is best."""
    entries, label = parts.entries(view), view.database.label
    if not entries:
        steps = [part for text, command in BEGINNING for part in (text, Snippet("", command))]
        if label != DEFAULT_DB:
            steps.append(f"Add `--db {shlex.quote(label)}` to each command that plays or saves.")
        finding = [f"{label} holds no runs yet.", "This page shows the first as soon as it starts."]
        return Page(Summary("Overview", "", finding, NO_TABLE), [Section("How to begin", steps)])
    runs = [entry for entry in entries.values() if entry.kind != VERSION]
    playing = [run for run in runs if run.id in view.playing]
    others = (run for run in runs if run not in playing and run.kind != "ladder")
    latest = [*islice(others, LATEST_RUNS)]
    rated = parts.ladders(view)
    finding = [_best(ladder, len(rated) > 1) for ladder in rated]
    finding.append(
        f"Playing: {', '.join(r.name for r in playing)}." if playing else "Nothing is playing."
    )
    about = f"{label}: {counted(len(runs), 'run')}, {counted(len(entries) - len(runs), 'version')}."
    rows = [
        [run_link(r.name), parts.progress(view, r.name), parts.standing(view, r)] for r in playing
    ]
    sections = [
        Section("Playing now", [Table(["Run", "Progress", "So far"], rows)] if rows else [])
    ]
    sections += [_ladder(view, ladder) for ladder in rated]
    if not rated and len(runs) < len(entries):
        sections.append(Section("Versions", _unrated_versions(view)))
    rows = [[run_link(run.name), run.kind, parts.standing(view, run)] for run in latest]
    recent: list[Element] = [Table(["Run", "Kind", "Result"], rows), _link("All runs", "/runs")]
    sections.append(Section("Latest runs", recent if rows else []))
    return Page(Summary("Overview", about, finding, NO_TABLE), sections)


def runs_page(view: View, kind: str | None) -> Page:
    kinds = [name for name in KINDS if name != VERSION]
    if kind is not None and kind not in kinds:
        raise unknown("kind", kind, kinds)
    entries = parts.entries(view)
    runs = view.part("runs", lambda: summaries(view.database))
    shown = [run for run in reversed(runs) if kind in (None, run.kind)]
    playing = [entry.name for entry in entries.values() if entry.id in view.playing]
    table = with_links(
        listings.stored_runs(shown, playing), "Name", {r.name: run_path(r.name) for r in shown}
    )
    choices = [
        Link(name or "all", address("/runs", kind=name), name == kind) for name in (None, *kinds)
    ]
    summary = Summary("Runs", f"{counted(len(shown), 'run')}, the newest first.", [], table)
    return Page(summary, [Section("", [Links("Kind", choices), table if shown else "None yet."])])


def versions_page(view: View) -> Page:
    table = _versions(view)
    about = f"{counted(len(table.rows), 'version')}, the newest first."
    advice = "None yet. `tuner save SOURCE NAME` saves one."
    return Page(
        Summary("Versions", about, [], table), [Section("", [table if table.rows else advice])]
    )


def _versions(view: View) -> Table:
    table = view.part(
        "versions", lambda: listings.saved_versions(list_versions(view.database)[::-1])
    )
    return with_links(table, "Version", parts.version_addresses(view))


def _unrated_versions(view: View) -> list[Element]:
    table = _versions(view)
    advice = "`tuner ladder SOURCE --follow` rates them, and each new one as it is saved."
    return [replace(table, rows=table.rows[:STRONGEST]), advice]


def _best(ladder: LadderResult, is_named: bool) -> str:
    line = ladders.who_is_best(ladder)[0]
    return f"{ladder.name}: {line}" if is_named else line


def _ladder(view: View, ladder: LadderResult) -> Section:
    """Return a ladder's strongest and newest players, and its plot."""

    def make() -> Section:
        fresh = parts.result(view, ladder.name)
        summary, players = fresh._summary(), fresh.players
        rows = [
            row
            for place, (row, player) in enumerate(zip(summary.table.rows, players, strict=True))
            if place < STRONGEST or player.number >= len(players) - NEWEST
        ]
        table = with_links(
            replace(summary.table, rows=rows), "Player", parts.version_addresses(view)
        )
        label = f"All {counted(len(players), 'player')}, and who beats whom"
        if summary.warnings:
            label += f" ({counted(len(summary.warnings), 'warning')})"
        elements: list[Element] = [table, _link(label, run_path(ladder.name))]
        if fresh.rated_games and len(players) <= MAX_PLOTTED:
            elements.append(fresh._plot())
        return Section(summary.title, elements)

    return view.part(("ladder in brief", ladder.name), make)


def _link(text: str, target: str) -> Links:
    return Links("", [Link(text, target)])
