"""A copy of a study's trials in Optuna's own tables, for Optuna's tools to read.

Optuna defines the tables, but we insert the rows: its `add_trial` costs as much as 40 games of a
fast engine, and cannot share a transaction with our log. A test holds these rows to Optuna's own.
"""

import json
import math
import shlex
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from tuner.core.errors import InputError
from tuner.store.database import Database
from tuner.store.runs import Run

if TYPE_CHECKING:
    from optuna.trial import FrozenTrial

OPTUNA_SCHEMA = 12
"""The version of Optuna's tables for which we write rows."""
OWNER_KEY = "tuner:run"
"""The study attribute that holds its run's UUID."""
ROUNDS_KEY = "tuner:rounds"
"""The study attribute that holds the number of rounds copied so far."""
NOTE_KEY, NOTE_VERSION_KEY = "dashboard:note_str:0", "dashboard:note_ver"
"""The study attributes in which optuna-dashboard keeps a note, and counts its edits."""
OUR_NOTE_KEY = "tuner:note_ver"
"""That count when we last wrote the note. Any other means that the user has edited it."""
RECOMMENDED_KEY = "tuner:recommended"
"""The study attribute that holds the id of the trial with its result, which is no probe."""
CONSTRAINTS_KEY, FEASIBLE, INFEASIBLE = "constraints", "[0.0]", "[1.0]"
"""Optuna takes no trial that breaks a constraint for the best. Every probe is marked so."""
MAX_ROUND_VALUES = 5000
"""The most parameter values copied from one round: beyond it, only every n-th trial is.

Optuna takes a row of 140 bytes for each value. The log has them all.
"""
TRIAL_TABLES = (
    "trial_params",
    "trial_values",
    "trial_user_attributes",
    "trial_system_attributes",
    "trial_intermediate_values",
    "trial_heartbeats",
)
STUDY_TABLES = (
    "trials",
    "study_directions",
    "study_user_attributes",
    "study_system_attributes",
    "studies",
)


class Trial(NamedTuple):
    """One set of values that the search tried, as Optuna's tables hold it."""

    number: int
    elo: float | None
    params: dict[str, Any]
    attributes: dict[str, Any]
    """Optuna's user attributes, with `round`: the round in which the trial played."""


class OptunaTrials:
    """A run's Optuna study. It is found by the run's UUID, as Optuna reuses deleted ids."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._database = run.database

    def create(self) -> None:
        """Make the study if it is missing. After `optuna delete-study`, the log refills it."""
        with self._database.transaction() as connection:
            if self._study_id() is not None:
                return
            name = self._run.name
            check_optuna_accepts(self._database, name)
            if "version_info" not in self._database.tables():
                for statement in _optuna_tables():
                    connection.execute(statement)
            study = self._database.execute("INSERT INTO studies (study_name) VALUES (?)", name)
            target = "study_directions (study_id, objective, direction)"
            _insert(connection, target, [(study, 0, "MAXIMIZE")])
            self._set_attribute(study, OWNER_KEY, self._run.uuid)

    def rounds(self) -> int:
        """Return how many rounds have been copied to Optuna's tables."""
        return self._count(self._study_id(), ROUNDS_KEY)

    def describe(self, attributes: Mapping[str, object], note: str) -> None:
        """Set the study's user attributes, and the dashboard's note unless the user edited it."""
        with self._database.transaction():
            study = self._study_id()
            if study is None:
                return
            for key, value in attributes.items():
                self._set_attribute(study, key, value, "user")
            version = self._count(study, NOTE_VERSION_KEY)
            if version == self._count(study, OUR_NOTE_KEY):
                self._set_attribute(study, NOTE_KEY, note)
                self._set_attribute(study, NOTE_VERSION_KEY, version + 1)
                self._set_attribute(study, OUR_NOTE_KEY, version + 1)

    def add_round(self, number: int, trials: "Sequence[FrozenTrial]") -> None:
        with self._database.transaction() as connection:
            study = self._study_id()
            if study is None:  # Deleted under us. The next run of the command makes it again.
                return
            first, result = self._probes(study), self._recommendation(study)
            values = sum(len(trial.params) for trial in trials)
            kept = trials[:: max(1, math.ceil(values / MAX_ROUND_VALUES))]
            if kept:
                rows = _insert_trials(connection, study, first, kept, {"round": number})
                _constrain(connection, rows, INFEASIBLE)
            if result is not None:  # The log is refilling a finished study.
                query = "UPDATE trials SET number = ? WHERE trial_id = ?"
                connection.execute(query, (first + len(kept), result))
            self._set_attribute(study, ROUNDS_KEY, number + 1)

    def recommend(self, trial: "FrozenTrial | None") -> None:
        """Make this trial Optuna's best, in place of any earlier one. With None, it has no best."""
        with self._database.transaction() as connection:
            study = self._study_id()
            if study is None:
                return
            if (earlier := self._recommendation(study)) is not None:
                for table in (*TRIAL_TABLES, "trials"):
                    connection.execute(f"DELETE FROM {table} WHERE trial_id = ?", (earlier,))
            connection.execute(  # For probes that an earlier release stored.
                "INSERT OR IGNORE INTO trial_system_attributes (trial_id, key, value_json) "
                "SELECT trial_id, ?, ? FROM trials WHERE study_id = ?",
                (CONSTRAINTS_KEY, INFEASIBLE, study),
            )
            self._set_attribute(study, RECOMMENDED_KEY, 0)
            if trial is not None:
                rows = _insert_trials(connection, study, self._probes(study), [trial], {})
                _constrain(connection, rows, FEASIBLE)
                self._set_attribute(study, RECOMMENDED_KEY, rows[0])

    def trials(self) -> list[Trial]:
        """Return the probes, in the order in which they played."""
        study = self._study_id()
        if study is None:
            return []
        params: dict[int, dict[str, Any]] = defaultdict(dict)
        attributes: dict[int, dict[str, Any]] = defaultdict(dict)
        ours = "JOIN trials USING (trial_id) WHERE study_id = ?"
        query = (
            f"SELECT number, param_name, param_value, distribution_json FROM trial_params {ours}"
        )
        for number, name, value, distribution in self._database.rows(query, study):
            params[number][name] = _distribution(distribution).to_external_repr(value)
        query = f"SELECT number, key, value_json FROM trial_user_attributes {ours}"
        for number, key, value in self._database.rows(query, study):
            attributes[number][key] = json.loads(value)
        query = """SELECT number, value FROM trials LEFT JOIN trial_values USING (trial_id)
            WHERE study_id = ? AND trial_id IS NOT ? ORDER BY number"""
        rows = self._database.rows(query, study, self._recommendation(study))
        return [Trial(number, elo, params[number], attributes[number]) for number, elo in rows]

    def delete(self) -> None:
        with self._database.transaction() as connection:
            study = self._study_id()
            if study is None:
                return
            ours = "trial_id IN (SELECT trial_id FROM trials WHERE study_id = ?)"
            for table in TRIAL_TABLES:
                connection.execute(f"DELETE FROM {table} WHERE {ours}", (study,))
            for table in STUDY_TABLES:
                connection.execute(f"DELETE FROM {table} WHERE study_id = ?", (study,))

    def _study_id(self) -> int | None:
        if "studies" not in self._database.tables():
            return None
        query = """SELECT study_id FROM study_system_attributes JOIN studies USING (study_id)
            WHERE key = ? AND value_json = ? ORDER BY study_id"""
        found: int | None = self._database.value(query, OWNER_KEY, json.dumps(self._run.uuid))
        return found

    def _recommendation(self, study: int) -> int | None:
        """Return the id of the trial that holds the study's result, if there is one."""
        return self._count(study, RECOMMENDED_KEY) or None

    def _probes(self, study: int) -> int:
        query = "SELECT count(*) FROM trials WHERE study_id = ? AND trial_id IS NOT ?"
        return int(self._database.value(query, study, self._recommendation(study)))

    def _count(self, study: int | None, key: str) -> int:
        query = "SELECT value_json FROM study_system_attributes WHERE study_id = ? AND key = ?"
        return int(self._database.value(query, study, key) or 0)

    def _set_attribute(
        self, study: int | None, key: str, value: object, kind: str = "system"
    ) -> None:
        target = f"study_{kind}_attributes (study_id, key, value_json)"
        self._database.execute(
            f"REPLACE INTO {target} VALUES (?, ?, ?)", study, key, json.dumps(value)
        )


def check_optuna_accepts(database: Database, name: str) -> None:
    """Refuse a new study where a user's own Optuna tables cannot take it."""
    tables = database.tables()
    if "version_info" not in tables:
        return
    found = database.value("SELECT schema_version FROM version_info")
    # Optuna 2 has the same schema number, but lacks this column.
    column = "SELECT 1 FROM pragma_table_info('trial_values') WHERE name = 'value_type'"
    if found != OPTUNA_SCHEMA or not tables >= set(TRIAL_TABLES) or not database.value(column):
        upgrade = f"optuna storage upgrade --storage {shlex.quote(f'sqlite:///{database.path}')}"
        raise InputError(
            f"The Optuna tables in {database.label} come from another release of Optuna. "
            f"Upgrade them with `{upgrade}`, or choose another --db."
        )
    if database.value("SELECT 1 FROM studies WHERE study_name = ?", name):
        raise InputError(
            f"{database.label} holds an Optuna study named {name!r} that tuner did not make. "
            "Choose another --name or --db."
        )


def _insert_trials(
    connection: sqlite3.Connection,
    study: int,
    first: int,
    trials: "Sequence[FrozenTrial]",
    attributes: Mapping[str, object],
) -> list[int]:
    """Insert trials that share their distributions, numbered from `first`. Returns their ids."""
    from optuna.distributions import distribution_to_json

    # Optuna 5 keeps its times in UTC, with no zone written.
    now = datetime.now(UTC).replace(tzinfo=None).isoformat(" ", "microseconds")
    (last,) = connection.execute("SELECT coalesce(max(trial_id), 0) FROM trials").fetchone()
    rows = list(enumerate(trials, last + 1))
    _insert(
        connection,
        "trials (trial_id, study_id, number, state, datetime_start, datetime_complete)",
        [(row, study, n, trial.state.name, now, now) for n, (row, trial) in enumerate(rows, first)],
    )
    shapes = [
        (name, shape.to_internal_repr, distribution_to_json(shape))
        for name, shape in trials[0].distributions.items()
    ]
    _insert(
        connection,
        "trial_params (trial_id, param_name, param_value, distribution_json)",
        [
            (row, name, as_number(trial.params[name]), text)
            for row, trial in rows
            for name, as_number, text in shapes
        ],
    )
    _insert(
        connection,
        "trial_values (trial_id, objective, value, value_type)",
        [(row, 0, value, "FINITE") for row, trial in rows for value in trial.values or ()],
    )
    _insert(
        connection,
        "trial_user_attributes (trial_id, key, value_json)",
        [
            (row, key, json.dumps(value))
            for row, trial in rows
            for key, value in {**trial.user_attrs, **attributes}.items()
        ],
    )
    return [row for row, _ in rows]


def _constrain(connection: sqlite3.Connection, rows: Sequence[int], value: str) -> None:
    target = "trial_system_attributes (trial_id, key, value_json)"
    _insert(connection, target, [(row, CONSTRAINTS_KEY, value) for row in rows])


def _insert(connection: sqlite3.Connection, target: str, rows: Sequence[tuple[Any, ...]]) -> None:
    if rows:
        connection.executemany(
            f"INSERT INTO {target} VALUES ({','.join('?' * len(rows[0]))})", rows
        )


@cache
def _optuna_tables() -> tuple[str, ...]:
    """Return the statements that make an empty Optuna database, for a transaction of ours."""
    from optuna.storages import RDBStorage
    from sqlalchemy.pool import StaticPool

    scratch = sqlite3.connect(":memory:")
    options = {"creator": lambda: scratch, "poolclass": StaticPool}
    storage = RDBStorage("sqlite://", engine_kwargs=options)
    statements = tuple(s for s in scratch.iterdump() if s.startswith(("CREATE", "INSERT")))
    storage.engine.dispose()
    return statements


@cache
def _distribution(text: str) -> Any:
    from optuna.distributions import json_to_distribution

    return json_to_distribution(text)
