"""The smallest gain that a confirmation is likely to show, before it is played."""

import math
from statistics import fmean

from tuner.core.game import Game
from tuner.engine.seatings import duels
from tuner.stats.bounds import EVEN_SCORE, critical_value
from tuner.stats.elo import elo_of
from tuner.study.runs.budget import usable_parameters
from tuner.study.runs.estimates import ALPHA

POWER = 0.8
"""The chance with which a gain is shown, for that to be called likely."""


def standard_errors_needed(alpha: float) -> float:
    """Return how many standard errors a gain must be, to be likely to show at this error rate."""
    return critical_value(alpha) + critical_value(2 * (1 - POWER))


def game_variance(seats: tuple[int, ...]) -> float:
    """Return the variance of a game's score between equal players, if no seats tie.

    The score is Mann and Whitney's statistic, as a share.
    """
    sides = [(seating.count(0), seating.count(1)) for seating in duels([0], [1], seats)]
    return fmean((ours + theirs + 1) / (12 * ours * theirs) for ours, theirs in sides)


def distinct_games(game: Game, games: int, block: int, budget: int) -> tuple[int, int]:
    """Return the games and the tries that a confirmation's `evidence` is likely to have.

    Only a game at a fixed effort has a longer limit, and there an opening repeats its games.
    """
    if game.openings is None or game.longer() is None or games <= game.openings * block:
        return games, 1
    return game.openings * block, max(1, (budget - games) // block)


def detectable_gain(
    games: int, variance: float, has_opponents: bool, alpha: float = ALPHA
) -> float | None:
    """Return that gain in Elo, given the variance of a game. None if even a rout may not show."""
    # The verdict's allowance for few games costs about one point.
    lead = standard_errors_needed(alpha) * math.sqrt(variance / games) + 1 / games
    if lead >= EVEN_SCORE:
        return None
    # Against opponents each side has half of the games, and their two errors add up.
    return elo_of(EVEN_SCORE + lead) * (2 if has_opponents else 1)


def describe_detectable(gain: float | None, games: int) -> str:
    """Return a sentence on what a confirmation of so many games can show."""
    if gain is None:
        return f"A confirmation of {games:,} games is too small to show a gain."
    return (
        f"A confirmation of {games:,} games is likely to show a gain of {gain:,.0f} Elo or more."
        if gain >= 1
        else f"A confirmation of {games:,} games is likely to show even a gain of 1 Elo."
    )


def too_many_parameters(parameters: int, games: int) -> str | None:
    """Return what to do, if a budget is too small for so many parameters."""
    if parameters <= (usable := usable_parameters(games)):
        return None
    return (
        f"{games:,} games can fit about {usable:,} of the {parameters:,} parameters. Choose the "
        "likeliest with --only, or play more games, which [cheap.game] and [cheap.bot] make faster."
    )
