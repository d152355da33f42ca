"""Cut a study's values down to some of its parameters, for `export --only`."""

from collections.abc import Sequence
from dataclasses import replace

from tuner.core.constraints import Constraint
from tuner.core.errors import unknown
from tuner.core.params import Param, parse_names, select_names
from tuner.study.config.constraints import check_holds, parse_constraints
from tuner.study.runs.lifecycle import stored_run
from tuner.study.tuning.outcome.records import Study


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


def _constraints(study: Study) -> tuple[Constraint, ...]:
    """Read the study's constraints without setting up its bot. Only the names matter for that."""
    with stored_run(study._database, study.name) as run:
        tables = run.description.get("frozen", {}).get("tables", {})
    texts = tables.get("search", {}).get("constraints", ())
    return parse_constraints(texts, [Param(name, 0.0) for name in study.defaults])
