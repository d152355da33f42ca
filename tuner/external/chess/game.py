"""Chess as a game: each matchup is a game between two UCI engines, the first seat being White."""

import atexit
import copy
import hashlib
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError
from tuner.core.matchups import (
    FINGERPRINT,
    OPENING_ID,
    BotFailure,
    GameResult,
    Matchup,
    RefereeFailure,
    ranks_from_scores,
)
from tuner.core.players import Player
from tuner.external.bots.build import BuildFailed
from tuner.external.bots.commands import Command
from tuner.external.bots.folders import start_run
from tuner.external.bots.program_game import ProgramGame
from tuner.external.bots.scripts import shareable_command
from tuner.external.chess import openings
from tuner.external.chess.arbiter import Arbiter
from tuner.external.chess.books import Book
from tuner.external.chess.endings import Adjudication, Adjudicator, GameEnd
from tuner.external.chess.engine import Engine
from tuner.external.chess.limits import Clock, Limits
from tuner.external.chess.openings import Start
from tuner.external.chess.options import CHESS960, PONDER
from tuner.external.chess.pgn import describe_search, write_pgn
from tuner.external.chess.players import (
    advertised_options,
    check_options,
    engine_launch,
    most_threads,
    option_values,
)
from tuner.external.chess.pool import EnginePool
from tuner.external.chess.tables import Tables
from tuner.external.process.bot_process import BotFault
from tuner.external.process.shortages import setup_failure
from tuner.external.process.tree import Launch
from tuner.external.self_reports import SelfReport, with_reports

COLOURS = ("white", "black")
MAX_SHOWN_OPTIONS = 30
TRIAL_MOVES, TRIAL_DEPTH = 10, 4
"""The length of the games that test an engine's memory, and their depth in place of a clock."""

_pool = EnginePool()
"""One for the process: a cluster's worker gets a new copy of the game with each batch."""
atexit.register(_pool.close)


@dataclass
class _Seat:
    """One side of a game in progress."""

    engine: Engine | None = None
    launch: Launch | None = None
    failure: BotFailure | None = None
    report: SelfReport = field(default_factory=SelfReport)

    def fail(self, side: int, reason: str, detail: str) -> None:
        """Count a failure of the engine that was started here."""
        assert self.launch is not None
        self.failure = BotFailure(side, reason, shareable_command(self.launch), detail)


class ChessGame(ProgramGame):
    """Plays UCI engines against each other, and keeps them alive between games."""

    name = "chess"
    seats = (2,)
    known_to_vary = True  # Or else its fingerprints show that it does not.
    takes_options = True
    record_name = "game.pgn"

    def __init__(
        self,
        limits: Limits,
        adjudication: Adjudication,
        *,
        margin: float | None = None,
        book: Path | None = None,
        plies: int | None = None,
        chess960: bool = False,
        tables: Tables | None = None,
        timeout: float = 60,
        restart: bool = False,
        edition: int = 2,
    ) -> None:
        """`plies` is the length of an opening. With `restart`, each game has new processes.

        `edition` 1 has the rules of the runs that were stored before there were editions.
        """
        least, most = openings.MIN_RANDOM_PLIES, openings.MAX_RANDOM_PLIES
        if book is None and plies is not None and not least <= plies <= most:
            raise InputError(f"Without a book, plies takes {least} to {most} random moves.")
        self._limits, self._margin = limits, margin
        self._is_longer = False
        self._adjudication, self._tables = adjudication, tables
        self._book = None if book is None else Book(book.absolute(), plies, chess960, edition)
        self._plies, self._chess960 = plies, chess960
        self._timeout, self._restart, self._edition = timeout, restart, edition
        self.openings = None if self._book is None else len(self._book)

    def identity(self) -> dict[str, Any]:
        """Return all its settings but the time-out, so that a run may resume with more."""
        settings = {**asdict(self._limits_of(None)), "margin": self._margin}
        settings |= {**asdict(self._adjudication), "restart": self._restart}
        settings |= {"book": self._book and self._book.digest, "plies": self._plies}
        if self._edition > 1:
            settings["edition"] = self._edition
        if self._chess960:
            settings["chess960"] = True
        if self._tables:
            settings["syzygy"] = _digest(self._tables.names)
        return {"chess": settings}

    def describe_limit(self, players: Sequence[Player] = ()) -> str:
        usual = self._limits_of(None)
        limits = {player.name: self._limits_of(player) for player in players}
        if len(set(limits.values())) == 1:
            return str(self._limits_of(players[0]))
        odds = "; ".join(f"{name}: {limit}" for name, limit in limits.items() if limit != usual)
        return f"{usual} ({odds})" if odds else str(usual)

    def longer(self) -> "ChessGame | None":
        if self._limits.has_clock:
            return None
        game = copy.copy(self)
        game._is_longer = True
        return game

    def files(self) -> list[Path]:
        return [self._book.path] if self._book else []

    def prepare(self, players: Sequence[Player]) -> None:
        start_run()
        for player in players:
            engine_launch(player)  # A build is no part of a start.
            started = time.monotonic()
            options = advertised_options(player, self._timeout)
            self.start_seconds = self.start_seconds or time.monotonic() - started
            check_options(player, options, chess960=self._chess960)
            self.cores_per_game = max(self.cores_per_game, most_threads(player, options))

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult | RefereeFailure]:
        return [self._play_one(matchup, None) for matchup in matchups]

    def write_replay(self, matchup: Matchup, folder: Path) -> GameResult | RefereeFailure:
        """Leave each engine's UCI dialogue, and the PGN with each move's score and time."""
        return self._play_one(matchup, folder)

    def abort(self) -> None:
        _pool.interrupt()
        super().abort()

    def close(self) -> None:
        _pool.close()
        _start.cache_clear()

    def has_short_games(self, player: Player) -> bool:
        return not self._restart and self._limits_of(player).is_short

    def remembers_games(self, player: Player) -> bool:
        """Return whether a living engine plays a game otherwise than a new one does.

        False if it never plays two games, or if new engines differ among themselves too.
        """
        if self._restart:
            return False
        first, second = self._trial_games(player, 2)
        differ = bool(first and second) and first != second
        return differ and self._trial_games(player, 1) == [first]

    def _trial_games(self, player: Player, count: int) -> list[list[tuple[str, int | None]]]:
        """Play one short game again and again on a new engine, and return its moves and scores.

        A game in which the engine fails has none.
        """
        limits = self._limits_of(player)
        clock = Clock(Limits(depth=TRIAL_DEPTH) if limits.has_clock else limits)
        games: list[list[tuple[str, int | None]]] = [[] for _ in range(count)]
        seat = _Seat()
        try:
            self._take_seat(seat, 0, player, needs_new=True)
            for searches in games:
                if seat.failure or not seat.engine:
                    break
                arbiter = Arbiter(self._start(1), [clock] * 2, self._timeout)
                arbiter.play([seat.engine] * 2, Adjudicator(Adjudication(max_moves=TRIAL_MOVES)))
                if arbiter.fault:
                    break
                searches += [(answer.move, answer.score) for answer in arbiter.answers.values()]
                seat.engine.new_game(option_values(player), player.name, self._timeout)
        except BotFault:
            pass
        finally:
            if seat.engine:
                _pool.give_back(seat.engine, keep=False)
        return games

    def _limits_of(self, player: Player | None) -> Limits:
        """Return a player's own limits, or else the game's."""
        limits = self._limits
        if player and isinstance(player.bot, Command) and player.bot.limits:
            limits = Limits(**dict(player.bot.limits))
        return limits.longer() if self._is_longer else limits

    def _start(self, seed: int) -> Start:
        return _start(seed, self._book, self._plies, self._chess960, self._edition)

    def _play_one(self, matchup: Matchup, logs: Path | None) -> GameResult | RefereeFailure:
        start, limits = self._start(matchup.seed), [*map(self._limits_of, matchup.players)]
        arbiter = Arbiter(start, [Clock(limit, self._margin) for limit in limits], self._timeout)
        seats = (_Seat(), _Seat())
        try:
            ending = self._play_on_engines(arbiter, matchup.players, seats, logs)
        except OSError as error:
            return setup_failure(error)
        scores = tuple(
            int(side not in ending.losers) if len(ending.losers) == 1 else 0.5 for side in (0, 1)
        )
        tags = {"ending": ending.reason, FINGERPRINT: self._fingerprint(arbiter)}
        header = {"White": matchup.players[0].name, "Black": matchup.players[1].name}
        header["Seed"] = str(matchup.seed)
        white, black = (str(limit.tc or "-") for limit in limits)
        if white == black:
            header["TimeControl"] = white
        else:
            header |= {"WhiteTimeControl": white, "BlackTimeControl": black}
        if start.line is not None:
            tags["opening"] = header["BookLine"] = str(start.line)
        tags[OPENING_ID] = _digest([start.position])
        if logs:
            comments = {ply: describe_search(answer) for ply, answer in arbiter.answers.items()}
            annotated = write_pgn(start, arbiter.moves, ending, header, comments)
            (logs / "annotated.pgn").write_text(annotated, encoding="utf-8")
        result = GameResult(
            ranks_from_scores(scores),
            scores,
            tuple(seat.failure for seat in seats if seat.failure),
            tuple(tags.items()),
            write_pgn(start, arbiter.moves, ending, header, {}),
        )
        return with_reports(result, [seat.report for seat in seats])

    def _play_on_engines(
        self, arbiter: Arbiter, players: Sequence[Player], seats: Sequence[_Seat], logs: Path | None
    ) -> GameEnd:
        """Borrow both engines, play the game and give them back. Failures are noted in `seats`."""
        healthy: list[Engine] = []
        try:
            for side, player in enumerate(players):
                # A log starts with the engine, so that it can be typed in again.
                self._take_seat(seats[side], side, player, needs_new=logs is not None)
            if absent := tuple(side for side, seat in enumerate(seats) if seat.failure):
                healthy = [seat.engine for seat in seats if seat.engine and not seat.failure]
                return GameEnd(absent, "no start", "abandoned")
            engines = [seat.engine for seat in seats if seat.engine]
            ending = arbiter.play(engines, Adjudicator(self._adjudication, self._tables))
            healthy = engines
            if not arbiter.fault:
                return ending
            side, reason = arbiter.fault
            engine = healthy.pop(side)
            rival_can_mate = not arbiter.board.has_insufficient_material(not arbiter.board.turn)
            if ending.reason == "time loss" and not rival_can_mate and self._edition > 1:
                return ending._replace(losers=(), reason="time draw")
            sent = "\n".join([*engine.settings[-MAX_SHOWN_OPTIONS:], arbiter.last_commands])
            seats[side].fail(side, reason, f"{engine.last_words()}\nIt was sent:\n{sent}".strip())
            return ending
        finally:
            with ExitStack() as returns:
                for colour, seat in zip(COLOURS, seats, strict=True):
                    if seat.engine:
                        seat.report = seat.engine.take_report()
                        keep = seat.engine in healthy and not (self._restart or logs)
                        returns.callback(_pool.give_back, seat.engine, keep=keep)
                        if logs:
                            returns.callback(_write_log, seat.engine, logs / f"{colour}.log")

    def _take_seat(self, seat: _Seat, side: int, player: Player, *, needs_new: bool) -> None:
        """Give the seat an engine that is ready to play, or else a failure."""
        try:
            command = engine_launch(player)
        except BuildFailed as error:
            seat.failure = error.at_seat(side)
            return
        seat.launch, values = command, option_values(player)
        # The key has the options' names, so that none is ever left over from another player.
        key = (command.argv, *command.env.items(), command.cwd, frozenset(values))
        key += (self._chess960, self._edition)
        if not (needs_new or self._restart):
            seat.engine = _pool.borrow_ready(key, values, player.name, self._timeout)
        if seat.engine:
            return
        seat.engine = engine = Engine(command, takes_bounds=self._edition == 1)
        _pool.add(engine, key)
        engine.log = [] if needs_new else None
        try:
            engine.greet(self._timeout)
            if self._edition > 1:
                engine.set_switches({PONDER: False, CHESS960: self._chess960}, self._timeout)
            engine.new_game(values, player.name, self._timeout)
        except BotFault as fault:
            seat.fail(side, f"{fault.reason} before the game", engine.last_words())

    def _fingerprint(self, arbiter: Arbiter) -> str:
        """Return a digest that is the same only for the same game, however its opening arose."""
        start = arbiter.start
        if self._edition == 1:
            return _digest([start.fen, *arbiter.moves])
        return _digest([start.position, *arbiter.moves[len(start.moves) :]])


@lru_cache(maxsize=64)
def _start(seed: int, book: Book | None, plies: int | None, chess960: bool, edition: int) -> Start:
    """Return a seed's opening, which is worked out once for both games of a pair."""
    if book:
        line, board = book.opening(seed % len(book))
        return Start.of(board, line)
    plies = plies or openings.RANDOM_PLIES
    return Start.of(openings.random_opening(seed, plies, chess960=chess960, level=edition > 1))


def _digest(words: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]


def _write_log(engine: Engine, path: Path) -> None:
    errors = [f"! {line}" for line in engine.stderr_tail.splitlines()]
    path.write_text("\n".join([*(engine.log or ()), *errors, ""]), encoding="utf-8")
