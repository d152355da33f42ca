"""Greed and its champion in straightforward Numba: float64, `**` and plain loops.

This is the yardstick of greed.py. It plays the whole game under the default rules, with
the champion's defaults apart from its three falloffs. Do not optimise it.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from tuner.games.greed.constants import Rules
from tuner.games.greed.strategies.gravity.params import GravityParams

R, P = Rules(), GravityParams()
COLLECTOR, SOLDIER, KNIGHT, CASTER, GRIFFIN, NOTHING = 0, 1, 2, 3, 4, -1
COST = np.array([R.collector_cost, R.soldier_cost, R.knight_cost, R.caster_cost, R.griffin_cost])
DAMAGE = np.array([0, R.soldier_damage, R.knight_damage, R.caster_damage, R.griffin_damage])
HEALTH = np.array([0, R.soldier_health, R.knight_health, R.caster_health, R.griffin_health])
RANGE = np.array([0, R.melee_range, R.melee_range, R.caster_range, R.griffin_range])
COIN_VALUES = np.array([R.copper_value, R.silver_value, R.gold_value, R.gem_value])
COIN_ODDS = np.cumsum([R.copper_chance, R.silver_chance, R.gold_chance])
ROAD = math.hypot(R.width - 2 * R.base_x, R.height - 2 * R.base_y)
TURNS = round(R.game_seconds / R.turn_seconds)

COIN = np.dtype([("x", "f8"), ("y", "f8"), ("value", "i8"), ("enemy_distance", "f8")])
WALKER = np.dtype([(name, "f8") for name in ("x", "y", "goal_x", "goal_y")])
FIGHTER = np.dtype(
    [("kind", "i8"), ("attackers", "i8")]
    + [(name, "f8") for name in ("advance", "health", "wounds")]
    + [(name, "f8") for name in ("free_at", "can_heal_at", "healed_until")]
)
SIDE = np.dtype(
    [(name, "i8") for name in ("gold", "spent", "collected", "collectors", "fighters", "samples")]
    + [("is_attacking", "i8"), ("has_poked", "i8"), ("base_health", "f8")]
    + [("times", "f8", P.history_length), ("worths", "f8", P.history_length)]
    + [("walkers", WALKER, TURNS), ("army", FIGHTER, TURNS)]
)


@njit
def attraction(across: float, up: float, mass: float, falloff: float) -> tuple[float, float]:
    distance = math.sqrt(across * across + up * up)
    if distance == 0:
        return 0.0, 0.0
    strength = mass * (distance / P.reference_distance) ** -falloff
    return strength * across / distance, strength * up / distance


@njit
def distance_to_nearest(side: Any, coin: Any) -> float:
    nearest = 10_000.0
    for index in range(side.collectors):
        walker = side.walkers[index]
        nearest = min(nearest, math.sqrt((walker.x - coin.x) ** 2 + (walker.y - coin.y) ** 2))
    return nearest


@njit
def steer(me: Any, enemy: Any, coins: Any, falloffs: Any) -> None:
    for coin in coins:
        coin.enemy_distance = distance_to_nearest(enemy, coin)
    for index in range(me.collectors):
        walker = me.walkers[index]
        x = y = 0.0
        for coin in coins:
            across, up = coin.x - walker.x, coin.y - walker.y
            contest = 1 + math.sqrt(across * across + up * up) / max(coin.enemy_distance, 1e-12)
            mass = coin.value * (P.conceded_pull if contest > P.enemy_cutoff else contest)
            pull = attraction(across, up, mass, falloffs[0])
            x, y = x + pull[0], y + pull[1]
        for other in range(me.collectors):
            if other != index:
                across, up = me.walkers[other].x - walker.x, me.walkers[other].y - walker.y
                if across == 0 and up == 0:
                    across = up = 1e-3 * (index - other)
                pull = attraction(across, up, -P.friend_repulsion, falloffs[1])
                x, y = x + pull[0], y + pull[1]
        for wall in (-P.wall_margin, R.width + P.wall_margin):
            x += attraction(wall - walker.x, 0.0, -P.wall_repulsion, falloffs[2])[0]
        for wall in (-P.wall_margin, R.height + P.wall_margin):
            y += attraction(0.0, wall - walker.y, -P.wall_repulsion, falloffs[2])[1]
        length = math.sqrt(x * x + y * y)
        stretch = P.cast_ahead / length if length else 0.0
        walker.goal_x = min(max(walker.x + x * stretch, 0.0), R.width)
        walker.goal_y = min(max(walker.y + y * stretch, 0.0), R.height)


@njit
def upper_bound(times: Any, worths: Any, time: float) -> float:
    mean_time, mean_worth = times.mean(), worths.mean()
    covariation = spread = residual = 0.0
    for index in range(len(times)):
        covariation += (times[index] - mean_time) * (worths[index] - mean_worth)
        spread += (times[index] - mean_time) ** 2
    slope = covariation / spread
    for index in range(len(times)):
        residual += (worths[index] - mean_worth - slope * (times[index] - mean_time)) ** 2
    bound = P.bound_deviations * math.sqrt(residual / (len(times) - 2))
    start = mean_worth + slope * (times[0] - mean_time) - bound
    end = mean_worth + slope * (times[-1] - mean_time) + bound
    return start + (end - start) * (time - times[0]) / (times[-1] - times[0])


@njit
def army_worth(side: Any, within: float) -> int:
    worth = 0
    for index in range(side.fighters):
        if ROAD - side.army[index].advance < within:
            worth += COST[side.army[index].kind]
    return worth


@njit
def front_of(side: Any) -> float:
    front = 0.0
    for index in range(side.fighters):
        front = max(front, side.army[index].advance)
    return front


@njit
def number_of(side: Any, kind: int) -> int:
    number = 0
    for index in range(side.fighters):
        number += side.army[index].kind == kind
    return number


@njit
def most_needed(me: Any) -> int:
    soldiers, casters = number_of(me, SOLDIER), number_of(me, CASTER)
    if soldiers < P.min_soldiers or soldiers / me.fighters <= P.soldier_share:
        return SOLDIER
    if casters < P.min_casters or casters / me.fighters <= P.caster_share:
        return CASTER
    if number_of(me, GRIFFIN) / me.fighters < P.griffin_share:
        return GRIFFIN
    return KNIGHT if number_of(me, KNIGHT) / me.fighters < P.knight_share else SOLDIER


@njit
def choose_purchase(me: Any, enemy: Any, coin_count: int, turn: int) -> int:
    now, worth = turn * R.turn_seconds, enemy.spent + enemy.gold
    if turn % P.sample_interval == 0:
        for index in range(P.history_length - 1):
            me.times[index], me.worths[index] = me.times[index + 1], me.worths[index + 1]
        me.times[-1], me.worths[-1] = now, worth
        me.samples += 1
    ours, theirs = army_worth(me, math.inf), army_worth(enemy, math.inf)
    lead = -math.inf
    if me.samples >= P.history_length:
        bonus = upper_bound(me.times, me.worths, now + P.lookahead) - worth
        lead = ours + me.gold - (theirs + enemy.gold + bonus)
    needed = P.retreat_margin if me.is_attacking else P.attack_margin
    me.is_attacking = now >= P.last_attack or lead >= needed
    if me.is_attacking:
        return most_needed(me)
    is_alarmed = ROAD - front_of(enemy) <= P.defend_distance
    if is_alarmed and ours / army_worth(enemy, P.threat_distance) < P.defend_ratio:
        return most_needed(me)
    if theirs and (ours + me.gold) / theirs <= P.stockpile_ratio:
        return NOTHING
    is_behind = me.collectors < min(enemy.collectors, P.catch_up_collectors)
    if me.collectors == 0 or (is_behind and enemy.gold <= P.catch_up_gold):
        return COLLECTOR
    if coin_count / me.collectors >= P.coins_per_collector:
        return COLLECTOR
    if not me.has_poked and me.gold >= COST[SOLDIER]:
        me.has_poked = True
        return SOLDIER
    return NOTHING


@njit
def purchase(side: Any, seat: int, kind: int) -> None:
    if kind == NOTHING or side.gold < COST[kind]:
        return
    side.gold -= COST[kind]
    side.spent += COST[kind]
    if kind == COLLECTOR:
        walker = side.walkers[side.collectors]
        walker.x = walker.goal_x = R.width - R.base_x if seat else R.base_x
        walker.y = walker.goal_y = R.height - R.base_y if seat else R.base_y
        side.collectors += 1
    else:
        fighter = side.army[side.fighters]
        fighter.kind, fighter.health = kind, HEALTH[kind]
        fighter.advance = fighter.wounds = 0.0
        fighter.free_at = fighter.can_heal_at = fighter.healed_until = 0.0
        side.fighters += 1


@njit
def move(side: Any, enemy_front: float, now: float) -> None:
    step = R.collector_speed * R.turn_seconds
    for index in range(side.collectors):
        walker = side.walkers[index]
        across, up = walker.goal_x - walker.x, walker.goal_y - walker.y
        share = step / max(math.sqrt(across * across + up * up), step)
        walker.x, walker.y = walker.x + across * share, walker.y + up * share
    for index in range(side.fighters):
        fighter = side.army[index]
        gap = ROAD - fighter.advance - enemy_front
        if gap > RANGE[fighter.kind] and fighter.free_at <= now:
            fighter.advance += R.fighter_speed * R.turn_seconds
    # The order of the list decides who gets a place in the melee: the most advanced first.
    for index in range(1, side.fighters):
        while index and side.army[index].advance > side.army[index - 1].advance:
            side.army[side.fighters] = side.army[index]
            side.army[index] = side.army[index - 1]
            side.army[index - 1] = side.army[side.fighters]
            index -= 1


@njit
def heal(side: Any, caster: Any, now: float) -> bool:
    patient, most_missing = -1, 0.0
    for index in range(side.fighters):
        ally = side.army[index]
        missing = HEALTH[ally.kind] - ally.health
        if missing > most_missing and abs(ally.advance - caster.advance) <= R.heal_range:
            patient, most_missing = index, missing
    if patient >= 0:
        side.army[patient].healed_until = now + R.heal_seconds
        caster.can_heal_at, caster.free_at = now + R.heal_cooldown, now + R.cast_seconds
    return patient >= 0


@njit
def fight(side: Any, enemy: Any, now: float) -> None:
    for index in range(enemy.fighters):
        enemy.army[index].attackers = 0
    for index in range(side.fighters):
        fighter = side.army[index]
        is_free, is_melee = fighter.free_at <= now, fighter.kind in (SOLDIER, KNIGHT)
        can_heal = fighter.kind == CASTER and is_free and fighter.can_heal_at <= now
        if can_heal and heal(side, fighter, now):
            continue
        target = 0
        while (
            is_melee and target < enemy.fighters and enemy.army[target].attackers >= R.melee_crowd
        ):
            target += 1
        is_base = target == enemy.fighters
        gap = ROAD - fighter.advance - (0.0 if is_base else enemy.army[target].advance)
        if gap > RANGE[fighter.kind]:
            continue
        if is_melee and not is_base:
            enemy.army[target].attackers += 1
        if is_free:
            fighter.free_at = now + R.attack_seconds
            if is_base:
                enemy.base_health -= DAMAGE[fighter.kind] * R.attack_seconds
            else:
                enemy.army[target].wounds += DAMAGE[fighter.kind] * R.attack_seconds


@njit
def settle_wounds(side: Any, now: float) -> None:
    kept = 0
    for index in range(side.fighters):
        fighter = side.army[index]
        healing = R.heal_rate * R.turn_seconds if fighter.healed_until > now else 0.0
        fighter.health = min(fighter.health + healing - fighter.wounds, HEALTH[fighter.kind])
        fighter.wounds = 0.0
        if fighter.health > 0:
            side.army[kept] = fighter
            kept += 1
    side.fighters = kept


@njit
def pick_up_and_spawn(first: Any, second: Any, coins: Any, count: int, random: Any) -> int:
    for index in range(count - 1, -1, -1):
        coin = coins[index]
        to_first, to_second = distance_to_nearest(first, coin), distance_to_nearest(second, coin)
        if min(to_first, to_second) <= R.pickup_radius:
            first_wins = random.random() < 0.5 if to_first == to_second else to_first < to_second
            side = first if first_wins else second
            side.gold += coin.value
            side.collected += coin.value
            count -= 1
            coins[index] = coins[count]
    if count < R.coin_cap:
        coin = coins[count]
        coin.x, coin.y = random.random() * R.width, random.random() * R.height
        coin.value = COIN_VALUES[np.searchsorted(COIN_ODDS, random.random())]
        count += 1
    return count


@njit
def play(games: int, falloffs: Any, random: Any) -> Any:
    """For each game: the first seat's score, and the gold that each seat collected.

    `falloffs` has a row for each seat: of coins, of friends and of walls.
    """
    results, coins = np.zeros((games, 3)), np.zeros(R.coin_cap, COIN)
    sides: Any = np.zeros(2, SIDE)
    first, second = sides[0], sides[1]
    for game in range(games):
        for side in sides:
            side.gold, side.base_health = R.starting_gold, R.base_health
            side.spent = side.collected = side.collectors = side.fighters = 0
            side.samples = side.is_attacking = side.has_poked = 0
        count = 0
        for turn in range(TURNS):
            now = turn * R.turn_seconds
            steer(first, second, coins[:count], falloffs[0])
            steer(second, first, coins[:count], falloffs[1])
            first_buys = choose_purchase(first, second, count, turn)
            second_buys = choose_purchase(second, first, count, turn)
            purchase(first, 0, first_buys)
            purchase(second, 1, second_buys)
            first_front, second_front = front_of(first), front_of(second)
            move(first, second_front, now)
            move(second, first_front, now)
            fight(first, second, now)
            fight(second, first, now)
            settle_wounds(first, now)
            settle_wounds(second, now)
            count = pick_up_and_spawn(first, second, coins, count, random)
            if first.base_health <= 0 or second.base_health <= 0:
                break
        score = 0.5 + 0.5 * (second.base_health <= 0) - 0.5 * (first.base_health <= 0)
        results[game] = score, float(first.collected), float(second.collected)
    return results
