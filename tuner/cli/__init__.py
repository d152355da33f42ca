"""The command line: it parses arguments, calls the library, and turns errors into exit statuses.

Each command imports the library only when it runs, which keeps `--help` quick.
"""

import gc
import logging
import os
import sys
from typing import Annotated

import typer

from tuner import engine
from tuner.cli import (
    games,
    ladder,
    marking,
    pages,
    playing,
    single_games,
    stored,
    utilities,
    versions,
)
from tuner.cli.help import CommandsByJob
from tuner.cli.signals import INTERRUPTED, stop_on_signals
from tuner.cli.terminal import print_notice
from tuner.core import garbage
from tuner.core.errors import InputError, TunerError

FAILED, BAD_INPUT = 1, 2

app = typer.Typer(
    cls=CommandsByJob,
    help="Tune game bots by self-play, and confirm the gain on fresh games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for module in (playing, versions, ladder, stored, single_games, pages, utilities, marking, games):
    app.add_typer(module.commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tuner {version('tuner')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


class _NoticeHandler(logging.Handler):
    """Prints the library's log messages as notes on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        print_notice("Note", record.getMessage())


def run(arguments: list[str]) -> int:
    """Run one command, and return its exit status."""
    logger, notices = logging.getLogger("tuner"), _NoticeHandler()
    logger.addHandler(notices)
    try:
        app(arguments, prog_name="tuner")
    except TunerError as error:
        print_notice("Error", str(error))
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except OSError as error:
        print_notice("Error", str(error))
        return FAILED
    except MemoryError:
        print_notice("Error", "The machine is short of memory. The finished games are kept.")
        return FAILED
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else FAILED
    finally:
        logger.removeHandler(notices)
    return 0


def main() -> None:
    """Run the `tuner` program: set up the process and its signals, run the command, and exit."""
    # The workers are the parallelism: idle BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing Numba makes objects that live to the end. Scanning them again and again, and at
    # exit, would take a quarter of a short command's time.
    gc.set_threshold(garbage.NEW_OBJECTS)
    engine.caller_shares_state = False
    stop_on_signals()
    try:
        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()
