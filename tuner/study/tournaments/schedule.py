"""Play and read runs whose pairs of players are all known beforehand: sweeps and leagues."""

import logging
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.engine.seatings import Seatings, duels
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs import estimates, fingerprint
from tuner.study.runs.budget import MAX_GAMES, whole_blocks
from tuner.study.runs.context import RunContext
from tuner.study.runs.frozen import as_started
from tuner.study.runs.lifecycle import (
    RunRequest,
    choose_name,
    choose_seed,
    open_old_run,
)
from tuner.study.runs.records import package_versions
from tuner.study.runs.repeats import DistinctGames, repeat_warnings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    """The pairs that a sweep or a league plays, and what identifies its run."""

    kind: str
    suffix: str
    """Added to the default name where another run already has that."""
    question: Any
    """JSON: what the command asks. Another question under the default name is another run."""
    arguments: Sequence[str]
    """The question as command-line arguments."""
    entrants: Sequence[Player]
    """The players whose programs and values must not change."""
    pairs: Sequence[tuple[Player, Player]]
    default_games: int


@dataclass(frozen=True)
class PairResult:
    """All games of one pair of players, over all stages."""

    names: tuple[str, ...]
    tally: Tally
    distinct: Tally
    """The tally to estimate from, in which a repeated game counts once."""


def play_schedule(
    setup: Setup,
    make_schedule: Callable[[Setup], Schedule],
    name: str | None,
    games: int | None,
    seed: int | None,
    context: RunContext,
) -> str:
    """Start, resume or extend the run, to `games` games for each pair. Returns its name."""
    schedule = make_schedule(setup)
    kind, monitor = schedule.kind, context.monitor
    name, stored = choose_name(
        context.database, kind, name, setup.name, schedule.suffix, schedule.question
    )
    if stored is not None:
        setup = as_started(setup, stored)
        schedule = make_schedule(setup)
    seed = choose_seed(setup.search.seed if seed is None else seed, stored)
    identity = {
        "question": schedule.question,
        "game": fingerprint.of_game(setup.game),
        "players": {player.name: fingerprint.of_player(player) for player in schedule.entrants},
        "seed": seed,
    }
    seatings = duels([0], [1], setup.game.seats)
    blocks = _blocks(schedule, games, len(seatings), stored is None)
    description = {"source": setup.source, "game": setup.game.name, "defaults": setup.bot.values}

    words = ["tuner", kind, setup.source, *schedule.arguments, "--name", name]
    command = shlex.join([*words, "--games", str(blocks * len(seatings)), "--seed", str(seed)])
    request = RunRequest(
        name, kind, identity, description, setup.game, schedule.entrants, f"{kind} {seed}", setup
    )
    extend = partial(_extend, schedule, seatings, command)
    with open_old_run(request, context, lambda _: blocks, extend) as logged_play:
        run = logged_play.log.run
        entries = logged_play.log.entries()
        players = [schedule.pairs[entry.subject] for entry in entries]
        monitor.begin(run.notes("stage")[-1]["budget"], logged_play.log.games())
        monitor.phase("Playing")
        logged_play.play(entries, players)
        logged_play.mark_copies(entries, players)
        run.conclude({})
    return name


def read_pair_results(run: Run) -> list[PairResult]:
    """Return each pair's result, in the schedule's order."""
    log = Log(run)
    games = DistinctGames[int]()
    by_pair: dict[int, list[LoggedContest]] = {}
    for entry in log.entries():
        by_pair.setdefault(entry.subject, []).append(entry)
        games.read(entry.subject, log, entry)
    tallies = [reduce(add, log.tallies(own)) for own in by_pair.values()]
    return [
        PairResult(own[0].names, tally, found)
        for own, tally, found in zip(
            by_pair.values(), tallies, games.tallies().values(), strict=True
        )
    ]


def shared_fields(run: Run) -> dict[str, Any]:
    """Return the fields that a `Sweep` and a `League` read from their run in the same way."""
    return {
        "name": run.name,
        "seed": run.fingerprint["seed"],
        "finished": run.is_finished(),
        **{key: run.description[key] for key in ("source", "game")},
        **{key: run.notes("stage")[-1][key] for key in ("command", "versions")},
        "_database": run.database,
    }


def pair_warnings(played: Sequence[PairResult]) -> tuple[str, ...]:
    lines = repeat_warnings(pair.distinct for pair in played)
    for pair in played:
        found = estimates.failure_warnings(pair.names, pair.tally)
        lines += [f"{' against '.join(pair.names)}: {line}" for line in found]
    return tuple(lines)


def _blocks(schedule: Schedule, games: int | None, block: int, is_new: bool) -> int:
    """Return the number of blocks for each pair. 0 keeps a stored run's number."""
    if games is None:
        return max(1, schedule.default_games // block) if is_new else 0
    blocks = whole_blocks(games, block)
    if blocks * block * len(schedule.pairs) > MAX_GAMES:
        raise InputError(f"{len(schedule.pairs)} times {games} games is over {MAX_GAMES:,}.")
    return blocks


def _extend(schedule: Schedule, seatings: Seatings, command: str, run: Run, blocks: int) -> None:
    """Add a stage that brings each pair up to `blocks` blocks, if it has fewer."""
    stages = run.notes("stage")
    planned = stages[-1]["blocks"] if stages else 0
    if 0 < blocks < planned:
        games = planned * len(seatings)
        log.warning(f"{run.name!r} keeps its {games:,} games for each: budgets only grow.")
    if blocks > planned:
        plans = [
            PlannedContest(run.kind, (first.name, second.name), seatings, blocks - planned, place)
            for place, (first, second) in enumerate(schedule.pairs)
        ]
        Log(run).add_round(len(stages), len(stages), plans)
        budget = blocks * len(seatings) * len(plans)
        note = {
            "blocks": blocks,
            "budget": budget,
            "command": command,
            "versions": package_versions(),
        }
        run.add_note("stage", len(stages), note)
