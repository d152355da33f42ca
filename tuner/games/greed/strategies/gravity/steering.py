"""Gold collection: each collector walks along the sum of the forces on it.

One lane is one collector, so each sum runs in a fixed order.
"""

from typing import Any, NamedTuple

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.lanes import (
    LANES,
    Lanes,
    greatest,
    lane_numbers,
    least,
    load,
    magnitude,
    root,
    spread,
    store,
    where,
)
from tuner.games.greed.economy import squared_distance_to_nearest
from tuner.games.greed.plugin import ENEMY, ME, Numbers, View, side_of, unpack
from tuner.games.greed.power import power
from tuner.games.greed.strategies.gravity.params import GravityParams

MIN_DISTANCE_SHARE = 1e-3
"""The share of the reference distance below which a force stops growing, so that none overflows.
At distance 0 it has no direction, and counts as none."""
NUDGE = 0.01
"""Metres by which collectors on one spot are taken to differ, so that they part."""


class Vectors(NamedTuple):
    """Eight two-dimensional vectors, one for each collector of a block."""

    x: Lanes
    y: Lanes


@kernel
def steer(view: View, values: Numbers) -> None:
    """Order each collector along the sum of the forces on it."""
    params, mine = unpack(GravityParams, values), side_of(view, ME)
    _measure_enemy_nearness(view)
    for start in range(0, mine["collectors"], LANES):
        at = Vectors(load(mine["x"], start), load(mine["y"], start))
        force = _walls(view, at, params)
        force = _add_friends(view, at, force, start, params)
        force = _add_coins(view, at, force, params)
        if params.enemy_attraction != 0:
            force = _add_enemies(view, at, force, params)
        goal = _aim_along(view, at, force, params.cast_ahead)
        store(mine["order_x"], start, goal.x)
        store(mine["order_y"], start, goal.y)


@inlined
def _falloff_factor(squared_distance: Lanes, falloff: float, reference: float) -> Lanes:
    """Return the factor on an offset that gives a force of (distance / reference) ** -falloff.

    With every falloff at 2 this is the original's inverse square, times a factor that all forces
    share. The reference keeps them in balance when one falloff changes.
    """
    squared = greatest(squared_distance * (1 / (reference * reference)), MIN_DISTANCE_SHARE**2)
    if falloff == 2:
        return 1 / (squared * root(squared))
    return power(squared, -(falloff + 1) / 2)


@inlined
def _measure_enemy_nearness(view: View) -> None:
    """Keep 1 / the distance from each coin to the nearest enemy collector."""
    for start in range(0, view["coins"], LANES):
        x, y = load(view["coin_x"], start), load(view["coin_y"], start)
        nearest = squared_distance_to_nearest(side_of(view, ENEMY), x, y)
        store(view["coin_scratch"], start, 1 / root(nearest))


@inlined
def _add_coins(view: View, at: Vectors, force: Vectors, params: Any) -> Vectors:
    """Add each coin's pull: by its value, harder as the race gets closer, weak once it is lost."""
    x, y = force
    for coin in range(view["coins"]):
        across, up = view["coin_x"][coin] - at.x, view["coin_y"][coin] - at.y
        squared = across * across + up * up
        contest = 1 + root(squared) * view["coin_scratch"][coin]
        multiplier = where(contest <= params.enemy_cutoff, contest, params.conceded_pull)
        pull = view["coin_value"][coin] * multiplier
        pull = pull * _falloff_factor(squared, params.falloff, params.reference_distance)
        x, y = x + across * pull, y + up * pull
    return Vectors(x, y)


@inlined
def _add_friends(view: View, at: Vectors, force: Vectors, start: int, params: Any) -> Vectors:
    mine = side_of(view, ME)
    nudge = -NUDGE if view["acting"] else NUDGE  # Mirrored, as the bases are.
    x, y = force
    for friend in range(mine["collectors"]):
        across, up = at.x - mine["x"][friend], at.y - mine["y"][friend]
        squared = across * across + up * up
        apart = squared > 0
        parting = ((friend - start) - lane_numbers()) * nudge  # 0 for the collector itself.
        across, up = where(apart, across, parting), where(apart, up, parting)
        squared = where(apart, squared, NUDGE * NUDGE)
        push = _falloff_factor(squared, params.friend_falloff, params.reference_distance)
        push = push * params.friend_repulsion
        x, y = x + across * push, y + up * push
    return Vectors(x, y)


@inlined
def _add_enemies(view: View, at: Vectors, force: Vectors, params: Any) -> Vectors:
    theirs = side_of(view, ENEMY)
    x, y = force
    for enemy in range(theirs["collectors"]):
        across, up = theirs["x"][enemy] - at.x, theirs["y"][enemy] - at.y
        pull = _falloff_factor(
            across * across + up * up, params.enemy_falloff, params.reference_distance
        )
        pull = pull * params.enemy_attraction
        x, y = x + across * pull, y + up * pull
    return Vectors(x, y)


@inlined
def _walls(view: View, at: Vectors, params: Any) -> Vectors:
    settings = view["settings"]
    return Vectors(
        _facing_walls(at.x, settings["width"], params),
        _facing_walls(at.y, settings["height"], params),
    )


@inlined
def _facing_walls(place: Lanes, length: float, params: Any) -> Lanes:
    """Return the push of two opposite walls, `length` apart, along the axis between them."""
    near, far = place + params.wall_margin, place - (length + params.wall_margin)
    from_near = near * _falloff_factor(near * near, params.wall_falloff, params.reference_distance)
    from_far = far * _falloff_factor(far * far, params.wall_falloff, params.reference_distance)
    return (from_near + from_far) * params.wall_repulsion


@inlined
def _aim_along(view: View, at: Vectors, force: Vectors, metres: float) -> Vectors:
    """Return a point that far along the force, kept inside the arena. Without a force, stay."""
    larger = greatest(magnitude(force.x), magnitude(force.y))
    x, y = force.x / larger, force.y / larger  # Scaled first, or their squares could overflow.
    stretch = metres / root(x * x + y * y)
    x, y = where(larger > 0, at.x + x * stretch, at.x), where(larger > 0, at.y + y * stretch, at.y)
    return Vectors(
        least(greatest(x, spread(0)), view["settings"]["width"]),
        least(greatest(y, spread(0)), view["settings"]["height"]),
    )
