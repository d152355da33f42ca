"""Commands that play games: tune, finish, confirm, resume, match, sweep and league."""

from typing import Annotated

from typer import Argument, Option, Typer

import tuner
from tuner.cli import options as opt
from tuner.cli.results import (
    check_plot_path,
    failure_text,
    print_result,
    printing_so_far,
    save_plot,
)
from tuner.cli.terminal import print_notice, resumable
from tuner.core.files import DEFAULT_DB

FAILURES_SHOWN = 3

commands = Typer()


@commands.command()
@resumable()
def tune(
    source: opt.Source,
    name: opt.Name = None,
    games: Annotated[
        int | None, Option(metavar="N", help="The whole budget. Default: 20000.")
    ] = None,
    confirm: Annotated[
        int | None, Option(metavar="N", help="Games of it for the confirmation. Default: 15%.")
    ] = None,
    only: Annotated[str | None, Option(metavar="P,Q", help="Tune just these parameters.")] = None,
    sampler: Annotated[
        str | None, Option(metavar="S", help="duel (the default), tpe, cmaes or random.")
    ] = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="@NAME", help="Start at another study's values.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="8h", help="A time limit, in place of --games.")
    ] = None,
    db: opt.Db = DEFAULT_DB,
    jobs: opt.Jobs = None,
    seed: opt.Seed = None,
    cluster: opt.Cluster = None,
    as_json: opt.Json = False,
) -> None:
    """Search for better values, and confirm them on fresh games.

    Run again, it resumes. With more --games, it goes on.
    """

    study = tuner.tune(
        source,
        name=name,
        games=games,
        confirm=confirm,
        time=time,
        only=only,
        sampler=sampler,
        start_from=start_from,
        seed=seed,
        db=db,
        jobs=jobs,
        cluster=cluster,
        progress=True,
    )
    print_result(study, as_json)


@commands.command()
@resumable()
def finish(
    name: opt.RunName,
    confirm: Annotated[
        int | None, Option(metavar="N", help="The confirmation's games. Default: 15% of all.")
    ] = None,
    db: opt.Db = DEFAULT_DB,
    jobs: opt.Jobs = None,
    cluster: opt.Cluster = None,
    as_json: opt.Json = False,
) -> None:
    """End a study's search now, and confirm what it has found.

    The study may be running in another terminal.
    """
    study = tuner.finish(name, confirm=confirm, db=db, jobs=jobs, cluster=cluster, progress=True)
    print_result(study, as_json)


@commands.command()
@resumable()
def confirm(
    name: opt.RunName,
    games: Annotated[
        int | None, Option(metavar="N", help="How many to add. Default: as many again.")
    ] = None,
    db: opt.Db = DEFAULT_DB,
    jobs: opt.Jobs = None,
    cluster: opt.Cluster = None,
    as_json: opt.Json = False,
) -> None:
    """Add fresh games to a study's verdict, with no more search."""
    study = tuner.confirm(name, games=games, db=db, jobs=jobs, cluster=cluster, progress=True)
    print_result(study, as_json)


@commands.command()
@resumable()
def resume(
    name: opt.RunName,
    db: opt.Db = DEFAULT_DB,
    jobs: opt.Jobs = None,
    cluster: opt.Cluster = None,
    as_json: opt.Json = False,
) -> None:
    """Go on with an unfinished run, with its frozen code."""
    with printing_so_far(as_json):
        result = tuner.resume(name, db=db, jobs=jobs, cluster=cluster, progress=True)
    print_result(result, as_json)


@commands.command()
def match(
    source: opt.Source,
    players: opt.Players,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Default: a new one, match-N.")
    ] = None,
    games: Annotated[
        int | None, Option(metavar="N", help="Default: 1000, or at most 100000 with --sprt.")
    ] = None,
    sprt: opt.SprtBounds = None,
    scale: opt.Scale = "logistic",
    alpha: opt.Alpha = 0.05,
    beta: opt.Beta = 0.05,
    keep_lost: Annotated[
        int | None, Option(metavar="N", help="Keep the logs and files of the first N lost games.")
    ] = None,
    db: opt.Db = DEFAULT_DB,
    jobs: opt.Jobs = None,
    seed: opt.Seed = None,
    cluster: opt.Cluster = None,
    as_json: opt.Json = False,
) -> None:
    """Measure the first player against the others.

    The match is stored. With --name, the same command resumes it, and more --games extend it.
    """
    with printing_so_far(as_json):
        result = tuner.match(
            source,
            *players,
            name=name,
            games=games,
            sprt=sprt,
            scale=scale,
            alpha=alpha,
            beta=beta,
            keep_lost=keep_lost,
            seed=seed,
            db=db,
            jobs=jobs,
            cluster=cluster,
            progress=True,
        )
    if not as_json:
        for failure in result.failures[:FAILURES_SHOWN]:
            print_notice("Failure", failure_text(failure))
    print_result(result, as_json)


@commands.command()
@resumable()
def sweep(
    source: opt.Source,
    axes: Annotated[
        list[str], Argument(metavar="P=VALUES [Q=VALUES]", help="1,2,3 or START:STOP:STEP.")
    ],
    name: opt.Name = None,
    games: Annotated[int | None, Option(metavar="N", help="For each value. Default: 1000.")] = None,
    plot: opt.Plot = None,
    db: opt.Db = DEFAULT_DB,
    jobs: opt.Jobs = None,
    seed: opt.Seed = None,
    cluster: opt.Cluster = None,
    as_json: opt.Json = False,
) -> None:
    """Play each value, or a grid, against the defaults."""
    from tuner.study.tournaments.grid import parse_axes

    check_plot_path(plot, db, source)
    result = tuner.sweep(
        source,
        parse_axes(axes),
        name=name,
        games=games,
        seed=seed,
        db=db,
        jobs=jobs,
        cluster=cluster,
        progress=True,
    )
    print_result(result, as_json)
    save_plot(plot, result)


@commands.command()
@resumable()
def league(
    source: opt.Source,
    players: Annotated[
        list[str] | None, Argument(metavar="[PLAYER...]", help=f"{opt.PLAYER_HELP} Default: all.")
    ] = None,
    name: opt.Name = None,
    games: Annotated[int | None, Option(metavar="N", help="For each pair. Default: 200.")] = None,
    plot: opt.Plot = None,
    db: opt.Db = DEFAULT_DB,
    jobs: opt.Jobs = None,
    seed: opt.Seed = None,
    cluster: opt.Cluster = None,
    as_json: opt.Json = False,
) -> None:
    """Rate every player against every other."""

    check_plot_path(plot, db, source)
    result = tuner.league(
        source,
        *players or (),
        name=name,
        games=games,
        seed=seed,
        db=db,
        jobs=jobs,
        cluster=cluster,
        progress=True,
    )
    print_result(result, as_json)
    save_plot(plot, result)
