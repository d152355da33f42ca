"""Every number of the game. Units: metres, seconds and gold, with the origin at bottom left.

Each is sourced (stated by the game's code or by an entrant), inferred from sourced facts, or
assumed. docs/games/greed.md gives the sources, and how the calibrated ones were chosen.
"""

from enum import IntEnum
from typing import Annotated, NamedTuple

from tuner.core.params import Tune

MAX_COINS = 1000


class Unit(IntEnum):
    """The kinds of unit. All but the collector are fighters."""

    COLLECTOR = 0
    SOLDIER = 1
    KNIGHT = 2
    CASTER = 3
    GRIFFIN = 4
    CAPTAIN = 5


class Rules(NamedTuple):
    """The numbers that a study file may override under [game.rules]."""

    width: Annotated[float, Tune(10, 1000, "Of the arena (sourced)")] = 85.0
    height: Annotated[float, Tune(10, 1000, "Of the arena (sourced)")] = 70.0
    turn_seconds: Annotated[float, Tune(0.05, 2, "Length of a turn (sourced)")] = 0.25
    game_seconds: Annotated[float, Tune(1, 600, "Length of a game (sourced)")] = 180.0
    base_health: Annotated[float, Tune(1, 1e6, "Health of a base (sourced)")] = 300.0
    base_x: Annotated[float, Tune(0, 1000, "First base; the other mirrors it (assumed)")] = 10.0
    base_y: Annotated[float, Tune(0, 1000, "First base; the other mirrors it (assumed)")] = 8.0
    starting_gold: Annotated[int, Tune(0, 100_000, "Gold of each side at first (assumed)")] = 50
    income: Annotated[int, Tune(0, 1000, "Free gold each turn (assumed)")] = 0
    bounty: Annotated[int, Tune(0, 1000, "Gold for a kill (assumed)")] = 0

    copper_value: Annotated[int, Tune(1, 1000, "Gold in a copper coin (sourced)")] = 1
    silver_value: Annotated[int, Tune(1, 1000, "Gold in a silver coin (sourced)")] = 2
    gold_value: Annotated[int, Tune(1, 1000, "Gold in a gold coin (sourced)")] = 3
    gem_value: Annotated[int, Tune(1, 1000, "Gold in a gem (sourced)")] = 5
    copper_chance: Annotated[float, Tune(0, 1, "Relative chance of copper (sourced)")] = 0.20
    silver_chance: Annotated[float, Tune(0, 1, "Relative chance of silver (sourced)")] = 0.65
    gold_chance: Annotated[float, Tune(0, 1, "Relative chance of gold (sourced)")] = 0.10
    gem_chance: Annotated[float, Tune(0, 1, "Relative chance of a gem (sourced)")] = 0.05
    coins_per_turn: Annotated[int, Tune(0, 100, "New coins each turn (sourced)")] = 1
    coin_cap: Annotated[int, Tune(0, MAX_COINS, "Most coins on the field (sourced)")] = 120
    starting_coins: Annotated[int, Tune(0, MAX_COINS, "Coins at first (assumed)")] = 0
    pickup_radius: Annotated[float, Tune(0, 100, "Reach of a collector (sourced)")] = 5.0

    collector_cost: Annotated[int, Tune(1, 10_000, "Price (sourced)")] = 50
    collector_speed: Annotated[float, Tune(0.1, 100, "Metres a second (sourced)")] = 10.0
    ledge_sides: Annotated[float, Tune(0, 100, "Ground left and right of the arena (sourced)")] = 3
    ledge_bottom: Annotated[float, Tune(0, 100, "Ground below the arena (sourced)")] = 5.0
    ledge_top: Annotated[float, Tune(0, 100, "Ground above the arena (sourced)")] = 10.0

    fighter_speed: Annotated[float, Tune(0.1, 100, "Metres a second (sourced)")] = 5.0
    soldier_cost: Annotated[int, Tune(1, 10_000, "Price (sourced)")] = 10
    knight_cost: Annotated[int, Tune(1, 10_000, "Price (sourced)")] = 25
    caster_cost: Annotated[int, Tune(1, 10_000, "Price (sourced)")] = 40
    griffin_cost: Annotated[int, Tune(1, 10_000, "Price (sourced)")] = 60
    captain_cost: Annotated[int, Tune(1, 10_000, "Price (sourced)")] = 100
    soldier_damage: Annotated[float, Tune(0, 1000, "Damage a second (sourced)")] = 10.0
    knight_damage: Annotated[float, Tune(0, 1000, "Damage a second (sourced)")] = 16.0
    caster_damage: Annotated[float, Tune(0, 1000, "Damage a second (sourced)")] = 6.0
    griffin_damage: Annotated[float, Tune(0, 1000, "Damage a second (sourced)")] = 15.0
    captain_damage: Annotated[float, Tune(0, 1000, "Damage a second (sourced)")] = 27.0
    soldier_health: Annotated[float, Tune(1, 10_000, "Health (inferred)")] = 45.0
    knight_health: Annotated[float, Tune(1, 10_000, "Health (inferred)")] = 80.0
    caster_health: Annotated[float, Tune(1, 10_000, "Health (assumed)")] = 50.0
    griffin_health: Annotated[float, Tune(1, 10_000, "Health (assumed)")] = 60.0
    captain_health: Annotated[float, Tune(1, 10_000, "Health (inferred)")] = 120.0
    melee_range: Annotated[float, Tune(0.5, 100, "Of soldier, knight and captain (assumed)")] = 3.0
    caster_range: Annotated[float, Tune(0.5, 100, "Of a caster's attack (assumed)")] = 20.0
    griffin_range: Annotated[float, Tune(0.5, 100, "Of a griffin's attack (assumed)")] = 20.0
    attack_seconds: Annotated[float, Tune(0.05, 60, "From one hit to the next (assumed)")] = 1.0
    melee_crowd: Annotated[
        int, Tune(1, 10_000, "Melee attackers that fit around one fighter (assumed, calibrated)")
    ] = 2

    heal_rate: Annotated[float, Tune(0, 1000, "Health a second (assumed, calibrated)")] = 24.0
    heal_seconds: Annotated[float, Tune(0.05, 60, "How long a heal lasts (assumed)")] = 5.0
    heal_range: Annotated[float, Tune(0, 100, "Reach of a heal (assumed)")] = 30.0
    heal_cooldown: Annotated[
        float, Tune(0.05, 600, "Seconds between a caster's heals (assumed, calibrated)")
    ] = 2.5
    cast_seconds: Annotated[float, Tune(0.05, 60, "Time spent casting a heal (assumed)")] = 0.75
