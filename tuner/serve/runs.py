"""The pages of runs: one run's report, and several runs side by side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tuner.api.comparison import compare
from tuner.api.kinds import KINDS
from tuner.core.errors import InputError
from tuner.report.document import Element, Link, Links, Section, Snippet, Summary
from tuner.report.sections import NEXT_STEPS
from tuner.report.wording import run_command
from tuner.serve import parts
from tuner.serve.addresses import (
    address,
    games_path,
    run_link,
    run_path,
    tag_filter,
    with_player_links,
)
from tuner.serve.cache import View
from tuner.serve.parts import NO_TABLE, Page

COMPARED_KINDS = ("match", "study", "sweep")
MAX_OFFERED = 40
"""How many runs of a kind are offered for a comparison. The address may name any other."""


def run_page(view: View, name: str, tags: Sequence[str]) -> Page:
    """Return a run's report as it stands. `tags` are those of `tuner report --tag`."""
    run = parts.find(view, name)
    is_playing = run.id in view.playing
    if tags and run.kind != "ladder":
        raise InputError(f"A tag splits a ladder's page, and {name!r} is no ladder.")

    def read() -> Any:
        whole = parts.result(view, name)
        return view.part(("split", name, *tags), lambda: whole.split(*tags)) if tags else whole

    def make_summary() -> Summary:
        result = read()
        return replace(result._summary(), finding=parts.finding(result, is_playing))

    def make_sections() -> list[Section]:
        addresses = parts.version_addresses(view)
        return [with_player_links(section, addresses) for section in read()._sections()]

    summary = view.part(("summary", name, *tags), make_summary)
    sections = view.part(("sections", name, *tags), make_sections)
    if is_playing:
        sections = [section for section in sections if section.heading != NEXT_STEPS]
        summary = replace(summary, finding=[*summary.finding, parts.progress(view, name)])
    links = [Link("All games", games_path(name))]
    if KINDS[run.kind].measures_first:
        links.insert(0, Link("Lost games", address(games_path(name), lost=1)))
    if run.kind in COMPARED_KINDS:
        links.append(Link("Compare", address("/compare", run=name)))
    tools: list[Element] = [Links("", links)]
    if is_playing and run.kind == "study":
        command = run_command("finish", name, view.database.label)
        tools.append(Snippet("To end the search now, and confirm what it has found", command, True))
    if run.kind == "ladder":
        tools += tag_filter(tags, "such as map or cells>=60", run_path(name))
    return Page(summary, [Section("", tools), *sections])


def compare_page(view: View, names: Sequence[str]) -> Page:
    """Return the chosen runs side by side, and links that add a run or take one out."""
    kinds = [parts.find(view, name).kind for name in names]
    choices: list[Element] = []
    for kind in COMPARED_KINDS:
        offered = dict.fromkeys(parts.names_of(view, kind)[:MAX_OFFERED])
        if kinds[:1] == [kind]:
            offered |= dict.fromkeys(names)
        links = []
        for name in offered:
            chosen = [other for other in names if other != name and kinds[0] == kind]
            if name not in names:
                chosen.append(name)
            links.append(Link(name, address("/compare", run=chosen), name in names))
        if links:
            choices.append(Links(kind.capitalize(), links))
    chooser = Section("", choices or ["There is no match, study or sweep yet."])
    if len(names) < 2:
        about = "Choose two or more runs of one kind."
        return Page(Summary("Runs side by side", about, [], NO_TABLE), [chooser])

    def make() -> Page:
        comparison = compare(*names, db=view.database.label)
        summary = comparison._summary()
        reports = Links("Reports", [*map(run_link, names)])
        return Page(summary, [Section("", [summary.table, comparison._plot(), reports])])

    page = view.part(("compare", *names), make)
    return Page(page.summary, [*page.sections, replace(chooser, heading="Choose runs")])
