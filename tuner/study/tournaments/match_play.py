"""Start, resume or extend a match, for a number of games or until an SPRT ends."""

import logging
import shlex
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

from tuner.core.errors import InputError, RunError, TunerError
from tuner.core.files import file_stem
from tuner.core.game import Game
from tuner.core.players import Player
from tuner.engine.blocks import Block, Contest
from tuner.engine.seatings import Seatings
from tuner.engine.worker_options import prepared
from tuner.stats.sprt import Sprt
from tuner.store.database import MEMORY, Database
from tuner.store.log import Log, PlannedContest
from tuner.store.runs import Run, next_name
from tuner.study.config.setup import Setup
from tuner.study.runs import fingerprint
from tuner.study.runs.budget import whole_blocks
from tuner.study.runs.context import RunContext
from tuner.study.runs.controls import seeds_matter
from tuner.study.runs.frozen import as_started
from tuner.study.runs.lifecycle import (
    RunRequest,
    check_name,
    choose_name,
    choose_seed,
    open_old_run,
)
from tuner.study.runs.logged_play import LoggedPlay
from tuner.study.runs.records import package_versions
from tuner.study.runs.stored_players import resolve_players
from tuner.study.tournaments import matches
from tuner.study.tournaments.lost_games import KeepingGame, LostGames, WriteGame
from tuner.study.tournaments.match_totals import KEPT_FAILURES, MatchTotals
from tuner.study.tournaments.matches import MAX_PLAYERS, MatchRecord, match_seatings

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


def play_match(
    setup: Setup,
    players: Sequence[Player],
    options: MatchOptions,
    context: RunContext,
    write_game: WriteGame,
) -> MatchRecord:
    """Play the match to its end. `write_game` makes the files that `keep_lost` keeps."""
    if not 2 <= len(players) <= MAX_PLAYERS:
        raise InputError(f"A match takes from 2 to {MAX_PLAYERS} players, not {len(players)}.")
    if not isinstance(options.keep_lost or 0, int) or (options.keep_lost or 0) < 0:
        raise InputError(f"--keep-lost takes a number of games, not {options.keep_lost!r}.")
    seatings = match_seatings([player.name for player in players], setup.game.seats)
    blocks = None if options.games is None else whole_blocks(options.games, len(seatings))
    asked_seed = setup.search.seed if options.seed is None else options.seed
    choose_seed(asked_seed)
    if options.name is not None:
        check_name(options.name)
    if options.name is None:  # A bot that cannot play must not use up a name.
        with prepared(setup.game, players, context.worker_options.jobs):
            pass
    database, name, stored = _find_place(context.database, options.name)
    if stored is not None:
        setup = as_started(setup, stored)
        players = resolve_players(setup, [player.name for player in players], database)
    options = replace(options, name=name, seed=choose_seed(asked_seed, stored))
    if options.keep_lost is None and stored is not None:
        with database.reading():
            options = replace(options, keep_lost=stored.notes("stage")[-1]["keep_lost"])
    keeping = KeepingGame(setup.game, players[0].name, write_game)
    identity = {
        "question": {
            "players": [player.name for player in players],
            "sprt": options.sprt and asdict(options.sprt),
        },
        "game": fingerprint.of_game(setup.game),
        "players": {player.name: fingerprint.of_player(player) for player in players},
        "seed": options.seed,
    }
    description = {"source": setup.source, "game": setup.game.name}
    game = cast("Game", keeping) if options.keep_lost else setup.game
    request = RunRequest(
        name, "match", identity, description, game, players, f"match {options.seed}", setup
    )
    extend = partial(_extend, options, seatings)
    with open_old_run(
        request, replace(context, database=database), lambda _: blocks, extend
    ) as opened:
        run = opened.log.run
        beside = database.path.parent if database.path else Path.cwd()
        left = (options.keep_lost or 0) - len(run.notes("kept"))
        lost = LostGames(keeping, seatings, beside / "lost" / file_stem(name), left)
        return _Match(opened, tuple(players), lost).finish()


def _find_place(database: Database, given: str | None) -> tuple[Database, str, Run | None]:
    """Return the database and the name for a match, and the stored run that it resumes.

    Where the database cannot be written, one in memory takes its place.
    """
    try:
        with database.writing():
            name = given or next_name(database, "match")
    except TunerError as error:
        log.warning(f"This match is not stored. {error}")
        return Database(MEMORY), given or "match", None
    if given is None:
        return database, name, None
    return database, *choose_name(database, "match", name, name, "")


def _extend(options: MatchOptions, seatings: Seatings, run: Run, blocks: int | None) -> None:
    """Add a stage that brings the match up to `blocks` blocks, if it has fewer."""
    contests, stages = Log(run), run.notes("stage")
    entry = contests.entries()[0] if stages else None
    if entry is None:
        default = DEFAULT_SPRT_GAMES if options.sprt else DEFAULT_GAMES
        blocks = blocks or max(1, default // len(seatings))
        names = tuple(run.fingerprint["question"]["players"])
        contests.add_round(0, 0, [PlannedContest("match", names, seatings, blocks)])
    elif blocks is None or blocks == entry.blocks:
        return
    elif blocks < entry.blocks:
        log.warning(f"{run.name!r} keeps its {stages[-1]['budget']:,} games: budgets only grow.")
        return
    elif (test := run.conclusion().get("sprt")) and test["decision"] != "undecided":
        log.warning(f"The test of {run.name!r} has decided, so it plays no more games.")
        return
    else:
        contests.grow(entry, blocks)
    games = blocks * len(seatings)
    note = {
        "budget": games,
        "command": _command(run, options, games),
        "versions": package_versions(),
    }
    run.add_note("stage", len(stages), note | {"keep_lost": options.keep_lost})


def _command(run: Run, options: MatchOptions, games: int) -> str:
    """Return the command that plays this match again."""
    words = ["tuner", "match", run.description["source"], *run.fingerprint["question"]["players"]]
    words += ["--name", run.name, "--games", str(games), "--seed", str(options.seed)]
    if test := options.sprt:
        words += [f"--sprt={test.elo0},{test.elo1}", "--scale", test.scale]
        words += ["--alpha", str(test.alpha), "--beta", str(test.beta)]
    return shlex.join(words)


class _Match:
    """Plays what an open match lacks. Its log takes only the blocks that count, in seed order."""

    def __init__(self, opened: LoggedPlay, players: tuple[Player, ...], lost: LostGames) -> None:
        self._run = run = opened.log.run
        self._runner, self._monitor, self._lost = opened.runner, opened.monitor, lost
        self._log = Log(run, KEPT_FAILURES)
        (self._entry,) = self._log.entries()
        self._contest = Contest(players, self._entry.seatings, 0, self._entry.blocks)
        self._totals = MatchTotals.from_log(self._log, matches.sprt_of(run))
        self._setting = matches.setting_of(run)
        self._is_storing = run.database.path is not None

    def finish(self) -> MatchRecord:
        if self._run.is_finished():
            return matches.with_conclusion(self._totals, self._run)
        try:
            self._play()
            copies = self._repeats_itself()
        except KeyboardInterrupt:
            raise MatchInterrupted(self._so_far()) from None
        except RunError:
            if (so_far := self._so_far()).games:
                scored = f"{so_far.score:.1%} in {so_far.games:,} games"
                log.warning(f"When the match stopped, {self._entry.names[0]} had scored {scored}.")
            raise
        record = matches.record_of(self._totals, self._run, self._setting, copies)
        self._store(partial(self._run.conclude, matches.conclusion_note(record, copies)))
        return record

    def _play(self) -> None:
        totals, size = self._totals, len(self._entry.seatings)
        if totals.is_stopped:
            return
        self._monitor.begin(self._entry.blocks * size, totals.blocks * size)
        self._monitor.follow(totals.standing)
        self._monitor.phase(self._run.name if self._is_storing else "Playing")
        with closing(self._in_seed_order()) as batches:
            for batch in batches:
                counted = totals.add(batch)
                self._store(partial(self._add, counted, self._lost.keep(counted)))
                self._monitor.advance(len(counted) * size)
                if totals.is_stopped:
                    break
        self._lost.game.is_keeping = False
        if self._lost.count:
            log.warning(f"The files of {self._lost.count:,} lost games are in {self._lost.folder}.")

    def _in_seed_order(self) -> Generator[list[Block], None, None]:
        """Yield finished blocks in seed order.

        Finishing order favours short games, and would bias the SPRT.
        """
        early: dict[int, Block] = {}
        following = self._totals.blocks
        with closing(self._runner.play([self._contest], [range(following)])) as batches:
            for batch in batches:
                early.update((block.number, block) for block in batch)
                ready = []
                while following in early:
                    ready.append(early.pop(following))
                    following += 1
                if ready:
                    yield ready

    def _repeats_itself(self) -> bool:
        is_suspect = self._log.all_alike(self._entry) and not self._runner.game.known_to_vary
        return is_suspect and not seeds_matter(self._runner, self._contest.players)

    def _so_far(self) -> MatchRecord:
        """The result so far, from the log if there is one: Ctrl+C can split an update of totals."""
        totals = self._totals
        if self._is_storing:
            totals = MatchTotals.from_log(self._log, totals.sprt)
        return replace(matches.record_of(totals, self._run, self._setting, False), finished=False)

    def _store(self, write: Callable[[], None]) -> None:
        """Write in one transaction. If that fails, the match goes on without its database."""
        if self._is_storing:
            try:
                with self._run.database.transaction():
                    write()
            except TunerError as error:
                self._is_storing = False
                log.warning(f"The rest of this match is not stored. {error}")

    def _add(self, blocks: Sequence[Block], kept: dict[int, Path]) -> None:
        self._log.add_blocks([self._entry], blocks)
        for number, folder in kept.items():
            self._run.add_note("kept", number, {"id": number, "folder": str(folder)})
