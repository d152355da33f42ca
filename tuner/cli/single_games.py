"""Commands on single games of a stored run: results and replay."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import tuner
from tuner.cli import options as opt
from tuner.cli.results import print_result
from tuner.cli.terminal import print_exactly, print_lines, print_notice
from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB

if TYPE_CHECKING:
    from tuner.api.game_lists import GameList

TABLE_ROWS = 50

commands = Typer()


@commands.command()
def results(
    name: opt.RunName,
    lost: Annotated[
        bool, Option("--lost", help="Only where the measured player was outranked.")
    ] = False,
    player: Annotated[
        str | None,
        Option("--player", metavar="PLAYER", help="Measure this one. Default: the first."),
    ] = None,
    against: Annotated[str | None, Option(metavar="PLAYER", help="Only against this one.")] = None,
    tag: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUE",
            help="Only with this tag. Also 'KEY>=N', <, <=, > and !=. Repeatable.",
        ),
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="N", help=f"Default: {TABLE_ROWS} in a table, or else all.")
    ] = None,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    records: Annotated[
        bool, Option("--records", help="Print the games' own records, such as PGN.")
    ] = False,
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """List the games of a stored run."""
    formats = as_csv + records + as_json
    if formats > 1:
        raise InputError("Give only one of --csv, --records and --json.")
    found = tuner.results(
        name,
        lost=lost,
        player=player,
        against=against,
        tag=tag,
        limit=TABLE_ROWS if limit is None and not formats else limit,
        db=db,
    )
    if as_csv:
        print_exactly(found.to_csv(), "utf-8")
    elif records:
        texts = [f"{game.record.rstrip()}\n" for game in found if game.record]
        if found.games and not texts:
            raise InputError(f"The games of {name!r} have no records. Try --csv.")
        print_lines(*texts)
    elif as_json:
        _print_game_by_line(found)
    else:
        print_result(found, as_json=False)


@commands.command()
def replay(
    name: opt.RunName,
    game: Annotated[int, Argument(metavar="GAME", help="Its id, from `tuner results`.")],
    path: Annotated[
        str | None,
        Option("-o", "--output", metavar="PATH", help="A folder or a page. Default: NAME-GAME."),
    ] = None,
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """Play a stored game again, and keep its logs or its page."""
    played = tuner.replay(name, game, path, db=db)
    print_result(played, as_json)
    print_notice("Saved", played.path)


def _print_game_by_line(found: "GameList") -> None:
    """Print the JSON with a line for each game: indenting it all takes ten times as long."""
    write, last = sys.stdout.write, len(found) - 1
    write(f'{{"name": {json.dumps(found.name)}, "total": {found.total}, "games": [\n')
    for index, game in enumerate(found):
        write(json.dumps(game._asdict()) + ("\n" if index == last else ",\n"))
    write("]}\n")
