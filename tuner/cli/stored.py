"""Commands on stored runs: show, importance, export and delete."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import tuner
from tuner.cli import options as opt
from tuner.cli.results import check_plot_path, failure_text, print_result, save_plot
from tuner.cli.terminal import (
    print_exactly,
    print_json,
    print_json_or_lines,
    print_lines,
    print_notice,
    print_table,
)
from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB
from tuner.core.wording import name_list

if TYPE_CHECKING:
    from tuner.api.results.study import StudyResult
    from tuner.external.bots.markers import SourceChange
    from tuner.study.runs.failures import FailureReport

commands = Typer()


@commands.command()
def show(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A stored run.")] = None,
    failures: Annotated[
        bool, Option("--failures", help="List its failures, with commands that replay them.")
    ] = False,
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """List the stored runs and versions, or show one."""

    if name is None:
        if failures:
            raise InputError("--failures needs the name of a run.")
        _list_runs(db, as_json)
    elif failures:
        found = _all_failures(name, db)
        lines = [*map(failure_text, found)] or ["No game failed."]
        print_json_or_lines(as_json, {"name": name, "failures": found}, *lines)
    else:
        print_result(tuner.load(name, db=db), as_json)


@commands.command()
def importance(
    name: opt.RunName,
    games: Annotated[
        int | None,
        Option(metavar="N", help="Fresh games in all; 0 plays none. Default: 10% of the study's."),
    ] = None,
    group: Annotated[bool, Option("--group", help="Show each array as one row.")] = False,
    plot: opt.Plot = None,
    db: opt.Db = DEFAULT_DB,
    jobs: opt.Jobs = None,
    cluster: opt.Cluster = None,
    as_json: opt.Json = False,
) -> None:
    """Measure each parameter's share of a study's gain, and show what is at stake."""

    check_plot_path(plot, db)
    study = _load_study(name, db)
    found = study.measure_importance(games, group=group, jobs=jobs, cluster=cluster, progress=True)
    print_result(found, as_json)
    save_plot(plot, found)


@commands.command()
def export(
    name: opt.RunName,
    format: Annotated[
        str,
        Option(metavar="json|toml|env|args|csv|openbench|fishtest", help="csv holds the trials."),
    ] = "json",
    only: Annotated[
        str | None, Option(metavar="A,B", help="Just these parameters, arrays or patterns.")
    ] = None,
    write: Annotated[bool, Option("--write", help="Put the values into the bot's source.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print what --write would change, as a diff.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Write even values found worse, or over edited constants.")
    ] = False,
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """Print the values that a study recommends."""
    if as_json and format != "json":
        raise InputError(f"Give --json or --format {format}, not both.")
    if force and not (write or dry_run):
        raise InputError("--force goes with --write.")
    study = _load_study(name, db)
    text = study.export(format, only=only)
    change = study.write(dry_run=dry_run, only=only, force=force) if write or dry_run else None
    if study.verdict != "improved":
        print_notice("Warning", _unconfirmed(study, write and not dry_run))
    elif only is not None:
        print_notice("Note", "The study confirmed all its values together, and no part of them.")
    if change is not None:
        _report_change(change, dry_run)
        if dry_run and as_json:
            return print_json({**vars(change), "files": list(map(str, change.files))})
        text = change.diff if dry_run else text
    is_for_shell = format in ("env", "args") and not dry_run
    print_exactly(text, None if is_for_shell else "utf-8")


@commands.command()
def delete(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="A stored run or a version.")
    ] = None,
    files: Annotated[
        list[str] | None,
        Option("--file", metavar="PATH", help="Erase this file from all runs and versions."),
    ] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """Remove a stored run, a version or a stored file, after asking."""
    from tuner.store.database import Database
    from tuner.store.log import Log
    from tuner.study.runs.deleting import delete_run
    from tuner.study.runs.lifecycle import stored_run

    if files and name is None:
        return _delete_files(files, yes, db, as_json)
    if files or name is None:
        raise InputError("Give either the name of a run or a version, or --file.")
    with stored_run(Database(db), name) as run:
        held = "frozen files" if run.kind == "version" else f"{Log(run).games():,} games"
        question = f"Delete the {run.kind} {name!r} and its {held}?"
    is_deleted = yes or _user_agrees(question)
    if is_deleted:
        delete_run(Database(db), name)
    line = f"{'Deleted' if is_deleted else 'Kept'} {name!r}."
    print_json_or_lines(as_json, {"name": name, "deleted": is_deleted}, line)


def _delete_files(files: list[str], yes: bool, db: str, as_json: bool) -> None:
    from tuner.store.database import Database
    from tuner.study.runs.deleting import delete_files

    names = name_list(files)
    is_deleted = yes or _user_agrees(f"Erase {names} from all runs and versions in {db}?")
    line = f"Kept {names}."
    if is_deleted:
        delete_files(Database(db), files)
        line = f"Erased {names}. To keep a file out of later runs, make it private: chmod 600."
    print_json_or_lines(as_json, {"files": files, "deleted": is_deleted}, line)


def _unconfirmed(study: "StudyResult", is_writing: bool) -> str:
    """Warn that the values to export are not the defaults, which the study advises to keep."""
    why = {None: "it is unfinished", "worse": "they played worse than the defaults"}
    return (
        f"{study.name!r} has not shown that these values are better: "
        f"{why.get(study.verdict, 'the difference may be luck')}. The advice is to keep the "
        f"defaults{', but --write replaces them with these values' if is_writing else ''}."
    )


def _load_study(name: str, db: str) -> "StudyResult":
    from tuner.api.stored import load_as
    from tuner.store.database import Database

    return load_as(tuner.StudyResult, Database(db), name)


def _all_failures(name: str, db: str) -> "list[FailureReport]":
    from tuner.store.database import Database
    from tuner.store.log import Log
    from tuner.study.runs.failures import logged_failures
    from tuner.study.runs.lifecycle import stored_run

    with stored_run(Database(db), name) as run:
        return list(logged_failures(Log(run)))


def _user_agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        raise InputError("There was no answer, so nothing is deleted. In a script, give --yes.")
    return answer.strip().lower() in ("y", "yes")


def _list_runs(db: str, as_json: bool) -> None:
    from tuner.report import listings
    from tuner.store.database import Database
    from tuner.store.private_files import warn_of_private_files
    from tuner.study.analysis.run_list import summaries
    from tuner.study.runs.saved_versions import list_versions

    warn_of_private_files(Database(db))
    runs, versions = summaries(Database(db)), list_versions(Database(db))
    if as_json:
        print_json({"runs": runs, "versions": versions})
        return
    if not runs and not versions:
        print_lines(f"{db} holds no runs yet. `tuner tune` starts one.")
    for table in (listings.saved_versions(versions), listings.stored_runs(runs)):
        if table.rows:
            print_table(table.header, table.rows)


def _report_change(change: "SourceChange", dry_run: bool) -> None:
    """Say what putting a study's values into the bot's source changes."""
    names = name_list(change.changed) or "nothing new"
    files = ", ".join(map(str, change.files)) or "the source"
    print_notice("Note", f"{'Would write' if dry_run else 'Wrote'} {names} to {files}.")
    if unmarked := ", ".join(change.unmarked):
        print_notice("Warning", f"Not marked in the source, so not written: {unmarked}.")
