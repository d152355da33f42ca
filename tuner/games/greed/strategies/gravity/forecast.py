"""Gold prediction: a straight line through the enemy's recent total worth, and its bounds."""

import math
from typing import Any

from tuner.games.compiled.kernels import inlined
from tuner.games.greed.plugin import (
    ENEMY,
    View,
    army_worth,
    gold,
    now,
    recall,
    remember,
    report_forecast,
    spent,
    turn,
)
from tuner.games.greed.strategies.gravity.memory import Slot


@inlined
def forecast_enemy_strength(view: View, params: Any) -> float:
    """Return the most that the enemy should be worth after `lookahead`. Call it each turn.

    Infinite until the history is full. The original also takes a forecast of exactly 0 for none.
    """
    worth = spent(view, ENEMY) + gold(view, ENEMY)
    if (
        turn(view) == 1
        or turn(view) == recall(view, Slot.LAST_SAMPLE_TURN) + params.sample_interval
    ):
        _add_sample(view, float(worth), params.history_length)
        _fit_line(view, params.history_length)
    if recall(view, Slot.SAMPLES) < params.history_length:
        return math.inf

    # Each bound runs from one side of the line at the oldest sample to the other at the newest.
    turns_ahead = params.lookahead / view["settings"]["turn_seconds"]
    turns_past_newest = turn(view) - recall(view, Slot.LAST_SAMPLE_TURN) + turns_ahead
    half_span = (params.history_length - 1) / 2
    past_middle = half_span + turns_past_newest / params.sample_interval
    estimate = recall(view, Slot.MEAN) + recall(view, Slot.SLOPE) * past_middle
    margin = params.bound_deviations * recall(view, Slot.DEVIATION) * past_middle / half_span
    report_forecast(view, now(view) + params.lookahead, estimate - margin, estimate + margin)
    return army_worth(view, ENEMY) + gold(view, ENEMY) + (estimate + margin - worth)


@inlined
def _add_sample(view: View, worth: float, length: int) -> None:
    """Slide the history on. Worth is a whole number, so the running sums never drift."""
    samples = int(recall(view, Slot.SAMPLES))
    slot = Slot.HISTORY + samples % length
    oldest = recall(view, slot)
    staying = recall(view, Slot.SUM) - oldest
    by_place = recall(view, Slot.SUM_BY_PLACE) - staying + (length - 1) * worth
    squares = recall(view, Slot.SUM_OF_SQUARES) - oldest * oldest + worth * worth
    remember(view, slot, worth)
    remember(view, Slot.SUM, staying + worth)
    remember(view, Slot.SUM_BY_PLACE, by_place)
    remember(view, Slot.SUM_OF_SQUARES, squares)
    remember(view, Slot.SAMPLES, samples + 1.0)
    remember(view, Slot.LAST_SAMPLE_TURN, float(turn(view)))


@inlined
def _fit_line(view: View, length: int) -> None:
    """Fit worth to place by ordinary least squares, with length - 2 degrees of freedom."""
    total = recall(view, Slot.SUM)
    place_spread = length * (length * length - 1) / 12
    covariation = recall(view, Slot.SUM_BY_PLACE) - total * (length - 1) / 2
    slope = covariation / place_spread
    residual = recall(view, Slot.SUM_OF_SQUARES) - total * total / length - slope * covariation
    remember(view, Slot.MEAN, total / length)
    remember(view, Slot.SLOPE, slope)
    remember(view, Slot.DEVIATION, math.sqrt(max(residual, 0.0) / (length - 2)))
