"""Plan and play the games that divide a finished study's gain among its changes.

They are the study's follow-ups: stored with it, but outside its budget and its seeds.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from tuner.core.constraints import Constraint
from tuner.core.errors import InputError, TunerError
from tuner.core.param_names import array_of
from tuner.core.params import Values
from tuner.core.players import Player
from tuner.engine.runner import Runner
from tuner.engine.seeds import Seeds
from tuner.engine.worker_options import open_workers
from tuner.stats.shares import contest_sizes, draw_subsets, fewest_contests
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.store.runs import Run
from tuner.study.analysis.shares import (
    PURPOSE,
    Change,
    StageChanges,
    changed_values,
    joined,
    stored_changes,
    stored_contests,
    subject_of,
    subset_of,
    why_unmeasurable,
)
from tuner.study.config.setup import Setup
from tuner.study.runs import budget, fingerprint
from tuner.study.runs.context import RunContext
from tuner.study.runs.controls import Control
from tuner.study.runs.driver import Driver, RunKind
from tuner.study.runs.frozen import stored_setup
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.repeats import distinct_tally, repeat_warnings
from tuner.study.runs.study_records import StudyConclusion, StudyRequest
from tuner.study.tuning.builds import needs_builds, search_build
from tuner.study.tuning.outcome.studies import Study
from tuner.study.tuning.spec import StudySpec, stored_spec

log = logging.getLogger(__name__)

SIDES = ("some changes", "the other changes")
"""The names of a contest's two candidates."""
USUAL_SHARE, LARGEST_SHARE = 0.1, 0.5
"""The share of the study's games to play unasked, and the most if its changes need more."""
ROUND_CONTESTS = 64


def measure_shares(study: Study, games: int | None, context: RunContext) -> str | None:
    """Play until the study has this many games for its shares, or say why that cannot be done.

    Without `games`, it finishes those that were planned, or else plans the usual number.
    """
    if reason := why_unmeasurable(study):
        return reason
    stage = study._last_search
    with stored_run(study._database, study.name) as run:
        confirmation = Log(run).confirmation(stage)
        repeats = repeat_warnings([distinct_tally(Log(run), confirmation)])
        changes, entries = stored_changes(run, stage), stored_contests(run, stage)
        is_played = not _missing_blocks(run, entries)
    if repeats:
        return f"The confirmation shows that there are no fresh games. {repeats[0]}"
    block = len(confirmation.seatings)
    asked = None if games is None else budget.whole_blocks(games, block)
    planned = sum(entry.blocks for entry in entries)
    if changes is not None and is_played and (asked or 0) <= planned:
        return None
    try:
        context.database.check_writable()
        spec = _stored_spec(run)
    except TunerError as error:
        return str(error)
    if changes is None:
        changes = _changes(study, spec.setup.param_set.constraints)
    least = fewest_contests(len(changes))
    need = f"{len(changes):,} changes take at least {least * block:,} games."
    if asked is not None and max(asked, planned) < least:
        raise InputError(f"--games {games} is too small: {need}")
    if asked is None and not planned:
        if least * block > LARGEST_SHARE * study.games:
            return f"{need} That is much for a study of {study.games:,}, so ask with --games."
        asked = max(least, round(USUAL_SHARE * study.games / block))
    blocks = max(asked or 0, planned) if least else 0
    try:
        _play(study, run, spec, changes, blocks, context)
    except TunerError as error:
        return str(error)
    return None


def is_interrupted(study: Study) -> bool:
    """Return whether games for the study's shares were planned, and are not all played."""
    with stored_run(study._database, study.name) as run:
        return bool(_missing_blocks(run, stored_contests(run, study._last_search)))


def mixture_players(run: Run, setup: Setup, contest: LoggedContest) -> Sequence[Player]:
    """Return the players of one of a stored study's contests for its shares."""
    spec, stage = stored_spec(run, setup), contest.stage
    values = spec.inherited | StudyConclusion.all(run)[stage].params
    return _Mixing(stage, spec, stored_changes(run, stage) or (), values).players(contest)


def _stored_spec(run: Run) -> StudySpec:
    """Set the study up as it was played. Raises InputError if that is no longer possible."""
    then, spec = StudyRequest.of(run).fingerprint, stored_spec(run, stored_setup(run))
    now = spec.fingerprint() | {"params": then["params"]}
    if found := fingerprint.changes(then, now):
        raise InputError(f"The set-up has changed since the study: {'; '.join(found)}.")
    return spec


def _changes(study: Study, constraints: Sequence[Constraint]) -> list[Change]:
    """List the changes, joining those of a constraint that some mixture of them would break."""
    values, ties = changed_values(study), []
    for constraint in constraints:
        tightening = {
            name: values[name]
            for name, weight in constraint.terms
            if name in values and weight * (float(values[name]) - float(study.defaults[name])) > 0
        }
        if not constraint.holds(study.defaults | tightening):
            ties.append([name for name in constraint.names if name in values])
    return joined(list(values), ties)


def _play(
    study: Study,
    run: Run,
    spec: StudySpec,
    changes: Sequence[Change],
    blocks: int,
    context: RunContext,
) -> None:
    """Log contests up to this many blocks in all, and play what they lack."""
    stage, database, block = study._last_search, run.database, spec.sizes.confirm
    players = (spec.setup.bot, *spec.opponents)
    with (
        open_workers(spec.setup.game, players, context.worker_options) as workers,
        database.writing(run.name),
    ):
        runner = Runner(workers, Seeds(StudyRequest.of(run).seed_key))
        if blocks:  # The mixtures play the one build that the search played, if there is one.
            spec = search_build(spec, Driver(Log(run), runner, context.monitor)).spec
        with database.transaction():
            StageChanges(stage=stage, changes=list(changes)).store(run, stage)
            _add_contests(run, stage, spec, changes, blocks)
        entries = stored_contests(run, stage)
        if missing := _missing_blocks(run, entries):
            log.warning(
                f"Playing {missing * block:,} fresh games, {missing * block / study.games:.0%} as "
                f"many as the study's, to divide its gain among {len(changes):,} changes. "
                "--games sets their number, and --games 0 plays none."
            )
        total = block * sum(entry.blocks for entry in entries)
        context.monitor.begin(total, total - missing * block)
        context.monitor.phase("Measuring shares")
        driver = Driver(Log(run, follow_ups=True), runner, context.monitor)
        driver.play(_Mixing(stage, spec, changes, study.params))


def _add_contests(
    run: Run, stage: int, spec: StudySpec, changes: Sequence[Change], blocks: int
) -> None:
    """Log the contests that take the stage's to this many blocks."""
    blocks -= sum(entry.blocks for entry in stored_contests(run, stage))
    if blocks <= 0:
        return
    is_costly = needs_builds(spec.setup.bot, [name for change in changes for name in change])
    sizes = contest_sizes(blocks, len(changes), is_costly)
    follow_ups = Log(run, follow_ups=True)
    first_round = 1 + max((entry.round for entry in follow_ups.entries()), default=-1)
    random = np.random.default_rng([spec.seed, first_round])
    arrays = [array_of(change[0]) for change in changes]
    names = (*SIDES, *(player.name for player in spec.opponents))
    plans = [
        PlannedContest(PURPOSE, names, spec.confirm_seatings, size, subject_of(subset))
        for size, subset in zip(sizes, draw_subsets(random, len(sizes), arrays), strict=True)
    ]
    for number, start in enumerate(range(0, len(plans), ROUND_CONTESTS), first_round):
        follow_ups.add_round(stage, number, plans[start : start + ROUND_CONTESTS])


@dataclass
class _Mixing(RunKind):
    """Plays the logged contests between mixtures of the changes."""

    stage: int
    spec: StudySpec
    changes: Sequence[Change]
    values: Values
    purpose = PURPOSE

    def players(self, contest: LoggedContest) -> Sequence[Player]:
        subset = subset_of(contest, len(self.changes))
        sides = [
            {name: self.values[name] for change in compress(self.changes, side) for name in change}
            for side in (subset, ~subset)
        ]
        return (*map(self.spec.setup.bot.with_values, sides, SIDES), *self.spec.opponents)

    def control(self) -> Control:
        return self.spec.control

    def may_repeat(self, log: Log, contest: LoggedContest) -> bool:
        return False  # The confirmation has shown that games differ.


def _missing_blocks(run: Run, entries: Sequence[LoggedContest]) -> int:
    over = sum(tally.blocks.total() + tally.dropped for tally in Log(run).tallies(entries))
    return sum(entry.blocks for entry in entries) - over
