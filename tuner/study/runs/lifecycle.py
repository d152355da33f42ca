"""Naming, starting, resuming and finding stored runs."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from numbers import Integral
from typing import Any

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.engine.runner import Runner
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Workers
from tuner.store.database import Database
from tuner.store.log import Log
from tuner.store.playing import marked_as_playing
from tuner.store.runs import Run, all_runs, create_run, find_run, get_run
from tuner.study.config.cheap import describe_limit
from tuner.study.config.setup import Setup
from tuner.study.runs.context import RunContext
from tuner.study.runs.driver import Driver
from tuner.study.runs.fingerprint import changes
from tuner.study.runs.frozen import describe, hand_back_output, store_code
from tuner.study.runs.records import Request
from tuner.study.runs.rule_pins import RulePins, binding_fingerprint
from tuner.study.runs.trial_games import note_as_tried, open_tried_workers

log = logging.getLogger(__name__)

MAX_NAME = 200
DEFAULT_SEED = 1


@contextmanager
def stored_run(database: Database, name: str, kind: str | None = None) -> Iterator[Run]:
    """Yield a run for reading, within one consistent view of the database."""
    check_name(name)
    with database.reading():
        run = get_run(database, name)
        if kind is not None and run.kind != kind:  # Its default name may have been taken.
            run = find_run(database, f"{name}-{kind}") or run
        if kind is not None and run.kind != kind:
            others = ", ".join(other.name for other in all_runs(database, kind))
            mend = f" Choose from {others}." if others else ""
            raise InputError(f"{name!r} is a {run.kind}, not a {kind}.{mend}")
        yield run


def choose_name(
    database: Database,
    kind: str,
    given: str | None,
    default: str,
    suffix: str,
    question: Any = None,
) -> tuple[str, Run | None]:
    """Return a run's name, and the stored run that already has it, if any.

    Where another kind of run, or one with another `question` in its fingerprint, holds the
    default name, this one takes `default-suffix`.
    """
    check_name(default if given is None else given)
    database.check_writable()
    runs = {run.name: run for run in all_runs(database)}
    if given is not None:
        return given, _check_kind(runs.get(given), kind)
    longer = f"{default}-{suffix}"[: MAX_NAME - 10]
    usual = re.compile(rf"{re.escape(default)}|{re.escape(longer)}(-\d+)?")
    for name, run in runs.items():
        is_candidate = run.kind == kind and usual.fullmatch(name)
        if is_candidate and Request.of(run).fingerprint.get("question") == question:
            return name, run
    names = chain((default, longer), (f"{longer}-{number}" for number in count(2)))
    name = next(name for name in names if name not in runs)
    if name != default:
        log.warning(f"{default!r} names another run, so this one is stored as {name!r}.")
    return name, None


def choose_seed(given: int | None, setup: Setup, stored: Run | None = None) -> int:
    """Return the first seed there is: the given one, the file's, the stored one, the default."""
    given = setup.search.seed if given is None else given
    if given is None:
        return Request.of(stored).seed if stored else DEFAULT_SEED
    if isinstance(given, bool) or not isinstance(given, Integral) or not 0 <= given < 2**63:
        raise InputError(f"The seed is a whole number from 0 to 2^63 - 1, not {given!r}.")
    return int(given)


@contextmanager
def open_run(
    name: str,
    request: Request,
    setup: Setup,
    players: Sequence[Player],
    context: RunContext,
    add_stage: Callable[[Run], None],
    *,
    game: Game | None = None,
    before_storing: Callable[[Workers], None] | None = None,
) -> Iterator[Driver]:
    """Start or resume a run as its only writer, and yield the driver that plays it.

    `players` are prepared before the first game, which is played by `game` or else the set-up's.
    `before_storing` may time games on the workers, and nothing is stored if it fails. `add_stage`
    shares a transaction with the run's creation, so that no run lacks a stage.
    """
    database = context.database
    _resumable_run(database, name, request)  # Refuses a changed set-up before a slow build.
    with open_tried_workers(
        game or setup.game, players, context.worker_options, database
    ) as workers:
        if before_storing:
            before_storing(workers)
        with database.writing(name):
            with database.transaction():
                run = _resumable_run(database, name, request)
                run = run or create(database, name, request, setup, players)
                store_code(run, players)
                note_as_tried(players, database)
                add_stage(run)
                if run.is_finished():
                    log.warning(
                        f"{run.name!r} is finished, so no game is played: this is its stored "
                        f"result. It began on {run.created[:10]}. For a new {run.kind}, choose "
                        "another --name, and for other games, another --seed too."
                    )
            runner = Runner(workers, Seeds(request.seed_key))
            pins = RulePins(run, request)
            runner.pinned_files.ignore(pins.logs)
            runner.pinned_files.on_logs = pins.store
            driver = Driver(Log(run), runner, context.monitor)
            try:
                with marked_as_playing(run):
                    yield driver
            finally:
                hand_back_output([*players, *driver.admitted])


def create(
    database: Database, name: str, request: Request, setup: Setup, players: Sequence[Player]
) -> Run:
    """Store a new run with its set-up and code."""
    request = request.changed(limit=describe_limit(setup, players))
    description = request.model_dump() | describe(setup, players, database)
    run = create_run(database, name, request.kind, request.fingerprint, description)
    store_code(run, (), setup)
    return run


def _resumable_run(database: Database, name: str, request: Request) -> Run | None:
    """Return the stored run of this name, if any. Refuse it if its set-up has changed."""
    run = _check_kind(find_run(database, name), request.kind)
    if run and (found := changes(binding_fingerprint(run), request.fingerprint)):
        lines = "".join(f"\n  {line}" for line in found)
        raise InputError(
            f"The {run.kind} {run.name!r} cannot go on, because its set-up has changed:{lines}\n"
            "Undo that, choose another --name, or remove the run with `tuner delete`."
        )
    return run


def _check_kind(run: Run | None, kind: str) -> Run | None:
    if run and run.kind != kind:
        raise InputError(f"{run.name!r} is a {run.kind}, not a {kind}. Choose another --name.")
    return run


def check_name(name: str) -> None:
    if not (
        isinstance(name, str) and len(name) <= MAX_NAME and name.isprintable() and name.strip()
    ):
        raise InputError(f"A run's name is 1 to {MAX_NAME} printable characters, not {name!r}.")
    if name.startswith("@"):
        raise InputError(
            f"Write {name[1:]!r} here: a leading @ makes a player of a study or a version."
        )
