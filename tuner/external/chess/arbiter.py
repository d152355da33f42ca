"""Play one game between two ready engines: ask for moves, keep the clocks, and end it."""

from collections.abc import Sequence

import chess

from tuner.external.chess.endings import (
    Adjudication,
    Adjudicator,
    GameEnd,
    by_the_rules,
    side_to_move,
)
from tuner.external.chess.engine import Answer, Engine
from tuner.external.chess.limits import Clocks, Limits
from tuner.external.process.bot_process import BotFault

PAUSE_SECONDS = 0.25
"""An answer that is read this long after its deadline shows that tuner itself was paused."""


class Arbiter:
    """One game, from the end of its opening, and what is needed to write it down."""

    def __init__(self, board: chess.Board, limits: Limits, timeout: float) -> None:
        """`timeout` is the seconds after which an engine without a clock counts as hung."""
        self.start = board.root()
        self.moves: list[str] = []
        """All moves since `start`, in SAN."""
        self.answers: dict[int, Answer] = {}
        """The search behind each move that an engine made, by its index in `moves`."""
        self.fault = ""
        """What the loser did wrong, if it lost by a failure."""
        self.last_commands = ""
        self._board = self.start.copy()
        self._clocks = Clocks(limits)
        self._timeout = timeout
        fen = self.start.fen()
        self._position = f"position {'startpos' if fen == chess.STARTING_FEN else f'fen {fen}'}"
        for move in board.move_stack:
            self._push(move)

    def play(self, engines: Sequence[Engine], adjudication: Adjudication) -> GameEnd:
        adjudicator = Adjudicator(adjudication)
        while True:
            side = side_to_move(self._board)
            answer = self._search(engines[side], side)
            if isinstance(answer, GameEnd):
                return answer
            if not (move := self._legal_move(answer.move)):
                fault = f"played the illegal move {answer.move[:20]!r}"
                return self._forfeit(fault, GameEnd((side,), "illegal move", "rules infraction"))
            self.answers[len(self.moves)] = answer
            self._push(move)
            board = self._board
            if ending := by_the_rules(board) or adjudicator.after_move(board, answer.score):
                return ending

    def _search(self, engine: Engine, side: int) -> Answer | GameEnd:
        """Return the engine's answer, with its time charged, or its loss for giving none."""
        allowed, go = self._clocks.allowed(side), self._clocks.go(side)
        self.last_commands = f"{self._position}\n{go}"
        try:
            answer = engine.search(
                self.last_commands, self._timeout if allowed is None else allowed
            )
        except BotFault as fault:
            if not fault.timed_out:
                return self._forfeit(fault.reason, GameEnd((side,), "crash", "abandoned"))
            if allowed is None:
                return self._forfeit(fault.reason, GameEnd((side,), "hang", "abandoned"))
            return self._forfeit("lost on time", GameEnd((side,), "time loss", "time forfeit"))
        was_paused = allowed is not None and answer.seconds > allowed + PAUSE_SECONDS
        self._clocks.charge(side, 0.0 if was_paused else answer.seconds)
        return answer

    def _legal_move(self, text: str) -> chess.Move | None:
        """Return the move, which is false if it is a null move. None if it is not legal."""
        try:
            return self._board.parse_uci(text.lower())
        except ValueError:
            return None

    def _push(self, move: chess.Move) -> None:
        self._position += f" {move.uci()}" if self.moves else f" moves {move.uci()}"
        self.moves.append(self._board.san_and_push(move))

    def _forfeit(self, fault: str, ending: GameEnd) -> GameEnd:
        self.fault = f"{fault} on move {self._board.fullmove_number}"
        return ending
