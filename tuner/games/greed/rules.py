"""The course of a game: its start, the phases of a turn, and its end."""

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.streams import seed_stream
from tuner.games.greed.combat import add_fighter, advance_of, apply_damage, fight, march
from tuner.games.greed.constants import Unit
from tuner.games.greed.economy import add_collector, move_collectors, pick_up_coins, spawn_coins
from tuner.games.greed.state import MEMORY_SLOTS, NO_PURCHASE, SEATS, UNIT_KINDS, Side, World


@kernel
def start_game(world: World, seed: int) -> None:
    """Reset the world to the first turn of the game with this seed."""
    settings = world["settings"]
    seed_stream(world, seed, 0)
    world["turn"] = world["coins"] = 0
    spawn_coins(world, settings["starting_coins"])
    for seat in range(SEATS):
        side = world["sides"][seat]
        seed_stream(side, seed, 1 + seat)
        side["base_health"] = settings["base_health"]
        side["gold"] = settings["starting_gold"]
        side["purchase"] = NO_PURCHASE
        side["spent"] = side["collected"] = side["collectors"] = 0
        side["army_size"] = side["army_worth"] = 0
        for kind in range(UNIT_KINDS):
            side["alive"][kind] = side["built"][kind] = 0
        for slot in range(MEMORY_SLOTS):
            side["memory"][slot] = 0.0


@kernel
def step(world: World) -> None:
    """Carry out both sides' orders: one turn."""
    sides = world["sides"]
    for seat in range(SEATS):
        _purchase(world, sides[seat])
        move_collectors(world, sides[seat])
        sides[seat]["gold"] += world["settings"]["income"]
    if sides[0]["army_size"] or sides[1]["army_size"]:
        _battle(world)
    pick_up_coins(world)
    spawn_coins(world, world["settings"]["coins_per_turn"])
    world["turn"] += 1


@inlined
def _purchase(world: World, side: Side) -> None:
    """Build the unit that a side ordered, if it can pay."""
    kind = side["purchase"]
    side["purchase"] = NO_PURCHASE
    if kind == NO_PURCHASE or side["gold"] < world["settings"]["cost"][kind]:
        return
    side["gold"] -= world["settings"]["cost"][kind]
    side["spent"] += world["settings"]["cost"][kind]
    side["built"][kind] += 1
    if kind == Unit.COLLECTOR:
        add_collector(side)
    else:
        add_fighter(world, side, kind)


@inlined
def _battle(world: World) -> None:
    """Move both armies, let both attack, then apply the damage."""
    sides = world["sides"]
    fronts = advance_of(sides[0], 0), advance_of(sides[1], 0)
    for seat in range(SEATS):
        march(world, sides[seat], fronts[1 - seat])
    for seat in range(SEATS):
        fight(world, sides[seat], sides[1 - seat])
    for seat in range(SEATS):
        apply_damage(world, sides[seat], sides[1 - seat])


@inlined
def is_over(world: World) -> bool:
    """Return whether a base has fallen or the time is up."""
    weakest = min(world["sides"][0]["base_health"], world["sides"][1]["base_health"])
    return weakest <= 0 or world["turn"] >= world["settings"]["turns"]
