"""Read a study from the database, finished or not. That needs no study file."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import zip_longest
from operator import add

from tuner.core.params import Param, Value
from tuner.core.wording import counted, name_list
from tuner.store.database import Database
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run
from tuner.study.runs import estimates
from tuner.study.runs.confirmation import LONGER, Confirmation, LongerGain, Verdict
from tuner.study.runs.gains import OpponentGain, TagGain
from tuner.study.runs.game_list import count_results
from tuner.study.runs.player_stats import PlayerStats, contest_stats
from tuner.study.runs.study_records import (
    Progress,
    StudyConclusion,
    StudyRequest,
    StudyStage,
    recommended_values,
)
from tuner.study.tuning.outcome.commands import stage_command
from tuner.study.tuning.outcome.edges import wider_ranges


@dataclass(frozen=True)
class StageSummary:
    """One stage's budget and verdict, with the command and versions that repeat it."""

    budget: int
    """The games of the whole study at the end of this stage."""
    verdict: Verdict | None
    confirmation: Confirmation | None
    command: str
    versions: dict[str, str]
    searches: bool
    """False if it only added games to the confirmation before it."""


@dataclass(frozen=True)
class Study:
    """The result of a stored study, finished or not."""

    name: str
    source: str
    game: str
    bot: str
    sampler: str
    seed: int
    opponents: tuple[str, ...]
    games: int
    """The games played so far that gave a result."""
    budget: int
    space: tuple[Param, ...] = field(repr=False)
    defaults: dict[str, Value] = field(repr=False)
    """The defaults of all the bot's parameters, tuned or not."""
    params: dict[str, Value]
    """The recommended values of the tuned parameters, and those that the study fixed."""
    at_edge: tuple[str, ...]
    left_out: tuple[str, ...]
    """The parameters that changed no replayed game, which the search kept at their start."""
    verdict: Verdict | None
    """None while unfinished."""
    reason: str | None
    confirmation: Confirmation | None
    limit: str | None
    """The limit at which the confirmation was played, if the game or [cheap] names one."""
    search_limit: str | None
    """The search's, if [cheap] gave it another."""
    longer: LongerGain | None
    """The part of the confirmation that played a longer limit, if any did."""
    pool: tuple[OpponentGain, ...] = field(repr=False)
    against: tuple[OpponentGain, ...] = field(repr=False)
    """The confirmation's gain against each of the `opponents`."""
    by_tag: tuple[TagGain, ...] = field(repr=False)
    """Its gain on the maps of each tag's value."""
    players: tuple[PlayerStats, ...] = field(repr=False)
    """Its players: "recommended", "default" and any opponents, with their bots' own figures."""
    stages: tuple[StageSummary, ...] = field(repr=False)
    warnings: tuple[str, ...]
    _database: Database = field(repr=False, compare=False)
    _request: StudyRequest = field(repr=False, compare=False)
    _results: tuple[Counter[str | None], ...] = field(default=(), repr=False, compare=False)
    """The confirmation's games won, drawn and lost: by the values found, and by the defaults."""

    @property
    def _last_search(self) -> int:
        """The number of the stage that found its values."""
        return max(number for number, stage in enumerate(self.stages) if stage.searches)


def read_study(run: Run) -> Study:
    """Return a stored study's result as it stands."""
    log, request, conclusions = Log(run), StudyRequest.of(run), StudyConclusion.all(run)
    stages = [
        StageSummary(
            stage.budget,
            conclusion.verdict if conclusion else None,
            conclusion.confirmation if conclusion else None,
            stage_command(run.name, request, stage),
            stage.versions,
            stage.searches,
        )
        for stage, conclusion in zip_longest(StudyStage.all(run), conclusions)
    ]
    last = conclusions[-1] if run.is_finished() else None
    final = log.confirmations(len(stages) - 1) if last else []
    pool, against, by_tag = (last.pool, last.against, last.by_tag) if last else ((), (), ())
    seatings = final[0].seatings if final else ()
    outcomes = [outcome for contest in final for outcome in log.outcomes(contest)]
    left_out = progress.left_out if (progress := Progress.last(run)) else ()
    return Study(
        name=run.name,
        source=request.source,
        game=request.game,
        bot=request.bot,
        sampler=request.sampler,
        seed=request.seed,
        opponents=request.opponents,
        games=log.games(),
        budget=stages[-1].budget,
        space=request.space,
        defaults=request.defaults,
        params=recommended_values(run),
        at_edge=last.at_edge if last else (),
        left_out=left_out,
        verdict=stages[-1].verdict,
        reason=last.reason if last else None,
        confirmation=stages[-1].confirmation,
        limit=request.limit or None,
        search_limit=request.search_limit,
        longer=last.longer if last else None,
        pool=pool,
        against=against,
        by_tag=by_tag,
        players=_players(log, final),
        stages=tuple(stages),
        warnings=(
            *_failure_warnings(log, final),
            *_losses(pool, against, by_tag),
            *_advice(run, left_out),
        ),
        _database=run.database,
        _request=request,
        _results=tuple(count_results(seatings, outcomes, player) for player in (0, 1)),
    )


def _players(log: Log, final: Sequence[LoggedContest]) -> tuple[PlayerStats, ...]:
    """Return the players of the `final` confirmation, with their figures in it."""
    names = final[0].names if final else ()
    totals = contest_stats(log, ((tuple(range(len(names))), contest) for contest in final))
    return tuple(PlayerStats(name, totals.of(number)) for number, name in enumerate(names))


def _failure_warnings(log: Log, final: Sequence[LoggedContest]) -> list[str]:
    """Describe the failures of the search, and of the `final` confirmation."""
    lines = []
    failed = log.contests_with_failures()
    searched = log.tallies([e for e in log.entries(purpose="search") if e.id in failed])
    if searched:
        total = reduce(add, searched)
        lines.append(
            f"During the search, bots failed {counted(total.failures.total(), 'time')} and the "
            f"referee {counted(total.referee_failures, 'time')}. "
            f"`tuner show {shlex.quote(log.run.name)} --failures` lists them."
        )
    longer = log.confirmations(final[-1].stage, LONGER) if final else []
    for label, contests in (("Confirmation", final), ("At the longer limit", longer)):
        if contests:
            tally = reduce(add, log.tallies(contests))
            lines += [f"{label}: {x}" for x in estimates.failure_warnings(contests[0].names, tally)]
    return lines


def _losses(
    pool: Sequence[OpponentGain], against: Sequence[OpponentGain], by_tag: Sequence[TagGain]
) -> list[str]:
    """Warn of the opponents and the maps on which the values do worse than the defaults."""
    places: list[tuple[str, OpponentGain | TagGain, str]] = [
        *((f"Against {gain.opponent}", gain, " Add it to opponents.") for gain in pool),
        *((f"Against {gain.opponent}", gain, "") for gain in against),
        *((f"On maps with {gain.tag} = {gain.value}", gain, "") for gain in by_tag),
    ]
    return [
        f"{where}, the values found do worse than the defaults: they score "
        f"{gain.score:.1%}, the defaults {gain.default_score:.1%}.{advice}"
        for where, gain, advice in places
        if gain.worse
    ]


def _advice(run: Run, left_out: Sequence[str]) -> list[str]:
    """Warn of values at a range's edge, and of those that were not tuned."""
    lines = []
    if edge := name_list([param.name for param in wider_ranges(run)]):
        lines.append(f"At the edge of the range: {edge}. Better values may lie beyond it.")
    if left_out:
        lines.append(
            f"Not tuned, for changing no replayed game: {name_list(left_out)}. "
            "To tune one that acts in very few games, name it in --only."
        )
    return lines
