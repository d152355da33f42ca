"""Commands that write pages and figures: compare, report, serve and watch."""

from typing import Annotated

from typer import Argument, Option, Typer

import tuner
from tuner.cli import options as opt
from tuner.cli.ladder import SplitTag
from tuner.cli.results import check_plot_path, print_result, save_plot
from tuner.cli.terminal import print_json, print_json_or_lines, print_notice
from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB, file_stem
from tuner.report.files import PAGE_SUFFIXES, check_output

THIS_MACHINE, DEFAULT_PORT = "127.0.0.1", 8642

commands = Typer()


@commands.command()
def compare(
    names: Annotated[list[str], Argument(metavar="NAME NAME...", help="Runs of one kind.")],
    plot: opt.Plot = None,
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """Set studies or matches side by side, or overlay sweeps."""
    check_plot_path(plot, db)
    comparison = tuner.compare(*names, db=db)
    print_result(comparison, as_json)
    save_plot(plot, comparison)


@commands.command()
def report(
    name: opt.RunName,
    page: Annotated[
        str | None, Option("-o", "--output", metavar="PAGE", help="Default: NAME-report.html.")
    ] = None,
    tag: SplitTag = None,
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """Write all about a run, finished or not, as one HTML file."""
    page = f"{file_stem(name)}-report.html" if page is None else page
    result = tuner.load(name, db=db)
    if isinstance(result, tuner.Version):
        raise InputError(f"{name!r} is a version, which has no games. `tuner ladder` rates it.")
    if tag:
        if not isinstance(result, tuner.LadderResult):
            raise InputError(f"--tag is for a ladder's report, and {name!r} is no ladder.")
        result = result.split(tag)
    path = result.report(page)
    print_notice("Saved", page)
    if as_json:
        print_json({"name": name, "page": str(path)})


@commands.command()
def serve(
    db: opt.Db = DEFAULT_DB,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="0 picks a free one.")
    ] = DEFAULT_PORT,
    host: Annotated[
        str, Option("--host", metavar="HOST", help="The address to listen on.")
    ] = THIS_MACHINE,
) -> None:
    """Show the database in a browser, live and read-only, until Ctrl+C."""
    from tuner.serve import app

    def announce(address: str) -> None:
        print(address, flush=True)
        print_notice("Note", f"Open that address to see {db}. Ctrl+C stops the server.")
        if host not in (THIS_MACHINE, "localhost", "::1"):
            print_notice("Warning", "Your sources and the token cross the network unencrypted.")

    if not host:
        raise InputError("--host takes an address, such as 127.0.0.1.")
    app.serve(db, host, port, announce)


@commands.command()
def watch(
    source: opt.Source,
    players: Annotated[
        list[str],
        Argument(
            metavar="PLAYER PLAYER... | FILE",
            help=f"By seat: {opt.PLAYER_HELP} Or a replay from the game's official engine.",
        ),
    ],
    page: Annotated[
        str | None, Option("-o", "--output", metavar="PAGE", help="Default: GAME-SEED.html.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="The game's own seed, as in a failure. Default: 1.")
    ] = None,
    db: opt.Db = DEFAULT_DB,
    as_json: opt.Json = False,
) -> None:
    """Write one game as an HTML replay."""
    from tuner.api.output import write_page
    from tuner.api.recordings import read_replay, record_game
    from tuner.report.replay import outcome_line, replay_page, seat_results

    inputs = (source, db, *players)
    if page is not None:
        check_output(page, PAGE_SUFFIXES, inputs)
    if len(players) > 1:
        recording = record_game(source, players, seed, db)
    else:
        recording = read_replay(source, players[0])
        if seed is not None:
            raise InputError("A replay file has its own seed. Leave out --seed.")
    page = page or f"{file_stem(recording.game)}-{file_stem(str(recording.seed))}.html"
    path = write_page(page, lambda: replay_page(recording), *inputs)
    seats, turns = seat_results(recording), len(recording.frames) - 1
    for seat in seats:
        if seat["failure"] is not None:
            print_notice("Failure", f"{seat['name']}: {seat['failure']}")
    about = {"game": recording.game, "seed": recording.seed, "turns": turns}
    line = f"{recording.game}, seed {recording.seed}, {turns:,} turns. {outcome_line(recording)}"
    print_json_or_lines(as_json, {**about, "players": seats, "page": str(path)}, line)
    print_notice("Saved", page)
