"""Players that may come from the database: `@NAME` is a version or a study."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.params import Value
from tuner.core.players import Player
from tuner.external.bots.commands import Command
from tuner.external.bots.markers.matching import TunedCode, carried_values
from tuner.games import REGISTRY
from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs import fingerprint
from tuner.study.runs.frozen import changed_function, frozen_markers, load_player, shared_values
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.setup_records import PlayerRecord, SetupRecord, VersionRecord
from tuner.study.runs.study_records import StudyRequest, recommended_values

log = logging.getLogger(__name__)

SELF, POOL, LADDER = "self", "pool", "ladder"


def resolve_players(
    setup: Setup, texts: Sequence[str], database: Database, folder: Path | None = None
) -> tuple[Player, ...]:
    """Parse PLAYER texts. Their paths start at `folder`, by default the working directory."""
    if wrong := [text for text in texts if not isinstance(text, str)]:
        raise InputError(f'Give each player as a text, such as "@NAME", not {wrong[0]!r}.')
    return tuple(_resolve(setup, text, database, folder or Path.cwd()) for text in texts)


def _resolve(setup: Setup, text: str, database: Database, folder: Path) -> Player:
    if text in setup.recorded:
        return setup.recorded[text]()
    if text.startswith("@"):
        return stored_player(setup, text[1:], database)
    base, separator, name = text.partition(":@")
    if separator and base in setup.registry.declared | setup.registry.built_in:
        player = setup.registry.parse(base)
        values = stored_values(name, player, database)
        try:
            return player.with_values(values, text)
        except InputError as error:
            raise InputError(f"Today's {base} cannot take the values of @{name}: {error}") from None
    return setup.registry.parse(text, folder)


def is_group(setup: Setup, text: str) -> bool:
    """Return whether an opponent is "self", "pool" or "ladder". A player so named comes first."""
    return text in (SELF, POOL, LADDER) and text not in setup.registry.declared


def named_opponents(setup: Setup, database: Database) -> tuple[Player, ...]:
    """Return the players that `opponents` under [search] lists one by one."""
    texts = [text for text in setup.search.opponents if not is_group(setup, text)]
    return resolve_players(setup, texts, database, setup.registry.folder)


def stored_player(setup: Setup, name: str, database: Database) -> Player:
    """Return the player `@name`: a version's or a study's code, with its values."""
    with _version_or_study(database, name) as run:
        record, about = record_of(run).changed(name=f"@{name}"), _about(run)
        is_builtin = REGISTRY.keys() & {about.game, setup.game.name}
        if is_builtin and record.table is None and about.game != setup.game.name:
            raise InputError(
                f"@{name} tuned {record.bot} for {about.game}, which {setup.source} does not have. "
                f"Give its own source instead: {about.source}."
            )
        if "todays" in record.recipe:
            return _in_todays_code(record, run, setup)
        if record.table and not record.snapshot:
            log.warning(f"@{name} froze no files, so it plays its values in today's code.")
        return load_player(record, setup, database)


def stored_values(name: str, player: Player, database: Database) -> dict[str, Value]:
    """Return the values of a version or a study, for today's `player`."""
    with _version_or_study(database, name) as run:
        record = record_of(run)
    if record.bot not in (player.bot.name, "bot"):
        raise InputError(f"@{name} tuned {record.bot}, not {player.bot.name}.")
    values = _under_todays_names(record, player, database)
    return shared_values(values, player, f"@{name}")


def _under_todays_names(
    record: PlayerRecord, today: Player, database: Database
) -> dict[str, Value]:
    """Return a record's values, with the names that their markers have in today's player."""
    if not isinstance(today.bot, Command) or not (sources := today.bot.spec.sources):
        return record.values
    tuned = TunedCode(project=frozen_markers(record, database))
    return carried_values(sources.project, record.values, tuned)


def record_of(run: Run) -> PlayerRecord:
    """Return the record of a version's player, or of a study's with its recommended values."""
    if run.kind == "version":
        return VersionRecord.of(run).player
    if run.kind != "study":
        raise InputError(f"{run.name!r} is a {run.kind}, not a study or a version.")
    values = StudyRequest.of(run).defaults | recommended_values(run)
    return SetupRecord.of(run).bot.changed(values=values)


@contextmanager
def _version_or_study(database: Database, name: str) -> Iterator[Run]:
    with stored_run(database, name) as run:
        is_version = run.kind == "version"
    with stored_run(database, name, "version" if is_version else "study") as run:
        if not run.is_finished():
            log.warning(f"@{name} is unfinished: these are its best values so far.")
        yield run


def _about(run: Run) -> VersionRecord | StudyRequest:
    return VersionRecord.of(run) if run.kind == "version" else StudyRequest.of(run)


def _in_todays_code(record: PlayerRecord, run: Run, setup: Setup) -> Player:
    """Return a study's player whose record only names its bot, and say if that has changed."""
    request = StudyRequest.of(run)
    candidates = (setup.bot, *setup.registry.built_in.values())
    today = next((player for player in candidates if player.bot.name == record.bot), None)
    if today is None:
        raise InputError(
            f"{record.name} tuned {record.bot}, which {setup.source} does not have. "
            f"Give its own source instead: {request.source}."
        )
    then, no_values = request.fingerprint, {"values": None}
    if "function" in then["game"] and (
        changes := fingerprint.changes(then["game"], fingerprint.of_game(setup.game))
    ):
        raise changed_function(record.name, changes)
    now = fingerprint.of_player(today)
    if changes := fingerprint.changes(then["bot"] | no_values, now | no_values):
        log.warning(
            f"{record.name} was stored without its code, so it plays its values in today's code, "
            f"which has changed: {'; '.join(changes)}."
        )
    return today.bot.player(_under_todays_names(record, today, run.database), record.name)
