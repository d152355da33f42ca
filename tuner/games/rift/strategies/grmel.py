"""grmel's strategy, third in the contest: weighted draws among attractive zones, and no search."""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.packing import unpack
from tuner.games.compiled.streams import below
from tuner.games.rift.orders import may_buy, may_enter, order_move, order_purchase
from tuner.games.rift.plugin import affordable, strategy
from tuner.games.rift.scratch import scratch
from tuner.games.rift.state import MAX_CONTINENTS, SIDES, ZONES, whole
from tuner.games.rift.strategies.chance import LOTTERY, NOTHING, draw, log2
from tuner.games.rift.strategies.grmel_params import GrmelParams, Measure
from tuner.games.rift.strategies.grmel_values import VIEW, attractiveness, commit, shift, survey
from tuner.games.rift.strategies.paths import PATHS, step_out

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
    view = scratch(VIEW)
    lottery = scratch(LOTTERY)
    budget = scratch(BUDGET)
    survey(game, view, params)
    _move(game, view, lottery, params)
    budget["pods"] = affordable(game)
    if game["turn"] == 1:
        _plan_opening(game, budget, params)
    else:
        _plan_purchases(game, budget, params)
    _buy(game, view, lottery, budget)


@kernel
def _move(game: Any, view: Any, lottery: Any, params: GrmelParams) -> None:
    """PODs surrounded by our own zones go first. In each group the order is random."""
    me = game["me"]
    paths = scratch(PATHS)
    waiting = np.empty(
        game["pods_owned"][me], np.uint8
    )  # Inner PODs from the front, others behind.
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
            source = whole(waiting[picked])
            waiting[picked] = waiting[place]
            target = draw(
                game, lottery, _list_moves(game, view, lottery, source), params.move_power
            )
            if target < 0:
                target = step_out(game, me, paths, source, params.barren_penalty)
            order_move(game, me, whole(1), source, target)  # To stay is no order.
            shift(game, view, source, whole(-1))
            commit(game, view, target, whole(1))


@inlined
def _is_idle(game: Any, zone: int) -> bool:
    """On a continent that is all ours, with no enemy POD left: nothing is worth a move."""
    continent = game["continent"][zone]
    return game["candidates"][continent] == 1 << game["me"]


@inlined
def _is_surrounded(game: Any, zone: int) -> bool:
    ours = 0
    for side in range(SIDES):
        ours += game["owner"][game["neighbours"][zone, side]] == game["me"]
    return ours == game["degree"][zone]


@inlined
def _list_moves(game: Any, view: Any, lottery: Any, source: int) -> int:
    entries = 0
    degree = whole(game["degree"][source])
    for side in range(degree + 1):
        zone = whole(game["neighbours"][source, side]) if side < degree else source
        lottery["zones"][entries] = zone
        lottery["logs"][entries] = attractiveness(game, view, zone)
        legal = (zone == source) | may_enter(game, game["me"], source, zone)
        entries += legal & (lottery["logs"][entries] > NOTHING)
    return entries


@kernel
def _buy(game: Any, view: Any, lottery: Any, budget: Any) -> None:
    """One POD at a time. Platinum is saved when no zone has any value."""
    if budget["pods"] == 0:
        return
    entries = 0
    for zone in range(ZONES):
        lottery["zones"][entries] = zone
        entries += may_buy(game, game["me"], zone)
    for _ in range(budget["pods"]):
        listed, entries = entries, 0
        for entry in range(listed):  # A value of zero stays zero, so such zones are dropped.
            zone = lottery["zones"][entry]
            value = attractiveness(game, view, zone) + budget["favour"][game["continent"][zone]]
            lottery["zones"][entries], lottery["logs"][entries] = zone, value
            entries += value > NOTHING
        zone = draw(game, lottery, entries, budget["power"])
        if zone < 0:
            return
        order_purchase(game, game["me"], whole(1), zone)
        commit(game, view, zone, whole(1))


@kernel
def _plan_opening(game: Any, budget: Any, params: GrmelParams) -> None:
    """Anywhere in a duel; on the richest continent with 3 players; on the poorest with 4."""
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
        budget["favour"][continent] = 0.0 if continent == chosen else NOTHING
    if players == 4 and total > riches[chosen]:
        ratio = riches[chosen] * (mainlands - 1) / (total - riches[chosen])
        if ratio < params.very_poor_ratio:
            budget["pods"] = max(1, int(budget["pods"] * ratio + 0.5))


@kernel
def _plan_purchases(game: Any, budget: Any, params: GrmelParams) -> None:
    """A loser among 3 or 4 players turns to the small islands, so as not to come last."""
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
