"""Play matchups and return their results, in the compiled loop wherever it can be used."""

from collections.abc import Sequence

import numpy as np

from tuner.core.matchups import BotFailure, GameResult, Matchup
from tuner.games.compiled.strategy import values_table
from tuner.games.hosting import has_programs
from tuner.games.lineups import play_by_lineup
from tuner.games.rift.loop import OUTCOME, compile_strategy, compiled_loop
from tuner.games.rift.state import MAX_PLAYERS, Rules, new_game
from tuner.games.rift.turns import TurnLoop, result_of


def play_matchups(rules: Rules, matchups: Sequence[Matchup]) -> list[GameResult]:
    return play_by_lineup(matchups, lambda group: _play_lineup(rules, group))


def _play_lineup(rules: Rules, matchups: Sequence[Matchup]) -> list[GameResult]:
    """Play matchups that seat the same bots: in one compiled call, unless a bot is a program."""
    if has_programs(matchups[0]):
        return [TurnLoop(rules, matchup).play() for matchup in matchups]
    lineup = [player.bot for player in matchups[0].players]
    seats = len(lineup)
    kernels = [compile_strategy(strategy) for strategy in lineup]
    kernels += kernels[:1] * (MAX_PLAYERS - seats)
    seeds = np.array([matchup.seed for matchup in matchups], np.int64)
    table, rows = values_table(matchups, max(len(strategy.params) for strategy in lineup))
    values = table[np.array(rows)]
    outcomes = np.zeros(len(matchups), OUTCOME)
    play_games, game = compiled_loop(), new_game(rules)
    results: list[GameResult] = []
    while (start := len(results)) < len(matchups):
        raised = None
        try:
            play_games(game, seats, seeds[start:], values[start:], outcomes[start:], *kernels)
        except Exception as error:
            raised = error
        over = outcomes[start : start + np.count_nonzero(outcomes["turns"][start:])]
        results += map(result_of, over["scores"][:, :seats].tolist(), over["layout"].tolist())
        if raised:  # Play that game again turn by turn, where the seat to blame is put out.
            again = TurnLoop(rules, matchups[len(results)]).play()
            # A strategy that draws from np.random need not raise a second time.
            failure = BotFailure(int(game["me"]), f"raised {raised!r} on turn {game['turn']}")
            results.append(again if again.failures else again._replace(failures=(failure,)))
    return results
