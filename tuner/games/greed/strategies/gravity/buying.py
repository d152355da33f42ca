"""Unit selection: six behaviours, of which the first that wants control chooses the purchase."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.greed.plugin import (
    ENEMY,
    ME,
    Behaviour,
    Numbers,
    Unit,
    View,
    army_size,
    army_worth,
    built,
    buy,
    coin_count,
    count,
    fighter,
    gold,
    now,
    price,
    recall,
    remember,
    report_behaviour,
    unpack,
)
from tuner.games.greed.strategies.gravity.forecast import forecast_enemy_strength
from tuner.games.greed.strategies.gravity.memory import Slot
from tuner.games.greed.strategies.gravity.params import Army, GravityParams

# The author's earlier list is unpublished. This one is what his shares buy when nobody dies.
_S, _K, _C, _G = Unit.SOLDIER, Unit.KNIGHT, Unit.CASTER, Unit.GRIFFIN
BUILD_LIST = (_S, _S, _S, _C, _C, _G, _K, _S, _C, _S, _C, _G, _S, _C, _S, _K)


@kernel
def choose_purchase(view: View, values: Numbers) -> None:
    """Order the unit that the behaviour in control wants. If it costs too much, save the gold."""
    params = unpack(GravityParams, values)
    behaviour = _behaviour_in_control(view, params)
    remember(view, Slot.IS_ATTACKING, behaviour == Behaviour.ATTACK)
    report_behaviour(view, behaviour)
    if behaviour in (Behaviour.ATTACK, Behaviour.DEFEND):
        buy(view, _next_in_list(view) if params.army == Army.LIST else _most_needed(view, params))
    elif behaviour == Behaviour.COLLECT:
        buy(view, Unit.COLLECTOR)
    elif behaviour == Behaviour.POKE:
        remember(view, Slot.HAS_POKED, buy(view, Unit.SOLDIER))


@inlined
def _behaviour_in_control(view: View, params: Any) -> Behaviour:
    if _wants_attack(view, params):
        return Behaviour.ATTACK
    if _wants_defence(view, params):
        return Behaviour.DEFEND
    if _wants_stockpile(view, params):
        return Behaviour.STOCKPILE
    if _wants_collector(view, params):
        return Behaviour.COLLECT
    if params.poke and not recall(view, Slot.HAS_POKED):
        return Behaviour.POKE
    return Behaviour.WAIT


@inlined
def _wants_attack(view: View, params: Any) -> bool:
    lead = army_worth(view, ME) + gold(view, ME) - forecast_enemy_strength(view, params)
    needed = params.retreat_margin if recall(view, Slot.IS_ATTACKING) else params.attack_margin
    return now(view) >= params.last_attack or lead >= needed


@inlined
def _wants_defence(view: View, params: Any) -> bool:
    is_alarmed, threat = False, 0
    for index in range(army_size(view, ENEMY)):
        enemy = fighter(view, ENEMY, index)
        is_alarmed = is_alarmed or enemy.distance <= params.defend_distance
        if not is_alarmed or enemy.distance >= params.threat_distance:
            break  # The rest are further still.
        threat += price(view, enemy.kind)
    return threat > 0 and army_worth(view, ME) / threat < params.defend_ratio


@inlined
def _wants_stockpile(view: View, params: Any) -> bool:
    ours, theirs = army_worth(view, ME) + gold(view, ME), army_worth(view, ENEMY)
    return theirs > 0 and ours / theirs <= params.stockpile_ratio


@inlined
def _wants_collector(view: View, params: Any) -> bool:
    ours, theirs = count(view, ME, Unit.COLLECTOR), count(view, ENEMY, Unit.COLLECTOR)
    if ours == 0:
        return True
    if gold(view, ENEMY) <= params.catch_up_gold and ours < min(theirs, params.catch_up_collectors):
        return True
    return coin_count(view) / ours >= params.coins_per_collector


@inlined
def _most_needed(view: View, params: Any) -> Unit:
    """Return the first kind of fighter that is short of its share of the army."""
    size = max(army_size(view, ME), 1)
    soldiers, casters = count(view, ME, Unit.SOLDIER), count(view, ME, Unit.CASTER)
    if soldiers < params.min_soldiers or soldiers / size <= params.soldier_share:
        return Unit.SOLDIER
    if casters < params.min_casters or casters / size <= params.caster_share:
        return Unit.CASTER
    if count(view, ME, Unit.GRIFFIN) / size < params.griffin_share:
        return Unit.GRIFFIN
    if count(view, ME, Unit.KNIGHT) / size < params.knight_share:
        return Unit.KNIGHT
    return Unit.SOLDIER


@inlined
def _next_in_list(view: View) -> Unit:
    bought = -int(recall(view, Slot.HAS_POKED))
    for unit in (Unit.SOLDIER, Unit.KNIGHT, Unit.CASTER, Unit.GRIFFIN):
        bought += built(view, ME, unit)
    return BUILD_LIST[bought % len(BUILD_LIST)]
