"""Play one game between two ready engines: ask for moves, keep the clocks, and end it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import chess

from tuner.external.chess.endings import Adjudicator, GameEnd, by_the_rules, side_to_move
from tuner.external.chess.engine import Answer, Engine
from tuner.external.chess.limits import Clock
from tuner.external.chess.openings import Start
from tuner.external.process.bot_process import BotFault

PAUSE_SECONDS = 0.25
"""An answer that is read this long after its deadline shows that tuner itself was paused."""
NODES_ADVICE = " (if it ignores `nodes`, as some engines do, set `depth` in its place)"

_read_move = cache(chess.Move.from_uci)


class Fault(NamedTuple):
    """What an engine did wrong."""

    side: int
    reason: str


class Arbiter:
    """One game, from the end of its opening, and what is needed to write it down."""

    def __init__(self, start: Start, clocks: Sequence[Clock], timeout: float) -> None:
        """`timeout` is the seconds after which an engine without a clock counts as hung."""
        self.start = start
        self.board = start.board.copy()
        self.moves = list(start.moves)
        """All moves, the opening's included, in SAN."""
        self.answers: dict[int, Answer] = {}
        """The search behind each move that an engine made, by its index in `moves`."""
        self.fault: Fault | None = None
        self.last_commands = ""
        self._clocks, self._timeout = clocks, timeout
        self._position = start.command

    def play(self, engines: Sequence[Engine], adjudicator: Adjudicator) -> GameEnd:
        board = self.board
        ending = adjudicator.by_tables(board)
        while not ending:
            side = side_to_move(board)
            answer = self._search(engines[side], side)
            if isinstance(answer, GameEnd):
                return answer
            if not (san := self._push(answer.move.lower())):
                fault = f"played the illegal move {answer.move[:20]!r}"
                return self._forfeit(side, fault, "illegal move", "rules infraction")
            self.answers[len(self.moves)] = answer
            self.moves.append(san)
            ending = by_the_rules(board, may_be_check=san[-1] in "+#")
            ending = ending or adjudicator.after_move(board, answer.score)
        return ending

    def _push(self, text: str) -> str | None:
        """Make a move that is written in UCI, and return it in SAN. None if it is not legal.

        To look for a check after the move takes half as long as `parse_uci` does to foresee it.
        """
        board = self.board
        try:
            move = _read_move(text)
            if board.kings & chess.BB_SQUARES[move.from_square]:  # Castling has two spellings.
                text = (move := board.parse_uci(text)).uci()
        except ValueError:
            return None
        if not board.is_pseudo_legal(move):
            return None
        san = board.san_and_push(move)
        if board.was_into_check():
            board.pop()
            return None
        self._position += f" {text}" if self.moves else f" moves {text}"
        return san

    def _search(self, engine: Engine, side: int) -> Answer | GameEnd:
        """Return the engine's answer, with its time charged, or its loss for giving none."""
        clock = self._clocks[side]
        allowed = clock.allowed()
        self.last_commands = f"{self._position}\n{clock.go(side, self._clocks[1 - side])}"
        try:
            answer = engine.search(
                self.last_commands, self._timeout if allowed is None else allowed
            )
        except BotFault as fault:
            if not fault.timed_out:
                return self._forfeit(side, fault.reason, "crash", "abandoned")
            if allowed is None:
                advice = NODES_ADVICE if clock.has_only_nodes else ""
                return self._forfeit(side, fault.reason, "hang", "abandoned", advice)
            return self._forfeit(side, "lost on time", "time loss", "time forfeit")
        if allowed is not None:
            clock.charge(0.0 if answer.seconds > allowed + PAUSE_SECONDS else answer.seconds)
        return answer

    def _forfeit(
        self, side: int, fault: str, reason: str, termination: str, advice: str = ""
    ) -> GameEnd:
        self.fault = Fault(side, f"{fault} on move {self.board.fullmove_number}{advice}")
        return GameEnd((side,), reason, termination)
