"""Play and read a run that is a list of pairs of players: a sweep or a league."""

import logging
import shlex
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from tuner.core.errors import InputError, RunError
from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.core.wording import name_list
from tuner.engine.seatings import Seatings, duels
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs import estimates
from tuner.study.runs.budget import MAX_GAMES, whole_blocks
from tuner.study.runs.context import RunContext
from tuner.study.runs.controls import Control
from tuner.study.runs.driver import RunKind
from tuner.study.runs.lifecycle import open_run
from tuner.study.runs.records import Conclusion
from tuner.study.runs.repeats import distinct_tallies, repeat_warnings
from tuner.study.tournaments.requests import TournamentRequest
from tuner.study.tournaments.tournament import TournamentStage

log = logging.getLogger(__name__)

Pair = tuple[Player, Player]


class PairsRequest(TournamentRequest):
    """A request to play the same number of games for each of some pairs."""

    default_games: ClassVar[int]

    @abstractmethod
    def pairs(self, players: Sequence[Player]) -> list[Pair]:
        """Return the pairs that are made from the run's players. A contest's subject is a place."""


@dataclass
class _Pairs(RunKind):
    """One stage, whose contests were logged with it."""

    stage: int
    purpose: str
    pairs: Sequence[Pair]
    entrants: Sequence[Player]

    def players(self, contest: LoggedContest) -> Pair:
        return self.pairs[int(contest.subject)]

    def control(self) -> Control:
        return Control(self.entrants)


def play_pairs(
    name: str,
    request: PairsRequest,
    setup: Setup,
    players: Sequence[Player],
    games: int | None,
    context: RunContext,
) -> None:
    """Start, resume or extend the run, up to `games` games for each pair."""
    request, pairs = request.with_fingerprint(setup, players), request.pairs(players)
    seatings = duels([0], [1], setup.game.seats)
    blocks = None if games is None else whole_blocks(games, len(seatings))
    if blocks and blocks * len(seatings) * len(pairs) > MAX_GAMES:
        raise InputError(f"{len(pairs)} times {games} games is over {MAX_GAMES:,}.")

    def add_stage(run: Run) -> None:
        if blocks or TournamentStage.last(run) is None:
            wanted = blocks or max(1, request.default_games // len(seatings))
            _extend(run, setup.source, pairs, seatings, wanted)

    with open_run(name, request, setup, players, context, add_stage) as driver:
        run, stages = driver.run, TournamentStage.all(driver.run)
        if not run.is_finished():
            driver.monitor.begin(stages[-1].budget, driver.log.games())
            driver.monitor.phase("Playing")
        for stage in range(len(Conclusion.all(run)), len(stages)):
            driver.play(_Pairs(stage, run.kind, pairs, players))
        Conclusion().conclude(run)
        if not driver.log.games():
            raise RunError(" ".join(["No game has a result.", *_given_up_warnings(driver.log)]))


def _extend(run: Run, source: str, pairs: Sequence[Pair], seatings: Seatings, blocks: int) -> None:
    """Add a stage that brings each pair up to `blocks` blocks, if it has fewer."""
    stages, games = TournamentStage.all(run), blocks * len(seatings)
    before = stages[-1].games if stages else 0
    if games < before:
        log.warning(f"{run.name!r} keeps its {before:,} games for each: budgets only grow.")
    elif games > before:
        more = (games - before) // len(seatings)
        plans = [
            PlannedContest(run.kind, (first.name, second.name), seatings, more, place)
            for place, (first, second) in enumerate(pairs)
        ]
        Log(run).add_round(len(stages), len(stages), plans)
        TournamentStage(source=source, budget=games * len(pairs), games=games).store(
            run, len(stages)
        )


def read_pairs(run: Run) -> tuple[list[Tally], list[str]]:
    """Return each pair's tally without repeats, in the order of the pairs, and the warnings."""
    log = Log(run)
    contests = log.entries()
    tallies = distinct_tallies(log, ((contest.subject, contest) for contest in contests))
    names = {contest.subject: contest.names for contest in contests if contest.blamed is None}
    warnings = [*_given_up_warnings(log), *repeat_warnings(tallies.values())]
    for place, pair in names.items():
        lines = estimates.failure_warnings(pair, tallies[place])
        warnings += [f"{' against '.join(pair)}: {line}" for line in lines]
    return list(tallies.values()), warnings


def _given_up_warnings(log: Log) -> list[str]:
    """Name the players, or else the pairs, with which the referee kept failing."""
    culprits: dict[str, None] = {}
    for contest in log.entries():
        if contest.blamed is not None:
            names = [contest.names[place] for place in contest.blamed]
            culprits |= dict.fromkeys(names or [" against ".join(contest.names)])
    if not culprits:
        return []
    return [
        f"The referee kept failing with {name_list(list(culprits))}, so those games were given up. "
        f"`tuner show {shlex.quote(log.run.name)} --failures` says how it failed."
    ]
