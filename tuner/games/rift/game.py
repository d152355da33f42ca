"""Platinum Rift as the rest of the program sees it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from tuner.core.game import Verification
from tuner.core.matches import BotFailure, Match, Result
from tuner.core.players import Player
from tuner.core.recording import Recording
from tuner.games import hosting
from tuner.games.builtin import BuiltinGame
from tuner.games.compiled.strategy import values_table
from tuner.games.rift import replay, speaker, state
from tuner.games.rift.loop import OUTCOME, compiled, game_loop
from tuner.games.rift.strategies.greedy import greedy
from tuner.games.rift.strategies.grmel import grmel
from tuner.games.rift.strategies.recar import recar
from tuner.games.rift.table import Table, result_of, strategy_of


class Rift(BuiltinGame):
    name = "rift"
    summary = "CodinGame, 2014: buy and move PODs to own the most zones of a hex map."
    version = 1
    allowed_seats = (2, 3, 4)
    Rules = state.Rules
    strategies = (grmel, recar, greedy)
    pool = ("grmel", "recar", "greedy")
    hosts_programs = True

    def prepare(self, players: Sequence[Player]) -> None:
        hosting.check_programs(players)
        for player in players:
            if not hosting.is_program(player):
                compiled(strategy_of(player))
        game_loop()

    def play(self, matches: Sequence[Match]) -> list[Result]:
        rules = self.numbers
        results = {}
        lineups = defaultdict(list)
        for number, match in enumerate(matches):
            if hosting.has_programs(match):
                results[number] = Table(rules, match).play()
            else:
                lineup = tuple(strategy_of(player).decide for player in match.players)
                lineups[lineup].append(number)
        for numbers in lineups.values():
            played = _play_compiled(rules, [matches[number] for number in numbers])
            results.update(zip(numbers, played, strict=True))
        return [results[number] for number in range(len(matches))]

    def record(self, match: Match) -> Recording:
        return replay.record(self.numbers, match)

    def verify(self, path: Path) -> Verification:
        from tuner.games.rift.verify import verify

        return verify(path)

    def run_as_bot(self, player: Player, incoming: TextIO, outgoing: TextIO) -> None:
        speaker.run_as_bot(self.numbers, player, incoming, outgoing)


def _play_compiled(rules: state.Rules, matches: Sequence[Match]) -> list[Result]:
    """Matches with the same strategy in each seat, in one call."""
    lineup = [strategy_of(player) for player in matches[0].players]
    seats = len(lineup)
    kernels: list[Any] = [compiled(strategy) for strategy in lineup]
    kernels += kernels[:1] * (state.MAX_PLAYERS - seats)
    seeds = np.array([match.seed for match in matches], np.int64)
    table, rows = values_table(matches, max(len(strategy.params) for strategy in lineup))
    values = table[np.array(rows)]
    outcomes = np.zeros(len(matches), OUTCOME)
    play_games, game = game_loop(), state.new_game(rules)
    results: list[Result] = []
    while (start := len(results)) < len(matches):
        raised = None
        try:
            play_games(game, seats, seeds[start:], values[start:], outcomes[start:], *kernels)
        except Exception as error:
            raised = error
        over = outcomes[start : start + np.count_nonzero(outcomes["turns"][start:])]
        results += map(result_of, over["scores"][:, :seats].tolist(), over["layout"].tolist())
        if raised:  # Play that game again turn by turn, where the seat to blame is put out.
            again = Table(rules, matches[len(results)]).play()
            # A strategy that draws from np.random need not raise a second time.
            failure = BotFailure(int(game["me"]), f"raised {raised!r} on turn {game['turn']}")
            results.append(again if again.failures else again._replace(failures=(failure,)))
    return results
