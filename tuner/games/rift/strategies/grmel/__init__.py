"""grmel's strategy, third in the contest: weighted draws among attractive zones, and no search."""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.packing import unpack
from tuner.games.compiled.streams import below
from tuner.games.rift.orders import may_buy, may_enter, order_move, order_purchase
from tuner.games.rift.plugin import affordable, strategy
from tuner.games.rift.scratch import scratch
from tuner.games.rift.state import MAX_CONTINENTS, SIDES, ZONES, as_int64
from tuner.games.rift.strategies.draws import LOG_ZERO, OPTIONS, draw, log2
from tuner.games.rift.strategies.grmel.params import GrmelParams, Measure
from tuner.games.rift.strategies.grmel.ratings import (
    RATINGS,
    attractiveness,
    note_arrival,
    note_pods,
    rate_zones,
)
from tuner.games.rift.strategies.paths import PATHS, step_to_border

BUDGET = np.dtype(
    [
        ("favour", np.float64, MAX_CONTINENTS),  # The logarithm of a factor on its zones.
        ("riches", np.float64, MAX_CONTINENTS),
        ("pods", np.int64),
        ("power", np.float64),
    ]
)
"""Where, how many and how sharply to buy this turn."""


@strategy(GrmelParams, author="grmel")
def grmel(game: Any, values: Any) -> None:
    """Draws each move and purchase in proportion to a power of the zone's attractiveness."""
    params = unpack(GrmelParams, values)
    ratings = scratch(RATINGS)
    options = scratch(OPTIONS)
    budget = scratch(BUDGET)
    rate_zones(game, ratings, params)
    _move(game, ratings, options, params)
    budget["pods"] = affordable(game)
    if game["turn"] == 1:
        _plan_opening(game, budget, params)
    else:
        _plan_purchases(game, budget, params)
    _buy(game, ratings, options, budget)


@kernel
def _move(game: Any, ratings: Any, options: Any, params: GrmelParams) -> None:
    """Draw a move for each POD: first those surrounded by our zones, each group in random order."""
    me = game["me"]
    paths = scratch(PATHS)
    # The zone of each POD: surrounded ones fill it from the front, the others from the back.
    waiting = np.empty(game["pods_owned"][me], np.uint8)
    inner, outer = 0, len(waiting)
    for zone in range(ZONES):
        count = game["pods"][me, zone]
        if count == 0 or _is_idle(game, zone):
            continue
        if _is_surrounded(game, zone):
            waiting[inner : inner + count] = zone
            inner += count
        else:
            waiting[outer - count : outer] = zone
            outer -= count
    for start, end in ((0, inner), (outer, len(waiting))):
        for place in range(start, end):
            picked = place + below(game, end - place)
            source = as_int64(waiting[picked])
            waiting[picked] = waiting[place]
            entries = _list_moves(game, ratings, options, source)
            target = draw(game, options, entries, params.move_power)
            if target < 0:
                target = step_to_border(game, me, paths, source, params.barren_penalty)
            order_move(game, me, as_int64(1), source, target)  # To stay is no order.
            note_pods(game, ratings, source, as_int64(-1))
            note_arrival(game, ratings, target, as_int64(1))


@inlined
def _is_idle(game: Any, zone: int) -> bool:
    """Return whether the zone's continent is all ours and free of enemies, so no move helps."""
    continent = game["continent"][zone]
    return game["contenders"][continent] == 1 << game["me"]


@inlined
def _is_surrounded(game: Any, zone: int) -> bool:
    ours = 0
    for side in range(SIDES):
        ours += game["owner"][game["neighbours"][zone, side]] == game["me"]
    return ours == game["degree"][zone]


@inlined
def _list_moves(game: Any, ratings: Any, options: Any, source: int) -> int:
    """Fill `options` with the zones where a POD may usefully end its move, and count them."""
    entries = 0
    degree = as_int64(game["degree"][source])
    for side in range(degree + 1):
        zone = as_int64(game["neighbours"][source, side]) if side < degree else source
        options["zones"][entries] = zone
        options["logs"][entries] = attractiveness(game, ratings, zone)
        legal = (zone == source) | may_enter(game, game["me"], source, zone)
        entries += legal & (options["logs"][entries] > LOG_ZERO)
    return entries


@kernel
def _buy(game: Any, ratings: Any, options: Any, budget: Any) -> None:
    """Draw a zone for one POD at a time. Platinum is saved when no zone has any value."""
    if budget["pods"] == 0:
        return
    entries = 0
    for zone in range(ZONES):
        options["zones"][entries] = zone
        entries += may_buy(game, game["me"], zone)
    for _ in range(budget["pods"]):
        listed, entries = entries, 0
        for entry in range(listed):  # A value of zero stays zero, so such zones are dropped.
            zone = options["zones"][entry]
            value = attractiveness(game, ratings, zone) + budget["favour"][game["continent"][zone]]
            options["zones"][entries], options["logs"][entries] = zone, value
            entries += value > LOG_ZERO
        zone = draw(game, options, entries, budget["power"])
        if zone < 0:
            return
        order_purchase(game, game["me"], as_int64(1), zone)
        note_arrival(game, ratings, zone, as_int64(1))


@kernel
def _plan_opening(game: Any, budget: Any, params: GrmelParams) -> None:
    """Choose where to open: anywhere with 2 players, the richest continent with 3, else poorest."""
    players = game["players"]
    powers = (params.first_power_2p, params.first_power_3p, params.first_power_4p)
    budget["power"] = powers[players - 2]
    _favour_islands(game, budget, params.island_max_size, params.island_first_factor)
    if players == 2:
        return
    riches = budget["riches"]
    for zone in range(ZONES):
        riches[game["continent"][zone]] += game["platinum"][zone]
    chosen, mainlands, total = -1, 0, 0.0
    sign = 1.0 if players == 3 else -1.0
    for continent in range(game["continents"]):
        size = game["continent_size"][continent]
        if size > params.island_max_size:
            if params.continent_measure == Measure.PER_ZONE.value:
                riches[continent] /= size
            mainlands += 1
            total += riches[continent]
            if chosen < 0 or sign * riches[continent] > sign * riches[chosen]:
                chosen = continent
    if chosen < 0:
        return
    for continent in range(game["continents"]):
        budget["favour"][continent] = 0.0 if continent == chosen else LOG_ZERO
    if players == 4 and total > riches[chosen]:
        ratio = riches[chosen] * (mainlands - 1) / (total - riches[chosen])
        if ratio < params.very_poor_ratio:
            budget["pods"] = max(1, int(budget["pods"] * ratio + 0.5))


@kernel
def _plan_purchases(game: Any, budget: Any, params: GrmelParams) -> None:
    """Set the power of the draws. A loser among 3 or 4 favours islands, so as not to come last."""
    players = game["players"]
    budget["power"] = (params.buy_power_2p, params.buy_power_3p, params.buy_power_4p)[players - 2]
    if players == 2 or game["turn"] <= params.fallback_after_turn:
        return
    best = 0
    for player in range(players):
        if player != game["me"]:
            best = max(best, game["income"][player])
    if game["income"][game["me"]] < params.losing_income_ratio * best:
        _favour_islands(game, budget, params.island_max_size, params.fallback_island_factor)


@kernel
def _favour_islands(game: Any, budget: Any, largest: int, factor: float) -> None:
    for continent in range(game["continents"]):
        if game["continent_size"][continent] <= largest:
            budget["favour"][continent] = log2(factor)
