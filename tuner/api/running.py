"""The functions that play games. Each does what the command of its name does.

A `source` is a built-in game's name, the path of a study file, or a dict of a study file's tables.
Bad input raises InputError before any game; a run that fails raises RunError.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tuner.api.results import LeagueResult, MatchResult, StudyResult, SweepResult
from tuner.api.stored import Db, read_result
from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB
from tuner.core.params import to_number
from tuner.engine.worker_options import WorkerOptions
from tuner.report.progress import progress_monitor
from tuner.stats.sprt import Sprt
from tuner.store.database import Database
from tuner.study.config.setup import Source, load_setup
from tuner.study.runs.lifecycle import choose_seed
from tuner.study.runs.logged_play import RunContext
from tuner.study.runs.stored_players import resolve_opponents, resolve_players
from tuner.study.tournaments.grid import Grid
from tuner.study.tournaments.leagues import default_players, league_schedule
from tuner.study.tournaments.matches import play_match
from tuner.study.tournaments.schedule import play_schedule
from tuner.study.tournaments.sweeps import sweep_schedule

if TYPE_CHECKING:
    from tuner.search.interface import SamplerFactory


def tune(
    source: Source,
    *,
    name: str | None = None,
    games: int | None = None,
    confirm: int | None = None,
    time: str | None = None,
    only: str | Sequence[str] | None = None,
    sampler: "str | SamplerFactory | None" = None,
    start_from: str | None = None,
    seed: int | None = None,
    db: Db = DEFAULT_DB,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> StudyResult:
    """Search for better values, and confirm them on fresh games.

    Called again it resumes, and with more `games` it goes on. `games` is the whole budget, of
    which `confirm` (15% by default) goes to the confirmation; `time`, such as "8h", picks it from
    a measured rate. `sampler` is duel, tpe, cmaes or random, or a function from a seed to an Optuna
    sampler. `start_from` names a study at whose values to start.
    """
    from tuner.study.tuning import loop
    from tuner.study.tuning.spec import TuneOptions

    options = TuneOptions(name, games, confirm, time, _names(only), sampler, start_from, seed)
    with progress_monitor(progress) as monitor:
        context = RunContext(Database(db), WorkerOptions(jobs, cluster), monitor)
        name = loop.tune(load_setup(source), options, context)
    result: StudyResult = read_result(context.database, name)
    return result


def match(
    source: Source,
    *players: str,
    games: int | None = None,
    sprt: tuple[float, float] | str | None = None,
    scale: str = "logistic",
    alpha: float = 0.05,
    beta: float = 0.05,
    seed: int | None = None,
    db: Db = DEFAULT_DB,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> MatchResult:
    """Measure the first player against the others. A match is not stored; `db` serves `@NAME`.

    With `sprt=(elo0, elo1)` it stops once the test decides, and `games` is its limit.
    """
    test = make_sprt(sprt, scale, alpha, beta)
    setup = load_setup(source)
    seed = choose_seed(setup.search.seed if seed is None else seed)
    with progress_monitor(progress) as monitor:
        context = RunContext(Database(db), WorkerOptions(jobs, cluster), monitor)
        entrants = resolve_players(setup, players, context.database)
        return MatchResult(**vars(play_match(setup, entrants, games, test, seed, context)))


def sweep(
    source: Source,
    grid: Grid,
    *,
    name: str | None = None,
    games: int | None = None,
    seed: int | None = None,
    db: Db = DEFAULT_DB,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> SweepResult:
    """Play each value of one parameter, or each pair of values of two, against the defaults.

    `grid` gives each parameter's values as a list, or as text such as "1:4:0.25". Each cell
    plays `games` games.
    """
    setup = load_setup(source)
    with progress_monitor(progress) as monitor:
        context = RunContext(Database(db), WorkerOptions(jobs, cluster), monitor)
        name = play_schedule(setup, sweep_schedule(setup, grid), name, games, seed, context)
    result: SweepResult = read_result(context.database, name)
    return result


def league(
    source: Source,
    *players: str,
    name: str | None = None,
    games: int | None = None,
    seed: int | None = None,
    db: Db = DEFAULT_DB,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> LeagueResult:
    """Rate every player against every other, with `games` games for each pair.

    Without players: those that the study file names, or else all of the game's own.
    """
    setup = load_setup(source)
    with progress_monitor(progress) as monitor:
        context = RunContext(Database(db), WorkerOptions(jobs, cluster), monitor)
        entrants = resolve_players(setup, players, context.database) or default_players(
            setup, resolve_opponents(setup, context.database)
        )
        name = play_schedule(setup, league_schedule(entrants), name, games, seed, context)
    result: LeagueResult = read_result(context.database, name)
    return result


def make_sprt(
    bounds: tuple[float, float] | str | None, scale: str, alpha: float, beta: float
) -> Sprt | None:
    if bounds is None:
        Sprt(0, 1, scale, alpha, beta)  # A mistyped option is refused even where it is unused.
        return None
    parts = list(bounds) if isinstance(bounds, tuple | list) else str(bounds).split(",")
    if len(parts) != 2:
        raise InputError(f"--sprt takes two Elo bounds, as in 0,5, not {bounds!r}.")
    elo0, elo1 = (to_number(part, "--sprt") for part in parts)
    return Sprt(elo0, elo1, scale, alpha, beta)


def _names(only: str | Sequence[str] | None) -> tuple[str, ...]:
    if only is None:
        return ()
    names = only.split(",") if isinstance(only, str) else only
    if cleaned := tuple(filter(None, map(str.strip, names))):
        return cleaned
    raise InputError("--only takes the names of parameters, separated by commas.")
