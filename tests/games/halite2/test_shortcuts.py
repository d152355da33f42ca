"""Psyho's caches and bounds against the slow, obvious way, on positions from its own games."""

import math

import numpy as np
import pytest

from tuner.games.compiled.kernels import kernel
from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.state import NOBODY
from tuner.games.halite2.strategies.psyho import orders, search
from tuner.games.halite2.strategies.psyho.moves import plan_moves
from tuner.games.halite2.strategies.psyho.steering import Goal, set_up_search, steer
from tuner.games.halite2.strategies.psyho.strategy import compute_features, psyho
from tuner.games.halite2.strategies.psyho.workspace import US, WORKSPACE, WORKSPACE_SIZE, Task

GAMES = [
    (2, 2, {}),
    (3, 4, {}),
    (
        6,
        4,
        {
            "shared_corners": False,
            "hide_share": 0.3,
            "company_bonus": 15,
            "company_turns": 300,
            "coarse_ring": False,
        },
    ),
]


def positions(seed, players, values, every):
    """The state, the first seat and its workspace, just after it has decided."""
    simulator = Simulator()
    simulator.new_game(seed, players, 130)
    simulator.seat_players([psyho.player(values)] * players)
    workspace = simulator.seats[0]["memory"][:WORKSPACE_SIZE].view(WORKSPACE)[0]
    simulator.play(1)
    while not simulator.state["over"] and simulator.is_playing(0):
        simulator.decide(0)
        yield simulator.state, simulator.seats[0], workspace
        simulator.play(every)


def queue(workspace, *fields):
    return workspace["units"][workspace["queue"][: workspace["queue_length"]]][
        ["number", *fields]
    ].tolist()


@kernel
def rate_everything_again_each_time(state, workspace):
    orders.begin_orders(state, workspace)
    free = workspace["sides"][US]["free"]
    while True:
        best, least = NOBODY, 0.0
        for number in free["members"][: free["count"]]:
            unit = workspace["units"][number]
            if unit["task"] == Task.NONE:
                orders.find_planet(state, workspace, unit)
                orders.find_attack_or_hide(state, workspace, unit)
                if min(unit["planet_cost"], unit["other_cost"]) < least:
                    best, least = number, min(unit["planet_cost"], unit["other_cost"])
        if best == NOBODY:
            return
        orders.give_order(state, workspace, workspace["units"][best])


@pytest.mark.parametrize("game", GAMES)
def test_cached_orders_are_those_of_the_naive_loop(game):
    total = 0
    for state, seat, workspace in positions(*game, every=1):
        cached = queue(workspace, "task", "target")
        compute_features(state, seat, workspace)
        rate_everything_again_each_time(state, workspace)
        assert queue(workspace, "task", "target") == cached
        total += len(cached)
    assert total > 200


@pytest.mark.parametrize("game", GAMES)
def test_skipped_searches_would_have_changed_no_plan(game):
    for state, seat, workspace in positions(*game, every=8):
        compute_features(state, seat, workspace)
        orders.assign_orders(state, workspace)
        plan_moves(state, seat, workspace)
        quick = queue(workspace, "speed", "angle")
        movers = [
            workspace["units"][number] for number, docks in queue(workspace, "docks") if not docks
        ]
        for unit in movers:
            unit["vx"] = unit["vy"] = unit["speed"] = unit["angle"] = 0
        for unit in movers * 3:
            aim = unit[["goal_x", "goal_y", "top_speed", "ring", "dodges"]].tolist()
            steer(state, workspace, unit, Goal(*aim, False, NOBODY))
        assert queue(workspace, "speed", "angle") == quick


def random_goal(random, workspace, unit, units):
    enemies = units[units["owner"] != unit["owner"]]
    enemy = enemies[np.argmin(np.hypot(enemies["x"] - unit["x"], enemies["y"] - unit["y"]))]
    kind = random.choice(["plain", "ring", "dodge", "dodging ring", "retreat", "bait"])
    x, y = float(enemy["x"]), float(enemy["y"])
    if "ring" not in kind:
        x, y = (
            random.normal(size=2) * random.choice([0, 3, 700]) + [unit["x"], unit["y"]]
        ).tolist()
    return Goal(
        x,
        y,
        float(random.choice([0.5, 3, 5.5, 7, 7, 7])),
        5.05 * ("ring" in kind),
        kind not in ("plain", "ring"),
        kind in ("retreat", "bait"),
        int(enemy["number"]) if kind == "bait" and not enemy["busy"] else NOBODY,
    )


def searches(game, every):
    random = np.random.default_rng(game[0])
    for state, _, workspace in positions(*game, every):
        units = workspace["units"][: state["ship_count"]]
        for (number,) in queue(workspace):
            goal = random_goal(random, workspace, units[number], units)
            set_up_search(state, workspace, units[number], goal)
            search.best_move(workspace["search"], workspace["params"])
            yield state, workspace, units, units[number], goal


@kernel
def cost_every_move(found, params, costs):
    found["cost"] = math.inf
    costs[:] = math.inf
    for node in range(64 * (found["top_speed"] + 1)):
        if node == 0 or node >= 64:
            search.node_costs(found, params, node, found["moves"], search.ZERO)
            for lane in range(8):
                costs[search.ANGLES[8 * node + lane], node // 64] = found["moves"][lane]


@pytest.mark.parametrize("game", GAMES)
def test_the_pruned_search_picks_the_full_searchs_move(game):
    costs, count = np.empty((360, 8), np.float32), 0
    for _, workspace, *_ in searches(game, every=2):
        found = workspace["search"]
        cost, move = found["cost"], (found["speed"], found["angle"])
        cost_every_move(found, workspace["params"], costs)
        assert cost == costs.min()
        turns, speed = divmod(np.roll(costs, -found["bearing"], axis=0).argmin(), 8)
        assert move == (
            (0, 0) if costs[0, 0] == cost else (speed, (found["bearing"] + turns) % 360)
        )
        count += 1
    assert count > 100


def gap(offset, closing):
    time = np.clip((offset * closing.conj()).real / np.maximum(abs(closing) ** 2, 1e-30), 0, 1)
    return abs(closing * time - offset)


def published_costs(state, workspace, units, unit, goal, moves):
    """The cost of each move, in complex float64, as Psyho's bot has it, less a constant."""
    here, size = complex(unit["x"], unit["y"]), complex(state["width"], state["height"])
    ends, offsets = here + moves, units["x"] + 1j * units["y"] - here
    plans, ours, busy = units["vx"] + 1j * units["vy"], units["owner"] == 0, units["busy"]
    across, down = (
        np.minimum(ends.real, (size - ends).real),
        np.minimum(ends.imag, (size - ends).imag),
    )
    allowed = np.minimum(across, down) >= (0.001 if goal.avoid else 4)
    for planet in state["planets"][: state["planet_count"]]:
        offset = complex(planet["x"], planet["y"]) - here
        allowed &= abs(moves - offset) >= planet["radius"] + 1
        allowed &= gap(offset, moves) >= planet["radius"] + 0.5001
    for other in np.flatnonzero((ours | busy) & (abs(offsets) < 16) & (offsets != 0)):
        allowed &= gap(offsets[other], moves - plans[other]) >= 1.0001

    def gap_to(enemy):
        charge_velocity = 7 * np.exp(1j * np.radians(np.round(np.angle(-offsets[enemy], deg=True))))
        return gap(offsets[enemy], moves - charge_velocity)

    threats = np.flatnonzero(~ours & ~busy & (abs(offsets) < 25))
    spawns = [
        complex(s["x"], s["y"])
        for s in workspace["spawns"][: workspace["imminent_count"]]
        if not s["ours"]
    ]
    gaps = [gap_to(enemy) for enemy in threats if enemy != goal.bait]
    gaps += [abs(ends - spawn) for spawn in spawns if abs(spawn - here) < 25]
    distance = abs(ends - complex(goal.x, goal.y))
    inside = distance < goal.ring
    if goal.avoid and gaps:
        cost = np.where(inside, goal.ring - distance - 10000, distance)
        shelters = offsets[ours & busy & (abs(offsets) < 10)]
        exposed = (abs(moves[:, None] - shelters) >= 4).all(axis=1)
        cost += 20000 * exposed * (np.array(gaps) < 6.25).sum(axis=0)
        cost -= 4 * np.minimum(np.min(gaps, axis=0), 13 - unit["health"] / 64)
    else:
        depth = goal.ring**2 - distance**2
        cost = np.where(inside, np.floor(depth), distance**2 + 10000 * (goal.ring > 0))
    if goal.avoid:
        cost += np.maximum(0, 12 - across) + np.maximum(0, 12 - down)
        if not workspace["duel"] and not workspace["has_docked"]:
            cost += 0.025 * np.maximum(0, ends.real - 50)
    if goal.cluster:
        mates = (offsets + plans)[ours & (abs(offsets) < 30)]
        cost += 17.5 * np.sqrt(np.maximum(1, abs(moves[:, None] - mates))).sum(axis=1) - distance
    if goal.bait != NOBODY:
        cost -= 1000 * (gap_to(goal.bait) < 5.5)
    if goal.avoid or goal.ring:
        cost -= 2 * (abs(moves[:, None] - offsets[~ours & busy]) < 6).sum(axis=1)
    return np.where(allowed, cost, np.inf)


@pytest.mark.parametrize("game", GAMES[:2])
def test_the_move_is_the_best_by_the_published_costs(game):
    directions = np.exp(1j * np.radians(np.arange(360)))
    for state, workspace, units, unit, goal in searches(game, every=12):
        moves = (np.arange(int(goal.top_speed) + 1)[:, None] * directions).ravel()
        costs = published_costs(state, workspace, units, unit, goal, moves)
        found = workspace["search"]
        best = pytest.approx(costs.min(), rel=1e-6, abs=0.01)
        assert found["cost"] == best
        assert costs[360 * found["speed"] + found["angle"]] == best
