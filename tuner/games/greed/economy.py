"""The rules of coins and collectors."""

from tuner.games.compiled.kernels import inlined
from tuner.games.compiled.lanes import (
    LANES,
    Lanes,
    bits,
    lane_numbers,
    last_lane,
    least,
    load,
    root,
    spread,
    store,
    where,
)
from tuner.games.compiled.streams import uniform
from tuner.games.greed.state import COIN_KINDS, Side, World

FAR = 10_000.0
"""The distance to the nearest collector of a side that has none, as the champion takes it."""


@inlined
def add_collector(side: Side) -> None:
    """Add a collector at its base, where it stands until it gets an order."""
    index = side["collectors"]
    side["x"][index] = side["goal_x"][index] = side["order_x"][index] = side["base_x"]
    side["y"][index] = side["goal_y"][index] = side["order_y"][index] = side["base_y"]
    side["collectors"] += 1


@inlined
def move_collectors(world: World, side: Side) -> None:
    """Move each collector straight towards its goal, and remove any that leaves the ground."""
    settings = world["settings"]
    step = settings["collector_step"]
    fallen = 0
    for start in range(0, side["collectors"], LANES):
        x, y = load(side["x"], start), load(side["y"], start)
        goal_x, goal_y = load(side["order_x"], start), load(side["order_y"], start)
        across, up = goal_x - x, goal_y - y
        distance = root(across * across + up * up)
        share = step / distance
        x = where(distance <= step, goal_x, x + across * share)
        y = where(distance <= step, goal_y, y + up * share)
        store(side["x"], start, x)
        store(side["y"], start, y)
        store(side["goal_x"], start, goal_x)
        store(side["goal_y"], start, goal_y)
        off_side = (x < settings["left"]) | (x > settings["right"])
        off_end = (y < settings["bottom"]) | (y > settings["top"])
        fallen |= bits((off_side | off_end) & (lane_numbers() < side["collectors"] - start))
    if fallen:
        _remove_fallen(world, side)


@inlined
def _remove_fallen(world: World, side: Side) -> None:
    settings = world["settings"]
    kept = 0
    for index in range(side["collectors"]):
        x, y = side["x"][index], side["y"][index]
        if (
            settings["left"] <= x <= settings["right"]
            and settings["bottom"] <= y <= settings["top"]
        ):
            side["x"][kept], side["y"][kept] = x, y
            side["goal_x"][kept] = side["order_x"][kept] = side["goal_x"][index]
            side["goal_y"][kept] = side["order_y"][kept] = side["goal_y"][index]
            kept += 1
    side["collectors"] = kept


@inlined
def squared_distance_to_nearest(side: Side, x: Lanes, y: Lanes) -> Lanes:
    """Return the squared distance from each of eight points to the nearest collector of a side."""
    nearest = spread(FAR * FAR)
    for index in range(side["collectors"]):
        across, up = x - side["x"][index], y - side["y"][index]
        nearest = least(across * across + up * up, nearest)
    return nearest


@inlined
def pick_up_coins(world: World) -> None:
    """Give each coin in reach to the nearer side, and by lot where both are exactly as near.

    The original engine favours the collector that is earlier in its list: a bias to one side.
    """
    radius = world["settings"]["pickup_radius"]
    # Backwards, so that the last coin, which fills each gap, has had its turn already.
    for block in range((world["coins"] + LANES - 1) // LANES - 1, -1, -1):
        start = block * LANES
        x, y = load(world["coin_x"], start), load(world["coin_y"], start)
        first = squared_distance_to_nearest(world["sides"][0], x, y)
        second = squared_distance_to_nearest(world["sides"][1], x, y)
        exists = lane_numbers() < world["coins"] - start
        taken = bits((least(first, second) <= radius * radius) & exists)
        second_wins = bits(second < first)
        decided = second_wins | bits(first < second)
        while taken:
            lane = last_lane(taken)
            taken ^= 1 << lane
            seat = (second_wins >> lane) & 1
            if not (decided >> lane) & 1:
                seat = int(uniform(world) < 0.5)
            _collect(world, world["sides"][seat], start + lane)


@inlined
def _collect(world: World, side: Side, coin: int) -> None:
    """Pay a coin to a side, and fill its place with the last coin."""
    value = int(world["coin_value"][coin])
    side["gold"] += value
    side["collected"] += value
    last = world["coins"] - 1
    world["coin_x"][coin] = world["coin_x"][last]
    world["coin_y"][coin] = world["coin_y"][last]
    world["coin_value"][coin] = world["coin_value"][last]
    world["coins"] = last


@inlined
def spawn_coins(world: World, number: int) -> None:
    """Add up to `number` coins at random places, stopping when the field is full."""
    settings = world["settings"]
    for _ in range(min(number, settings["coin_cap"] - world["coins"])):
        coin = world["coins"]
        world["coin_x"][coin] = uniform(world) * settings["width"]
        world["coin_y"][coin] = uniform(world) * settings["height"]
        draw = uniform(world)
        kind = 0
        for cheaper in range(COIN_KINDS - 1):
            kind += draw >= settings["coin_threshold"][cheaper]
        world["coin_value"][coin] = settings["coin_value"][kind]
        world["coins"] += 1
