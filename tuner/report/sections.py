"""Build the sections of each kind of result's HTML report, which follow its summary."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from tuner.core.errors import InputError
from tuner.report import importance, tables
from tuner.report.document import Element, Section, Snippet, Table, Tiles
from tuner.report.exports import WRITERS
from tuner.report.figures import studies, tournaments
from tuner.report.figures.plot_data import Plot
from tuner.report.next_steps import next_steps
from tuner.report.wording import values_word
from tuner.study.analysis import details
from tuner.study.runs.failures import FailureReport
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.matches import KEPT_FAILURES, MatchRecord
from tuner.study.tournaments.sweeps import Sweep
from tuner.study.tournaments.tournament import Tournament
from tuner.study.tuning.outcome.commands import NO_FILE
from tuner.study.tuning.outcome.studies import Study

if TYPE_CHECKING:
    from tuner.study.analysis.importance import Effect

NEXT_STEPS = "What to do next"
MAX_RESPONSES, MAX_PATHS = 24, 6
"""These small plots are drawn for so many of the most important parameters."""
MAX_VALUES = 30
"""With more parameters, the table of values is folded away, and its plot shows so many."""
FAILURES_SHOWN = 10
FAILURES_COUNTED = 100_000
MAX_REASON = 200
FORMATS = {"toml": "TOML", "json": "JSON", "args": "Arguments", "env": "Environment"}


def of_study(study: Study) -> list[Section]:
    commands = [stage.command for stage in study.stages]
    pool: list[Element] = [studies.pool_plot(study), tables.pool_checks(study)]
    checkpoints = details.checkpoints(study)
    effects = details.effects(study) if checkpoints else []
    return [
        Section(NEXT_STEPS, _steps(study, effects)),
        Section("Against each opponent", pool if study.against else []),
        Section("Values", _values(study)),
        *_search(study, checkpoints, effects),
        Section("By opponent, seat and tag", _confirmation(study)),
        own_figures(tables.study_stats(study)),
        Section("Against other strategies", pool if study.pool and not study.against else []),
        Section("Stages", [tables.study_stages(study)] if len(study.stages) > 1 else []),
        logged_failures(study),
        _set_up(study),
        reproduction(commands, study.seed, study.stages[-1].versions),
    ]


def of_sweep(sweep: Sweep) -> list[Section]:
    return [
        Section("Strength", [tournaments.sweep_plot(sweep), tables.sweep_cells(sweep)]),
        own_figures(tables.sweep_stats(sweep)),
        logged_failures(sweep),
        _set_up(sweep),
        reproduction([sweep.command], sweep.seed, sweep.versions),
    ]


def of_league(league: League) -> list[Section]:
    ratings, scores = tables.league_ratings(league), tables.cross_table(league, decimals=1)
    return [
        Section("Ratings", [tournaments.league_plot(league), ratings]),
        Section("Cross table", [tournaments.cross_table_plot(league), _folded(scores)]),
        own_figures(tables.player_stats(league.players)),
        logged_failures(league),
        _set_up(league),
        reproduction([league.command], league.seed, league.versions),
    ]


def of_match(match: MatchRecord) -> list[Section]:
    splits = _folded(tables.split_scores(match.splits))
    return [
        Section("Players", [tables.match_players(match)]),
        Section("By opponent, seat and tag", [_no_subtitle(tournaments.match_plot(match)), splits]),
        own_figures(tables.player_stats(match.players)),
        failures_section(match.failures, KEPT_FAILURES),
        _set_up(match),
        reproduction([match._command], match.seed, match._versions),
    ]


def _steps(study: Study, effects: "Sequence[Effect]") -> list[Element]:
    elements: list[Element] = []
    for step in next_steps(study, [effect.name for effect in effects if effect.detected]):
        elements.append(step.advice)
        if step.command:
            elements.append(Snippet("", step.command))
    return elements


def _values(study: Study) -> list[Element]:
    is_better, is_long = study.verdict == "improved", len(study.params) > MAX_VALUES
    caution = "Keep the defaults: no fresh games have shown the other values to be better."
    folded = f"All {len(study.params):,} values" if is_long else ""
    elements: list[Element] = [] if is_better else [caution]
    elements.append(replace(tables.study_values(study), folded=folded))
    for key, label in FORMATS.items():
        with suppress(InputError):  # Two names may make one variable.
            text = WRITERS[key](study.params)
            is_open = key == "toml" and is_better and not is_long
            elements.append(Snippet(f"{label}: the {values_word(study)} values", text, not is_open))
    return [*elements, _no_subtitle(studies.values_plot(study, MAX_VALUES))]


def _search(
    study: Study, checkpoints: Sequence[details.Checkpoint], effects: "Sequence[Effect]"
) -> list[Section]:
    """Return the sections on the search: importance, response curves and progress."""
    if not checkpoints:
        waiting = "Importance, response curves and progress appear after the search's first round."
        return [Section("Importance", [waiting])]
    responses = studies.response_tiles(study, effects[:MAX_RESPONSES])
    paths = [studies.path_plot(study, checkpoints, effect.name) for effect in effects[:MAX_PATHS]]
    key = (
        f"{studies.RESPONSES} "
        f"The dashed line is the default, and the dotted line the {values_word(study)} value, "
        "which is 0 on this scale. A curve is grey where no effect was detected."
    )
    if len(effects) > len(responses):
        key += (
            f" These are the {len(responses)} of {len(effects):,} with the most at stake. Among "
            "so many, a few are detected by chance."
        )
    progress = studies.progress_plot(study, checkpoints, details.trials(study))
    settling = (
        "The value that the search favoured for each parameter, as the games went on. The default "
        "is dashed. A value that wanders has little effect, or needs more games."
    )
    if len(effects) > len(paths):
        settling += (
            f" These are the {len(paths)} with the most at stake. In Python, "
            "`plot_progress(name)` draws any other."
        )
    return [
        importance.section(study, effects),
        Section("Response curves", [key, Tiles(responses)]),
        Section("Progress", [_no_subtitle(progress), settling, Tiles(paths)]),
    ]


def _confirmation(study: Study) -> list[Element]:
    splits = details.splits(study)
    if not splits:
        return ["This needs the fresh games that end a study."]
    table = tables.split_scores(splits)
    if not tournaments.informative_splits(splits):
        return [table]
    elements: list[Element] = [studies.splits_plot(study, splits), _folded(table)]
    if (by_tag := tables.tag_gains(study)).rows:
        elements.append(by_tag)
    return elements


def own_figures(table: Table) -> Section:
    """Return the section on what the bots report of themselves. It is empty if none does."""
    return Section("Bots' own figures", [table] if table.rows else [])


def logged_failures(run: Study | Tournament) -> Section:
    """Return the section on the failures in a run's log."""
    found = details.failures(run, FAILURES_COUNTED)
    return failures_section(
        found, FAILURES_COUNTED, tables.STUDY_PLAYERS if isinstance(run, Study) else {}
    )


def failures_section(
    failures: Sequence[FailureReport], limit: int | None = None, names: Mapping[str, str] = {}
) -> Section:
    """Count the commonest kinds of failure, with an example of each. `limit` capped the list."""
    if not failures:
        return Section("Failures", ["No game failed."])

    def kind(failure: FailureReport) -> tuple[str, str]:
        who = failure.player or "the referee"
        return names.get(who, who), failure.reason[:MAX_REASON]

    counts = Counter(map(kind, failures))
    first = {kind(failure): failure for failure in reversed(failures)}
    common = counts.most_common(FAILURES_SHOWN)
    examples = [
        Snippet(
            f"{who}, seed {found.seed}: {why}", f"{found.command}\n\n{found.detail}".strip(), True
        )
        for (who, why), _ in common
        if (found := first[who, why]).command or found.detail
    ]
    total = f"{len(failures):,} in all."
    if len(failures) == limit:
        total = f"At least {total}"
    rules = (
        "A bot that fails is ranked last. Where the referee keeps failing, the games of that "
        "seed are left out."
    )
    if len(counts) > len(common):
        rules += f" These are the commonest of {len(counts):,} kinds."
    table = Table(["Who", "Reason", ">Times"], [[*key, f"{count:,}"] for key, count in common])
    return Section("Failures", [f"{total} {rules}", table, *examples])


def reproduction(commands: Sequence[str], seed: int, versions: Mapping[str, str]) -> Section:
    """Return the section with the commands that play a run again."""
    releases = ", ".join(f"{name} {version}" for name, version in versions.items())
    command = Snippet("Command", "\n".join(commands))
    notes = ["To play the same games again, give it another name."]
    if any(NO_FILE in text for text in commands):
        notes.append(f"{NO_FILE} stands for a file with the tables that were given from Python.")
    return Section("Reproduce", [command, " ".join(notes), f"Seed {seed}; {releases}."])


def _set_up(run: Study | Tournament | MatchRecord) -> Section:
    return Section("Set-up", [tables.set_up(run._request.fingerprint)])


def _no_subtitle(plot: Plot) -> Plot:
    """Drop a plot's subtitle: it is the finding, which the page already starts with."""
    return replace(plot, subtitle="")


def _folded(table: Table) -> Table:
    """Fold away a table that only repeats the figure above it."""
    return replace(table, folded="As a table")
