"""The command that finds a bot's constants: mark."""

import sys
from functools import partial
from typing import Annotated

from typer import Argument, Option, Typer

from tuner.cli import options as opt
from tuner.cli.results import print_result
from tuner.cli.terminal import print_lines

commands = Typer()


@commands.command()
def mark(
    source: Annotated[str, Argument(metavar="SOURCE", help="A study file.")],
    write: Annotated[bool, Option("--write", help="Add the markers to the bot's files.")] = False,
    limit: Annotated[
        int | None,
        Option(metavar="N", help="The most parameters. Default: what the study's games can use."),
    ] = None,
    time: Annotated[
        str | None, Option(metavar="DURATION", help="For its games, as in 10m. Default: 3m.")
    ] = None,
    jobs: opt.Jobs = None,
    as_json: opt.Json = False,
) -> None:
    """Find the constants worth tuning, and propose markers for them."""
    from tuner.api import marking

    progress = partial(print, file=sys.stderr)
    result = marking.mark(source, write=write, limit=limit, time=time, jobs=jobs, progress=progress)
    if result.diff and not (as_json or result.written):
        print_lines(result.diff)
    print_result(result, as_json)
