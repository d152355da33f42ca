"""How much a game's score varies, which decides the gain that a confirmation can show."""

from collections import Counter

from tuner.core.players import Player
from tuner.engine.runner import Runner
from tuner.engine.seatings import block_scores, duels
from tuner.stats.sample import Sample
from tuner.study.analysis.check.games import CheckGames
from tuner.study.runs import controls
from tuner.study.runs.detectable import game_variance

SECONDS = 1.0
"""The most time that the measurement takes."""
LEAST_BLOCKS = 30
LEAST_SHARE = 0.2
"""A side that scores less is too weak to stand for a study's result."""


def measure_variance(games: CheckGames, probe: Player, rate: float) -> float:
    """Return the variance of a game, with what draws and the pairing of seats take away.

    Quick games are measured between the probe and the defaults. For slow ones, the draws among the
    games so far must do.
    """
    seats = games.workers.game.seats
    seatings = duels([0], [1], seats)
    affordable = min(SECONDS, games.clock.seconds_left / 2) * rate / len(seatings)
    if affordable >= LEAST_BLOCKS:
        runner = Runner(games.workers, games.seeds)
        count = min(int(affordable), controls.MAX_CONTROL_BLOCKS)
        scores = Counter(
            block_scores(seatings, tuple(result.ranks for result in block.results))[0]
            for block in controls.play(runner, probe, [games.defaults], count)
        )
        sample = Sample.from_histogram(scores, len(seatings))
        if sample.variance and LEAST_SHARE <= sample.mean <= 1 - LEAST_SHARE:
            # A lead alone lowers the variance, by this factor where no game is drawn.
            return len(seatings) * sample.variance / (4 * sample.mean * (1 - sample.mean))
    blocks = [block for record in games.played.values() for block in record.values()]
    is_decided = [len(set(result.ranks)) > 1 for block in blocks for result in block.results]
    # Two more decided games keep a few draws from promising too much.
    return game_variance(seats) * (sum(is_decided) + 2) / (len(is_decided) + 2)
