"""Chess as a game: each matchup is a game between two UCI engines, the first seat being White."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import chess

from tuner.core.errors import InputError
from tuner.core.matchups import (
    FINGERPRINT,
    BotFailure,
    GameResult,
    Matchup,
    RefereeFailure,
    ranks_from_scores,
)
from tuner.core.players import Player
from tuner.external.bots.build import BuildFailed
from tuner.external.bots.folders import start_run
from tuner.external.bots.program_game import ProgramGame
from tuner.external.bots.scripts import shareable_command
from tuner.external.chess import openings
from tuner.external.chess.arbiter import Arbiter
from tuner.external.chess.endings import Adjudication, GameEnd
from tuner.external.chess.engine import Engine
from tuner.external.chess.limits import Limits
from tuner.external.chess.pgn import describe_search, write_pgn
from tuner.external.chess.players import check_engine, engine_launch, option_values
from tuner.external.chess.pool import EnginePool
from tuner.external.process.bot_process import BotFault
from tuner.external.process.shortages import setup_failure
from tuner.external.process.tree import Launch

COLOURS = ("white", "black")

_pool = EnginePool()
"""One for the process: a cluster's worker gets a new copy of the game with each batch."""


@dataclass
class _Seat:
    """One side of a game in progress."""

    engine: Engine | None = None
    launch: Launch | None = None
    failure: BotFailure | None = None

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
        book: Path | None = None,
        plies: int | None = None,
        timeout: float = 60,
        restart: bool = False,
    ) -> None:
        """`plies` is the length of an opening. With `restart`, each game has new processes."""
        least, most = openings.MIN_RANDOM_PLIES, openings.MAX_RANDOM_PLIES
        if book is None and plies is not None and not least <= plies <= most:
            raise InputError(f"Without a book, plies takes {least} to {most} random moves.")
        self._limits = limits
        self._adjudication = adjudication
        self._book = None if book is None else openings.Book(book.absolute(), plies)
        self._plies = plies
        self._timeout = timeout
        self._restart = restart
        self.openings = None if self._book is None else len(self._book)

    def identity(self) -> dict[str, Any]:
        """Return all its settings but the time-out, so that a run may resume with more."""
        settings = {**asdict(self._limits), **asdict(self._adjudication), "restart": self._restart}
        book = self._book and self._book.digest
        return {"chess": {**settings, "book": book, "plies": self._plies}}

    def files(self) -> list[Path]:
        return [self._book.path] if self._book else []

    def prepare(self, players: Sequence[Player]) -> None:
        start_run()
        for player in players:
            check_engine(player, self._timeout)

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult | RefereeFailure]:
        return [self._play_one(matchup, None) for matchup in matchups]

    def write_replay(self, matchup: Matchup, folder: Path) -> GameResult | RefereeFailure:
        """Leave each engine's UCI dialogue, and the PGN with each move's score and time."""
        return self._play_one(matchup, folder)

    def close(self) -> None:
        _pool.close()

    def _play_one(self, matchup: Matchup, logs: Path | None) -> GameResult | RefereeFailure:
        try:
            arbiter = Arbiter(self._opening(matchup.seed), self._limits, self._timeout)
        except InputError as error:
            return RefereeFailure(str(error))
        seats = (_Seat(), _Seat())
        try:
            ending = self._play_on_engines(arbiter, matchup.players, seats, logs)
        except OSError as error:
            return setup_failure(error)
        scores = tuple(
            int(side not in ending.losers) if len(ending.losers) == 1 else 0.5 for side in (0, 1)
        )
        tags = {"ending": ending.reason, FINGERPRINT: _fingerprint(arbiter)}
        header = {"White": matchup.players[0].name, "Black": matchup.players[1].name}
        header |= {"Seed": str(matchup.seed), "TimeControl": str(self._limits.tc or "-")}
        if self._book:
            tags["opening"] = header["BookLine"] = str(
                self._book.line(matchup.seed % len(self._book))
            )
        if logs:
            comments = {ply: describe_search(answer) for ply, answer in arbiter.answers.items()}
            annotated = write_pgn(arbiter.start, arbiter.moves, ending, header, comments)
            (logs / "annotated.pgn").write_text(annotated, encoding="utf-8")
        return GameResult(
            ranks_from_scores(scores),
            scores,
            tuple(seat.failure for seat in seats if seat.failure),
            tuple(tags.items()),
            write_pgn(arbiter.start, arbiter.moves, ending, header, {}),
        )

    def _opening(self, seed: int) -> chess.Board:
        if self._book:
            return self._book.board(seed % len(self._book))
        return openings.random_opening(seed, self._plies or openings.RANDOM_PLIES)

    def _play_on_engines(
        self, arbiter: Arbiter, players: Sequence[Player], seats: Sequence[_Seat], logs: Path | None
    ) -> GameEnd:
        """Borrow both engines, play the game and give them back. Failures are noted in `seats`."""
        ending = None
        try:
            for side, player in enumerate(players):
                self._take_seat(seats[side], side, player, is_logged=logs is not None)
            if absent := tuple(side for side, seat in enumerate(seats) if seat.failure):
                ending = GameEnd(absent, "no start", "abandoned")
                return ending
            engines = [seat.engine for seat in seats if seat.engine]
            ending = arbiter.play(engines, self._adjudication)
            if arbiter.fault:
                for side in ending.losers:
                    detail = f"{engines[side].stderr_tail}\nIt was sent:\n{arbiter.last_commands}"
                    seats[side].fail(side, arbiter.fault, detail.strip())
            return ending
        finally:
            with ExitStack() as returns:
                for colour, seat in zip(COLOURS, seats, strict=True):
                    if seat.engine:
                        keep = ending is not None and not (seat.failure or self._restart or logs)
                        returns.callback(_pool.give_back, seat.engine, keep=keep)
                        if logs:
                            returns.callback(_write_log, seat.engine, logs / f"{colour}.log")

    def _take_seat(self, seat: _Seat, side: int, player: Player, *, is_logged: bool) -> None:
        """Give the seat an engine that is ready to play, or else a failure."""
        try:
            command = engine_launch(player)
        except BuildFailed as error:
            seat.failure = error.at_seat(side)
            return
        seat.launch, values = command, option_values(player)
        if not is_logged:  # A log starts with the engine, so that it can be typed in again.
            seat.engine = _pool.borrow_ready(command, values, player.name, self._timeout)
        if seat.engine:
            return
        seat.engine = engine = _pool.start(command, values)
        engine.log = [] if is_logged else None
        try:
            engine.greet(self._timeout)
            engine.new_game(values, player.name, self._timeout)
        except BotFault as fault:
            seat.fail(side, f"{fault.reason} before the game", engine.stderr_tail)


def _fingerprint(arbiter: Arbiter) -> str:
    """Return a digest of the first position and the moves: the same only for the very same game."""
    text = " ".join([arbiter.start.fen(), *arbiter.moves])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _write_log(engine: Engine, path: Path) -> None:
    errors = [f"! {line}" for line in engine.stderr_tail.splitlines()]
    path.write_text("\n".join([*(engine.log or ()), *errors, ""]), encoding="utf-8")
