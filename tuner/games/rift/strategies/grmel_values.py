"""The attractiveness of each zone to grmel, kept up to date as orders are given.

Values are base-2 logarithms, so that factors add, and powers of 40 cannot overflow.
"""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.rift.state import MAX_PLAYERS, NEUTRAL, SIDES, SLOTS, ZONES
from tuner.games.rift.strategies.chance import NOTHING, log2
from tuner.games.rift.strategies.grmel_params import GrmelParams

VIEW = np.dtype(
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
def survey(game: Any, view: Any, params: GrmelParams) -> None:
    """Fill a view of zeros."""
    view["per_enemy"] = log2(1.0 - params.enemy_penalty)
    view["per_choice"] = log2(params.first_turn_damping if game["turn"] == 1 else params.damping)
    view["quiet"] = log2(params.quiet_factor)
    view["penalise_own"] = params.penalise_own_zones
    _count_pods(game, view)
    _weigh_platinum(game, view, params)
    for zone in range(SLOTS):
        _refresh(game, view, zone)


@inlined
def attractiveness(game: Any, view: Any, zone: int) -> float:
    if game["owner"][zone] != game["me"]:
        return view["target"][zone]
    if view["attackers"][zone] > view["protectors"][zone]:
        penalty = max(view["excess"][zone], 0) * view["per_enemy"] * view["penalise_own"]
        return view["worth"][zone] + penalty + view["damped"][zone]
    best = NOTHING
    for side in range(SIDES):
        best = max(best, view["target"][game["neighbours"][zone, side]])
    return best + view["quiet"] + view["damped"][zone]


@kernel
def commit(game: Any, view: Any, zone: int, count: int) -> None:
    """Note that PODs will end the turn on this zone."""
    view["protectors"][zone] += count
    view["damped"][zone] += count * view["per_choice"]
    shift(game, view, zone, count)


@kernel
def shift(game: Any, view: Any, zone: int, count: int) -> None:
    """Note that we have this many more PODs on the zone."""
    view["excess"][zone] -= count
    _refresh(game, view, zone)
    for side in range(SIDES):
        other = game["neighbours"][zone, side]
        view["excess"][other] -= count
        _refresh(game, view, other)


@inlined
def _refresh(game: Any, view: Any, zone: int) -> None:
    penalty = max(view["excess"][zone], 0) * view["per_enemy"]
    value = view["worth"][zone] + penalty + view["damped"][zone]
    view["target"][zone] = NOTHING if game["owner"][zone] == game["me"] else value


@inlined
def _count_pods(game: Any, view: Any) -> None:
    for zone in range(ZONES):
        everyone = 0
        for player in range(MAX_PLAYERS):
            everyone += game["pods"][player, zone]
        if everyone:
            ours = game["pods"][game["me"], zone]
            enemies = everyone - ours
            view["attackers"][zone] += enemies
            view["excess"][zone] += enemies - ours
            for side in range(SIDES):
                other = game["neighbours"][zone, side]
                view["attackers"][other] += enemies
                view["excess"][other] += enemies - ours


@inlined
def _weigh_platinum(game: Any, view: Any, params: GrmelParams) -> None:
    for zone in range(SLOTS):
        owner = game["owner"][zone]
        to_take = game["platinum"][zone] * (owner != game["me"])
        view["to_take"][zone] = to_take
        view["nearby"][zone] = to_take * (1.0 if owner == NEUTRAL else params.enemy_adjacent_factor)
    for zone in range(ZONES):
        richest = runner_up = 0
        for side in range(SIDES):
            to_take = view["to_take"][game["neighbours"][zone, side]]
            runner_up = max(runner_up, min(richest, to_take))
            richest = max(richest, to_take)
        view["richest"][zone], view["runner_up"][zone] = richest, runner_up
    for zone in range(ZONES):
        nearby = 0.0
        two_moves = 0
        for side in range(SIDES):
            first = game["neighbours"][zone, side]
            nearby += view["nearby"][first]
            richest, runner_up = view["richest"][first], view["runner_up"][first]
            second = runner_up if richest == view["to_take"][zone] else richest  # No way back.
            two_moves = max(two_moves, view["to_take"][first] + second)
        view["worth"][zone] = (
            params.base_value
            + game["platinum"][zone]
            + params.adjacent_weight * nearby / max(game["degree"][zone], 1)
            + params.lookahead_weight * two_moves / 2
        )
    for zone in range(SLOTS):
        view["worth"][zone] = log2(view["worth"][zone])
