"""The command that rates all versions of a bot: ladder."""

from typing import Annotated

from typer import Option, Typer

import tuner
from tuner.cli import options as opt
from tuner.cli.results import check_plot_path, print_result, save_plot
from tuner.cli.terminal import print_notice, resumable
from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB

commands = Typer()

SplitTag = Annotated[
    list[str] | None,
    Option(
        "--tag",
        metavar="KEY",
        help="Split a ladder's who beats whom by it. 'KEY>=N' or KEY=VALUE rates only those games.",
    ),
]


@commands.command()
@resumable()
def ladder(
    source: opt.Source,
    games: Annotated[
        int | None, Option(metavar="N", help="How many more to play. 0 only shows. Default: 1000.")
    ] = None,
    follow: Annotated[
        bool, Option("--follow", help="Play until Ctrl+C, and take in versions as they are saved.")
    ] = False,
    anchor: Annotated[
        str | None,
        Option(metavar="PLAYER", help="Rate this player 0 from now on. 'mean' undoes that."),
    ] = None,
    retire: Annotated[
        list[str] | None, Option(metavar="NAME", help="Give it no more games. May be repeated.")
    ] = None,
    reinstate: Annotated[
        list[str] | None, Option(metavar="NAME", help="Let a retired player play again.")
    ] = None,
    tag: SplitTag = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="The run's name. Default: ladder.")
    ] = None,
    plot: opt.Plot = None,
    db: opt.Db = DEFAULT_DB,
    jobs: opt.Jobs = None,
    seed: opt.Seed = None,
    cluster: opt.Cluster = None,
    as_json: opt.Json = False,
) -> None:
    """Rate all saved versions, playing more games where they teach most.

    The study file's [players] take part too. Every game is kept for the next time.
    """
    from tuner.study.runs.tag_values import parse_tags

    check_plot_path(plot, db, source)
    _, conditions = parse_tags(tag or [])
    result = tuner.ladder(
        source,
        games=games,
        follow=follow,
        anchor=anchor,
        retire=retire or (),
        reinstate=reinstate or (),
        name=name,
        seed=seed,
        db=db,
        jobs=jobs,
        cluster=cluster,
        progress=True,
    )
    if tag:
        try:
            result = result.split(tag)
        except InputError as error:
            if conditions:  # Ratings of all games could be taken for those that were asked for.
                raise InputError(f"{error}\nAll games are kept: `--games 0` shows them.") from None
            print_notice("Warning", f"--tag is left out. {error}")
    print_result(result, as_json)
    save_plot(plot, result)
