"""Recar's constants. "Ours" marks a default that the write-up does not give."""

from typing import Annotated, NamedTuple

from tuner.core.params import Choice, Tune
from tuner.games.rift.strategies.weights import weight


def _opening(low: int, high: int, meaning: str, most: int) -> Tune:
    return Tune(low, high, meaning, limits=(1, most), max_seats=2)


class RecarParams(NamedTuple):
    opening_candidates: Annotated[
        int, _opening(1, 40, "Placements tried before a duel; 1 turns the search off", 200)
    ] = 20
    opening_horizon: Annotated[int, _opening(5, 50, "Turns in a trial of two placements", 200)] = 30
    opening_income_lead: Annotated[
        int, _opening(2, 20, "The lead in income that wins a trial", 120)
    ] = 8
    opening_opponents: Annotated[
        int, _opening(1, 39, "Others that each placement meets, made even (ours)", 199)
    ] = 39
    opening_sample_power: Annotated[
        float,
        Tune(
            1,
            20,
            "How sharply placements favour rich zones (ours)",
            log=True,
            limits=(0.1, 100),
            usual=True,
            max_seats=2,
        ),
    ] = 8.0
    opening_max_stack: Annotated[
        int, _opening(1, 3, "Most PODs to a zone in a drawn placement (ours)", 100)
    ] = 2
    opening_noise: Annotated[
        float,
        Tune(
            0,
            1,
            "Most of a zone's value lost by chance, in an opening without search (ours)",
            usual=True,
            min_seats=3,
        ),
    ] = 0.5
    predict_enemies: Annotated[bool, Choice("Foresee enemy orders with its own policy")] = True
    distrust: Annotated[
        float,
        Tune(0, 1, "Share of enemies in reach guarded against all the same (ours)", usual=True),
    ] = 0.5
    abandon_hopeless: Annotated[bool, Choice("Spend nothing on a zone that cannot be held")] = True
    defend_by_move_first: Annotated[bool, Choice("Move defenders in before buying any")] = True
    defend_min_platinum: Annotated[
        int,
        Tune(0, 4, "Least platinum in a zone worth defending (ours)", limits=(0, 7), usual=True),
    ] = 1
    defence_buy_weight: Annotated[
        float, weight(0.5, 3, "Value of platinum kept, against platinum won")
    ] = 1.0
    zone_value: Annotated[float, weight(0, 1, "Value of a zone without platinum (ours)")] = 0.1
    neighbour_weight: Annotated[
        float, weight(0, 1, "Weight of the best platinum next door (ours)")
    ] = 0.25
    outbid_pods: Annotated[
        int,
        Tune(1, 3, "PODs bought against one expected enemy; 1 only denies it", limits=(1, 10)),
    ] = 2
    outbid_multiplier: Annotated[float, weight(1, 4, "Factor on platinum won by outbidding")] = 2.0
    forecast_horizon: Annotated[
        int,
        Tune(
            0, 100, "Turns foreseen to see if it can win; 0 is off", limits=(0, 1000), min_seats=3
        ),
    ] = 50
    forecast_every: Annotated[
        int, Tune(1, 20, "Turns between forecasts", limits=(1, 1000), min_seats=3)
    ] = 1
    leader_weight: Annotated[
        float, weight(0, 1, "Factor on the winner's zones, playing for second (ours)", min_seats=3)
    ] = 0.5
    rival_weight: Annotated[
        float, weight(1, 3, "Factor on the nearest rival's zones then (ours)", min_seats=3)
    ] = 1.5
    closing_weight: Annotated[
        float, weight(1, 3, "Factor on continents that it mostly owns then (ours)", min_seats=3)
    ] = 1.5
    blocker_min_zones: Annotated[
        int,
        Tune(1, 7, "Zones that a stack must tie down to be attacked; 7 is off (ours)", usual=True),
    ] = 2
