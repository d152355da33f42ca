"""Recar's strategy, second in the contest: a plain policy, and what it foresees by playing it.

All foresight runs on a copy of the game that holds only what a bot can know, under the real
rules, for a counted number of turns.
"""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.packing import unpack
from tuner.games.compiled.streams import uniform
from tuner.games.rift.orders import clear_orders, order_purchase
from tuner.games.rift.plugin import affordable, strategy
from tuner.games.rift.rules import resolve_turn, retire_if_broke, score
from tuner.games.rift.scratch import overwrite, scratch
from tuner.games.rift.state import GAME, MAX_PLAYERS, POD_PRICE, ZONES, Ending, as_int64
from tuner.games.rift.strategies.draws import LOG_ZERO, OPTIONS, draw, log2
from tuner.games.rift.strategies.recar.params import RecarParams
from tuner.games.rift.strategies.recar.policy import PLAN, extra_value, give_orders, start_plan

# Slots of memory.
STOCKS = 0
"""One for each player: its estimated stock."""
ENEMY_PODS = STOCKS + MAX_PLAYERS
"""In a duel, at the start of the last turn."""
OWN_PODS = ENEMY_PODS + 1
"""After the last turn's purchases."""
FOR_SECOND = OWN_PODS + 1
LEADER = FOR_SECOND + 1
RIVAL = LEADER + 1


@strategy(RecarParams, author="Recar")
def recar(game: Any, values: Any) -> None:
    """Buys and defends for the most income against predicted orders, and simulates ahead."""
    params = unpack(RecarParams, values)
    me = game["me"]
    future = scratch(GAME)
    plan = scratch(PLAN)
    _estimate_stocks(game)
    if game["players"] > 2 and (game["turn"] - 1) % params.forecast_every == 0:
        _forecast(game, future, params)
    start_plan(game, plan, me)
    if game["memory"][me, FOR_SECOND]:
        _aim_for_second(game, plan, params)
    if params.predict_enemies:
        _predict(game, future, plan, params)
    if game["players"] == 2 and game["turn"] == 1 and params.opening_candidates > 1:
        _open_duel(game, future, plan, params)
    else:
        if game["turn"] == 1:  # Without chance, two copies would buy alike and destroy each other.
            for zone in range(ZONES):
                plan["weight"][zone] *= 1.0 - params.opening_noise * uniform(game)
        give_orders(game, plan, params)
    bought = (game["stock"][me] - game["unspent"][me]) // POD_PRICE
    game["memory"][me, OWN_PODS] = game["pods_owned"][me] + bought


@kernel
def _estimate_stocks(game: Any) -> None:
    """Update the estimate of each enemy's platinum.

    It is exact in a duel, where both sides lose alike. Other enemies are taken to spend all.
    """
    me = game["me"]
    memory = game["memory"][me]
    for enemy in range(game["players"]):
        if enemy == me:
            continue
        if game["turn"] == 1:
            memory[STOCKS + enemy] = game["stock"][me]
            continue
        stock = as_int64(memory[STOCKS + enemy])
        bought = stock // POD_PRICE
        if game["players"] == 2:
            lost = memory[OWN_PODS] - game["pods_owned"][me]
            seen = as_int64(game["pods_owned"][enemy] - memory[ENEMY_PODS] + lost)
            bought = min(max(seen, 0), bought)
            memory[ENEMY_PODS] = game["pods_owned"][enemy]
        memory[STOCKS + enemy] = stock - bought * POD_PRICE + game["income"][enemy]


@kernel
def _copy_known_state(game: Any, future: Any) -> None:
    """Copy the game, without the enemies' stocks and orders, the bonuses, or who is out."""
    overwrite(future, game)
    for player in range(game["players"]):
        if player != game["me"]:
            future["stock"][player] = game["memory"][game["me"], STOCKS + player]
        future["bonus"][player] = 0
        future["out"][player] = future["timed_out"][player] = future["extinct"][player] = False
    clear_orders(future)


@kernel
def _play_turn(future: Any, plan: Any, params: RecarParams) -> None:
    for player in range(future["players"]):
        if not future["out"][player]:
            start_plan(future, plan, player)
            give_orders(future, plan, params)
            retire_if_broke(future, player)
    resolve_turn(future)


@inlined
def _predict(game: Any, future: Any, plan: Any, params: RecarParams) -> None:
    """Expect on each zone the largest stack that the base policy puts there for any enemy."""
    _copy_known_state(game, future)
    theirs = scratch(PLAN)
    for zone in range(ZONES):
        ours = game["owner"][zone] == game["me"]
        plan["threat"][zone] = int(params.distrust * plan["threat"][zone] + 0.5) if ours else 0
    for enemy in range(game["players"]):
        if enemy != game["me"]:
            start_plan(future, theirs, enemy)
            give_orders(future, theirs, params)
            for zone in range(ZONES):
                plan["threat"][zone] = max(plan["threat"][zone], future["planned"][enemy, zone])


@inlined
def _forecast(game: Any, future: Any, params: RecarParams) -> None:
    """Play on, and note whether we win, who does, and whose score ends nearest to ours."""
    me = game["me"]
    _copy_known_state(game, future)
    plan = scratch(PLAN)
    for _ in range(params.forecast_horizon):
        if future["ending"] != Ending.NOT_YET.value:
            break
        _play_turn(future, plan, params)
    leader, rival, nearest = me, -1, np.inf
    for player in range(game["players"]):
        if score(future, player) > score(future, leader):
            leader = player
    for player in range(game["players"]):
        gap = abs(score(future, player) - score(future, me))
        if player != me and player != leader and gap < nearest:
            rival, nearest = player, gap
    game["memory"][me, FOR_SECOND] = leader != me and params.forecast_horizon > 0
    game["memory"][me, LEADER] = leader
    game["memory"][me, RIVAL] = rival


@inlined
def _aim_for_second(game: Any, plan: Any, params: RecarParams) -> None:
    """Spare the winner, press the nearest rival, and close off continents that are mostly ours."""
    me = game["me"]
    for zone in range(ZONES):
        if game["owner"][zone] == game["memory"][me, LEADER]:
            plan["weight"][zone] = params.leader_weight
        elif game["owner"][zone] == game["memory"][me, RIVAL]:
            plan["weight"][zone] = params.rival_weight
        continent = game["continent"][zone]
        if 2 * game["continent_owned"][continent, me] > game["continent_size"][continent]:
            plan["weight"][zone] *= params.closing_weight


@inlined
def _open_duel(game: Any, future: Any, plan: Any, params: RecarParams) -> None:
    """Buy the placement that wins the most trials. Ties go to the larger sum of leads."""
    count = params.opening_candidates
    placements = np.zeros((count, ZONES), np.int64)
    _copy_known_state(game, future)
    give_orders(future, plan, params)
    for zone in range(ZONES):
        placements[0, zone] = future["bought"][game["me"], zone]
    for candidate in range(1, count):
        _draw_placement(game, plan, placements[candidate], params)
    wins, leads = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for first in range(count):
        for second in range(first + 1, count):
            apart = min(second - first, count - second + first)  # Seated in a ring.
            if 2 * apart <= params.opening_opponents + 1:
                _copy_known_state(game, future)
                lead = _play_placements(future, plan, placements[first], placements[second], params)
                wins[first] += lead >= params.opening_income_lead
                wins[second] += -lead >= params.opening_income_lead
                leads[first] += lead
                leads[second] -= lead
    best = 0
    for other in range(1, count):
        if wins[other] > wins[best] or (wins[other] == wins[best] and leads[other] > leads[best]):
            best = other
    for zone in range(ZONES):
        order_purchase(game, game["me"], placements[best, zone], zone)


@inlined
def _draw_placement(game: Any, plan: Any, placement: Any, params: RecarParams) -> None:
    options = scratch(OPTIONS)
    for zone in range(ZONES):
        options["zones"][zone] = zone
        options["logs"][zone] = log2(plan["prize"][zone] + extra_value(plan, zone, params))
    for _ in range(affordable(game)):
        zone = draw(game, options, as_int64(ZONES), params.opening_sample_power)
        if zone < 0:
            return
        placement[zone] += 1
        if placement[zone] == params.opening_max_stack:
            options["logs"][zone] = LOG_ZERO


@inlined
def _play_placements(future: Any, plan: Any, first: Any, second: Any, params: RecarParams) -> int:
    """Play two openings until one is decisive or time is up. Return the first's income lead."""
    for zone in range(ZONES):
        order_purchase(future, as_int64(0), first[zone], zone)
        order_purchase(future, as_int64(1), second[zone], zone)
    resolve_turn(future)
    while True:
        lead = future["income"][0] - future["income"][1]
        over = future["turn"] > params.opening_horizon or future["ending"] != Ending.NOT_YET.value
        if over or abs(lead) >= params.opening_income_lead:
            return lead
        _play_turn(future, plan, params)
