"""One turn of Recar's play, given the enemy stack to expect on each zone.

With the enemies in reach as that stack it is the base policy, which plays every imagined seat.
"""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.rift.orders import may_buy, may_enter, order_move, order_purchase
from tuner.games.rift.scratch import scratch
from tuner.games.rift.state import (
    FIGHT_ROUNDS,
    MAX_DEPOSIT,
    MAX_PLAYERS,
    POD_PRICE,
    SIDES,
    SLOTS,
    ZONES,
    as_int64,
)
from tuner.games.rift.strategies.paths import PATHS, step_to_border
from tuner.games.rift.strategies.recar.params import RecarParams

PLAN = np.dtype(
    [
        ("weight", np.float64, SLOTS),  # A factor on the zone as a target.
        ("prize", np.float64, SLOTS),  # Its weighted platinum, or NO_PRIZE if it is ours.
        ("next_door", np.float64, SLOTS),  # The best prize among its neighbours.
        ("threat", np.int32, SLOTS),  # The enemy stack to expect.
        ("reach", np.int32, SLOTS),  # One enemy's PODs on and next to the zone.
        ("free", np.int32, SLOTS),  # Our PODs that have no task yet.
        ("shortfall", np.int32, SLOTS),  # Defenders left to buy, or ABANDONED.
        ("listed", np.int32, SLOTS),  # The zones that a step is working through.
        ("rating", np.float64, SLOTS),  # A number for each of those.
        ("me", np.int64),
    ],
    align=True,
)

NO_PRIZE = -1.0
ABANDONED = -1
ENOUGH_TO_HOLD = FIGHT_ROUNDS + 1


@kernel
def start_plan(game: Any, plan: Any, me: int) -> None:
    """Start a plan that expects, on each zone, the most PODs that any one enemy has in reach."""
    plan["me"] = me
    for zone in range(SLOTS):
        plan["weight"][zone] = 1.0
        plan["free"][zone] = game["pods"][me, zone]
        plan["threat"][zone] = plan["shortfall"][zone] = 0
    for enemy in range(game["players"]):
        if enemy == me or game["pods_owned"][enemy] == 0:
            continue
        stacks = 0
        for zone in range(SLOTS):
            plan["reach"][zone] = game["pods"][enemy, zone]
        for zone in range(ZONES):
            plan["listed"][stacks] = zone
            stacks += game["pods"][enemy, zone] > 0
        for place in range(stacks):
            zone = plan["listed"][place]
            count = game["pods"][enemy, zone]
            for side in range(SIDES):
                plan["reach"][game["neighbours"][zone, side]] += count
        for zone in range(SLOTS):
            plan["threat"][zone] = max(plan["threat"][zone], plan["reach"][zone])


@kernel
def give_orders(game: Any, plan: Any, params: RecarParams) -> None:
    """Give one turn's orders: attack blockers, defend, advance, then buy."""
    _price_zones(game, plan)
    if game["pods_owned"][plan["me"]] > 0 and params.blocker_min_zones <= SIDES:
        _attack_blockers(game, plan, params)
    _defend(game, plan, params)
    _advance(game, plan, params)
    _buy(game, plan, params)


@kernel
def _price_zones(game: Any, plan: Any) -> None:
    for zone in range(SLOTS):
        open_to_us = (game["owner"][zone] != plan["me"]) & (zone < ZONES)
        prize = game["platinum"][zone] * plan["weight"][zone]
        plan["prize"][zone] = prize if open_to_us else NO_PRIZE
    for zone in range(ZONES):
        best = NO_PRIZE
        for side in range(SIDES):
            best = max(best, plan["prize"][game["neighbours"][zone, side]])
        plan["next_door"][zone] = best


@inlined
def extra_value(plan: Any, zone: int, params: RecarParams) -> float:
    """Return what a zone is worth beyond its own platinum."""
    onward = params.neighbour_weight * max(plan["next_door"][zone], 0.0)
    return params.zone_value * plan["weight"][zone] + onward


@inlined
def _held(game: Any, plan: Any, zone: int) -> int:
    """Return our PODs with the task of ending the turn on this zone."""
    return game["planned"][plan["me"], zone] - plan["free"][zone]


@inlined
def _is_guarded(game: Any, plan: Any, zone: int, least_platinum: int) -> bool:
    return (game["owner"][zone] == plan["me"]) & (game["platinum"][zone] >= least_platinum)


@inlined
def _enemy_stack(game: Any, me: int, zone: int) -> int:
    largest = 0
    for player in range(MAX_PLAYERS):
        largest = max(largest, game["pods"][player, zone] * (player != me))
    return largest


@kernel
def _pods_next_door(game: Any, plan: Any, zone: int) -> int:
    """Return our free PODs that can step onto the zone."""
    count = 0
    for side in range(SIDES):
        other = as_int64(game["neighbours"][zone, side])
        count += plan["free"][other] * may_enter(game, plan["me"], other, zone)
    return count


@kernel
def _assign_pods(game: Any, plan: Any, zone: int, wanted: int, from_next_door: bool) -> int:
    """Assign `wanted` PODs to a zone, and return how many are missing.

    Those on it come first, then the neighbours with the least else to do.
    """
    kept = min(wanted, plan["free"][zone])
    plan["free"][zone] -= kept
    wanted -= kept
    while wanted > 0 and from_next_door:
        source, least = -1, np.inf
        for side in range(SIDES):
            other = as_int64(game["neighbours"][zone, side])
            if plan["free"][other] > 0 and may_enter(game, plan["me"], other, zone):
                at_stake = game["platinum"][other] * (plan["threat"][other] > 0)
                duty = max(plan["next_door"][other], at_stake)
                if duty < least:
                    source, least = other, duty
        if source < 0:
            break
        sent = min(wanted, plan["free"][source])
        _send(game, plan, sent, source, zone)
        wanted -= sent
    return wanted


@inlined
def _send(game: Any, plan: Any, count: int, source: int, target: int) -> None:
    order_move(game, plan["me"], count, source, target)  # To stay is no order.
    plan["free"][source] -= count


@kernel
def _attack_blockers(game: Any, plan: Any, params: RecarParams) -> None:
    """Destroy stacks that tie down the guards of several zones, the worst first."""
    stacks = 0
    for zone in range(ZONES):
        plan["listed"][stacks] = zone
        stacks += 0 < _enemy_stack(game, plan["me"], zone) <= FIGHT_ROUNDS
    most = 0
    for place in range(stacks):
        tied = 0
        for side in range(SIDES):
            other = as_int64(game["neighbours"][plan["listed"][place], side])
            tied += _is_guarded(game, plan, other, params.defend_min_platinum)
        plan["rating"][place] = tied
        most = max(most, tied)
    for tied in range(most, params.blocker_min_zones - 1, -1):
        for place in range(stacks):
            if plan["rating"][place] != tied:
                continue
            zone = as_int64(plan["listed"][place])
            stack = _enemy_stack(game, plan["me"], zone)
            force = min(stack + 1, plan["free"][zone] + _pods_next_door(game, plan, zone))
            if force >= stack:
                _assign_pods(game, plan, zone, force, force > 0)
                _relieve_guards(game, plan, zone, stack)


@inlined
def _relieve_guards(game: Any, plan: Any, blocker: int, stack: int) -> None:
    """Lower the threat around a blocker that is being attacked.

    It may slip past its attackers, so the richest zone beside it keeps its guard.
    """
    richest = -1
    for side in range(SIDES):
        zone = as_int64(game["neighbours"][blocker, side])
        if game["owner"][zone] != plan["me"]:
            continue
        if richest < 0 or game["platinum"][zone] > game["platinum"][richest]:
            richest, zone = zone, richest
        if zone >= 0:
            plan["threat"][zone] = max(plan["threat"][zone] - stack, 0)


@kernel
def _defend(game: Any, plan: Any, params: RecarParams) -> None:
    """Defend threatened zones, richest first: with the PODs there, neighbours, then purchases."""
    threatened = 0
    for zone in range(ZONES):
        plan["listed"][threatened] = zone
        guarded = _is_guarded(game, plan, zone, params.defend_min_platinum)
        threatened += guarded & (plan["threat"][zone] > 0)
    affordable = game["unspent"][plan["me"]] // POD_PRICE
    for platinum in range(MAX_DEPOSIT, params.defend_min_platinum - 1, -1):
        for place in range(threatened):
            zone = as_int64(plan["listed"][place])
            if game["platinum"][zone] != platinum:
                continue
            wanted = max(min(plan["threat"][zone], ENOUGH_TO_HOLD) - _held(game, plan, zone), 0)
            helpers = _pods_next_door(game, plan, zone) if params.defend_by_move_first else 0
            if params.abandon_hopeless and plan["free"][zone] + helpers + affordable < wanted:
                plan["shortfall"][zone] = ABANDONED
                continue
            plan["shortfall"][zone] = _assign_pods(game, plan, zone, wanted, helpers > 0)
            affordable = max(affordable - plan["shortfall"][zone], 0)


@kernel
def _advance(game: Any, plan: Any, params: RecarParams) -> None:
    """Send free PODs to capture the best zone in reach, or else towards one that is not ours."""
    me = plan["me"]
    paths = scratch(PATHS)
    stacks = 0
    for zone in range(ZONES):
        plan["listed"][stacks] = zone
        stacks += plan["free"][zone] > 0
    for place in range(stacks):
        source = as_int64(plan["listed"][place])
        while plan["free"][source] > 0:
            target, count = _best_attack(game, plan, source, params)
            if target < 0:
                target = step_to_border(game, me, paths, source, as_int64(0))
                count = plan["free"][source]
            _send(game, plan, count, source, target)


@inlined
def _best_attack(game: Any, plan: Any, source: int, params: RecarParams) -> tuple[int, int]:
    """Return a zone to capture and the PODs it takes; else one POD for the best zone; else -1."""
    capture, needed, capture_value = -1, 0, -1.0
    push, push_value = -1, -1.0
    degree = as_int64(game["degree"][source])
    for side in range(degree + 1):
        zone = as_int64(game["neighbours"][source, side]) if side < degree else source
        if plan["prize"][zone] == NO_PRIZE:
            continue
        if zone != source and not may_enter(game, plan["me"], source, zone):
            continue
        value = plan["prize"][zone] + extra_value(plan, zone, params)
        threat, held = plan["threat"][zone], _held(game, plan, zone)
        missing = threat + 1 - held
        if threat <= FIGHT_ROUNDS and 0 < missing <= plan["free"][source] and value > capture_value:
            capture, needed, capture_value = zone, missing, value
        value /= 1 + max(held - threat, 0)
        if value > push_value:
            push, push_value = zone, value
    return (capture, needed) if capture >= 0 else (push, 1)


@kernel
def _buy(game: Any, plan: Any, params: RecarParams) -> None:
    """Take the offer with the most value for each POD, for as long as one has any."""
    me = plan["me"]
    affordable = game["unspent"][me] // POD_PRICE
    if affordable == 0:
        return
    offers = 0
    for zone in range(ZONES):
        plan["listed"][offers] = zone
        quiet = (plan["next_door"][zone] == NO_PRIZE) & (plan["shortfall"][zone] == 0)
        inland = quiet & (game["owner"][zone] == me)
        offers += may_buy(game, me, zone) & (not inland) & (plan["shortfall"][zone] != ABANDONED)
    for place in range(offers):
        zone = as_int64(plan["listed"][place])
        plan["rating"][place] = _offer(game, plan, zone, affordable, params)[1]
    while affordable > 0:
        best, best_rating = -1, 0.0
        for place in range(offers):
            if plan["rating"][place] > best_rating:
                best, best_rating = place, plan["rating"][place]
        if best < 0:
            return
        zone = as_int64(plan["listed"][best])
        # A rating is stale after a purchase there, or when the money no longer covers the offer.
        count, plan["rating"][best] = _offer(game, plan, zone, affordable, params)
        if plan["rating"][best] == best_rating:
            affordable -= order_purchase(game, me, count, zone)
            plan["shortfall"][zone] = max(plan["shortfall"][zone] - count, 0)
            plan["rating"][best] = np.inf


@inlined
def _offer(
    game: Any, plan: Any, zone: int, affordable: int, params: RecarParams
) -> tuple[int, float]:
    """Return the best purchase on a zone: its PODs, and its value for each."""
    held, threat = game["planned"][plan["me"], zone], plan["threat"][zone]
    more = extra_value(plan, zone, params)
    if game["owner"][zone] == plan["me"]:
        shortfall = as_int64(plan["shortfall"][zone])
        if shortfall == 0:
            return 1, more / (1 + held) if plan["next_door"][zone] != NO_PRIZE else 0.0
        if shortfall > affordable and params.abandon_hopeless:
            return 0, 0.0
        value = params.defence_buy_weight * game["platinum"][zone] + more
        return min(shortfall, affordable), value / shortfall
    prize = plan["prize"][zone]
    if held > threat or threat > FIGHT_ROUNDS:
        return 0, 0.0
    if threat == 0:
        return 1, prize + more
    count, rating = 0, 0.0
    denial = threat - held
    if 0 < denial <= affordable:
        count, rating = denial, prize / denial
    outbid = denial + params.outbid_pods - 1
    if (
        denial < outbid <= affordable
        and (params.outbid_multiplier * prize + more) / outbid > rating
    ):
        count, rating = outbid, (params.outbid_multiplier * prize + more) / outbid
    return count, rating
