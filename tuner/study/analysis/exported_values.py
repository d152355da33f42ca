"""A study's values on their way out: cut down by `--only`, and written into the bot's source."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuner.core.constraints import Constraint
from tuner.core.errors import InputError, unknown
from tuner.core.param_names import parse_names, select_names
from tuner.core.params import Param
from tuner.store.runs import Run
from tuner.study.config.constraints import check_holds, parse_constraints
from tuner.study.runs.lifecycle import stored_run
from tuner.study.tuning.outcome.records import Study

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

    Values that were found worse than the defaults are refused, unless `force` is set.
    """
    from tuner.external.bots.markers import write_values
    from tuner.external.bots.sources import read_sources

    if study.verdict == "worse" and not (dry_run or force):
        raise InputError(
            f"The values of {study.name!r} played worse than the defaults, so nothing is written. "
            "To write them all the same, give --force, or force=True in Python."
        )
    with stored_run(study._database, study.name) as run:
        table, frozen = bot_table(run), run.description.get("frozen", {})
    if table.get("source") is None:
        raise InputError(
            f"{study.name!r} has no source file to write to: --write needs source under [bot], "
            "with constants marked `tune LOW..HIGH`."
        )
    folder = Path(frozen.get("folder", ""))
    sources = read_sources(folder, table["source"], table.get("build"), main_only=not frozen)
    return write_values(
        sources.home, sources.project, study.params, declared=study.defaults, dry_run=dry_run
    )


def bot_table(run: Run) -> dict[str, Any]:
    """Return a study's [bot] table. Format 1 stored only the path of a single source."""
    if frozen := run.description.get("frozen"):
        return dict(frozen["tables"].get("bot", {}))
    return {"source": run.description["marked_source"]}


def _constraints(study: Study) -> tuple[Constraint, ...]:
    """Read the study's constraints without setting up its bot. Only the names matter for that."""
    with stored_run(study._database, study.name) as run:
        tables = run.description.get("frozen", {}).get("tables", {})
    texts = tables.get("search", {}).get("constraints", ())
    return parse_constraints(texts, [Param(name, 0.0) for name in study.defaults])
