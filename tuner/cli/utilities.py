"""Commands that neither store nor read a run: init, check and stats."""

import sys
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import tuner
from tuner.api.json_data import to_json_data
from tuner.cli import options as opt
from tuner.cli.terminal import (
    print_json,
    print_json_or_lines,
    print_lines,
    print_notice,
    print_table,
)
from tuner.core.errors import InputError
from tuner.study.config.template import DEFAULT_KIND, HEADING, SPSA_BOT, TEMPLATES

commands = Typer()

KINDS_HELP = "; ".join(f"{kind}: {purpose}" for kind, purpose in TEMPLATES.items()) + "."


@commands.command()
def init(
    folder: Annotated[str, Argument(metavar="[FOLDER]", help="Where to write.")] = ".",
    kind: Annotated[
        str | None, Option("--kind", metavar="KIND", help=KINDS_HELP, show_default=DEFAULT_KIND)
    ] = None,
    referee: Annotated[
        str | None, Option(metavar="COMMAND", help="The command that plays one game.")
    ] = None,
    spsa: Annotated[
        Path | None,
        Option(metavar="FILE", help="An OpenBench or fishtest list, to write a chess study from."),
    ] = None,
    as_json: opt.Json = False,
) -> None:
    """Write a study file for the folder's bot, or else an example that runs."""
    written = [str(path) for path in tuner.init(folder, kind=kind, referee=referee, spsa=spsa)]
    study, text = written[0], Path(written[0]).read_text(errors="replace")
    first = "put your engine's command under [bot], " if SPSA_BOT in text else ""
    step = "mark" if text.startswith(HEADING) and not spsa else "check"
    advice = f"Next: {first}tuner {step} {study}, then tuner tune {study}"
    print_json_or_lines(as_json, {"files": written}, f"Wrote {', '.join(written)}.", advice)


@commands.command()
def check(
    source: opt.Source,
    jobs: opt.Jobs = None,
    time: Annotated[
        str | None, Option(metavar="DURATION", help="Its time limit, as in 10m. Default: 3m.")
    ] = None,
    as_json: opt.Json = False,
) -> None:
    """Try a set-up before a long run. Exits 2 if it finds a problem."""
    from tuner.study.analysis.check.markers import HEADER, marker_rows
    from tuner.study.analysis.check.report import TIME_LIMIT, check_setup
    from tuner.study.config.setup import load_setup
    from tuner.study.runs.budget import parse_duration
    from tuner.study.runs.detectable import describe_detectable

    seconds = TIME_LIMIT if time is None else parse_duration(time)
    report = check_setup(load_setup(source), jobs, seconds, partial(print, file=sys.stderr))
    if report.markers and not as_json:
        print_table(HEADER, marker_rows(report.markers))
    for finding in report.findings:
        if finding.status != "ok":
            print_notice(finding.status.capitalize(), finding.message)
        elif not as_json:
            print_lines(f"OK: {finding.message}")
    if as_json:
        print_json(report)
    elif report.seconds is not None:
        rate = f"{report.games_per_second:,.1f} games a second"
        if cheap := report.cheap_games_per_second:
            rate += f", and {cheap:,.1f} in the search"
        if longer := report.longer_games_per_second:
            rate += f", and {longer:,.3g} at the confirmation's longer limit"
        total = timedelta(seconds=round(report.seconds))
        builds = timedelta(seconds=round(report.build_seconds))
        detail = f", {builds} of it in builds" if builds else ""
        print_lines(f"At {rate}, {report.games:,} games take about {total}{detail}.")
        print_lines(describe_detectable(report.detectable, report.verdict_games))
    if not report.ok:
        raise Exit(2)


@commands.command()
def stats(
    counts: Annotated[
        str, Argument(metavar="COUNTS", help="Losses,draws,wins; or five counts of pairs.")
    ],
    sprt: opt.SprtBounds = None,
    scale: opt.Scale = "logistic",
    alpha: opt.Alpha = 0.05,
    beta: opt.Beta = 0.05,
    as_json: opt.Json = False,
) -> None:
    """Work out the statistics of results from elsewhere."""
    from tuner.api.running import make_sprt
    from tuner.report.wording import elo_with_interval, sprt_line, superiority_line
    from tuner.stats.elo import estimate
    from tuner.stats.sample import Sample
    from tuner.study.runs.estimates import ALL_LEVEL
    from tuner.study.tournaments.matches import SprtResult

    try:
        numbers = [int(part) for part in counts.strip("[] ").split(",")]
    except ValueError:
        raise InputError(f"COUNTS takes whole numbers, as in 40,20,60, not {counts!r}.") from None
    sample = Sample.from_counts(numbers)
    found, test = estimate(sample), make_sprt(sprt, scale, alpha, beta)
    tested = test and SprtResult.of(test, test.llr(sample))
    if found.all_level:
        print_notice("Warning", ALL_LEVEL)
    print_json_or_lines(
        as_json,
        to_json_data(found) | {"sprt": tested},
        f"Score {found.score:.2%} in {found.games:,} games: {elo_with_interval(found)}.",
        superiority_line(found.nelo, found.los),
        *([sprt_line(tested)] if tested else []),
    )
