"""The fifth phase: a retreating group stands where just one pursuer can reach it."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.geometry import closest_approach
from tuner.games.halite2.state import MAX_SPEED
from tuner.games.halite2.strategies.psyho.mind import THEM, US, apart, within
from tuner.games.halite2.strategies.psyho.steering import Goal, charge, set_plan, steer

BEFORE, BEST = 0, 1


@kernel
def plan_baits(state: Any, mind: Any) -> None:
    params, free = mind["params"], mind["sides"][US]["free"]
    for place in range(free["count"]):
        first = mind["units"][free["members"][place]]
        if not first["retreats"] or first["grouped"]:
            continue
        band = _gather_band(mind, first)
        if not _may_bait(mind, band):
            continue
        x = y = 0.0
        for number in band:
            x += mind["units"][number]["x"] / len(band)
            y += mind["units"][number]["y"] / len(band)
        pursuers = within(mind["sides"][THEM]["free"], x, y, params["bait_radius"], mind["enemies"])
        if len(pursuers) <= params["bait_crowd"]:
            _try_baits(state, mind, band, pursuers)


@inlined
def _gather_band(mind: Any, first: Any) -> Any:
    """Our free ships that short links join to this one."""
    members, free = mind["band"]["members"], mind["sides"][US]["free"]
    members[0], first["grouped"] = first["number"], True
    count, done = 1, 0
    while done < count:
        unit = mind["units"][members[done]]
        done += 1
        for number in within(
            free, unit["x"], unit["y"], mind["params"]["bait_link"], mind["found"]
        ):
            if not mind["units"][number]["grouped"]:
                members[count], mind["units"][number]["grouped"] = number, True
                count += 1
    return members[:count]


@inlined
def _may_bait(mind: Any, band: Any) -> bool:
    for number in band:
        if not mind["units"][number]["retreats"]:
            return False
        for other in band:
            if apart(mind["units"][number], mind["units"][other]) > mind["params"]["bait_spread"]:
                return False
    return len(band) >= mind["params"]["bait_quorum"]


@inlined
def _try_baits(state: Any, mind: Any, band: Any, pursuers: Any) -> None:
    cluster, best = mind["params"]["clustering"] != 0, 0.0
    _save(mind, band, BEFORE)
    _save(mind, band, BEST)
    for bait in pursuers:
        enemy = mind["units"][bait]
        for number in band:
            unit = mind["units"][number]
            goal = Goal(unit["x"], unit["y"], float(MAX_SPEED), 0.0, True, cluster, enemy["number"])
            steer(state, mind, unit, goal)
        score = 0.0
        for number in band:
            score += _score(mind, mind["units"][number], bait)
        if score > best and score >= mind["params"]["bait_quorum"]:
            best = score
            _save(mind, band, BEST)
        _restore(mind, band, BEFORE)
    _restore(mind, band, BEST)


@kernel
def _score(mind: Any, unit: Any, bait: int) -> float:
    """One if the bait reaches this ship, less a penalty for each other enemy that does."""
    params, free = mind["params"], mind["sides"][THEM]["free"]
    score = 0.0
    for number in within(free, unit["x"], unit["y"], params["threat_radius"], mind["found"]):
        enemy = mind["units"][number]
        vx, vy = charge(enemy, unit, float(MAX_SPEED))
        x, y = enemy["x"] - unit["x"], enemy["y"] - unit["y"]
        gap = closest_approach(x, y, vx - unit["vx"], vy - unit["vy"])
        if number == bait:
            score += gap < params["bait_gap"]
        elif gap < params["threat_gap"]:
            score -= params["bait_risk"]
    return score


@inlined
def _save(mind: Any, band: Any, slot: int) -> None:
    for number in band:
        unit = mind["units"][number]
        mind["plans"][slot, number, 0], mind["plans"][slot, number, 1] = (
            unit["speed"],
            unit["angle"],
        )


@inlined
def _restore(mind: Any, band: Any, slot: int) -> None:
    for number in band:
        plans = mind["plans"]
        set_plan(mind["units"][number], plans[slot, number, 0], plans[slot, number, 1])
