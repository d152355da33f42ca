"""Naming, finding, resuming and deleting stored runs."""

import logging
import platform
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from itertools import chain, count
from numbers import Integral
from typing import Any

from tuner.core.errors import InputError
from tuner.store.database import Database
from tuner.store.runs import Run, all_runs, create_run, find_run, get_run
from tuner.store.trials import OptunaTrials
from tuner.study.runs.fingerprint import changes

log = logging.getLogger(__name__)

MAX_NAME = 200
DEFAULT_SEED = 1


@contextmanager
def stored_run(database: Database, name: str, kind: str | None = None) -> Iterator[Run]:
    """A run, with one consistent view of the database in which to read it."""
    _check_name(name)
    with database.reading() as has_tables:
        run = get_run(database, name, has_tables)
        if kind is not None and run.kind != kind:  # Its default name may have been taken.
            run = find_run(database, f"{name}-{kind}") or run
        if kind is not None and run.kind != kind:
            others = ", ".join(other.name for other in all_runs(database) if other.kind == kind)
            mend = f" Choose from {others}." if others else ""
            raise InputError(f"{name!r} is a {run.kind}, not a {kind}.{mend}")
        yield run


def choose_name(
    database: Database, given: str | None, default: str, suffix: str, is_same: Callable[[Run], bool]
) -> tuple[str, Run | None]:
    """A run's name, and the run that already bears it.

    Where another kind of run holds the default name, this one takes `default-suffix`.
    """
    _check_name(default if given is None else given)
    database.check_writable()
    with database.reading() as has_tables:
        runs = {run.name: run for run in all_runs(database)} if has_tables else {}
    if given is not None:
        return given, runs.get(given)
    longer = f"{default}-{suffix}"[: MAX_NAME - 10]
    for name, run in runs.items():
        if re.fullmatch(rf"{re.escape(default)}|{re.escape(longer)}(-\d+)?", name) and is_same(run):
            return name, run
    names = chain((default, longer), (f"{longer}-{number}" for number in count(2)))
    name = next(name for name in names if name not in runs)
    if name != default:
        log.warning(f"{default!r} names another run, so this one is stored as {name!r}.")
    return name, None


def choose_seed(given: int | None, stored: Run | None = None) -> int:
    if given is None:
        return int(stored.fingerprint["seed"]) if stored else DEFAULT_SEED
    if isinstance(given, bool) or not isinstance(given, Integral) or not 0 <= given < 2**63:
        raise InputError(f"The seed is a whole number from 0 to 2^63 - 1, not {given!r}.")
    return int(given)


def check_resumable(run: Run | None, kind: str, fingerprint: Mapping[str, Any]) -> None:
    if run is None:
        return
    if run.kind != kind:
        raise InputError(f"{run.name!r} is a {run.kind}, not a {kind}. Choose another --name.")
    if found := changes(run.fingerprint, fingerprint):
        lines = "".join(f"\n  {line}" for line in found)
        raise InputError(
            f"The {kind} {run.name!r} cannot go on, because its set-up has changed:{lines}\n"
            "Undo that, choose another --name, or remove the run with `tuner delete`."
        )


def claim_run(
    database: Database, name: str, kind: str, fingerprint: Mapping[str, Any], description: object
) -> Run:
    """The stored run, or a new one. The database is open for writing."""
    run = find_run(database, name)
    check_resumable(run, kind, fingerprint)
    return run or create_run(database, name, kind, fingerprint, description)


def conclusion_of(run: Run) -> dict[str, Any] | None:
    """Return the conclusion note of the run's last stage, or None while the run is unfinished."""
    conclusions = run.notes("conclusion")
    return conclusions[-1] if len(conclusions) == len(run.notes("stage")) else None


def delete_run(database: Database, name: str) -> None:
    with stored_run(database, name):
        pass
    with database.writing(name), database.transaction():
        run = get_run(database, name)
        OptunaTrials(run).delete()
        run.delete()


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("tuner", "optuna", "numba", "numpy")}
    return packages | {"python": platform.python_version()}


def _check_name(name: str) -> None:
    if not (
        isinstance(name, str) and len(name) <= MAX_NAME and name.isprintable() and name.strip()
    ):
        raise InputError(f"A run's name is 1 to {MAX_NAME} printable characters, not {name!r}.")
    if name.startswith("@"):
        raise InputError(f"Write {name[1:]!r} here: a leading @ makes a player of a study.")
