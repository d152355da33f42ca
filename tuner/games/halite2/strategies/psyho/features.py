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
from tuner.games.halite2.strategies.psyho.params import LARGEST
from tuner.games.halite2.strategies.psyho.workspace import (
    THEM,
    US,
    Task,
    add_member,
    distance_between,
    edge_distance,
    min_lane,
    ships_near,
    squared_distances,
)

NO_ENEMY = 100  # The safety of a ship with no enemy around.


@kernel
def group_ships(state: Any, workspace: Any) -> None:
    """Sort the ships into ours and theirs, free and busy, all without a plan."""
    for side in (US, THEM):
        groups = workspace["sides"][side]
        groups["all"]["count"] = groups["free"]["count"] = groups["busy"]["count"] = 0
    for number in range(state["ship_count"]):
        ship, unit = state["ships"][number], workspace["units"][number]
        unit["x"], unit["y"], unit["number"] = ship["x"], ship["y"], number
        unit["owner"], unit["health"] = ship["owner"], ship["health"]
        unit["status"] = ship["status"]
        leaving = ship["status"] == Status.UNDOCKING and ship["countdown"] <= 1
        unit["busy"] = ship["status"] != Status.UNDOCKED and not leaving
        unit["vx"] = unit["vy"] = unit["incoming"] = 0.0
        unit["task"], unit["speed"], unit["angle"] = Task.NONE, 0, 0
        unit["predicted"] = unit["has_safety"] = unit["docks"] = unit["grouped"] = False
        unit["may_retreat"] = unit["retreats"] = False
        ours = ship["owner"] == workspace["player"]
        groups = workspace["sides"][US if ours else THEM]
        add_member(groups["all"], number, ship["x"], ship["y"])
        add_member(groups["busy"] if unit["busy"] else groups["free"], number, ship["x"], ship["y"])
        if ours and ship["status"] != Status.UNDOCKED:
            workspace["has_docked"] = True


@kernel
def distance_to_nearest(workspace: Any, group: Any, point: Any) -> float:
    """Return the distance from a point to the group's nearest member; very large if it has none."""
    lows = spread(float(LARGEST) ** 2)
    for start in range(0, group["count"], LANES):
        lows = least(squared_distances(group, start, point["x"], point["y"]), lows)
    return math.sqrt(min_lane(lows, workspace["scratch"]))


@kernel
def forecast_spawns(state: Any, workspace: Any) -> None:
    """List when and where each planet will spawn, if its docked and docking ships stay."""
    params = workspace["params"]
    workspace["spawn_count"] = workspace["imminent_count"] = 0
    for index in range(state["planet_count"]):
        workspace["planets"][index]["next_spawn"] = math.inf
        workspace["planets"][index]["joining"][:] = 0
    if not params["spawn_forecast"]:
        return
    for number in range(state["ship_count"]):
        ship = state["ships"][number]
        if ship["status"] == Status.DOCKED or ship["status"] == Status.DOCKING:
            joining = workspace["planets"][ship["planet"]]["joining"]
            joining[min(max(0, ship["countdown"] - 1), len(joining) - 1)] += 1
    for index in range(state["planet_count"]):
        if state["planets"][index]["owner"] != NOBODY:
            _forecast_planet(state, workspace, state["planets"][index], workspace["planets"][index])


@inlined
def _forecast_planet(state: Any, workspace: Any, planet: Any, info: Any) -> None:
    params = workspace["params"]
    has_room, x, y = spawn_point(state, planet)
    production, workers = planet["production"], 0
    for turns in range(int(max(params["forecast_turns"], params["safety_turns"], 1))):
        if turns < len(info["joining"]):
            workers += info["joining"][turns]
        production += PRODUCTIVITY * workers
        if production < SHIP_PRICE or not has_room:
            continue
        production -= SHIP_PRICE
        if turns < params["forecast_turns"]:
            info["next_spawn"] = min(info["next_spawn"], turns)
        place = workspace["spawn_count"]
        workspace["spawn_count"] += 1
        if turns == 0:
            workspace["spawns"][place] = workspace["spawns"][workspace["imminent_count"]]
            place = workspace["imminent_count"]
            workspace["imminent_count"] += 1
        spawn = workspace["spawns"][place]
        spawn["x"], spawn["y"], spawn["turns"] = x, y, turns
        spawn["ours"] = planet["owner"] == workspace["player"]
    danger = distance_to_nearest(workspace, workspace["sides"][THEM]["free"], planet)
    if danger < params["forecast_danger_radius"]:
        info["next_spawn"] = math.inf


@kernel
def rate_planets(state: Any, workspace: Any) -> None:
    """Work out whether we may colonise each planet, and what it is worth."""
    params = workspace["params"]
    owned, owned_x, owned_y = 0, 0.0, 0.0
    for index in range(state["planet_count"]):
        planet = state["planets"][index]
        if planet["owner"] != NOBODY:
            owned, owned_x, owned_y = owned + 1, owned_x + planet["x"], owned_y + planet["y"]
    for index in range(state["planet_count"]):
        planet, info = state["planets"][index], workspace["planets"][index]
        not_theirs = planet["owner"] == NOBODY or planet["owner"] == workspace["player"]
        info["open"] = workspace["may_colonise"] and planet["health"] > 0 and not_theirs
        info["claimed"] = planet["attached"]
        info["worth"] = params["spot_worth"] * planet["spots"]
        if workspace["duel"] or not params["outer_planets"]:
            continue
        outwards = _from_centre(state, planet)
        info["worth"] += params["planet_outer_weight"] * outwards
        if outwards < params["central_radius"]:
            info["worth"] -= params["central_penalty"]
        if owned:
            astray = length(planet["x"] - owned_x / owned, planet["y"] - owned_y / owned)
            info["worth"] -= params["planet_spread_weight"] * astray


@inlined
def _from_centre(state: Any, body: Any) -> float:
    return length(body["x"] - state["width"] / 2, body["y"] - state["height"] / 2)


@kernel
def predict_first_volley(state: Any, workspace: Any) -> None:
    """Sum what each enemy will take from the ships that already have it in range."""
    units, sides = workspace["units"], workspace["sides"]
    for number in range(state["ship_count"]):
        shooter = units[number]
        ours = shooter["owner"] == workspace["player"]
        if shooter["busy"] or (workspace["duel"] and not ours):
            continue
        targets = 0 if ours else len(ships_near(workspace, sides[US]["all"], shooter, WEAPON_RANGE))
        in_range = ships_near(workspace, sides[THEM]["all"], shooter, WEAPON_RANGE)
        for other in in_range:
            targets += units[other]["owner"] != shooter["owner"]
        for other in in_range:
            if units[other]["owner"] != shooter["owner"]:
                units[other]["incoming"] += WEAPON_DAMAGE / targets


@kernel
def rate_enemies(state: Any, workspace: Any) -> None:
    """Work out each enemy's cost as a target, distance aside, and how many ships may attack it."""
    params, enemies = workspace["params"], workspace["sides"][THEM]["all"]
    for place in range(enemies["count"]):
        if place % LANES == 0:
            store(workspace["enemy_cost"], place, spread(math.inf))
        enemy = workspace["units"][enemies["members"][place]]
        value = params["attack_value"] + params["enemy_outer_weight"] * _from_centre(state, enemy)
        value -= _company_cost(workspace, enemy)
        if enemy["busy"]:
            value += params["busy_bonus"]
        if enemy["status"] == Status.UNDOCKED:
            to_base = distance_to_nearest(workspace, workspace["sides"][US]["busy"], enemy)
            value += params["raider_bonus"] if to_base < params["raider_radius"] else 0.0
        enemy["cap"] = enemy["places"] = _attacker_cap(workspace, enemy)
        if not params["target_caps"]:
            enemy["places"] = LARGEST
        doomed = params["skip_doomed"] and enemy["incoming"] >= enemy["health"]
        if enemy["places"] > 0 and not doomed:
            workspace["enemy_cost"][place] = -value
        inland = edge_distance(state, enemy["x"], enemy["y"]) > params["engage_edge"]
        engage = params["engage_radius"] if enemy["busy"] or inland else 0.0
        workspace["enemy_reach"][place] = max(params["near_radius"], engage)


@inlined
def _company_cost(workspace: Any, enemy: Any) -> float:
    """Return what the ships around an enemy take off its worth. Also finds whether it is lone."""
    params = workspace["params"]
    third_reach = 0.0 if workspace["duel"] else params["third_party_radius"]
    reach = max(params["lone_radius"], params["escort_radius"], third_reach)
    cost, escorts, company = 0.0, 0, 0
    for number in ships_near(workspace, workspace["sides"][THEM]["all"], enemy, reach):
        other = workspace["units"][number]
        distance = distance_between(enemy, other)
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
def _attacker_cap(workspace: Any, enemy: Any) -> int:
    """Return how many of our ships may attack this enemy."""
    params = workspace["params"]
    if enemy["lone"]:
        return int(params["lone_cap"])
    if workspace["turn"] < params["late_turn"]:
        return int(params["early_cap"])
    return int(params["late_cap_2p"] if workspace["duel"] else params["late_cap_4p"])


@kernel
def safety(workspace: Any, unit: Any) -> int:
    """Return how safe it is for a ship to dock: our least lead in numbers, as nearby ships arrive.

    Forecast spawns count as ships.
    """
    params = workspace["params"]
    arrivals, signs, count = workspace["scratch"], workspace["weights"], 0
    radius, handicap = params["safety_radius"], params["safety_handicap"]
    for side in (US, THEM):
        for number in ships_near(workspace, workspace["sides"][side]["free"], unit, radius):
            if number != unit["number"]:
                distance = distance_between(unit, workspace["units"][number])
                arrivals[count] = distance + handicap * (side == US)
                signs[count] = 1 if side == US else -1
                count += 1
    for index in range(workspace["spawn_count"]):
        spawn = workspace["spawns"][index]
        distance = distance_between(unit, spawn) + MAX_SPEED * (spawn["turns"] + 1)
        if spawn["turns"] < params["safety_turns"] and distance < radius:
            friendly = spawn["ours"] or params["all_spawns_friendly"] != 0
            arrivals[count], signs[count] = distance + handicap * friendly, 1 if friendly else -1
            count += 1
    if count == 0:
        docked = distance_to_nearest(workspace, workspace["sides"][THEM]["busy"], unit)
        return 0 if docked < params["safety_docked_radius"] else NO_ENEMY
    least_lead = NO_ENEMY
    for enemy in range(count):
        if signs[enemy] < 0:
            lead = 0
            for other in range(count):
                lead += int(signs[other]) * (arrivals[other] <= arrivals[enemy])
            least_lead = min(least_lead, lead)
    return least_lead
