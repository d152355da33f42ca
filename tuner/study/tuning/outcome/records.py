"""Read a study from the database, finished or not. That needs no study file."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import reduce
from itertools import zip_longest
from operator import add
from typing import Any

from tuner.core.params import Param, Value, param_from_json
from tuner.core.tally import Tally
from tuner.core.wording import counted, name_list
from tuner.stats.elo import Estimate
from tuner.store.database import Database
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run
from tuner.study.runs import estimates
from tuner.study.runs.game_list import result_for
from tuner.study.runs.repeats import distinct_tally
from tuner.study.runs.stored_players import recommended_values
from tuner.study.tuning.confirmation import (
    Confirmation,
    Verdict,
    confirm,
    confirm_as_format_1,
    evidence,
)
from tuner.study.tuning.outcome.commands import TuneCommand
from tuner.study.tuning.outcome.edges import wider_ranges
from tuner.study.tuning.outcome.gains import OpponentGain, TagGain, opponent_gain, split_gains


@dataclass(frozen=True)
class StageSummary:
    """One stage's budget and verdict, with the command and versions that repeat it."""

    budget: int
    """The games of the whole study at the end of this stage."""
    verdict: Verdict | None
    confirmation: Confirmation | None
    command: str
    versions: dict[str, str]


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
    verdict: Verdict | None
    """None while unfinished."""
    reason: str | None
    confirmation: Confirmation | None
    pool: tuple[OpponentGain, ...] = field(repr=False)
    against: tuple[OpponentGain, ...] = field(repr=False)
    """The confirmation's gain against each of the `opponents`."""
    by_tag: tuple[TagGain, ...] = field(repr=False)
    """Its gain on the maps of each tag's value."""
    stages: tuple[StageSummary, ...] = field(repr=False)
    warnings: tuple[str, ...]
    _database: Database = field(repr=False, compare=False)
    _results: tuple[Counter[str | None], ...] = field(default=(), repr=False, compare=False)
    """The confirmation's games won, drawn and lost: by the values found, and by the defaults."""


def read_study(run: Run) -> Study:
    log, about = Log(run), run.description
    conclusions = [
        note if "confirmation" in note else _completed(log, number, note)
        for number, note in enumerate(run.notes("conclusion"))
    ]
    stages = [_stage(*notes) for notes in zip_longest(run.notes("stage"), conclusions)]
    last = conclusions[-1] if run.is_finished() else {}
    final = log.confirmation(len(stages) - 1) if last else None
    pool = tuple(OpponentGain(**check) for check in last.get("pool", ()))
    against = tuple(OpponentGain(**gain) for gain in last.get("against", ()))
    by_tag = tuple(TagGain(**gain) for gain in last.get("by_tag", ()))
    space = tuple(map(param_from_json, about["space"]))
    return Study(
        name=run.name,
        source=about["source"],
        game=about["game"],
        bot=about["bot"],
        sampler=run.fingerprint["sampler"],
        seed=run.fingerprint["seed"],
        opponents=tuple(run.fingerprint["opponents"]["names"]),
        games=log.games(),
        budget=stages[-1].budget,
        space=space,
        defaults=about["defaults"],
        params=recommended_values(run),
        at_edge=tuple(last.get("at_edge", ())),
        verdict=last.get("verdict"),
        reason=last.get("reason"),
        confirmation=stages[-1].confirmation,
        pool=pool,
        against=against,
        by_tag=by_tag,
        stages=tuple(stages),
        warnings=(
            *_failure_warnings(log, final),
            *_losses(pool, against, by_tag),
            *_advice(run),
        ),
        _database=run.database,
        _results=_confirmation_results(log, final),
    )


def measure_stage(log: Log, stage: int, values: dict[str, Value]) -> dict[str, Any]:
    """Compute a stage's interval, its parts and the pool checks, as keys for its conclusion note.

    They are stored so that a later release's statistics cannot contradict the stored verdict.
    """
    entry = log.confirmation(stage)
    # The games of withdrawn values say nothing about the defaults that replace them.
    tally, tries = evidence(log, entry) if values else (Tally(len(entry.seatings)), 1)
    pool = log.entries(purpose="pool", stage=stage)
    rivals = len(entry.names[2:]) + len(pool)
    against, by_tag = split_gains(log, entry, rivals) if values else ([], [])
    return {
        "against": list(map(asdict, against)),
        "by_tag": list(map(asdict, by_tag)),
        "confirmation": asdict(confirm(tally, stage, len(entry.names) > 2, tries)),
        "pool": [asdict(opponent_gain(e.names[2], distinct_tally(log, e), rivals)) for e in pool],
    }


def _completed(log: Log, stage: int, note: dict[str, Any]) -> dict[str, Any]:
    """Add the figures to a conclusion of format 1, which holds only the values and the verdict."""
    gain = confirm_as_format_1(log, log.confirmation(stage), note["params"])
    return note | measure_stage(log, stage, note["params"]) | {"confirmation": asdict(gain)}


def _stage(note: dict[str, Any], conclusion: dict[str, Any] | None) -> StageSummary:
    verdict = gain = None
    if conclusion is not None:
        verdict, fields = conclusion["verdict"], conclusion["confirmation"]
        arms = {arm: Estimate(**fields[arm]) for arm in ("recommended", "default") if fields[arm]}
        gain = Confirmation(**fields | arms)
    command = str(TuneCommand.parse(note["command"]))
    return StageSummary(note["budget"], verdict, gain, command, note["versions"])


def _confirmation_results(log: Log, final: LoggedContest | None) -> tuple[Counter[str | None], ...]:
    results: tuple[Counter[str | None], ...] = (Counter(), Counter())
    if final is not None:
        for ranks, _, count in log.outcomes(final):
            for seating, own in zip(final.seatings, ranks, strict=True):
                for player, counts in enumerate(results):
                    counts[result_for([player], seating, own)] += count
    return results


def _failure_warnings(log: Log, final: LoggedContest | None) -> list[str]:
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
    if final is not None:
        found = estimates.failure_warnings(final.names, log.tally(final))
        lines += [f"Confirmation: {line}" for line in found]
    return lines


def _losses(
    pool: Sequence[OpponentGain], against: Sequence[OpponentGain], by_tag: Sequence[TagGain]
) -> list[str]:
    """Warn of the opponents and the maps on which the values do worse than the defaults."""
    places: list[tuple[str, OpponentGain | TagGain, str]] = [
        *((f"Against {own.opponent}", own, " Add it to opponents.") for own in pool),
        *((f"Against {own.opponent}", own, "") for own in against),
        *((f"On maps with {own.tag} = {own.value}", own, "") for own in by_tag),
    ]
    return [
        f"{where}, the values found do worse than the defaults: they score "
        f"{gain.score:.1%}, the defaults {gain.default_score:.1%}.{advice}"
        for where, gain, advice in places
        if gain.worse
    ]


def _advice(run: Run) -> list[str]:
    """Warn of values at a range's edge."""
    if edge := [param.name for param in wider_ranges(run)]:
        return [f"At the edge of the range: {name_list(edge)}. Better values may lie beyond it."]
    return []
