"""The rules of fighters.

Fighters appear at their base, walk towards the nearest enemy and never collide, so all of them
stay on the straight road between the bases, and the armies never pass each other. A fighter's
place is therefore one number, and everyone's nearest enemy is the front of the other army.
"""

from typing import Any

from tuner.games.compiled.kernels import inlined
from tuner.games.greed.constants import Unit
from tuner.games.greed.state import Side, World

Fighter = Any
NOBODY = -1


@inlined
def add_fighter(world: World, side: Side, kind: int) -> None:
    """Add a fighter of this kind to a side's army, at its base."""
    fighter = side["army"][side["army_size"]]
    fighter["kind"] = kind
    fighter["born"] = world["turn"]
    fighter["health"] = world["settings"]["health"][kind]
    fighter["advance"] = fighter["wounds"] = 0.0
    fighter["free_at"] = fighter["can_heal_at"] = fighter["healed_until"] = 0
    side["army_size"] += 1
    side["alive"][kind] += 1
    side["army_worth"] += world["settings"]["cost"][kind]


@inlined
def advance_of(side: Side, rank: int) -> float:
    """Return how far a fighter has come, counting from the front.

    Behind the last stands the base.
    """
    return side["army"][rank]["advance"] if rank < side["army_size"] else 0.0


@inlined
def march(world: World, side: Side, enemy_front: float) -> None:
    """Move forward each fighter that is free and has no enemy in range."""
    settings, army = world["settings"], side["army"]
    for rank in range(side["army_size"]):
        fighter = army[rank]
        gap = settings["road"] - (fighter["advance"] + enemy_front)
        if gap > settings["range"][fighter["kind"]] and fighter["free_at"] <= world["turn"]:
            # The enemy may step too, so half of the gap is theirs.
            fighter["advance"] += min(settings["fighter_step"], gap / 2)
            while rank > 0 and army[rank]["advance"] > army[rank - 1]["advance"]:
                _swap_with_previous(side, rank)
                rank -= 1


@inlined
def _swap_with_previous(side: Side, rank: int) -> None:
    army, spare = side["army"], side["army_size"]
    army[spare] = army[rank]
    army[rank] = army[rank - 1]
    army[rank - 1] = army[spare]


@inlined
def fight(world: World, side: Side, enemy: Side) -> None:
    """Let each free fighter heal, or else strike. Wounds count once both sides have acted.

    Ranged fighters all aim at the enemy's front. Only `melee_crowd` fit around one fighter, so
    further melee attackers take the next in reach, or wait. Any number fit around a base.
    """
    settings, turn = world["settings"], world["turn"]
    melee_target = crowd = 0
    for rank in range(side["army_size"]):
        fighter = side["army"][rank]
        kind, is_free = fighter["kind"], fighter["free_at"] <= turn
        if kind == Unit.CASTER and is_free and _heal(world, side, fighter):
            continue
        is_melee = kind != Unit.CASTER and kind != Unit.GRIFFIN
        target = melee_target if is_melee else 0
        gap = settings["road"] - (fighter["advance"] + advance_of(enemy, target))
        if gap > settings["range"][kind]:
            continue
        if is_melee:
            crowd += 1
            if crowd == settings["melee_crowd"]:
                melee_target, crowd = melee_target + 1, 0
        if is_free:
            fighter["free_at"] = turn + settings["attack_turns"]
            if target < enemy["army_size"]:
                enemy["army"][target]["wounds"] += settings["hit"][kind]
            else:
                enemy["base_health"] -= settings["hit"][kind]


@inlined
def _heal(world: World, side: Side, caster: Fighter) -> bool:
    """Cast on the ally in range that misses the most health, if the spell is ready."""
    settings, turn = world["settings"], world["turn"]
    if caster["can_heal_at"] > turn:
        return False
    patient, most_missing = NOBODY, 0.0
    for rank in range(side["army_size"]):
        ally = side["army"][rank]
        missing = settings["health"][ally["kind"]] - ally["health"]
        distance = abs(ally["advance"] - caster["advance"])
        if missing > most_missing and distance <= settings["heal_range"]:
            patient, most_missing = rank, missing
    if patient == NOBODY:
        return False
    side["army"][patient]["healed_until"] = turn + settings["heal_turns"]
    caster["can_heal_at"] = turn + settings["heal_cooldown"]
    caster["free_at"] = turn + settings["cast_turns"]
    return True


@inlined
def apply_damage(world: World, side: Side, enemy: Side) -> None:
    """Apply this turn's healing and damage together, and remove the dead."""
    settings, army = world["settings"], side["army"]
    kept = 0
    for rank in range(side["army_size"]):
        fighter = army[rank]
        kind = fighter["kind"]
        healing = settings["heal_step"] if fighter["healed_until"] > world["turn"] else 0.0
        health = min(fighter["health"] + healing - fighter["wounds"], settings["health"][kind])
        fighter["health"], fighter["wounds"] = health, 0.0
        if health > 0:
            if kept < rank:
                army[kept] = fighter
            kept += 1
        else:
            side["alive"][kind] -= 1
            side["army_worth"] -= settings["cost"][kind]
            enemy["gold"] += settings["bounty"]
    side["army_size"] = kept
