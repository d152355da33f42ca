"""Runs whose duels are all known beforehand: what sweeps and leagues share."""

import logging
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.engine.runner import Runner
from tuner.engine.seatings import Seatings, duels
from tuner.engine.seeds import Seeds
from tuner.engine.worker_options import open_workers
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs import estimates, fingerprint
from tuner.study.runs.budget import MAX_GAMES, whole_blocks
from tuner.study.runs.lifecycle import (
    check_resumable,
    choose_name,
    choose_seed,
    claim_run,
    versions,
)
from tuner.study.runs.logged_play import LoggedPlay, RunContext

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    kind: str
    suffix: str
    """Tells it from another run that has the default name."""
    question: Any
    """JSON: what the command asks. Another question under the default name is another run."""
    arguments: Sequence[str]
    """The question, as a command would give it."""
    entrants: Sequence[Player]
    """The players whose programs and values must not change."""
    pairs: Sequence[tuple[Player, Player]]
    default_games: int


@dataclass(frozen=True)
class PairResult:
    names: tuple[str, ...]
    tally: Tally
    copies: bool

    @property
    def evidence(self) -> Tally:
        return estimates.without_copies(self.tally, self.copies)


def play_schedule(
    setup: Setup,
    schedule: Schedule,
    name: str | None,
    games: int | None,
    seed: int | None,
    context: RunContext,
) -> str:
    """Start, resume or extend the run, to `games` games for each pair. Returns its name."""

    def is_same(run: Run) -> bool:
        return run.kind == schedule.kind and run.fingerprint["question"] == schedule.question

    database, monitor = context.database, context.monitor
    name, stored = choose_name(database, name, setup.name, schedule.suffix, is_same)
    seed = choose_seed(setup.search.seed if seed is None else seed, stored)
    identity = {
        "question": schedule.question,
        "game": fingerprint.of_game(setup.game),
        "players": {player.name: fingerprint.of_player(player) for player in schedule.entrants},
        "seed": seed,
    }
    check_resumable(stored, schedule.kind, identity)
    seatings = duels([0], [1], setup.game.seats)
    blocks = _blocks(schedule, games, len(seatings), stored is None)
    description = {"source": setup.source, "game": setup.game.name, "defaults": setup.bot.values}

    with (
        open_workers(setup.game, schedule.entrants, context.worker_options) as workers,
        database.writing(name),
    ):
        with database.transaction():
            run = claim_run(database, name, schedule.kind, identity, description)
            words = ["tuner", schedule.kind, setup.source, *schedule.arguments, "--name", name]
            words += ["--games", str(blocks * len(seatings)), "--seed", str(seed)]
            _extend(run, schedule, seatings, blocks, shlex.join(words))
        logged_play = LoggedPlay(
            Log(run), Runner(workers, Seeds(f"{schedule.kind} {seed}")), monitor
        )
        entries = logged_play.log.entries()
        players = [schedule.pairs[entry.subject] for entry in entries]
        monitor.begin(
            sum(entry.blocks for entry in entries) * len(seatings), logged_play.log.games()
        )
        monitor.phase("Playing")
        logged_play.play(entries, players)
        logged_play.mark_copies(entries, players)
        for stage in range(len(run.notes("conclusion")), len(run.notes("stage"))):
            run.add_note("conclusion", stage, {})
    return name


def read_pair_results(run: Run) -> list[PairResult]:
    """One for each pair, in the schedule's order."""
    log = Log(run)
    by_pair: dict[int, list[LoggedContest]] = {}
    for entry in log.entries():
        by_pair.setdefault(entry.subject, []).append(entry)
    return [
        PairResult(
            own[0].names, reduce(add, map(log.tally, own)), any(entry.copies for entry in own)
        )
        for own in by_pair.values()
    ]


def pair_warnings(played: Sequence[PairResult]) -> tuple[str, ...]:
    lines = [estimates.COPIES] if any(duel.copies for duel in played) else []
    for duel in played:
        found = estimates.failure_warnings(duel.names, duel.tally)
        lines += [f"{' against '.join(duel.names)}: {line}" for line in found]
    return tuple(lines)


def _blocks(schedule: Schedule, games: int | None, block: int, is_new: bool) -> int:
    """For each pair; 0 keeps a stored run's number."""
    if games is None:
        return max(1, schedule.default_games // block) if is_new else 0
    blocks = whole_blocks(games, block)
    if blocks * block * len(schedule.pairs) > MAX_GAMES:
        raise InputError(f"{len(schedule.pairs)} times {games} games is over {MAX_GAMES:,}.")
    return blocks


def _extend(run: Run, schedule: Schedule, seatings: Seatings, blocks: int, command: str) -> None:
    stages = run.notes("stage")
    planned = stages[-1]["blocks"] if stages else 0
    if 0 < blocks < planned:
        games = planned * len(seatings)
        log.warning(f"{run.name!r} keeps its {games:,} games for each: budgets only grow.")
    if blocks > planned:
        plans = [
            PlannedContest(
                schedule.kind, (first.name, second.name), seatings, blocks - planned, place
            )
            for place, (first, second) in enumerate(schedule.pairs)
        ]
        Log(run).add_round(len(stages), len(stages), plans)
        budget = blocks * len(seatings) * len(plans)
        note = {"blocks": blocks, "budget": budget, "command": command, "versions": versions()}
        run.add_note("stage", len(stages), note)
