"""The public functions that play games. Each does what the command of its name does."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tuner.api.recordings import write_game
from tuner.api.results.study import StudyResult
from tuner.api.results.tournaments import LeagueResult, MatchResult, SweepResult
from tuner.api.stored import load_as
from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB
from tuner.core.param_names import parse_names
from tuner.core.params import to_number
from tuner.engine.worker_options import WorkerOptions
from tuner.report.progress import progress_monitor
from tuner.stats.sprt import Sprt
from tuner.store.database import Database, Db
from tuner.study.config.setup import Source, load_setup
from tuner.study.runs.context import RunContext
from tuner.study.tournaments.grid import Grid
from tuner.study.tournaments.leagues import play_league
from tuner.study.tournaments.match_play import MatchOptions, play_match
from tuner.study.tournaments.sweeps import play_sweep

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
    """Search for better parameter values, and confirm them on fresh games.

    Called again it resumes the stored study, and with more `games` it extends it.

    Args:
        source: A built-in game's name, a study file's path, or a dict of a study file's tables.
        name: The name to store the run under. Default: the game's, or the study file's.
        games: The whole budget, confirmation included. Default: the study file's, or 20,000.
        confirm: How many of those games go to the confirmation. Default: 15%.
        time: A limit such as "8h" on the whole study, in place of `games`.
        only: The parameters to tune, as a list or separated by commas. The others stay fixed.
        sampler: "duel" (the default), "tpe", "cmaes" or "random", or a function from a seed to
            an Optuna sampler.
        start_from: A stored study, as "@NAME", at whose values the search starts.
        seed: Decides every game's seed. Default: the study file's, or 1.
        db: The SQLite file that stores the run.
        jobs: How many games are played at once. Default: the usable cores.
        cluster: The address of a Dask scheduler to play on, in place of this machine.
        progress: Whether to show a progress bar. Default: only in a terminal or a notebook.

    Returns:
        The recommended values, with the verdict and the confirmation that it rests on.

    Raises:
        InputError: An argument or the study file is wrong, or does not fit the stored run.
        RunError: The games could not be played or stored. Those that finished are kept.
    """
    with run_context(db, jobs, cluster, progress) as context:
        from tuner.study.tuning import study_play  # The samplers are slow to import.
        from tuner.study.tuning.spec import TuneOptions

        names = () if only is None else parse_names(only)
        options = TuneOptions(name, games, confirm, time, names, sampler, start_from, seed)
        name = study_play.tune(load_setup(source), options, context)
    return load_as(StudyResult, context.database, name)


def match(
    source: Source,
    *players: str,
    name: str | None = None,
    games: int | None = None,
    sprt: tuple[float, float] | str | None = None,
    scale: str = "logistic",
    alpha: float = 0.05,
    beta: float = 0.05,
    keep_lost: int | None = None,
    seed: int | None = None,
    db: Db = DEFAULT_DB,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> MatchResult:
    """Measure the first player against the others.

    The match is stored. With a `name`, the same call resumes it, and more `games` extend it.

    Args:
        source: A built-in game's name, a study file's path, or a dict of a study file's tables.
        *players: Two or more players, of which the first is measured.
            Each is STRATEGY, STRATEGY:P=1,Q=2, bot, @NAME, git:REV, FILE.py:NAME or exec:COMMAND.
        name: The name to store the run under. Default: a new one, "match-N".
        games: How many games to play. Default: 1,000, or at most 100,000 with `sprt`.
        sprt: The bounds `(elo0, elo1)` of a sequential test. The match stops once it decides.
        scale: The Elo scale of those bounds: "logistic" or "normalized".
        alpha: The test's chance of accepting `elo1` when `elo0` is true.
        beta: The test's chance of accepting `elo0` when `elo1` is true.
        keep_lost: How many of the first lost games keep their logs and files, which go into the
            folder "lost" beside the database.
        seed: Decides every game's seed. Default: the lowest, from the study file's or 1, that no
            stored match of these players has used.
        db: The SQLite file that stores the run, and in which `@NAME` players are found.
        jobs: How many games are played at once. Default: the usable cores.
        cluster: The address of a Dask scheduler to play on, in place of this machine.
        progress: Whether to show a progress bar. Default: only in a terminal or a notebook.

    Returns:
        The first player's score and Elo, with the test's decision if there was a test.

    Raises:
        InputError: An argument or the study file is wrong, or does not fit the stored run.
        RunError: The games could not be played or stored. Those that counted are kept.
    """
    options = MatchOptions(name, games, make_sprt(sprt, scale, alpha, beta), seed, keep_lost)
    setup = load_setup(source)
    with run_context(db, jobs, cluster, progress) as context:
        return MatchResult(**vars(play_match(setup, players, options, context, write_game)))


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

    Args:
        source: A built-in game's name, a study file's path, or a dict of a study file's tables.
        grid: Each parameter's values by its name, as a list or as text such as "1:4:0.25".
        name: The name to store the run under. Default: the game's, or the study file's.
        games: How many games each value, or pair of values, plays. Default: 1,000.
        seed: Decides every game's seed. Default: the study file's, or 1.
        db: The SQLite file that stores the run.
        jobs: How many games are played at once. Default: the usable cores.
        cluster: The address of a Dask scheduler to play on, in place of this machine.
        progress: Whether to show a progress bar. Default: only in a terminal or a notebook.

    Returns:
        A row for each value or pair, with its score and Elo against the defaults.

    Raises:
        InputError: An argument or the study file is wrong, or does not fit the stored run.
        RunError: The games could not be played or stored. Those that finished are kept.
    """
    setup = load_setup(source)
    with run_context(db, jobs, cluster, progress) as context:
        name = play_sweep(setup, grid, name, games, seed, context)
    return load_as(SweepResult, context.database, name)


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
    """Play every player against every other, and rate them.

    Args:
        source: A built-in game's name, a study file's path, or a dict of a study file's tables.
        *players: Default: those that the study file names, or else all of the game's own.
            Each is STRATEGY, STRATEGY:P=1,Q=2, bot, @NAME, git:REV, FILE.py:NAME or exec:COMMAND.
        name: The name to store the run under. Default: the game's, or the study file's.
        games: How many games each pair plays. Default: 200.
        seed: Decides every game's seed. Default: the study file's, or 1.
        db: The SQLite file that stores the run.
        jobs: How many games are played at once. Default: the usable cores.
        cluster: The address of a Dask scheduler to play on, in place of this machine.
        progress: Whether to show a progress bar. Default: only in a terminal or a notebook.

    Returns:
        The ratings, strongest first, and each player's score against each other one.

    Raises:
        InputError: An argument or the study file is wrong, or does not fit the stored run.
        RunError: The games could not be played or stored. Those that finished are kept.
    """
    setup = load_setup(source)
    with run_context(db, jobs, cluster, progress) as context:
        name = play_league(setup, players, name, games, seed, context)
    return load_as(LeagueResult, context.database, name)


def make_sprt(
    bounds: tuple[float, float] | str | None, scale: str, alpha: float, beta: float
) -> Sprt | None:
    """Build the sequential test that these options describe. Without bounds there is none."""
    if bounds is None:
        Sprt(0, 1, scale, alpha, beta)  # A mistyped option is refused even where it is unused.
        return None
    parts = list(bounds) if isinstance(bounds, tuple | list) else str(bounds).split(",")
    if len(parts) != 2:
        raise InputError(f"--sprt takes two Elo bounds, as in 0,5, not {bounds!r}.")
    elo0, elo1 = (to_number(part, "--sprt") for part in parts)
    return Sprt(elo0, elo1, scale, alpha, beta)


@contextmanager
def run_context(
    db: Db, jobs: int | None, cluster: str | None, progress: bool | None
) -> Iterator[RunContext]:
    with progress_monitor(progress) as monitor:
        yield RunContext(Database(db), WorkerOptions(jobs, cluster), monitor)
