"""A study's values on their way out: cut down by `--only`, and written into the bot's source."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from tuner.core.constraints import Constraint
from tuner.core.errors import InputError, unknown
from tuner.core.param_names import parse_names, select_names
from tuner.core.params import Param
from tuner.store.runs import all_runs, get_run
from tuner.study.config.constraints import check_holds, parse_constraints
from tuner.study.runs.frozen import frozen_markers
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.locations import folder_to_edit, moved_path
from tuner.study.runs.records import Request
from tuner.study.runs.setup_records import SetupRecord
from tuner.study.runs.study_records import WrittenValues
from tuner.study.tuning.outcome.studies import Study

if TYPE_CHECKING:
    from tuner.external.bots.markers import SourceChange


def with_only(study: Study, only: str | Sequence[str] | None) -> Study:
    """Return the study with just these parameters: names, arrays or patterns. None is all.

    Raises InputError if their values break a constraint beside the defaults of the rest.
    """
    if only is None:
        return study
    names: set[str] = set()
    for word in parse_names(only):
        if not (found := [word] if word in study.params else select_names(study.params, word)):
            raise unknown("parameter", word, study.params, f"in {study.name}")
        names.update(found)
    values = {name: value for name, value in study.params.items() if name in names}
    whose, mend = "Beside the other defaults, these values", "Add its other parameters to --only."
    check_holds(_constraints(study), study.defaults | values, whose, mend)
    return replace(study, params=values, space=tuple(p for p in study.space if p.name in names))


def write_source(study: Study, dry_run: bool, force: bool) -> "SourceChange":
    """Put a study's values into the tuned bot's source, as it is today.

    Without `force`, it refuses values that were found worse than the defaults, and constants that
    have been edited since the study.
    """
    from tuner.external.bots.markers import write_values
    from tuner.external.bots.markers.matching import TunedCode
    from tuner.external.bots.markers.project import MarkerFaults
    from tuner.external.bots.sources import read_sources

    if study.verdict == "worse" and not (dry_run or force):
        raise InputError(
            f"The values of {study.name!r} played worse than the defaults, so nothing is written. "
            "To write them all the same, give --force, or force=True in Python."
        )
    with stored_run(study._database, study.name) as run:
        record, hashes = SetupRecord.of(run), Request.of(run).fingerprint["bot"].get("files", {})
        table, frozen = record.bot_table, frozen_markers(record.bot, study._database)
        studies = all_runs(study._database, "study")
        written = [note.params for one in studies for note in WrittenValues.all(one)]
    if table.source is None:
        raise InputError(
            f"{study.name!r} has no source file to write to: --write needs source under [bot], "
            "with constants marked `tune LOW..HIGH`."
        )
    if isinstance(table.source, str):
        source: str | tuple[str, ...] = moved_path(table.source, run)
    else:
        source = tuple(moved_path(entry, run) for entry in table.source)
    folder = folder_to_edit(run)
    tuned = TunedCode(study.defaults, frozen, written, hashes.values())

    def write(first_syntax: bool, dry_run: bool) -> "SourceChange":
        in_source_only = table.markers_in_source_only
        sources = read_sources(folder, source, table.build, in_source_only, None, first_syntax)
        home, project = sources.home, sources.project
        change = write_values(
            home, project, study.params, tuned=tuned, dry_run=dry_run, force=force
        )
        if change.changed and not dry_run:
            _note_as_written(study)
        return change

    # A comment that was a remark when an old study ran may be a marker today, or a faulty one.
    if record.bot.has_first_marker_syntax:
        with suppress(MarkerFaults):
            if not write(first_syntax=False, dry_run=True).unmarked:
                return write(False, dry_run)
        with suppress(MarkerFaults):
            return write(True, dry_run)
    return write(table.first_marker_syntax, dry_run)


def _note_as_written(study: Study) -> None:
    """Store the values, to tell them from a user's edit. A read-only database learns nothing."""
    database = study._database
    with suppress(InputError), database.writing(), database.transaction():
        run = get_run(database, study.name)
        WrittenValues(params=study.params).store(run, run.count_notes(WrittenValues.topic))


def _constraints(study: Study) -> tuple[Constraint, ...]:
    """Read the study's constraints without setting up its bot. Only the names matter for that."""
    with stored_run(study._database, study.name) as run:
        texts = SetupRecord.of(run).search_table.constraints
    return parse_constraints(texts, [Param(name, 0.0) for name in study.defaults])
