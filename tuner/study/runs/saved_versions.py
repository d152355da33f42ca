"""Versions: a bot's frozen code and values under a name. Each is a row among the runs."""

import logging
import shlex
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from tuner.core.errors import InputError, RunError
from tuner.core.params import Value
from tuner.core.players import Player
from tuner.core.wording import name_list
from tuner.engine.worker_options import WorkerOptions
from tuner.external.bots.commands import build_output
from tuner.project.digests import digest_of
from tuner.project.manifest import Manifest
from tuner.project.revisions import git_state
from tuner.store.database import MEMORY, Database
from tuner.store.failures import env_hider
from tuner.store.runs import Run, all_runs, create_run, find_run
from tuner.store.snapshots import load_snapshot
from tuner.study.config.setup import Setup
from tuner.study.runs.frozen import record_player, store_code
from tuner.study.runs.lifecycle import check_name
from tuner.study.runs.locations import location_of, study_folder
from tuner.study.runs.records import Note
from tuner.study.runs.setup_records import ContestRecord, PlayerRecord, VersionRecord
from tuner.study.runs.trial_games import note_as_tried, open_tried_workers

log = logging.getLogger(__name__)

KIND = "version"
MAX_NOTE = 10_000


@dataclass(frozen=True)
class SavedVersion:
    """One saved version."""

    name: str
    note: str
    created: str
    game: str
    source: str
    id: str
    """Equal only for versions with the same values and files, also those that seem unused."""
    files: int
    bytes: int
    git: dict[str, str | bool | None] | None
    """The `commit`, the `branch` and whether its files were `dirty`. None outside a repository."""
    values: dict[str, Value] = field(repr=False)
    _record: PlayerRecord = field(repr=False)

    @property
    def record(self) -> PlayerRecord:
        """What `load_player` takes. The player's name is `@NAME`."""
        return self._record


class BuildOutput(Note):
    """What a version's build printed when it was saved, or why the version could not play."""

    topic = "build"

    text: str


def save_version(setup: Setup, name: str, note: str, database: Database) -> Player:
    """Store the set-up's bot as it is now, and return it. A name is never overwritten."""
    check_name(name)
    if not isinstance(note, str) or len(note) > MAX_NOTE:
        raise InputError(f"A version's note is a text of up to {MAX_NOTE:,} characters.")
    player = setup.bot.with_values({}, f"@{name}")
    code = player.bot.code
    if code and not code.copy:
        raise InputError("files = [] under [bot] freezes nothing, so there is nothing to save.")
    _check_free(database, name)
    snapshot = code.copy.manifest if code else None
    record = VersionRecord(
        id=digest_of(f"{player.id} {snapshot and snapshot.content_digest}".encode())[:16],
        source=setup.source,
        game=setup.game.name,
        note=note.encode(errors="replace").decode(),
        files=len(snapshot.files) if snapshot else 0,
        bytes=snapshot.size if snapshot else 0,
        git=git_state(snapshot) if snapshot else None,
        contest=_contest(setup),
        player=record_player(player),
    )
    description = record.model_dump() | {"location": location_of(setup, database).model_dump()}
    with database.writing(name), database.transaction():
        _check_free(database, name)
        if twins := [other for other in list_versions(database) if other.record.id == player.id]:
            _warn_of_twin(name, snapshot, twins[-1], database)
        store_code(create_run(database, name, KIND, {}, description), [player])
    return player


def check_version(player: Player, setup: Setup, database: Database) -> None:
    """Build a saved version and play a game in its copy. Raises RunError if that fails."""
    if player.bot.code is None:
        return
    name = player.name.removeprefix("@")
    try:
        # To an empty database every snapshot is new.
        with open_tried_workers(setup.game, [player], WorkerOptions(jobs=1), Database(MEMORY)):
            output = build_output(player)
    except (InputError, RunError) as error:
        with database.writing():
            _store_build_output(database, name, str(error))
        raise RunError(
            f"{error}\n{name} is saved all the same. To use its name again, first run "
            f"`tuner delete {shlex.quote(name)}`."
        ) from None
    with database.writing():
        note_as_tried([player], database)
        if output is not None:
            _store_build_output(database, name, output)


def _store_build_output(database: Database, name: str, output: str) -> None:
    if run := find_run(database, name):
        text = env_hider(database, run.id)(output)
        BuildOutput(text=text.encode(errors="replace").decode()).store(run, 0)


def list_versions(database: Database) -> list[SavedVersion]:
    """Return the versions, in the order in which they were saved."""
    return [*map(read_version, all_runs(database, KIND))]


def versions_for(setup: Setup, database: Database) -> list[SavedVersion]:
    """Return the versions that were saved for this set-up's contest. One database may hold many."""
    found, left_out, contest = [], [], _contest(setup)
    for run in all_runs(database, KIND):
        version = read_version(run)
        if _is_same_contest(run, setup, contest):
            found.append(version)
        elif version.game == setup.game.name:
            left_out.append(version.name)
    if left_out:
        log.warning(
            f"Left out, as saved for another study file and referee: {name_list(left_out)}."
        )
    return found


def versions_beside(ids: Collection[str], database: Database) -> list[str]:
    """Return the names of the other versions from the same study file as any with these ids."""
    known: list[tuple[Run, VersionRecord]] = []
    others: list[tuple[Run, VersionRecord]] = []
    for run in all_runs(database, KIND):
        record = VersionRecord.of(run)
        (known if record.id in ids else others).append((run, record))

    def origin(run: Run, record: VersionRecord) -> object:
        return study_folder(run), record.contest.file, record.game

    origins = {origin(*version) for version in known} if others else set()
    return [run.name for run, record in others if origin(run, record) in origins]


def _is_same_contest(run: Run, setup: Setup, now: ContestRecord) -> bool:
    """Return whether a version was saved from this study file, or else for this game.

    All referees' games have one name, so their programs tell them apart, or else their commands.
    """
    record = VersionRecord.of(run)
    then = record.contest
    is_same_folder = study_folder(run) in (None, setup.freezer.folder)
    is_same_file = is_same_folder and then.file == now.file and then.file.endswith(".toml")
    if is_same_file and not setup.game.strategies:
        return True
    is_same_referee = (
        then.referee is None
        or (then.programs and then.programs == now.programs)
        or (is_same_folder and then.referee == now.referee)
    )
    return record.game == setup.game.name and bool(is_same_referee)


def _contest(setup: Setup) -> ContestRecord:
    identity = setup.game.identity()
    return ContestRecord(
        file=Path(setup.source).name,
        referee=identity.get("referee"),
        programs=tuple(sorted(identity.get("files", {}).values())),
    )


def _warn_of_twin(
    name: str, snapshot: Manifest | None, twin: SavedVersion, database: Database
) -> None:
    digest = twin.record.snapshot
    if snapshot and digest and (changed := snapshot.differences(load_snapshot(database, digest))):
        log.warning(
            f"{name} differs from {twin.name} only in files that the bot does not seem to use: "
            f"{name_list(changed)}. If it is compiled from them, build it before you save."
        )
    else:
        log.warning(f"{name} has the same code and values as {twin.name}.")


def read_version(run: Run) -> SavedVersion:
    """Return the version that a row among the runs holds."""
    record = VersionRecord.of(run)
    return SavedVersion(
        name=run.name,
        created=run.created,
        **record.model_dump(include={"note", "game", "source", "id", "files", "bytes", "git"}),
        values=record.player.values,
        _record=record.player,
    )


def _check_free(database: Database, name: str) -> None:
    if run := find_run(database, name):
        raise InputError(
            f"{name!r} already names a {run.kind}, and a name is never overwritten. "
            "Choose another, or remove that one with `tuner delete`."
        )
