"""The attractiveness of each zone to grmel, kept up to date as orders are given.

Values are base-2 logarithms, so that factors add, and powers of 40 cannot overflow.
"""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.rift.state import MAX_PLAYERS, NEUTRAL, SIDES, SLOTS, ZONES
from tuner.games.rift.strategies.draws import LOG_ZERO, log2
from tuner.games.rift.strategies.grmel.params import GrmelParams

RATINGS = np.dtype(
    [
        ("worth", np.float64, SLOTS),  # From the platinum on and near the zone.
        ("damped", np.float64, SLOTS),  # The loss from having been chosen this turn.
        ("target", np.float64, SLOTS),  # The whole value of a zone that is not ours; else NOTHING.
        ("attackers", np.int32, SLOTS),  # Enemy PODs on and next to the zone.
        ("excess", np.int32, SLOTS),  # Those, less ours there once the orders so far are obeyed.
        ("protectors", np.int32, SLOTS),  # Our PODs that are to end the turn on the zone.
        ("to_take", np.int32, SLOTS),  # Its platinum, unless it is ours.
        ("richest", np.int32, SLOTS),  # The most to take next door,
        ("runner_up", np.int32, SLOTS),  # and the second most.
        ("nearby", np.float64, SLOTS),  # What its platinum adds to its neighbours' surroundings.
        ("per_enemy", np.float64),
        ("per_choice", np.float64),
        ("quiet", np.float64),
        ("penalise_own", np.bool_),
    ],
    align=True,
)


@kernel
def rate_zones(game: Any, ratings: Any, params: GrmelParams) -> None:
    """Fill `ratings`, which must be all zeros, for the seat that is deciding."""
    ratings["per_enemy"] = log2(1.0 - params.enemy_penalty)
    ratings["per_choice"] = log2(params.first_turn_damping if game["turn"] == 1 else params.damping)
    ratings["quiet"] = log2(params.quiet_factor)
    ratings["penalise_own"] = params.penalise_own_zones
    _count_pods(game, ratings)
    _weigh_platinum(game, ratings, params)
    for zone in range(SLOTS):
        _refresh(game, ratings, zone)


@inlined
def attractiveness(game: Any, ratings: Any, zone: int) -> float:
    """Return the base-2 logarithm of a zone's value as the target of a move or a purchase."""
    if game["owner"][zone] != game["me"]:
        return ratings["target"][zone]
    if ratings["attackers"][zone] > ratings["protectors"][zone]:
        penalty = max(ratings["excess"][zone], 0) * ratings["per_enemy"] * ratings["penalise_own"]
        return ratings["worth"][zone] + penalty + ratings["damped"][zone]
    best = LOG_ZERO
    for side in range(SIDES):
        best = max(best, ratings["target"][game["neighbours"][zone, side]])
    return best + ratings["quiet"] + ratings["damped"][zone]


@kernel
def note_arrival(game: Any, ratings: Any, zone: int, count: int) -> None:
    """Note that PODs will end the turn on this zone."""
    ratings["protectors"][zone] += count
    ratings["damped"][zone] += count * ratings["per_choice"]
    note_pods(game, ratings, zone, count)


@kernel
def note_pods(game: Any, ratings: Any, zone: int, count: int) -> None:
    """Note that we have this many more PODs on the zone."""
    ratings["excess"][zone] -= count
    _refresh(game, ratings, zone)
    for side in range(SIDES):
        other = game["neighbours"][zone, side]
        ratings["excess"][other] -= count
        _refresh(game, ratings, other)


@inlined
def _refresh(game: Any, ratings: Any, zone: int) -> None:
    penalty = max(ratings["excess"][zone], 0) * ratings["per_enemy"]
    value = ratings["worth"][zone] + penalty + ratings["damped"][zone]
    ratings["target"][zone] = LOG_ZERO if game["owner"][zone] == game["me"] else value


@inlined
def _count_pods(game: Any, ratings: Any) -> None:
    for zone in range(ZONES):
        everyone = 0
        for player in range(MAX_PLAYERS):
            everyone += game["pods"][player, zone]
        if everyone:
            ours = game["pods"][game["me"], zone]
            enemies = everyone - ours
            ratings["attackers"][zone] += enemies
            ratings["excess"][zone] += enemies - ours
            for side in range(SIDES):
                other = game["neighbours"][zone, side]
                ratings["attackers"][other] += enemies
                ratings["excess"][other] += enemies - ours


@inlined
def _weigh_platinum(game: Any, ratings: Any, params: GrmelParams) -> None:
    for zone in range(SLOTS):
        owner = game["owner"][zone]
        to_take = game["platinum"][zone] * (owner != game["me"])
        ratings["to_take"][zone] = to_take
        ratings["nearby"][zone] = to_take * (
            1.0 if owner == NEUTRAL else params.enemy_adjacent_factor
        )
    for zone in range(ZONES):
        richest = runner_up = 0
        for side in range(SIDES):
            to_take = ratings["to_take"][game["neighbours"][zone, side]]
            runner_up = max(runner_up, min(richest, to_take))
            richest = max(richest, to_take)
        ratings["richest"][zone], ratings["runner_up"][zone] = richest, runner_up
    for zone in range(ZONES):
        nearby = 0.0
        two_moves = 0
        for side in range(SIDES):
            first = game["neighbours"][zone, side]
            nearby += ratings["nearby"][first]
            richest, runner_up = ratings["richest"][first], ratings["runner_up"][first]
            second = runner_up if richest == ratings["to_take"][zone] else richest  # No way back.
            two_moves = max(two_moves, ratings["to_take"][first] + second)
        ratings["worth"][zone] = (
            params.base_value
            + game["platinum"][zone]
            + params.adjacent_weight * nearby / max(game["degree"][zone], 1)
            + params.lookahead_weight * two_moves / 2
        )
    for zone in range(SLOTS):
        ratings["worth"][zone] = log2(ratings["worth"][zone])
