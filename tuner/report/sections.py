"""Build the sections of each kind of result's HTML report, which follow its summary."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tuner.report import importance, tables
from tuner.report.document import Code, Element, Section, Table, Tiles
from tuner.report.exports import WRITERS
from tuner.report.figures import studies, tournaments
from tuner.report.figures.plot_data import Plot
from tuner.report.wording import ESTIMATES
from tuner.study.analysis import details
from tuner.study.runs.failures import FailureReport
from tuner.study.tournaments.ladders import Ladder
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.match_totals import KEPT_FAILURES
from tuner.study.tournaments.matches import MatchRecord
from tuner.study.tournaments.sweeps import Sweep
from tuner.study.tuning.records import Study

MAX_TILES = 24
"""Small plots are drawn for so many of the most important parameters."""
FAILURES_SHOWN = 10
FAILURES_COUNTED = 100_000
MAX_REASON = 200
FORMATS = {"toml": "TOML", "json": "JSON", "args": "Arguments", "env": "Environment"}


def of_study(study: Study) -> list[Section]:
    commands = [stage.command for stage in study.stages]
    pool: list[Element] = [studies.pool_plot(study), tables.pool_checks(study)]
    return [
        Section("Values", _values(study)),
        *_search(study),
        Section("By opponent, seat and tag", _confirmation(study)),
        Section("Against other strategies", pool if study.pool else []),
        Section("Stages", [tables.study_stages(study)] if len(study.stages) > 1 else []),
        logged_failures(study),
        reproduction(commands, study.seed, study.stages[-1].versions),
    ]


def of_sweep(sweep: Sweep) -> list[Section]:
    return [
        Section("Strength", [tournaments.sweep_plot(sweep), tables.sweep_cells(sweep)]),
        logged_failures(sweep),
        reproduction([sweep.command], sweep.seed, sweep.versions),
    ]


def of_league(league: League) -> list[Section]:
    ratings, scores = tables.league_ratings(league), tables.cross_table(league, decimals=1)
    return [
        Section("Ratings", [tournaments.league_plot(league), ratings]),
        Section("Cross table", [tournaments.cross_table_plot(league), _folded(scores)]),
        logged_failures(league),
        reproduction([league.command], league.seed, league.versions),
    ]


def of_match(match: MatchRecord) -> list[Section]:
    splits = _folded(tables.split_scores(match.splits))
    return [
        Section("Players", [tables.match_players(match)]),
        Section("By opponent, seat and tag", [_no_subtitle(tournaments.match_plot(match)), splits]),
        _failures(match.failures, KEPT_FAILURES),
        reproduction([match._setting["command"]], match.seed, match._setting["versions"]),
    ]


def _values(study: Study) -> list[Element]:
    caution = "No confirmation has shown these values to be better than the defaults."
    return [
        *[caution] * (study.verdict != "improved"),
        tables.study_values(study),
        *(Code(FORMATS[key], WRITERS[key](study.params), key != "toml") for key in FORMATS),
        _no_subtitle(studies.values_plot(study)),
    ]


def _search(study: Study) -> list[Section]:
    """The sections on the search: importance, response curves and progress."""
    checkpoints = details.checkpoints(study)
    if not checkpoints:
        waiting = "Importance, response curves and progress appear after the search's first round."
        return [Section("Importance", [waiting])]
    effects = details.effects(study)
    names = [effect.name for effect in effects[:MAX_TILES]]
    responses = studies.response_tiles(study, effects[:MAX_TILES])
    paths = [studies.path_plot(study, checkpoints, name) for name in names]
    key = (
        f"Strength as one parameter moves and the others stay as recommended. {ESTIMATES} "
        "The dashed line is the default, and the dotted line the recommended value. A curve is "
        "grey where no effect was detected."
    )
    if len(effects) > len(names):
        key += f" These are the {len(names)} most important of {len(effects)}."
    progress = studies.progress_plot(study, checkpoints, details.trials(study))
    settling = "The best value so far of each parameter, across its range. The default is dashed."
    return [
        importance.section(study, effects),
        Section("Response curves", [key, Tiles(responses)]),
        Section("Progress", [_no_subtitle(progress), settling, Tiles(paths)]),
    ]


def _confirmation(study: Study) -> list[Element]:
    splits = details.splits(study)
    if not splits:
        return ["This needs the games of a finished confirmation."]
    table = tables.split_scores(splits)
    if not tournaments.informative_splits(splits):
        return [table]
    return [studies.splits_plot(study, splits), _folded(table)]


def logged_failures(run: Study | Sweep | League | Ladder) -> Section:
    return _failures(details.failures(run, FAILURES_COUNTED), FAILURES_COUNTED)


def _failures(failures: Sequence[FailureReport], limit: int) -> Section:
    """Count the commonest kinds of failure, with an example of each. `limit` capped the list."""
    if not failures:
        return Section("Failures", ["No game failed."])

    def kind(failure: FailureReport) -> tuple[str, str]:
        return failure.player or "the referee", failure.reason[:MAX_REASON]

    counts = Counter(map(kind, failures))
    first = {kind(failure): failure for failure in reversed(failures)}
    common = counts.most_common(FAILURES_SHOWN)
    examples = [
        Code(f"{who}, seed {found.seed}: {why}", f"{found.command}\n\n{found.detail}".strip(), True)
        for (who, why), _ in common
        if (found := first[who, why]).command or found.detail
    ]
    total = f"{'At least ' * (len(failures) == limit)}{len(failures):,} in all."
    rules = (
        "A bot that fails is ranked last. Where the referee fails for good, the block is dropped."
    )
    more = f" These are the commonest of {len(counts):,} kinds." * (len(counts) > len(common))
    table = Table(["Who", "Reason", ">Times"], [[*key, f"{count:,}"] for key, count in common])
    return Section("Failures", [f"{total} {rules}{more}", table, *examples])


def reproduction(commands: Sequence[str], seed: int, versions: Mapping[str, str]) -> Section:
    releases = ", ".join(f"{name} {version}" for name, version in versions.items())
    command = Code("Command", "\n".join(commands))
    return Section("Reproduce", [command, f"Seed {seed}; {releases}."])


def _no_subtitle(plot: Plot) -> Plot:
    """Drop a plot's subtitle: it is the finding, which the page already starts with."""
    return replace(plot, subtitle="")


def _folded(table: Table) -> Table:
    """Fold away a table that only repeats the figure above it."""
    return replace(table, folded="As a table")
