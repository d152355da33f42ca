"""Print a result of any kind, and save its plot for `-o`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tuner.cli.terminal import print_json, print_lines, print_notice, print_table
from tuner.report.files import PLOT_SUFFIXES, check_output

if TYPE_CHECKING:
    from tuner.api.results.base import PlottedResult, ShownResult
    from tuner.study.runs.failures import FailureReport


def print_result(result: "ShownResult", as_json: bool) -> None:
    """Print its warnings on standard error, then its JSON or its summary.

    The finding follows the tables, which could scroll it out of sight. What to do next goes to
    standard error.
    """
    summary = result._summary()
    for warning in summary.warnings:
        print_notice("Warning", warning)
    if as_json:
        print_json(result.to_dict())
        return
    print_lines(f"{summary.title}: {summary.about}", "")
    for table in (summary.table, *result._extra_tables()):
        if table.rows:
            print_table(table.header, table.rows)
    print_lines(*summary.finding)
    if steps := result._next_steps():
        sys.stdout.flush()
        print(file=sys.stderr)
    for advice, command in steps:
        print_notice("Next", f"{advice}\n{command}\n" if command else advice)


@contextmanager
def printing_so_far(as_json: bool) -> Iterator[None]:
    """Print a match's result so far if Ctrl+C stops it."""
    from tuner.api.results.tournaments import MatchResult
    from tuner.study.tournaments.match_play import MatchInterrupted

    try:
        yield
    except MatchInterrupted as stop:
        print_result(MatchResult(**vars(stop.so_far)), as_json)
        raise


def check_plot_path(path: str | None, *inputs: str) -> None:
    """Refuse a bad `-o` before any game is played. `inputs` are files that it must not replace."""
    if path is not None:
        check_output(path, PLOT_SUFFIXES, inputs)


def save_plot(path: str | None, result: "PlottedResult") -> None:
    if path is not None:
        result._save_plot(path)
        print_notice("Saved", path)


def failure_text(failure: "FailureReport") -> str:
    """Return who failed and why, the command that replays it, and the end of its standard error."""
    lines = [f"{failure.player or 'The referee'}, seed {failure.seed}: {failure.reason}"]
    lines += [f"  Replay: {failure.command}"] if failure.command else []
    return "\n".join([*lines, *(f"  | {line}" for line in failure.detail.splitlines())])
