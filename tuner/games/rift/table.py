"""One game, led turn by turn from Python: for programs, replays and strategies that raise."""

from collections.abc import Callable, Sequence
from typing import Any

from tuner.core.errors import InputError
from tuner.core.matches import BotFailure, Match, Result, ranks_from_scores
from tuner.core.players import Player
from tuner.games.compiled.strategy import Strategy, packed_values
from tuner.games.hosting import Programs
from tuner.games.rift import protocol
from tuner.games.rift.boards import links
from tuner.games.rift.loop import compiled, deal, hand_to
from tuner.games.rift.platinum import Layout
from tuner.games.rift.rules import accept_answer, fault, resolve_turn, score
from tuner.games.rift.state import Ending, Rules, new_game


def strategy_of(player: Player) -> Strategy:
    if not isinstance(player.bot, Strategy):
        raise InputError(f"{player.name} is not a compiled strategy. Name one, such as grmel.")
    return player.bot


def scores_of(game: Any) -> list[int]:
    return [score(game, seat) for seat in range(game["players"])]


def result_of(scores: Sequence[int], layout: int, failures: Sequence[BotFailure] = ()) -> Result:
    tags = (("players", str(len(scores))), ("layout", Layout(layout).name.lower()))
    return Result(ranks_from_scores(scores), tuple(scores), tuple(sorted(failures)), tags)


def play_turn(
    game: Any, answer: Callable[[int], None], watch: Callable[[Any], None] | None = None
) -> None:
    """`answer(seat)` gives orders or calls `fault`. `watch` sees them before they are obeyed."""
    for seat in range(game["players"]):
        if not game["out"][seat]:
            answer(seat)
            if not game["out"][seat]:
                accept_answer(game, seat)
    if game["ending"] == Ending.NOT_YET:
        if watch:
            watch(game)
        resolve_turn(game)


class Table:
    def __init__(self, rules: Rules, match: Match) -> None:
        self.game = new_game(rules)
        self._rules = rules
        self._match = match
        self._programs = Programs("rift", match)
        self._raised: list[BotFailure] = []
        self._strategies = {
            seat: (compiled(strategy_of(player)), packed_values(player).copy())
            for seat, player in enumerate(match.players)
            if seat not in self._programs
        }

    def play(self, watch: Callable[[Any], None] | None = None) -> Result:
        game = self.game
        deal(game, len(self._match.players), self._match.seed)
        with self._programs:
            while game["ending"] == Ending.NOT_YET:
                play_turn(game, self._answer, watch)
                for seat in range(game["players"]):
                    if game["out"][seat]:
                        self._programs.dismiss(seat)
        failures = [*self._programs.failures, *self._raised]
        return result_of(scores_of(game), game["layout"], failures)

    def _answer(self, seat: int) -> None:
        when = f"on turn {self.game['turn']}"
        if seat in self._programs:
            self._ask_program(seat, when)
            return
        decide, values = self._strategies[seat]
        hand_to(self.game, seat)
        try:
            decide(self.game, values)
        except Exception as error:
            self._raised.append(BotFailure(seat, f"raised {error!r} {when}"))
            fault(self.game, seat, False)

    def _ask_program(self, seat: int, when: str) -> None:
        game, rules = self.game, self._rules
        text = f"{game['stock'][seat]}\n{protocol.board_text(game)}"
        allowed_ms = rules.turn_ms
        if game["turn"] == 1:
            text = protocol.greeting(game, seat, links(rules.board)) + text
            allowed_ms = rules.startup_ms + rules.first_turn_ms
        answer = self._programs.ask(seat, text, protocol.ANSWER_LINES, allowed_ms / 1000, when)
        if answer is None:  # To the referee a crash is a time-out.
            fault(game, seat, True)
            return
        try:
            protocol.obey(game, seat, *answer)
        except protocol.Malformed as error:
            self._programs.fail(seat, f"gave a malformed answer {when}: {error}")
            fault(game, seat, False)
