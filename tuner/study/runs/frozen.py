"""Record players and set-ups, and make them again with the very code that they had."""

import json
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.core.wording import name_list
from tuner.external.bots.commands import Command
from tuner.external.bots.folders import hand_back_logs
from tuner.external.bots.markers import MarkedProject
from tuner.project.cache import cache_folder
from tuner.project.checkout import frozen_copy
from tuner.project.rules import is_source
from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.store.snapshots import load_snapshot, store_snapshots
from tuner.study.config.freezing import Place
from tuner.study.config.schema import StudyFile, parse_table
from tuner.study.config.setup import Setup, build_setup, remake_bot
from tuner.study.runs import upgrade
from tuner.study.runs.locations import home_of, location_of, study_folder
from tuner.study.runs.records import Request
from tuner.study.runs.setup_records import PlayerRecord, SetupRecord

if TYPE_CHECKING:
    from tuner.project.manifest import Manifest

log = logging.getLogger(__name__)

DOCUMENT_SUFFIXES = (".md", ".html", ".pdf", ".png", ".svg", ".ipynb")


def record_player(player: Player) -> PlayerRecord:
    """Return the record from which `load_player` makes this player again.

    The record only names the frozen files. `store_code` stores them.
    """
    code, copy = player.bot.code, player.bot.copy
    return PlayerRecord(
        name=player.name,
        id=player.id,
        bot=player.bot.name,
        values=player.values,
        recipe=json.loads(code.recipe) if code else {"built_in": player.bot.name},
        snapshot=copy.manifest.digest if copy else None,
        used_files=copy.manifest.used_digest if copy else "",
        has_first_marker_syntax=False,
    )


def load_player(record: PlayerRecord, setup: Setup, database: Database) -> Player:
    """Make a recorded player again, to play in this set-up's game."""
    name = record.name
    snapshot = stored_snapshot(database, record.snapshot) if record.snapshot else None
    if snapshot and "function" in record.recipe and "function" in setup.freezer.snapshots:
        today = setup.freezer.snapshots["function"]
        changed = snapshot.changes(today)
        if not changed and today.has_data:  # It may compute a file's name.
            changed = _edited_data(snapshot, today, setup)
        if changed:
            raise changed_function(name, changed)
        return setup.bot.bot.player(shared_values(record.values, setup.bot, name), name)
    try:
        return remake_bot(record.full_recipe, snapshot, setup).player(record.values, name)
    except InputError as error:
        raise InputError(f"{name} cannot play in {setup.source}: {error}") from None


def frozen_markers(record: PlayerRecord, database: Database) -> MarkedProject | None:
    """Return a recorded player's marked sources, if they were frozen."""
    table = record.table
    if not record.snapshot or not table or table.source is None:
        return None
    copy = frozen_copy(stored_snapshot(database, record.snapshot))
    return Place(copy.folder, copy).sources(table).project


def changed_function(name: str, changes: Sequence[str]) -> InputError:
    """Return the refusal of a stored player of a function game whose code is not today's."""
    return InputError(
        f"{name} cannot play: one function plays all seats, and its code has changed "
        f"({name_list(changes)}). To play its values in today's code, write "
        f"bot:@{name.removeprefix('@')}. On a ladder, --retire it."
    )


def stored_snapshot(database: Database, digest: str) -> "Manifest":
    """Read a snapshot, to be played where its project is today."""
    snapshot = load_snapshot(database, digest)
    return replace(snapshot, home=home_of(database, digest, snapshot.origin))


def warn_of_unused_edits(
    record: PlayerRecord, today: Player, setup: Setup, database: Database
) -> None:
    """Name the edited data files that no player seems to read, in case the recorded one does."""
    assert record.snapshot is not None
    then, now = load_snapshot(database, record.snapshot), today.bot.copy.manifest
    if data := _edited_data(then, now, setup):
        log.warning(
            f"{today.name} does not seem to read {name_list(data)}, so it plays on with its files "
            f"from before that edit. If it does, list its files under [players.{today.name}]."
        )


def _edited_data(then: "Manifest", now: "Manifest", setup: Setup) -> list[str]:
    """List the data files that differ, and that no player or referee is known to read."""
    known = {path for snapshot in setup.freezer.snapshots.values() for path in snapshot.counted}
    known |= {os.path.relpath(path, now.origin) for path in setup.freezer.not_own}
    known |= setup.game.pinned.keys()
    edited = [path for path in then.differences(now) if path in then.files and path not in known]
    return [p for p in edited if not is_source(p) and not p.endswith(DOCUMENT_SUFFIXES)]


def shared_values(values: Mapping[str, Any], player: Player, name: str) -> dict[str, Any]:
    """Return the values of `name` that this player still takes, and warn of the others."""
    if gone := [key for key in values if key not in player.values]:
        log.warning(f"Today's bot has no {name_list(gone)}, so that part of {name} is left out.")
    return {key: value for key, value in values.items() if key not in gone}


def describe(setup: Setup, players: Sequence[Player], database: Database) -> dict[str, Any]:
    """Return the keys of a run's description from which `stored_setup` rebuilds its set-up."""
    record = SetupRecord(
        name=setup.name,
        tables=_tables_of(setup),
        snapshots={key: snapshot.digest for key, snapshot in setup.freezer.snapshots.items()},
        bot=record_player(setup.bot),
        players={player.name: record_player(player) for player in players},
    )
    return {"frozen": record.model_dump(), "location": location_of(setup, database).model_dump()}


def store_code(run: Run, players: Sequence[Player], setup: Setup | None = None) -> None:
    """Store the frozen files of these players and of a set-up, for as long as the run is stored."""
    copies = [player.bot.copy for player in players]
    declared = setup.freezer.snapshots.values() if setup else ()
    store_snapshots(run, [*declared, *(copy.manifest for copy in copies if copy)])


def hand_back_output(players: Sequence[Player]) -> None:
    """Put the logs that these players wrote in their frozen copies into the user's folder.

    The other new files of a function or a strategy are named. A command's have been already.
    """
    bots = [player.bot for player in players if player.bot.copy]
    for copy in {bot.copy for bot in bots}:
        hand_back_logs(copy)
    loaded = {bot.copy for bot in bots if not isinstance(bot, Command)}
    if rest := sorted(str(copy.place(path)) for copy in loaded for path in copy.written()):
        log.warning(
            f"The bot wrote {name_list(rest)} in its frozen copy, which a later run clears. "
            "To keep such files, let it write them into logs/."
        )


def stored_setup(run: Run) -> Setup:
    """Return a run's set-up as it was when the run began. It needs no study file.

    Its PLAYER texts give the run's own players.
    """
    record, folder = SetupRecord.of(run), study_folder(run) or _stand_in_folder(run)
    file = parse_table(StudyFile, upgrade.with_marker_syntax(run, upgrade.tables(run, folder)))
    setup = build_setup(file, folder, record.name, Request.of(run).source, _snapshots(run))
    return _with_players(setup, run, list(record.players))


def as_started(setup: Setup, stored: Run | None) -> Setup:
    """Return today's set-up with a stored run's frozen code, and say so if the files differ.

    The study file is still today's, so the run's fingerprint refuses a change to it.
    """
    if stored is None:
        return setup
    then, now = _snapshots(stored), setup.freezer.snapshots
    if changed := {path for key in then.keys() & now for path in then[key].changes(now[key])}:
        log.warning(
            f"The bot has changed since {stored.name!r} began ({name_list(sorted(changed))}). "
            "That run keeps its frozen code. For today's code, choose another --name."
        )
    tables = upgrade.repeated_tables(stored, _tables_of(setup))
    file = parse_table(StudyFile, upgrade.with_marker_syntax(stored, tables))
    if then or file != setup.file:
        setup = build_setup(file, setup.freezer.folder, setup.name, setup.source, now | then)
    names = [name for name in SetupRecord.of(stored).players if "@" in name]
    return _with_players(setup, stored, names)


def under_stored_rules(setup: Setup, stored: Run | None) -> Setup:
    """Return today's set-up and code, with its tables read as a stored run first read them."""
    if stored is None:
        return setup
    file = parse_table(StudyFile, upgrade.repeated_tables(stored, _tables_of(setup)))
    if file.game == setup.file.game:
        return setup
    freezer = setup.freezer
    return build_setup(file, freezer.folder, setup.name, setup.source, freezer.snapshots)


def _stand_in_folder(run: Run) -> Path:
    """Return the folder for a run whose own is gone: this one, where the project may be now.

    If this one holds a referee that lay outside the project, as a home folder may, an empty one
    is returned.
    """
    paths = map(Path, Request.of(run).fingerprint["game"].get("files", ()))
    if not any(path.is_relative_to(Path.cwd()) for path in paths):
        return Path.cwd()
    empty = cache_folder().with_name("no-project")
    empty.mkdir(parents=True, exist_ok=True)
    return empty


def _with_players(setup: Setup, run: Run, names: Sequence[str]) -> Setup:
    """Let these PLAYER texts give the run's recorded players, whatever they would mean today."""
    records = SetupRecord.of(run).players
    recorded = {name: partial(load_player, records[name], setup, run.database) for name in names}
    return replace(setup, recorded=recorded)


def _snapshots(run: Run) -> "dict[str, Manifest]":
    digests = SetupRecord.of(run).snapshots
    return {key: stored_snapshot(run.database, digest) for key, digest in digests.items()}


def _tables_of(setup: Setup) -> dict[str, Any]:
    """Return the keys that the study file gives, as JSON."""
    return dict(json.loads(json.dumps(setup.file.model_dump(exclude_unset=True), default=_plain)))


def _plain(value: Any) -> Any:
    """Turn what a dict of tables may hold, such as NumPy's numbers, into JSON."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
