"""The move search: the cheapest of standing still and the 2,520 thrusts.

The thrusts of each speed are cut into eight arcs of 45 degrees, and each arc into slices of six.
One function costs eight moves at once, or, given a slack, eight arcs or slices: each term then
takes the most favourable value that any end point within the slack can have. Rounding is
monotonic, so that is a true lower bound, and skipping what it rules out never changes the move.
"""

import math
from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.lanes import (
    LANES,
    Lanes,
    bits,
    greatest,
    last_lane,
    least,
    load,
    magnitude,
    root,
    spread,
    store,
    where,
)
from tuner.games.halite2.geometry import COSINES, SINES
from tuner.games.halite2.state import MAX_SPEED, WEAPON_RANGE
from tuner.games.halite2.strategies.psyho.workspace import argmin

RING_STEP = 10_000.0  # Any point inside a ring is this much better than any outside.
ARC_DEGREES = 360 // LANES
SLICE_DEGREES = 6
ROUNDING = 0.002  # Added to every slack: far above float32's error at these distances.
ALL_LANES = (1 << LANES) - 1
ZERO: Any = np.int64(0)  # For a plain 0, Numba would compile the callee once more.

# A node is eight lanes. Node 0 stands still, and node s holds the arcs of speed s. The lanes of
# node n open into nodes 8n to 8n + 7: first the slices of an arc, then the moves of a slice.
NODES = LANES**3


def _tree() -> tuple[Any, Any, Any]:
    """Build the tree: each lane's middle angle, and each node's speed and half lane width."""
    angles = np.zeros((NODES, LANES), np.int16)
    speeds, half_widths = np.zeros(NODES, np.float32), np.zeros(NODES, np.uint8)

    def fill(node: int, speed: int, first: int, last: int, widths: tuple[int, ...]) -> None:
        width = widths[0]
        speeds[node], half_widths[node] = speed, width // 2
        for lane in range(LANES):
            start = first + lane * width
            angles[node, lane] = min(start + width // 2, last)
            if width > 1:
                fill(LANES * node + lane, speed, start, min(start + width - 1, last), widths[1:])

    for speed in range(1, MAX_SPEED + 1):
        fill(speed, speed, 0, 359, (ARC_DEGREES, SLICE_DEGREES, 1))
    return angles.ravel(), speeds, half_widths


ANGLES, SPEEDS, HALF_WIDTHS = _tree()
VELOCITIES_X = (SPEEDS.repeat(LANES) * COSINES[ANGLES]).astype(np.float32)
VELOCITIES_Y = (SPEEDS.repeat(LANES) * SINES[ANGLES]).astype(np.float32)
SLACKS = np.where(HALF_WIDTHS, SPEEDS * (HALF_WIDTHS * np.pi / 180) + ROUNDING, 0).astype(
    np.float32
)


@kernel
def best_move(search: Any, params: Any) -> None:
    """Find the cheapest move and store it in `search`. Its cost is infinite if none is allowed."""
    search["speed"] = search["angle"] = search["place"] = 0
    search["cost"] = search["blocked_cost"] = math.inf
    arcs, slices = search["arcs"], search["slices"]
    for speed in range(1, search["top_speed"] + 1):
        node_costs(search, params, speed, arcs, LANES * (speed - 1))
    while search["top_speed"]:
        arc = argmin(arcs, LANES * search["top_speed"])
        if not _may_win(search, arcs[arc]):
            break
        arcs[arc] = math.inf
        node_costs(search, params, LANES + arc, slices, ZERO)
        while True:
            lane = argmin(slices, LANES)
            if not _may_win(search, slices[lane]):
                break
            slices[lane] = math.inf
            try_moves(search, params, LANES * (LANES + arc) + lane)
    try_moves(search, params, ZERO)


@inlined
def _may_win(search: Any, bound: float) -> bool:
    """Return whether a move with this cost, or lower bound, could still be the best."""
    return bound <= search["cost"] and bound < math.inf


@inlined
def try_moves(search: Any, params: Any, node: int) -> None:
    """Cost a node's eight moves, and keep one that beats the best so far.

    A tie goes to standing still, and then to the first angle up from the target's bearing.
    """
    costs = search["moves"]
    node_costs(search, params, node, costs, ZERO)
    speed = node // LANES**2
    rivals = bits(load(costs, 0) <= costs[argmin(costs, LANES)])
    while rivals:
        lane = last_lane(rivals)
        rivals ^= 1 << lane
        if not _may_win(search, costs[lane]):
            return
        angle = ANGLES[LANES * node + lane]
        place = (angle - search["bearing"]) % 360 * LANES + speed if speed else 0
        if costs[lane] < search["cost"] or place < search["place"]:
            search["cost"], search["place"] = costs[lane], place
            search["speed"], search["angle"] = speed, angle


@kernel
def node_costs(search: Any, params: Any, node: int, column: Any, start: int) -> None:
    """Store the costs of a node's lanes. Those above the best so far may be left unfinished."""
    vx, vy = load(VELOCITIES_X, LANES * node), load(VELOCITIES_Y, LANES * node)
    slack = SLACKS[node]
    room_x = least(vx - search["left"], search["right"] - vx) + slack
    room_y = least(vy - search["top"], search["bottom"] - vy) + slack
    cost = _base_cost(search, params, node, vx, vy)
    for index in range(search["prey"]["count"]):
        in_range = _distance(search["prey"]["bodies"][index], vx, vy) - slack < WEAPON_RANGE
        cost -= where(in_range, params["prey_bonus"], 0.0)
    if search["has_bait"]:
        tempts = root(_approach(search["bait"], vx, vy)[0]) - slack < params["bait_gap"]
        cost -= where(tempts, params["bait_bonus"], 0.0)
    if search["avoid"]:
        cost += _threat_cost(search, params, vx, vy, slack)
        cost += _position_cost(search, params, room_x, room_y, vx, slack)
    cost = where(least(room_x, room_y) < search["margin"], math.inf, cost)
    if search["cluster"] and bits(cost <= search["cost"]):
        cost += _cluster_cost(search, vx, vy, slack) * params["cluster_weight"]
    rivals = bits(cost <= search["cost"])
    store(column, start, cost)
    if rivals and not 0 < node <= MAX_SPEED:  # An arc is too wide to be blocked as a whole.
        blocked = _blocked(search, vx, vy, slack, ALL_LANES ^ rivals) & rivals
        while blocked:
            lane = last_lane(blocked)
            blocked ^= 1 << lane
            search["blocked_cost"] = min(search["blocked_cost"], column[start + lane])
            column[start + lane] = math.inf


@inlined
def _floor(numbers: Lanes) -> Lanes:
    """Round down numbers from 0 to 2^23, above which a float32 has no fraction."""
    nearest = (numbers + 2.0**23) - 2.0**23
    return nearest - where(nearest > numbers, 1.0, 0.0)


@inlined
def _distance(body: Any, vx: Lanes, vy: Lanes) -> Lanes:
    """Return the distance from each move's end point to a body that stands still."""
    dx, dy = vx - body["x"], vy - body["y"]
    return root(dx * dx + dy * dy)


@inlined
def _approach(body: Any, vx: Lanes, vy: Lanes) -> tuple[Lanes, Lanes]:
    """Return the least squared distance to a moving body during the turn, and its time."""
    closing_x, closing_y = vx - body["vx"], vy - body["vy"]
    speed = greatest(closing_x * closing_x + closing_y * closing_y, 1e-12)
    time = least(greatest((closing_x * body["x"] + closing_y * body["y"]) / speed, 0.0), 1.0)
    dx, dy = closing_x * time - body["x"], closing_y * time - body["y"]
    return dx * dx + dy * dy, time


@inlined
def _distance_range(search: Any, node: int, vx: Lanes, vy: Lanes) -> tuple[Lanes, Lanes]:
    """Return the target's least and greatest distance from each arc, by the cosine rule."""
    x, y, distance = search["target"]["x"], search["target"]["y"], search["target"]["room"]
    speed, cosine, sine = SPEEDS[node], COSINES[HALF_WIDTHS[node]], SINES[HALF_WIDTHS[node]]
    along, across = vx * x + vy * y, magnitude(vx * y - vy * x) * sine
    aligned, squares = speed * distance, speed * speed + distance * distance
    most = where(along < aligned * cosine, along * cosine + across, aligned)
    fewest = where(along > -aligned * cosine, along * cosine - across, -aligned)
    near = root(greatest(squares - ROUNDING - most * 2.0, 0.0)) - ROUNDING
    return greatest(near, 0.0), root(squares + ROUNDING - fewest * 2.0) + ROUNDING


@inlined
def _base_cost(search: Any, params: Any, node: int, vx: Lanes, vy: Lanes) -> Lanes:
    """Return the cost of each move's distance from the target, or from the ring around it.

    Under threat, Psyho adds 20,000 to every move. It is left out, for float32's sake.
    """
    if SLACKS[node]:
        near, far = _distance_range(search, node, vx, vy)
    else:
        near = far = _distance(search["target"], vx, vy)
    threatened = search["threats"]["count"] + search["spawns"]["count"] > 0
    ring = spread(search["ring"])
    if search["ring"] > 0:
        inside = least(far, ring)
        if threatened:
            return where(near < ring, ring - inside - RING_STEP, near)
        depth = ring * ring - inside * inside
        if params["coarse_ring"]:
            depth = _floor(depth)
        return where(near < ring, depth, near * near + RING_STEP)
    if search["cluster"]:  # It takes the distance off again.
        return spread(0.0) if threatened else near * near - far
    return near if threatened else near * near


@inlined
def _threat_cost(search: Any, params: Any, vx: Lanes, vy: Lanes, slack: float) -> Lanes:
    """Return the cost of the enemies that can reach each move, less a reward for keeping a gap."""
    if search["threats"]["count"] + search["spawns"]["count"] == 0:
        return spread(0.0)
    hits, least_gap = spread(0.0), spread(search["gap_wanted"])
    rounding = ROUNDING if slack else 0.0
    for index in range(search["threats"]["count"]):
        squared, time = _approach(search["threats"]["bodies"][index], vx, vy)
        gap = root(squared) + (time * slack + rounding)
        hits += where(gap < params["threat_gap"], 1.0, 0.0)
        least_gap = least(gap, least_gap)
    for index in range(search["spawns"]["count"]):
        gap = _distance(search["spawns"]["bodies"][index], vx, vy) + slack
        hits += where(gap < params["threat_gap"], 1.0, 0.0)
        least_gap = least(gap, least_gap)
    for index in range(search["shelters"]["count"]):
        shelter = _distance(search["shelters"]["bodies"][index], vx, vy) - slack
        hits = where(shelter < params["shelter_radius"], 0.0, hits)
    return hits * params["threat_penalty"] - least_gap * params["gap_weight"]


@inlined
def _position_cost(
    search: Any, params: Any, room_x: Lanes, room_y: Lanes, vx: Lanes, slack: float
) -> Lanes:
    """Return a dodging ship's cost for straying from home, or near an edge that can corner it."""
    zone = params["edge_zone"]
    edges = greatest(zone - room_x, 0.0) + greatest(zone - room_y, 0.0)
    astray = greatest(vx * search["home_sign"] + search["home"] - slack, 0.0)
    return edges * params["edge_weight"] + astray * params["home_weight"]


@inlined
def _cluster_cost(search: Any, vx: Lanes, vy: Lanes, slack: float) -> Lanes:
    """Return the cost of ending far from friends: the sum of the square roots of the distances."""
    total = spread(0.0)
    for index in range(search["mates"]["count"]):
        total += root(greatest(_distance(search["mates"]["bodies"][index], vx, vy) - slack, 1.0))
    return total


@inlined
def _blocked(search: Any, vx: Lanes, vy: Lanes, slack: float, blocked: int) -> int:
    """Add a bit for each lane in which every move hits something or ends too near a planet."""
    rounding = ROUNDING if slack else 0.0
    for index in range(search["planets"]["count"]):
        planet = search["planets"]["bodies"][index]
        blocked |= bits(_distance(planet, vx, vy) + slack < planet["room"])
    for index in range(search["obstacles"]["count"]):
        if blocked == ALL_LANES:
            break
        body = search["obstacles"]["bodies"][index]
        squared, time = _approach(body, vx, vy)
        room = greatest(body["room"] - (time * slack + rounding), 0.0)
        blocked |= bits(squared < room * room)
    return blocked
