"""A version's page: its rating, its record against each rival, and what changed in it."""

import json
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from tuner.api.kinds import KINDS
from tuner.api.results.ladder import LadderResult
from tuner.api.results.version import Version
from tuner.core.errors import InputError
from tuner.core.params import format_value
from tuner.core.wording import counted
from tuner.external.bots.markers.writing import file_diff
from tuner.project.manifest import Manifest
from tuner.report import ladders, sections, tables
from tuner.report.document import Element, Link, Links, Section, Snippet, Table
from tuner.report.wording import elo_with_interval
from tuner.serve import parts
from tuner.serve.addresses import address, games_path, run_link, version_path, with_links
from tuner.serve.cache import View
from tuner.serve.parts import VERSION, Page
from tuner.store.log import Log
from tuner.store.runs import Run, all_runs
from tuner.store.snapshots import load_snapshot
from tuner.study.runs.failures import logged_failures
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.saved_versions import BuildOutput, SavedVersion, list_versions
from tuner.study.runs.setup_records import SetupRecord
from tuner.study.tournaments.ladder_pool import POOLED_KINDS
from tuner.study.tournaments.ladders import LadderPlayer

MAX_MATCHES = 8
MAX_DIFFS, MAX_DIFF_BYTES, MAX_FILES = 30, 300_000, 500
"""How many changed files are shown, the largest that is compared, and how many are listed."""
LONG_DIFF = 2000
"""From so many letters, the diff of a file that the bot does not seem to use is folded away."""


def version_page(view: View, name: str, against: str | None) -> Page:
    """Return a version's page, with its change from `against`, or else from the one before."""
    for given in filter(None, (name, against)):
        if (kind := parts.find(view, given).kind) != VERSION:
            raise InputError(f"{given!r} is a {kind}, not a version.")
    version: Version = parts.result(view, name)
    summary, ratings, records = version._summary(), [], []
    for ladder in parts.ladders(view):
        players = [(rank, p) for rank, p in enumerate(ladder.players, 1) if p.id == version.id]
        players.sort(key=lambda found: found[1].name.removeprefix("@") != name)
        if players and players[0][1].games:
            rank, player = players[0]
            ratings.append(
                f"Number {rank} of {len(ladder.players)} in {ladder.name}: "
                f"{elo_with_interval(player)}, after {player.games:,} games."
            )
            records += _record(view, ladder, player)
    if not records:
        records = [Section("Against each rival", ["No ladder has played it yet."])]
    code = view.part(("code", name, against), lambda: _code(view, version, against))
    summary = replace(summary, finding=[*ratings, *summary.finding])
    return Page(summary, [code[0], *records, _matches(view, version), *code[1:]])


def _matches(view: View, version: Version) -> Section:
    """Return the latest matches and leagues in which a version's code played, under any name."""

    def has_played(run: Run) -> bool:
        players = SetupRecord.of(run).players.values() if run.kind in POOLED_KINDS else ()
        record = version.record
        return any(p.id == record.id and not p.uses_other_files_than(record) for p in players)

    def find() -> list[str]:
        with view.database.reading():
            found = filter(has_played, reversed(all_runs(view.database)))
            return [run.name for run in islice(found, MAX_MATCHES)]

    known = parts.entries(view)
    names = [name for name in view.part(("matches", version.name), find) if name in known]
    rows = [[run_link(name), parts.standing(view, known[name])] for name in names]
    return Section("Latest matches", [Table(["Run", "Result"], rows)] if rows else [])


def _record(view: View, ladder: LadderResult, player: LadderPlayer) -> list[Section]:
    """Return the sections on a player's games in a ladder: against each rival, and its failures."""

    def make() -> list[Section]:
        fresh, games = parts.result(view, ladder.name), games_path(ladder.name)
        table = ladders.rivals_table(fresh, player.name)
        with stored_run(view.database, ladder.name) as run:
            contests = [c for c in KINDS[run.kind].contests(run) if player.name in c.names]
            found = logged_failures(Log(run), contests)
            failures = [failure for failure in found if failure.player == player.name]
        met = {name for contest in contests for name in contest.names}
        lost = {r: address(games, lost=1, player=player.name, against=r) for r in met}
        rows = [
            [*row, Link("lost games", lost[row[0]]) if row[0] in met else ""] for row in table.rows
        ]
        table = with_links(Table([*table.header, ""], rows), "Rival", parts.version_addresses(view))
        links = [run_link(ladder.name)]
        if met:
            links.insert(0, Link("Lost games", address(games, lost=1, player=player.name)))
        failed = sections.failures_section(failures)
        if elsewhere := max(player.failures - len(failures), 0):
            more = f"Failures in matches, whose own pages list them: {elsewhere:,}."
            failed = replace(failed, elements=[*(failed.elements if failures else ()), more])
        stats = tables.player_stats([p for p in fresh.players if p.name == player.name])
        rivals = Section("Against each rival", [Links("", links), table])
        return [rivals, sections.own_figures(stats), failed]

    return view.part(("record", ladder.name, player.name), make)


def _code(view: View, version: Version, against: str | None) -> list[Section]:
    """Return the sections on a version's change, its values, its files and its build."""
    versions = list_versions(view.database)
    alike = [v for v in versions if (v.source, v.game) == (version.source, version.game)]
    place = [v.name for v in alike].index(version.name)
    before = alike[place - 1] if place else None
    base = next((v for v in versions if v.name == against), before)
    files, hide = _manifest(view, version), parts.hide_env(view)
    change: list[Element] = ["This is the first version."]
    if base:
        change = [*_changed_values(base, version), *_diffs(_manifest(view, base), files, hide)]
        change = change or ["Its files and values are the same."]
    near = [v for v in alike[max(place - 1, 0) : place + 2] if v.name != version.name]
    change.insert(
        0, Links("Versions beside it", [Link(v.name, version_path(v.name)) for v in near])
    )
    rows = [[path, f"{file.size:,}"] for path, file in sorted(files.files.items())]
    label = f"{len(rows):,} stored" if len(rows) <= MAX_FILES else f"The first {MAX_FILES}"
    listing = Table(["File", ">Bytes"], rows[:MAX_FILES], folded=label)
    with stored_run(view.database, version.name) as run:
        build = BuildOutput.last(run)
    values = replace(version._summary().table, folded=counted(len(version.values), "value"))
    return [
        Section(f"Change from {base.name}" if base else "Change", change),
        Section("Values", [values] if values.rows else []),
        Section("Files", [listing] if rows else []),
        Section("Build", [Snippet("", hide(build.text) or "It printed nothing.")] if build else []),
    ]


def _manifest(view: View, version: SavedVersion) -> Manifest:
    digest = version.record.snapshot
    return load_snapshot(view.database, digest) if digest else Manifest("", {}, read=str.encode)


def _changed_values(old: SavedVersion, new: SavedVersion) -> list[Element]:
    rows = [
        [name, *(format_value(v.values[name]) if name in v.values else "" for v in (old, new))]
        for name in old.values | new.values
        if old.values.get(name) != new.values.get(name)
    ]
    return [Table(["Parameter", f">{old.name}", f">{new.name}"], rows)] if rows else []


def _diffs(old: Manifest, new: Manifest, hide: Callable[[str], str]) -> Iterator[Element]:
    """Yield each changed file's diff: first those that make the player, and then the others."""
    counted_paths = {path for m in (old, new) for path, file in m.files.items() if file.counts}
    paths = sorted(new.differences(old), key=lambda path: path not in counted_paths)
    for path in paths[:MAX_DIFFS]:
        before, after = _text(old, path), _text(new, path)
        if before is None or after is None:
            yield Snippet(path, "It changed, but is not stored, too large, or not text.", True)
        elif diff := file_diff(path, before, after, context=3):
            is_folded = path not in counted_paths and len(diff) > LONG_DIFF
            yield Snippet(path, hide(diff.split("\n", 2)[2]), is_folded, is_diff=True)
        else:
            yield Snippet(path, "It changed, but not in any text that is shown.", True)
    if len(paths) > MAX_DIFFS:
        yield f"{len(paths) - MAX_DIFFS:,} more files changed. `tuner restore` writes them all."


def _text(manifest: Manifest, path: str) -> bytes | None:
    """Return a stored text file, which is empty if it is absent. None if it cannot be shown."""
    file = manifest.files.get(path)
    if file is None:
        return None if path in manifest.pins or path in manifest.links else b""
    if file.size > MAX_DIFF_BYTES or b"\0" in (content := manifest.read(file.digest)):
        return None
    if not (path.lower().endswith(".toml") and b"env" in content):
        return content
    try:  # A study file may set `env` for any player, and in many spellings.
        return "".join(_settings(tomllib.loads(content.decode("utf-8-sig")))).encode()
    except ValueError:
        return None


def _settings(table: Mapping[str, Any], keys: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield a line for each setting of a TOML table, without the values under `env`."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _settings(value, (*keys, key))
        else:
            is_hidden = any(name.endswith("env") for name in (*keys, key))
            text = "(hidden)" if is_hidden else json.dumps(value, default=str, ensure_ascii=False)
            yield f"{'.'.join((*keys, key))} = {text}\n"
