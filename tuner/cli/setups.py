"""Commands that play no run: init, check and stats."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Typer

from tuner.cli import options as opt
from tuner.cli.terminal import complain, print_json, say
from tuner.core.errors import InputError

commands = Typer()


@commands.command()
def init(
    folder: Annotated[str, Argument(metavar="[FOLDER]", help="Where to write.")] = ".",
    as_json: opt.Json = False,
) -> None:
    """Write a commented study file that runs."""
    from tuner.study.template import write_template

    written = [str(path) for path in write_template(Path(folder))]
    if as_json:
        print_json({"files": written})
    else:
        study = next(path for path in written if path.endswith(".toml"))
        say(f"Wrote {', '.join(written)}.", f"Next: tuner check {study}, then tuner tune {study}")


@commands.command()
def check(source: opt.Source, jobs: opt.Jobs = None, as_json: opt.Json = False) -> None:
    """Try a set-up before a long run. Exits 2 if it finds a problem."""
    from tuner.api.plain import plain
    from tuner.study.check import check_setup
    from tuner.study.setup import load_setup

    report = check_setup(load_setup(source), jobs)
    for finding in report.findings:
        if finding.status != "ok":
            complain(finding.status.capitalize(), finding.message)
        elif not as_json:
            say(f"OK: {finding.message}")
    if as_json:
        print_json(plain(report))
    elif report.seconds is not None:
        rate = f"{report.games_per_second:,.1f} games a second"
        total = timedelta(seconds=round(report.seconds))
        builds = timedelta(seconds=round(report.build_seconds))
        detail = f", {builds} of it in builds" if builds else ""
        say(f"At {rate}, {report.games:,} games take about {total}{detail}.")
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
    from tuner.api.plain import plain
    from tuner.api.running import make_sprt
    from tuner.report.wording import elo_with_interval, signed, sprt_line
    from tuner.stats.elo import estimate
    from tuner.stats.sample import Sample
    from tuner.study.evidence import ALL_LEVEL
    from tuner.study.matches import SprtResult

    try:
        numbers = [int(part) for part in counts.strip("[] ").split(",")]
    except ValueError:
        raise InputError(f"COUNTS takes whole numbers, as in 40,20,60, not {counts!r}.") from None
    sample = Sample.from_counts(numbers)
    found, test = estimate(sample), make_sprt(sprt, scale, alpha, beta)
    tested = test and SprtResult.of(test, test.llr(sample))
    if found.all_level:
        complain("Warning", ALL_LEVEL)
    if as_json:
        print_json(plain(found) | {"sprt": plain(tested)})
        return
    say(
        f"Score {found.score:.2%} in {found.games:,} games: {elo_with_interval(found)}.",
        f"Normalized Elo {signed(found.nelo)}, likelihood of superiority {found.los:.1%}.",
        *([sprt_line(tested)] if tested else []),
    )
