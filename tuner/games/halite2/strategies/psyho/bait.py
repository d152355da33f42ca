"""The fifth phase: a retreating group stands where just one pursuer can reach it."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.geometry import closest_approach
from tuner.games.halite2.state import MAX_SPEED
from tuner.games.halite2.strategies.psyho.steering import (
    charge_velocity,
    dodging_goal,
    set_plan,
    steer,
)
from tuner.games.halite2.strategies.psyho.workspace import (
    THEM,
    US,
    distance_between,
    members_within,
    offset,
    ships_near,
)

BEFORE, BEST = 0, 1


@kernel
def plan_baits(state: Any, workspace: Any) -> None:
    """Split the retreating ships into squads, and try to set a bait with each."""
    params, free = workspace["params"], workspace["sides"][US]["free"]
    for place in range(free["count"]):
        first = workspace["units"][free["members"][place]]
        if not first["retreats"] or first["grouped"]:
            continue
        squad = _gather_squad(workspace, first)
        if not _may_bait(workspace, squad):
            continue
        x = y = 0.0
        for number in squad:
            x += workspace["units"][number]["x"] / len(squad)
            y += workspace["units"][number]["y"] / len(squad)
        enemies = workspace["sides"][THEM]["free"]
        pursuers = members_within(enemies, x, y, params["bait_radius"], workspace["pursuers"])
        if len(pursuers) <= params["bait_crowd"]:
            _try_baits(state, workspace, squad, pursuers)


@inlined
def _gather_squad(workspace: Any, first: Any) -> Any:
    """List our free ships that a chain of short gaps joins to this one."""
    members, free = workspace["squad"], workspace["sides"][US]["free"]
    members[0], first["grouped"] = first["number"], True
    count, done = 1, 0
    while done < count:
        unit = workspace["units"][members[done]]
        done += 1
        for number in ships_near(workspace, free, unit, workspace["params"]["bait_link"]):
            if not workspace["units"][number]["grouped"]:
                members[count], workspace["units"][number]["grouped"] = number, True
                count += 1
    return members[:count]


@inlined
def _may_bait(workspace: Any, squad: Any) -> bool:
    """Return whether the squad is large and tight enough, and all its ships are retreating."""
    params, units = workspace["params"], workspace["units"]
    for number in squad:
        if not units[number]["retreats"]:
            return False
        for other in squad:
            if distance_between(units[number], units[other]) > params["bait_spread"]:
                return False
    return len(squad) >= params["bait_quorum"]


@inlined
def _try_baits(state: Any, workspace: Any, squad: Any, pursuers: Any) -> None:
    """Plan the squad's moves with each pursuer as the one to lure, and keep the best plan."""
    cluster, best = workspace["params"]["clustering"] != 0, 0.0
    _save_plans(workspace, squad, BEFORE)
    _save_plans(workspace, squad, BEST)
    for bait in pursuers:
        enemy = workspace["units"][bait]
        for number in squad:
            unit = workspace["units"][number]
            goal = dodging_goal(unit["x"], unit["y"], cluster, enemy["number"])
            steer(state, workspace, unit, goal)
        score = 0.0
        for number in squad:
            score += _score(workspace, workspace["units"][number], bait)
        if score > best and score >= workspace["params"]["bait_quorum"]:
            best = score
            _save_plans(workspace, squad, BEST)
        _restore_plans(workspace, squad, BEFORE)
    _restore_plans(workspace, squad, BEST)


@kernel
def _score(workspace: Any, unit: Any, bait: int) -> float:
    """Score a plan: 1 if the lured enemy reaches the ship, less a penalty for any other."""
    params, free = workspace["params"], workspace["sides"][THEM]["free"]
    score = 0.0
    for number in ships_near(workspace, free, unit, params["threat_radius"]):
        enemy = workspace["units"][number]
        vx, vy = charge_velocity(enemy, unit, float(MAX_SPEED))
        x, y = offset(unit, enemy)
        gap = closest_approach(x, y, vx - unit["vx"], vy - unit["vy"])
        if number == bait:
            score += gap < params["bait_gap"]
        elif gap < params["threat_gap"]:
            score -= params["bait_risk"]
    return score


@inlined
def _save_plans(workspace: Any, squad: Any, slot: int) -> None:
    for number in squad:
        unit = workspace["units"][number]
        workspace["plans"][slot, number, 0] = unit["speed"]
        workspace["plans"][slot, number, 1] = unit["angle"]


@inlined
def _restore_plans(workspace: Any, squad: Any, slot: int) -> None:
    for number in squad:
        plans = workspace["plans"]
        set_plan(workspace["units"][number], plans[slot, number, 0], plans[slot, number, 1])
