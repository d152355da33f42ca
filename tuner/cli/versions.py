"""Commands on frozen code: save and restore."""

from typing import Annotated

from typer import Argument, Option, Typer

import tuner
from tuner.cli import options as opt
from tuner.cli.results import print_result
from tuner.core.files import DEFAULT_DB

commands = Typer()


@commands.command()
def save(
    source: opt.Source,
    name: Annotated[str, Argument(metavar="NAME", help="The version's name. It plays as @NAME.")],
    note: Annotated[str, Option("-m", "--note", metavar="NOTE", help="What is new in it.")] = "",
    no_check: Annotated[
        bool, Option("--no-check", help="Do not build it and play a game in its copy.")
    ] = False,
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """Freeze the bot as it is now, as a version, and check that it plays."""
    print_result(tuner.save(source, name, note=note, check=not no_check, db=db), as_json)


@commands.command()
def restore(
    name: Annotated[str, Argument(metavar="NAME", help="A version or a study.")],
    folder: Annotated[str, Argument(metavar="FOLDER", help="A new or empty folder.")],
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """Write a version's or a study's files into a folder."""
    print_result(tuner.restore(name, folder, db=db), as_json)
