"""grmel's constants. "Ours" marks a default that the write-up does not give."""

from dataclasses import replace
from enum import IntEnum
from typing import Annotated, NamedTuple

from tuner.core.params import Choice, Tune
from tuner.games.rift.strategies.weights import weight


class Measure(IntEnum):
    TOTAL = 0
    PER_ZONE = 1


def _power(high: float, meaning: str, only_seats: int | None = None) -> Tune:
    power = Tune(1, high, meaning, log=True, limits=(0.1, 1000), usual=True)
    return replace(power, min_seats=only_seats, max_seats=only_seats) if only_seats else power


def _damping(meaning: str) -> Tune:
    return Tune(0.1, 0.99, meaning, limits=(0.001, 1), usual=True)


class GrmelParams(NamedTuple):
    base_value: Annotated[
        float,
        Tune(0.01, 3, "Value of a zone without platinum", log=True, limits=(1e-6, 100), usual=True),
    ] = 0.1
    adjacent_weight: Annotated[float, weight(0, 1, "Weight of the mean platinum next door")] = 0.25
    enemy_adjacent_factor: Annotated[
        float, weight(0, 2, "What an enemy's platinum next door counts for")
    ] = 0.75
    lookahead_weight: Annotated[
        float, weight(0, 1, "Weight of the platinum a move, over the best next two moves")
    ] = 0.25
    enemy_penalty: Annotated[
        float,
        Tune(
            0, 0.9, "Share of value lost to each unmatched enemy POD", limits=(0, 0.999), usual=True
        ),
    ] = 0.5
    penalise_own_zones: Annotated[
        bool, Choice("Apply enemy_penalty to own zones under attack too (ours)")
    ] = False
    quiet_factor: Annotated[
        float, weight(0, 1, "A safe own zone's share of the best value next door (ours)")
    ] = 0.5
    move_power: Annotated[float, _power(40, "How sharply moves favour the best zone")] = 10.0
    buy_power_2p: Annotated[float, _power(60, "How sharply purchases do, with 2 players", 2)] = 20.0
    buy_power_3p: Annotated[float, _power(40, "How sharply purchases do, with 3", 3)] = 5.0
    buy_power_4p: Annotated[float, _power(40, "How sharply purchases do, with 4", 4)] = 5.0
    damping: Annotated[float, _damping("Factor on a zone's value once chosen (ours)")] = 0.5
    first_turn_damping: Annotated[float, _damping("That factor on the first turn (ours)")] = 0.8
    barren_penalty: Annotated[
        int,
        Tune(0, 6, "Links added to the way to a zone without platinum (ours)", limits=(0, 100)),
    ] = 2
    first_power_2p: Annotated[float, _power(80, "The first turn's power, with 2 players", 2)] = 40.0
    first_power_3p: Annotated[float, _power(20, "The first turn's power, with 3", 3)] = 7.0
    first_power_4p: Annotated[float, _power(20, "The first turn's power, with 4", 4)] = 3.0
    continent_measure: Annotated[
        Measure, Choice("How the opening ranks continents by platinum (ours)", min_seats=3)
    ] = Measure.TOTAL
    very_poor_ratio: Annotated[
        float,
        Tune(
            0,
            1,
            "Hold PODs back below this share of the others' platinum (ours)",
            usual=True,
            min_seats=4,
        ),
    ] = 0.6
    island_max_size: Annotated[
        int, Tune(3, 7, "Zones in the largest small island (ours)", limits=(0, 30))
    ] = 7
    island_first_factor: Annotated[
        float,
        Tune(
            0, 1, "Factor on small islands on the first turn (ours)", limits=(0, 100), max_seats=2
        ),
    ] = 0.5
    fallback_after_turn: Annotated[
        int,
        Tune(1, 20, "Turns before it may retreat to the islands", limits=(1, 1000), min_seats=3),
    ] = 4
    losing_income_ratio: Annotated[
        float, weight(0, 1, "It retreats below this share of the best income (ours)", min_seats=3)
    ] = 0.5
    fallback_island_factor: Annotated[
        float,
        Tune(
            1, 50, "Factor on purchases on small islands in a retreat (ours)", log=True, min_seats=3
        ),
    ] = 5.0
