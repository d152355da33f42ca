"""How far ahead should the champion forecast, and how often does its upper bound hold?"""

import numpy as np

from experiments.greed.common import Experiment

# Forecasts are not stored with results, so they are read from the game's own recordings.
from tuner.core.matchups import Matchup
from tuner.games.greed.game import Greed
from tuner.games.greed.strategies.gravity import gravity

LOOKAHEADS = (5, 17, 30)
GAMES_FOR_EACH_RECORDED = 50


def count_forecasts(lookahead: float, seed: int) -> tuple[int, int]:
    """In one game of self-play: the forecasts whose upper bound held, and all that came due."""
    player = gravity.player({"lookahead": lookahead})
    chart = Greed().record(Matchup(seed, (player, player))).charts[-1]
    held = [
        worth <= bound
        for band in chart.bands
        for worth, bound in zip(chart.lines[band.seat], band.high, strict=True)
        if worth is not None and bound is not None
    ]
    return sum(held), len(held)


def print_coverage(lookahead: float, games: int) -> None:
    """Forecasts within a game move together, so the interval counts games, not forecasts."""
    held, due = np.transpose([count_forecasts(lookahead, 1 + game) for game in range(games)])
    share = held.sum() / due.sum()
    margin = 1.96 * np.std(held - share * due, ddof=1) / np.sqrt(games) / due.mean()
    print(
        f"{lookahead} s ahead, the upper bound held for {share:.1%} of forecasts "
        f"({share - margin:.1%} to {share + margin:.1%}; {games} games)"
    )


experiment = Experiment(__doc__, games=10_000)
sweep = experiment.sweep(lookahead="0,4,8,12,17,22,28,34,40")
for seconds in LOOKAHEADS:
    print_coverage(seconds, max(2, experiment.games // GAMES_FOR_EACH_RECORDED))
experiment.save(sweep.plot(), "lookahead")
