"""Play one game turn by turn from Python: for programs, recordings and strategies that raise."""

from collections.abc import Callable, Sequence
from typing import Any

from tuner.core.matchups import BotFailure, GameResult, Matchup, ranks_from_scores
from tuner.games.compiled.strategy import packed_values
from tuner.games.hosting import Programs
from tuner.games.rift import protocol
from tuner.games.rift.boards import links
from tuner.games.rift.loop import compile_strategy, set_acting_seat, start_matchup
from tuner.games.rift.platinum import Layout
from tuner.games.rift.rules import disqualify, resolve_turn, retire_if_broke, score
from tuner.games.rift.state import Ending, Rules, new_game


def scores_of(game: Any) -> list[int]:
    return [score(game, seat) for seat in range(game["players"])]


def result_of(
    scores: Sequence[int], layout: int, failures: Sequence[BotFailure] = ()
) -> GameResult:
    tags = (("players", str(len(scores))), ("layout", Layout(layout).name.lower()))
    return GameResult(ranks_from_scores(scores), tuple(scores), tuple(sorted(failures)), tags)


def play_turn(
    game: Any, answer: Callable[[int], None], watch: Callable[[Any], None] | None = None
) -> None:
    """Collect each seat's orders, then resolve the turn.

    `answer(seat)` gives orders or calls `disqualify`. `watch` sees them before they are carried
    out.
    """
    for seat in range(game["players"]):
        if not game["out"][seat]:
            answer(seat)
            if not game["out"][seat]:
                retire_if_broke(game, seat)
    if game["ending"] == Ending.NOT_YET:
        if watch:
            watch(game)
        resolve_turn(game)


class TurnLoop:
    """One matchup, in which each seat is a compiled strategy or a user's program."""

    def __init__(self, rules: Rules, matchup: Matchup) -> None:
        self.game = new_game(rules)
        self._rules = rules
        self._matchup = matchup
        self._programs = Programs("rift", matchup)
        self._raised: list[BotFailure] = []
        self._strategies = {
            seat: (compile_strategy(player.bot), packed_values(player).copy())
            for seat, player in enumerate(matchup.players)
            if seat not in self._programs
        }

    def play(self, watch: Callable[[Any], None] | None = None) -> GameResult:
        """Play to the end. `watch(game)` is called each turn, once the orders are in."""
        game = self.game
        start_matchup(game, len(self._matchup.players), self._matchup.seed)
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
        set_acting_seat(self.game, seat)
        try:
            decide(self.game, values)
        except Exception as error:
            self._raised.append(BotFailure(seat, f"raised {error!r} {when}"))
            disqualify(self.game, seat, False)

    def _ask_program(self, seat: int, when: str) -> None:
        game, rules = self.game, self._rules
        text = f"{game['stock'][seat]}\n{protocol.board_text(game)}"
        allowed_ms = rules.turn_ms
        if game["turn"] == 1:
            text = protocol.initial_input(game, seat, links(rules.board)) + text
            allowed_ms = rules.startup_ms + rules.first_turn_ms
        answer = self._programs.ask(seat, text, protocol.ANSWER_LINES, allowed_ms / 1000, when)
        if answer is None:  # To the referee a crash is a time-out.
            disqualify(game, seat, True)
            return
        try:
            protocol.apply_answer(game, seat, *answer)
        except protocol.MalformedAnswer as error:
            self._programs.fail(seat, f"gave a malformed answer {when}: {error}")
            disqualify(game, seat, False)
