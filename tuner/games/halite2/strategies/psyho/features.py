"""The first phase: what is known about each ship and planet before any order is given."""

import math
from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.lanes import LANES, least, spread, store
from tuner.games.halite2.geometry import length
from tuner.games.halite2.production import spawn_point
from tuner.games.halite2.state import (
    MAX_SPEED,
    NOBODY,
    PRODUCTIVITY,
    SHIP_PRICE,
    WEAPON_DAMAGE,
    WEAPON_RANGE,
    Status,
)
from tuner.games.halite2.strategies.psyho.mind import (
    THEM,
    US,
    Task,
    apart,
    edge_distance,
    join,
    squared_distances,
    within,
)
from tuner.games.halite2.strategies.psyho.params import LARGEST

NO_ENEMY = 100  # The safety of a ship with no enemy around.


@kernel
def muster(state: Any, mind: Any) -> None:
    """Sort the ships into ours and theirs, free and busy, all without a plan."""
    for side in (US, THEM):
        groups = mind["sides"][side]
        groups["all"]["count"] = groups["free"]["count"] = groups["busy"]["count"] = 0
    for number in range(state["ship_count"]):
        ship, unit = state["ships"][number], mind["units"][number]
        unit["x"], unit["y"], unit["number"] = ship["x"], ship["y"], number
        unit["owner"], unit["health"], unit["status"] = (
            ship["owner"],
            ship["health"],
            ship["status"],
        )
        leaving = ship["status"] == Status.UNDOCKING and ship["countdown"] <= 1
        unit["busy"] = ship["status"] != Status.UNDOCKED and not leaving
        unit["vx"] = unit["vy"] = unit["incoming"] = 0.0
        unit["task"], unit["speed"], unit["angle"] = Task.NONE, 0, 0
        unit["predicted"] = unit["has_safety"] = unit["docks"] = unit["grouped"] = False
        unit["may_retreat"] = unit["retreats"] = False
        ours = ship["owner"] == mind["player"]
        groups = mind["sides"][US if ours else THEM]
        join(groups["all"], number, ship["x"], ship["y"])
        join(groups["busy"] if unit["busy"] else groups["free"], number, ship["x"], ship["y"])
        if ours and ship["status"] != Status.UNDOCKED:
            mind["has_docked"] = True


@kernel
def nearest(mind: Any, group: Any, x: float, y: float) -> float:
    """The distance to the group's nearest member; very large if it has none."""
    lows = spread(float(LARGEST) ** 2)
    for start in range(0, group["count"], LANES):
        lows = least(squared_distances(group, start, x, y), lows)
    store(mind["scratch"], 0, lows)
    low = mind["scratch"][0]
    for lane in range(1, LANES):
        low = min(low, mind["scratch"][lane])
    return math.sqrt(low)


@kernel
def forecast_spawns(state: Any, mind: Any) -> None:
    """When and where each planet will spawn, if the ships that are docked or docking stay."""
    params = mind["params"]
    mind["spawn_count"] = mind["imminent_count"] = 0
    for index in range(state["planet_count"]):
        mind["worlds"][index]["next_spawn"] = math.inf
        mind["worlds"][index]["joining"][:] = 0
    if not params["spawn_forecast"]:
        return
    for number in range(state["ship_count"]):
        ship = state["ships"][number]
        if ship["status"] == Status.DOCKED or ship["status"] == Status.DOCKING:
            joining = mind["worlds"][ship["planet"]]["joining"]
            joining[min(max(0, ship["countdown"] - 1), len(joining) - 1)] += 1
    for index in range(state["planet_count"]):
        if state["planets"][index]["owner"] != NOBODY:
            _forecast_planet(state, mind, state["planets"][index], mind["worlds"][index])


@inlined
def _forecast_planet(state: Any, mind: Any, planet: Any, world: Any) -> None:
    params = mind["params"]
    has_room, x, y = spawn_point(state, planet)
    production, workers = planet["production"], 0
    for turns in range(int(max(params["forecast_turns"], params["safety_turns"], 1))):
        if turns < len(world["joining"]):
            workers += world["joining"][turns]
        production += PRODUCTIVITY * workers
        if production < SHIP_PRICE or not has_room:
            continue
        production -= SHIP_PRICE
        if turns < params["forecast_turns"]:
            world["next_spawn"] = min(world["next_spawn"], turns)
        place = mind["spawn_count"]
        mind["spawn_count"] += 1
        if turns == 0:
            mind["spawns"][place] = mind["spawns"][mind["imminent_count"]]
            place = mind["imminent_count"]
            mind["imminent_count"] += 1
        spawn = mind["spawns"][place]
        spawn["x"], spawn["y"], spawn["turns"] = x, y, turns
        spawn["ours"] = planet["owner"] == mind["player"]
    danger = nearest(mind, mind["sides"][THEM]["free"], planet["x"], planet["y"])
    if danger < params["forecast_danger_radius"]:
        world["next_spawn"] = math.inf


@kernel
def rate_planets(state: Any, mind: Any) -> None:
    params = mind["params"]
    owned, owned_x, owned_y = 0, 0.0, 0.0
    for index in range(state["planet_count"]):
        planet = state["planets"][index]
        if planet["owner"] != NOBODY:
            owned, owned_x, owned_y = owned + 1, owned_x + planet["x"], owned_y + planet["y"]
    for index in range(state["planet_count"]):
        planet, world = state["planets"][index], mind["worlds"][index]
        not_theirs = planet["owner"] == NOBODY or planet["owner"] == mind["player"]
        world["open"] = mind["may_colonise"] and planet["health"] > 0 and not_theirs
        world["claimed"] = planet["attached"]
        world["worth"] = params["spot_worth"] * planet["spots"]
        if mind["duel"] or not params["outer_planets"]:
            continue
        outwards = _from_centre(state, planet)
        world["worth"] += params["planet_outer_weight"] * outwards
        if outwards < params["central_radius"]:
            world["worth"] -= params["central_penalty"]
        if owned:
            astray = length(planet["x"] - owned_x / owned, planet["y"] - owned_y / owned)
            world["worth"] -= params["planet_spread_weight"] * astray


@inlined
def _from_centre(state: Any, body: Any) -> float:
    return length(body["x"] - state["width"] / 2, body["y"] - state["height"] / 2)


@kernel
def foresee_first_volley(state: Any, mind: Any) -> None:
    """Sum what each enemy will take from the ships that already have it in range."""
    units, sides = mind["units"], mind["sides"]
    for number in range(state["ship_count"]):
        shooter = units[number]
        ours = shooter["owner"] == mind["player"]
        if shooter["busy"] or (mind["duel"] and not ours):
            continue
        x, y = shooter["x"], shooter["y"]
        targets = 0 if ours else len(within(sides[US]["all"], x, y, WEAPON_RANGE, mind["found"]))
        in_range = within(sides[THEM]["all"], x, y, WEAPON_RANGE, mind["found"])
        for other in in_range:
            targets += units[other]["owner"] != shooter["owner"]
        for other in in_range:
            if units[other]["owner"] != shooter["owner"]:
                units[other]["incoming"] += WEAPON_DAMAGE / targets


@kernel
def rate_enemies(state: Any, mind: Any) -> None:
    """Each enemy's cost as a target, distance aside, and how many ships may go after it."""
    params, enemies = mind["params"], mind["sides"][THEM]["all"]
    for place in range(enemies["count"]):
        if place % LANES == 0:
            store(mind["enemy_cost"], place, spread(math.inf))
        enemy = mind["units"][enemies["members"][place]]
        value = params["attack_value"] + params["enemy_outer_weight"] * _from_centre(state, enemy)
        value -= _company_cost(mind, enemy)
        if enemy["busy"]:
            value += params["busy_bonus"]
        if enemy["status"] == Status.UNDOCKED:
            to_base = nearest(mind, mind["sides"][US]["busy"], enemy["x"], enemy["y"])
            value += params["raider_bonus"] if to_base < params["raider_radius"] else 0.0
        enemy["cap"] = enemy["places"] = _cap(mind, enemy)
        if not params["target_caps"]:
            enemy["places"] = LARGEST
        doomed = params["skip_doomed"] and enemy["incoming"] >= enemy["health"]
        if enemy["places"] > 0 and not doomed:
            mind["enemy_cost"][place] = -value
        inland = edge_distance(state, enemy["x"], enemy["y"]) > params["engage_edge"]
        engage = params["engage_radius"] if enemy["busy"] or inland else 0.0
        mind["enemy_reach"][place] = max(params["near_radius"], engage)


@inlined
def _company_cost(mind: Any, enemy: Any) -> float:
    """What the ships around an enemy take off its worth. Also finds whether it is lone."""
    params = mind["params"]
    third_reach = 0.0 if mind["duel"] else params["third_party_radius"]
    reach = max(params["lone_radius"], params["escort_radius"], third_reach)
    cost, escorts, company = 0.0, 0, 0
    for number in within(mind["sides"][THEM]["all"], enemy["x"], enemy["y"], reach, mind["found"]):
        other = mind["units"][number]
        distance = apart(enemy, other)
        if other["owner"] != enemy["owner"]:
            if distance < third_reach:
                nearness = (third_reach - distance) / third_reach
                cost += params["third_party_penalty"] + params["third_party_slope"] * nearness
        elif number != enemy["number"]:
            company += distance < params["lone_radius"]
            escorts += (distance < params["escort_radius"]) & (not other["busy"])
    enemy["lone"] = company == 0 and not enemy["busy"]
    return cost + params["escort_penalty"] * min(escorts, params["escort_limit"])


@inlined
def _cap(mind: Any, enemy: Any) -> int:
    params = mind["params"]
    if enemy["lone"]:
        return int(params["lone_cap"])
    if mind["turn"] < params["late_turn"]:
        return int(params["early_cap"])
    return int(params["late_cap_2p"] if mind["duel"] else params["late_cap_4p"])


@kernel
def safety(mind: Any, unit: Any) -> int:
    """Our least lead in numbers, as the ships and spawns around one of ours arrive in turn."""
    params = mind["params"]
    arrivals, signs, count = mind["scratch"], mind["weights"], 0
    radius, handicap = params["safety_radius"], params["safety_handicap"]
    for side in (US, THEM):
        for number in within(
            mind["sides"][side]["free"], unit["x"], unit["y"], radius, mind["found"]
        ):
            if number != unit["number"]:
                arrivals[count] = apart(unit, mind["units"][number]) + handicap * (side == US)
                signs[count] = 1 if side == US else -1
                count += 1
    for index in range(mind["spawn_count"]):
        spawn = mind["spawns"][index]
        distance = apart(unit, spawn) + MAX_SPEED * (spawn["turns"] + 1)
        if spawn["turns"] < params["safety_turns"] and distance < radius:
            friendly = spawn["ours"] or params["all_spawns_friendly"] != 0
            arrivals[count], signs[count] = distance + handicap * friendly, 1 if friendly else -1
            count += 1
    if count == 0:
        docked = nearest(mind, mind["sides"][THEM]["busy"], unit["x"], unit["y"])
        return 0 if docked < params["safety_docked_radius"] else NO_ENEMY
    least_lead = NO_ENEMY
    for enemy in range(count):
        if signs[enemy] < 0:
            lead = 0
            for other in range(count):
                lead += int(signs[other]) * (arrivals[other] <= arrivals[enemy])
            least_lead = min(least_lead, lead)
    return least_lead
