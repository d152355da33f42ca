"""Start, resume or extend a match, for a number of games or until an SPRT ends."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import cast

from tuner.core.errors import InputError, RunError
from tuner.core.files import file_stem
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.engine.blocks import Block
from tuner.engine.seatings import Seatings, duels, mixed
from tuner.engine.worker_options import prepared
from tuner.stats.sprt import Sprt
from tuner.store.database import Database
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.store.runs import Run, all_runs, next_name
from tuner.study.config.setup import Setup
from tuner.study.runs.budget import whole_blocks
from tuner.study.runs.context import RunContext
from tuner.study.runs.controls import Control
from tuner.study.runs.driver import Driver, RunKind
from tuner.study.runs.frozen import as_started
from tuner.study.runs.lifecycle import choose_name, choose_seed, open_run
from tuner.study.runs.setup_records import SetupRecord
from tuner.study.runs.stored_players import resolve_players
from tuner.study.tournaments.lost_games import KeepingGame, LostGames, WriteGame
from tuner.study.tournaments.match_totals import MatchTotals
from tuner.study.tournaments.matches import (
    KEPT_FAILURES,
    MatchConclusion,
    MatchRecord,
    MatchRequest,
    MatchStage,
    conclude_match,
    match_contest,
    read_match,
)
from tuner.study.tournaments.requests import MAX_PLAYERS

log = logging.getLogger(__name__)

DEFAULT_GAMES = 1000
DEFAULT_SPRT_GAMES = 100_000


class MatchInterrupted(KeyboardInterrupt):
    """Ctrl+C during a match. It carries the result so far."""

    def __init__(self, so_far: MatchRecord) -> None:
        super().__init__()
        self.so_far = so_far


@dataclass(frozen=True)
class MatchOptions:
    """The options of `tuner match`. None leaves one to the file, the stored run or the default."""

    name: str | None = None
    games: int | None = None
    sprt: Sprt | None = None
    seed: int | None = None
    keep_lost: int | None = None


@dataclass
class _Match(RunKind):
    """An open match, whose one contest was logged with its stage."""

    stage: int
    entrants: Sequence[Player]
    totals: MatchTotals
    lost: LostGames
    purpose: str = "match"

    def players(self, contest: LoggedContest) -> Sequence[Player]:
        return self.entrants

    def control(self) -> Control:
        return Control()  # There is no other contest to go on with, so the match stops.

    def count(self, blocks: Sequence[Block]) -> int:
        counted = self.totals.add(blocks)
        self.lost.keep(counted)
        return len(counted)

    def is_decided(self) -> bool:
        return self.totals.is_stopped


def play_match(
    setup: Setup,
    texts: Sequence[str],
    options: MatchOptions,
    context: RunContext,
    write_game: WriteGame,
) -> MatchRecord:
    """Play a match to its end. `write_game` makes the files that `keep_lost` keeps."""
    database, keep_lost = context.database, options.keep_lost
    players = resolve_players(setup, texts, database)
    names = [player.name for player in players]
    if not 2 <= len(players) <= MAX_PLAYERS:
        raise InputError(f"A match takes from 2 to {MAX_PLAYERS} players, not {len(players)}.")
    if keep_lost is not None and not (isinstance(keep_lost, int) and keep_lost >= 0):
        raise InputError(f"--keep-lost takes a number of games, not {keep_lost!r}.")
    seatings = _seatings(names, setup.game.seats)
    blocks = None if options.games is None else whole_blocks(options.games, len(seatings))
    seed = choose_seed(options.seed, setup)
    name = _new_name(setup, players, context) if options.name is None else options.name
    name, stored = choose_name(database, "match", name, name, "")
    if stored is not None:
        setup = as_started(setup, stored)
        players = resolve_players(setup, names, database)
        if options.seed is None:
            seed = MatchRequest.of(stored).seed
        if keep_lost is None:
            with database.reading():
                keep_lost = MatchStage.latest(stored).keep_lost
    elif options.seed is None:
        seed = _unused_seed(database, players, seed)
    request = MatchRequest(
        source=setup.source, game=setup.game.name, seed=seed, players=names, sprt=options.sprt
    ).with_fingerprint(setup, players)
    add_stage = partial(_extend, request, seatings, blocks, keep_lost)
    keeping = KeepingGame(setup.game, names[0], write_game)
    game = cast("Game", keeping) if keep_lost else None
    with open_run(name, request, setup, players, context, add_stage, game=game) as driver:
        if driver.run.is_finished():
            return read_match(driver.run)
        beside = database.path.parent if database.path else Path.cwd()
        folder = beside / "lost" / file_stem(name)
        lost = LostGames(driver.run, keeping, seatings, folder, keep_lost or 0)
        _play(driver, players, options.sprt, lost)
        return conclude_match(driver.run)


def resume_match(run: Run, setup: Setup, context: RunContext, write_game: WriteGame) -> None:
    """Play what a stored match lacks."""
    request = MatchRequest.of(run)
    options = MatchOptions(run.name, sprt=request.sprt)
    play_match(setup, request.players, options, context, write_game)


def _seatings(names: Sequence[str], seat_counts: Sequence[int]) -> Seatings:
    """Seat all players in one game where they fit, or else the first against each other one."""
    seatings: Seatings = ()
    for seats in seat_counts:
        if len(names) <= seats:
            seatings += mixed(names, seats)
        else:
            seatings += duels([0], range(1, len(names)), [seats])
    return seatings


def _new_name(setup: Setup, players: Sequence[Player], context: RunContext) -> str:
    """Take the next name `match-N`, unless a player cannot be made ready."""
    context.database.check_writable()
    with prepared(setup.game, players, context.worker_options.jobs):
        pass
    with context.database.writing():
        return next_name(context.database, "match")


def _unused_seed(database: Database, players: Sequence[Player], first: int) -> int:
    """Return the lowest seed, from `first` on, with which no two of these players have met.

    A player is known by its id and by its name, since an edit need not change how it plays.
    """
    used = set()
    for run in all_runs(database, "match"):
        records = SetupRecord.of(run).players
        known = {*records, *(record.id for record in records.values())}
        if sum(player.name in known or player.id in known for player in players) >= 2:
            used.add(MatchRequest.of(run).seed)
    return next(seed for seed in count(first) if seed not in used)


def _extend(
    request: MatchRequest, seatings: Seatings, blocks: int | None, keep_lost: int | None, run: Run
) -> None:
    """Add a stage that brings the match up to `blocks` blocks, if it has fewer."""
    stages, conclusion = MatchStage.all(run), MatchConclusion.of(run)
    if not stages:
        default = DEFAULT_SPRT_GAMES if request.sprt else DEFAULT_GAMES
        blocks = blocks or max(1, default // len(seatings))
        plan = PlannedContest("match", tuple(request.players), seatings, blocks)
        Log(run).add_round(0, 0, [plan])
    elif blocks is None or blocks * len(seatings) == stages[-1].budget:
        return
    elif blocks * len(seatings) < stages[-1].budget:
        log.warning(f"{run.name!r} keeps its {stages[-1].budget:,} games: budgets only grow.")
        return
    elif conclusion and conclusion.sprt and conclusion.sprt.decision != "undecided":
        log.warning(f"The test of {run.name!r} has decided, so it plays no more games.")
        return
    else:
        Log(run).grow(match_contest(run), blocks, len(stages))
    stage = MatchStage(source=request.source, budget=blocks * len(seatings), keep_lost=keep_lost)
    stage.store(run, len(stages))


def _play(driver: Driver, players: Sequence[Player], sprt: Sprt | None, lost: LostGames) -> None:
    """Have the driver play an open match. If that stops, say how the match stood."""
    run, contest = driver.run, match_contest(driver.run)
    driver.log = Log(run, KEPT_FAILURES)
    totals, size = MatchTotals(driver.log, contest, sprt), len(contest.seatings)
    driver.monitor.begin(contest.blocks * size, totals.blocks * size)
    driver.monitor.follow(totals.standing)
    driver.monitor.phase(run.name if run.database.path else "Playing")
    try:
        driver.play(_Match(contest.stage, players, totals, lost), in_seed_order=True)
    except KeyboardInterrupt:
        raise MatchInterrupted(read_match(run)) from None
    except RunError:
        if (so_far := read_match(run)).games:
            scored = f"{so_far.score:.1%} in {so_far.games:,} games"
            log.warning(f"When the match stopped, {contest.names[0]} had scored {scored}.")
        raise
    if lost.count:
        log.warning(f"The files of {lost.count:,} lost games are in {lost.folder}.")
