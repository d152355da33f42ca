"""The whole state of a game, as one NumPy record.

A record crosses calls as one pointer, with constant offsets and no reference counting. What is
worked on eight at a time (coins and collectors) lies in float32 columns.
"""

import math
from itertools import accumulate
from typing import Any

import numpy as np

from tuner.core.errors import InputError
from tuner.games.compiled.lanes import LANES
from tuner.games.compiled.streams import RANDOM_FIELD
from tuner.games.greed.constants import MAX_COINS, Rules, Unit

World = Any
Side = Any
"""Records of the types WORLD and SIDE."""

SEATS = 2
UNIT_KINDS = len(Unit)
COIN_KINDS = 4
NO_PURCHASE = -1
"""The purchase of a side that buys no unit this turn."""

MAX_TURNS = 2400
MAX_PARAMS = 128
MEMORY_SLOTS = 512
# A side buys one unit a turn at most. The spare room lets the last lanes be read whole.
UNIT_SLOTS = MAX_TURNS + LANES
COIN_SLOTS = MAX_COINS + LANES


def _record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


# The rules in the form that kernels use: per turn, not per second.
SETTINGS = _record(
    *((name, "f8") for name in ("width", "height", "turn_seconds", "road", "base_health")),
    *((name, "f8") for name in ("left", "right", "bottom", "top")),  # Where the ground ends.
    *((name, "f8") for name in ("collector_step", "fighter_step", "pickup_radius")),
    *((name, "f8") for name in ("heal_step", "heal_range")),
    *((name, "i8") for name in ("turns", "starting_gold", "income", "bounty", "melee_crowd")),
    *((name, "i8") for name in ("coins_per_turn", "coin_cap", "starting_coins")),
    *((name, "i8") for name in ("attack_turns", "heal_turns", "heal_cooldown", "cast_turns")),
    ("coin_value", "f4", COIN_KINDS),
    ("coin_threshold", "f8", COIN_KINDS),  # The chance of this kind or an earlier one.
    ("cost", "i8", UNIT_KINDS),
    *((name, "f8", UNIT_KINDS) for name in ("damage", "hit", "health", "range")),
)

FIGHTER = _record(
    ("advance", "f8"),  # Metres from its own base, along the road to the other.
    ("health", "f8"),
    ("wounds", "f8"),  # Damage taken this turn, and not yet subtracted.
    ("kind", "i4"),
    ("born", "i4"),  # This and the rest are turn numbers.
    ("free_at", "i4"),
    ("can_heal_at", "i4"),
    ("healed_until", "i4"),
)

# What a strategy says about itself, for replays alone.
REPORT = _record(
    ("behaviour", "i8"), ("forecast_time", "f8"), ("forecast_low", "f8"), ("forecast_high", "f8")
)

SIDE = _record(
    RANDOM_FIELD,
    *((name, "f8") for name in ("base_x", "base_y", "base_health")),
    *((name, "i8") for name in ("gold", "spent", "collected", "purchase")),
    *((name, "i8") for name in ("collectors", "army_size", "army_worth")),
    ("alive", "i8", UNIT_KINDS),  # Of fighters only.
    ("built", "i8", UNIT_KINDS),
    ("report", REPORT),
    ("values", "f8", MAX_PARAMS),
    ("memory", "f8", MEMORY_SLOTS),
    # Collectors. An order becomes the goal once both sides have decided, so neither can peek.
    *((name, "f4", UNIT_SLOTS) for name in ("x", "y", "goal_x", "goal_y", "order_x", "order_y")),
    ("army", FIGHTER, UNIT_SLOTS),  # The most advanced first.
)

WORLD = _record(
    RANDOM_FIELD,
    ("turn", "i8"),
    ("acting", "i8"),  # The seat whose strategy is deciding.
    ("coins", "i8"),
    ("settings", SETTINGS),
    *((name, "f4", COIN_SLOTS) for name in ("coin_x", "coin_y", "coin_value", "coin_scratch")),
    ("sides", SIDE, SEATS),
)


def check_rules(rules: Rules) -> None:
    """Refuse numbers that are legal one by one, and not together."""
    turns = _turns(rules, rules.game_seconds)
    if turns > MAX_TURNS:
        raise InputError(
            f"A game of {turns} turns is too long: the most is {MAX_TURNS}. "
            "Lower game_seconds or raise turn_seconds."
        )
    if rules.base_x > rules.width or rules.base_y > rules.height:
        raise InputError("The base lies outside the arena. Lower base_x or base_y.")
    if _road(rules) == 0:
        raise InputError("Both bases lie at the arena's centre. Change base_x or base_y.")
    if not any(_coin_chances(rules)):
        raise InputError("Every kind of coin has the chance 0. Raise one, such as silver_chance.")


def new_world(rules: Rules) -> World:
    """Return an empty world under these rules.

    It serves for any number of games, one after another.
    """
    world = np.zeros(1, WORLD)[0]
    for name, value in (_economy_settings(rules) | _combat_settings(rules)).items():
        world["settings"][name] = value
    world["sides"]["base_x"] = rules.base_x, rules.width - rules.base_x
    world["sides"]["base_y"] = rules.base_y, rules.height - rules.base_y
    return world


def _economy_settings(rules: Rules) -> dict[str, Any]:
    chances = list(accumulate(_coin_chances(rules)))
    return {
        "width": rules.width,
        "height": rules.height,
        "turn_seconds": rules.turn_seconds,
        "turns": _turns(rules, rules.game_seconds),
        "left": -rules.ledge_sides,
        "right": rules.width + rules.ledge_sides,
        "bottom": -rules.ledge_bottom,
        "top": rules.height + rules.ledge_top,
        "collector_step": rules.collector_speed * rules.turn_seconds,
        "pickup_radius": rules.pickup_radius,
        "starting_gold": rules.starting_gold,
        "income": rules.income,
        "coins_per_turn": rules.coins_per_turn,
        "coin_cap": rules.coin_cap,
        "starting_coins": rules.starting_coins,
        "coin_value": (rules.copper_value, rules.silver_value, rules.gold_value, rules.gem_value),
        "coin_threshold": [chance / chances[-1] for chance in chances],
        "cost": _by_unit(rules, "cost"),
    }


def _combat_settings(rules: Rules) -> dict[str, Any]:
    attack_turns = _turns(rules, rules.attack_seconds)
    damage = _by_unit(rules, "damage")
    return {
        "road": _road(rules),
        "base_health": rules.base_health,
        "bounty": rules.bounty,
        "fighter_step": rules.fighter_speed * rules.turn_seconds,
        "damage": damage,
        "hit": [rate * attack_turns * rules.turn_seconds for rate in damage],
        "health": _by_unit(rules, "health"),
        "range": _by_unit(rules, "range", otherwise=rules.melee_range),
        "attack_turns": attack_turns,
        "melee_crowd": rules.melee_crowd,
        "heal_step": rules.heal_rate * rules.turn_seconds,
        "heal_range": rules.heal_range,
        "heal_turns": _turns(rules, rules.heal_seconds),
        "heal_cooldown": _turns(rules, rules.heal_cooldown),
        "cast_turns": _turns(rules, rules.cast_seconds),
    }


def _by_unit(rules: Rules, quantity: str, otherwise: float = 0) -> list[float]:
    """Return the rule `<unit>_<quantity>` for each Unit, or `otherwise` where there is none."""
    return [getattr(rules, f"{unit.name.lower()}_{quantity}", otherwise) for unit in Unit]


def _coin_chances(rules: Rules) -> tuple[float, ...]:
    return rules.copper_chance, rules.silver_chance, rules.gold_chance, rules.gem_chance


def _road(rules: Rules) -> float:
    """Return the distance between the bases."""
    across, up = rules.width - 2 * rules.base_x, rules.height - 2 * rules.base_y
    return math.sqrt(across * across + up * up)


def _turns(rules: Rules, seconds: float) -> int:
    return max(1, round(seconds / rules.turn_seconds))
