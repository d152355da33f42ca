"""The report on each kind of result, as one page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tuner.report import summaries
from tuner.report.document import Code, Element, Picture, Section, Table, Text, Tiles, page
from tuner.report.exports import WRITERS
from tuner.report.figures import contests, studies
from tuner.report.figures.shapes import Plot
from tuner.report.summaries import ELO_COLUMNS, elo_cells
from tuner.report.wording import interval, signed
from tuner.study.analysis import details
from tuner.study.runs.failures import FailureReport
from tuner.study.runs.splits import Split
from tuner.study.tournaments.leagues import League
from tuner.study.tournaments.matches import KEPT_FAILURES, MatchRecord
from tuner.study.tournaments.sweeps import Sweep
from tuner.study.tuning.records import Study

MAX_TILES = 24
"""Small plots are drawn for so many of the most important parameters."""
FAILURES_SHOWN = 10
FAILURES_COUNTED = 100_000
MAX_REASON = 200
FORMATS = {"toml": "TOML", "json": "JSON", "args": "Arguments", "env": "Environment"}


def study_page(study: Study) -> str:
    summary = summaries.of_study(study)
    pasted = [Code(FORMATS[key], WRITERS[key](study.params), key != "toml") for key in FORMATS]
    caution = [Text("No confirmation has shown these values to be better than the defaults.")]
    values: list[Element] = [*caution * (study.verdict != "improved"), summary.table, *pasted]
    last = study.stages[-1]
    commands = [stage.command for stage in study.stages]
    return page(
        summary,
        [
            Section("Values", [*values, _picture(studies.values_plot(study))]),
            *_search(study),
            Section("By opponent, seat and tag", _confirmation(study)),
            Section("Against other strategies", _pool(study)),
            Section("Stages", _stages(study)),
            _logged_failures(study),
            _reproduction(commands, study.seed, last.versions),
        ],
    )


def sweep_page(sweep: Sweep) -> str:
    summary = summaries.of_sweep(sweep)
    strength = Section("Strength", [Picture(contests.sweep_plot(sweep)), summary.table])
    reproduction = _reproduction([sweep.command], sweep.seed, sweep.versions)
    return page(summary, [strength, _logged_failures(sweep), reproduction])


def league_page(league: League) -> str:
    summary = summaries.of_league(league)
    names = [player.name for player in league.players]
    rows = [
        [name, *(f"{own[rival]:.1%}" if rival in own else "" for rival in names)]
        for name, own in league.cross_table.items()
    ]
    scores = Table(["Player", *(f">{name}" for name in names)], rows, "As a table")
    return page(
        summary,
        [
            Section("Ratings", [Picture(contests.league_plot(league)), summary.table]),
            Section("Cross table", [Picture(contests.cross_table_plot(league)), scores]),
            _logged_failures(league),
            _reproduction([league.command], league.seed, league.versions),
        ],
    )


def match_page(match: MatchRecord) -> str:
    summary = summaries.of_match(match)
    splits: list[Element] = [_picture(contests.match_plot(match)), _split_table(match.splits)]
    return page(
        summary,
        [
            Section("Players", [summary.table]),
            Section("By opponent, seat and tag", splits),
            _failures(match.failures, KEPT_FAILURES),
        ],
    )


def _search(study: Study) -> list[Section]:
    from tuner.study.analysis.importance import MEANING

    checkpoints = details.checkpoints(study)
    if not checkpoints:
        waiting = "Importance, response curves and progress appear after the search's first round."
        return [Section("Importance", [Text(waiting)])]
    effects = details.effects(study)
    table = replace(
        summaries.of_importance(study.name, effects, MEANING).table, folded="As a table"
    )
    names = [effect.name for effect in effects[:MAX_TILES]]
    responses = studies.response_tiles(study, effects[:MAX_TILES])
    paths = [studies.path_plot(study, checkpoints, name) for name in names]
    key = (
        f"Strength as one parameter moves and the others stay as recommended. {studies.ESTIMATES} "
        "The dashed line is the default, and the dotted line the recommended value. A curve is "
        "grey where no effect was detected."
    )
    if len(effects) > len(names):
        key += f" These are the {len(names)} most important of {len(effects)}."
    progress = studies.progress_plot(study, checkpoints, details.trials(study))
    settling = "The best value so far of each parameter, across its range. The default is dashed."
    return [
        Section("Importance", [_picture(studies.importance_plot(study, effects, MEANING)), table]),
        Section("Response curves", [Text(key), Tiles(responses)]),
        Section("Progress", [_picture(progress), Text(settling), Tiles(paths)]),
    ]


def _confirmation(study: Study) -> list[Element]:
    splits = details.splits(study)
    if not splits:
        return [Text("This needs the games of a finished confirmation.")]
    if not contests.telling_splits(splits):
        return [replace(_split_table(splits), folded="")]
    return [Picture(studies.splits_plot(study, splits)), _split_table(splits)]


def _split_table(splits: Sequence[Split]) -> Table:
    rows = [
        [s.by.removeprefix("tag:"), s.value, f"{s.games:,}", f"{s.score:.1%}", *elo_cells(s)]
        for s in splits
    ]
    return Table(["By", "Group", ">Games", ">Score", *ELO_COLUMNS], rows, "As a table")


def _pool(study: Study) -> list[Element]:
    rows = [
        [c.opponent, f"{c.games:,}", f"{c.default_score:.1%}", f"{c.score:.1%}", *elo_cells(c)]
        for c in study.pool
    ]
    header = ["Against", ">Games", ">Default", ">Recommended", *ELO_COLUMNS]
    return [Picture(studies.pool_plot(study)), Table(header, rows)] if rows else []


def _stages(study: Study) -> list[Element]:
    rows = [
        [
            *(str(number), f"{stage.budget:,}", stage.verdict or "unfinished"),
            *(
                [signed(gain.elo), interval(gain), f"{100 * gain.confidence:.6g}%"]
                if (gain := stage.confirmation) and gain.games
                else ["", "", ""]
            ),
        ]
        for number, stage in enumerate(study.stages, 1)
    ]
    header = [">Stage", ">Games in all", "Verdict", ">Elo", ">Interval", ">Level"]
    return [Table(header, rows)] if len(rows) > 1 else []


def _logged_failures(run: Study | Sweep | League) -> Section:
    return _failures(details.failures(run, FAILURES_COUNTED), FAILURES_COUNTED)


def _failures(failures: Sequence[FailureReport], limit: int) -> Section:
    if not failures:
        return Section("Failures", [Text("No game failed.")])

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
    return Section("Failures", [Text(f"{total} {rules}{more}"), table, *examples])


def _reproduction(commands: Sequence[str], seed: int, versions: Mapping[str, str]) -> Section:
    releases = ", ".join(f"{name} {version}" for name, version in versions.items())
    elements: list[Element] = [
        Code("Command", "\n".join(commands)),
        Text(f"Seed {seed}; {releases}."),
    ]
    return Section("Reproduce", elements)


def _picture(plot: Plot) -> Picture:
    """Without the verdict, which the page already starts with."""
    return Picture(replace(plot, subtitle=""))
