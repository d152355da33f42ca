"""Psyho's weights, with his own values as the defaults. Distances are between centres."""

# ruff: noqa: E501
# One parameter to a line, however long: the declaration is read as a table.

from typing import Annotated, NamedTuple

import numpy as np

from tuner.core.params import Choice, Tune

LARGEST = 100_000
ANY_SIZE, ANY_SIGN = (0, LARGEST), (-LARGEST, LARGEST)
LONGEST_FORECAST = 30


def size(low: float, high: float, help: str, *, usual: bool = False, seats: int = 2) -> Tune:
    """Declare a number that is never negative, as the move search and the cache of orders need."""
    return Tune(low, high, help, limits=ANY_SIZE, usual=usual, min_seats=seats)


def signed(low: float, high: float, help: str, *, usual: bool = False, seats: int = 2) -> Tune:
    return Tune(low, high, help, limits=ANY_SIGN, usual=usual, min_seats=seats)


# fmt: off
class PsyhoParams(NamedTuple):
    # The refinements.
    skip_doomed: Annotated[bool, Choice("Ignore enemies that will die at the start of the turn")] = True
    spawn_forecast: Annotated[bool, Choice("Take coming spawns into account")] = True
    safe_docking: Annotated[bool, Choice("Fight nearby enemies before docking among them")] = True
    target_caps: Annotated[bool, Choice("Limit the ships sent after one enemy")] = True
    prediction: Annotated[bool, Choice("Chase a lone raider's predicted position")] = True
    hit_and_run: Annotated[bool, Choice("Dodge defenders when attacking docked ships alone")] = True
    formation: Annotated[bool, Choice("Slow the ship in front until the others arrive")] = True
    rush_defence: Annotated[bool, Choice("Put off docking, or undock, against a rush")] = True
    retreat: Annotated[bool, Choice("Back out of fights without an advantage")] = True
    clustering: Annotated[bool, Choice("Bunch up while retreating")] = True
    bait: Annotated[bool, Choice("Let one pursuer catch a retreating group")] = True
    outer_planets: Annotated[bool, Choice("Prefer planets far from the fray", min_seats=4)] = True
    hiding: Annotated[bool, Choice("Hide in the corners when far behind", min_seats=4)] = True

    # What look like slips in his bot, and one addition.
    all_spawns_friendly: Annotated[bool, Choice("Count enemy spawns as friends when docking, as his bot does")] = True
    coarse_ring: Annotated[bool, Choice("Round down the cost of a place inside a ring, as his bot does")] = True
    shared_corners: Annotated[bool, Choice("Let several ships hide in one corner, as his bot does", min_seats=4)] = True
    opening_scatter: Annotated[float, Tune(0, 10, "Random shift of the first turn's targets, so that copies do not mirror each other (not in his bot)")] = 3.0

    # Features.
    lone_radius: Annotated[float, size(10, 40, "An enemy with no friend this near is lone")] = 25.0
    raider_radius: Annotated[float, size(10, 50, "An enemy this near our docked ships is a raider")] = 25.0
    prediction_radius: Annotated[float, size(15, 70, "Predict lone enemies this near our docked ships")] = 40.0
    forecast_turns: Annotated[int, Tune(0, LONGEST_FORECAST, "Turns ahead in which a spawn can take a spot")] = 20
    forecast_danger_radius: Annotated[float, size(0, 100, "Do not rely on a spawn with an enemy this near")] = 60.0
    safety_radius: Annotated[float, size(30, 110, "Ships this near count toward a docker's safety", usual=True)] = 70.0
    safety_turns: Annotated[int, Tune(0, LONGEST_FORECAST, "Turns ahead in which spawns count toward safety")] = 10
    safety_handicap: Annotated[float, signed(-10, 30, "Added to a friend's distance in the safety count", usual=True)] = 10.0
    safety_docked_radius: Annotated[float, size(0, 80, "A ship alone is unsafe this near a docked enemy")] = 45.0
    safe_margin_2p: Annotated[int, Tune(-2, 4, "Safety needed to dock before fighting, 2 players", limits=ANY_SIGN, usual=True, max_seats=2)] = 2
    safe_margin_4p: Annotated[int, signed(-2, 4, "Safety needed to dock before fighting, 4 players", seats=4)] = 1

    # The worth of targets.
    enemy_outer_weight: Annotated[float, signed(-0.2, 0.6, "Worth of an enemy's distance from the centre", usual=True)] = 0.2
    escort_penalty: Annotated[float, signed(-2, 8, "Cost of each free ship beside an enemy", usual=True)] = 2.0
    escort_radius: Annotated[float, size(4, 20, "Range in which an enemy's friends are escorts")] = 10.0
    escort_limit: Annotated[int, size(0, 12, "Most escorts that count")] = 5
    third_party_penalty: Annotated[float, signed(0, 5, "Cost of each third player's ship near an enemy", seats=4)] = 1.5
    third_party_slope: Annotated[float, signed(0, 6, "Further cost of such a ship right beside it", seats=4)] = 2.0
    third_party_radius: Annotated[float, size(20, 80, "Range in which third players count", seats=4)] = 50.0
    busy_bonus: Annotated[float, signed(0, 80, "Worth of an enemy that cannot move", usual=True)] = 40.0
    raider_bonus: Annotated[float, signed(0, 70, "Worth of a raider", usual=True)] = 15.0
    spot_worth: Annotated[float, signed(0, 12, "Worth of each of a planet's spots", usual=True)] = 3.0
    planet_outer_weight: Annotated[float, signed(0, 1, "Worth of a planet's distance from the centre", seats=4)] = 0.4
    planet_spread_weight: Annotated[float, signed(-0.2, 0.5, "Cost of a planet's distance from the owned planets' mean", seats=4)] = 0.1
    central_penalty: Annotated[float, signed(0, 80, "Cost of a central planet", seats=4)] = 25.0
    central_radius: Annotated[float, size(0, 60, "A planet this near the centre is central", seats=4)] = 30.0

    # Orders.
    dock_value: Annotated[float, size(2000, 3200, "Value of docking now")] = 2500.0
    safe_dock_bonus: Annotated[float, size(0, 3000, "Added when docking now is safe")] = 2000.0
    dock_distance_weight: Annotated[float, signed(0, 3, "Value of a docker's distance from the nearest enemy")] = 1.0
    dock_company_bonus: Annotated[float, size(0, 5, "Value of each of our ships at the planet, when docking")] = 1.0
    travel_value: Annotated[float, size(1000, 3000, "Value of flying to a planet")] = 2000.0
    company_bonus: Annotated[float, size(0, 15, "Value of each of our ships bound for the planet, early on", usual=True)] = 2.0
    company_turns: Annotated[int, size(0, 60, "Turn at which that bonus ends")] = 20
    attack_value: Annotated[float, size(500, 2000, "Value of attacking")] = 1000.0
    near_attack_bonus: Annotated[float, size(500, 3000, "Added when the enemy is near")] = 2000.0
    near_radius: Annotated[float, size(10, 50, "Any enemy is near within this")] = 25.0
    engage_radius: Annotated[float, size(15, 75, "An enemy that is docked or off the edge is near within this", usual=True)] = 45.0
    engage_edge: Annotated[float, size(0, 30, "Width of that edge")] = 10.0
    lone_cap: Annotated[int, size(1, 5, "Most ships sent after a lone enemy", usual=True)] = 2
    early_cap: Annotated[int, size(1, 8, "Most ships sent after another enemy, early on", usual=True)] = 3
    late_cap_2p: Annotated[int, Tune(2, 12, "Most ships sent after another enemy later, 2 players", limits=ANY_SIZE, usual=True, max_seats=2)] = 7
    late_cap_4p: Annotated[int, size(2, 12, "Most ships sent after another enemy later, 4 players", seats=4)] = 5
    late_turn: Annotated[int, size(20, 150, "Turn at which the later caps begin")] = 60
    hit_and_run_radius: Annotated[float, size(5, 50, "An attacker with no friend this near is alone")] = 30.0
    hide_value: Annotated[float, size(2000, 6000, "Value of hiding", seats=4)] = 5000.0
    hide_turn: Annotated[int, size(10, 120, "No hiding up to this turn", seats=4)] = 40
    hide_share: Annotated[float, Tune(0, 0.25, "Hide with less than this share of all ships", limits=(0, 1), min_seats=4)] = 0.1
    hide_radius: Annotated[float, size(30, 200, "Hide only with an enemy this near", seats=4)] = 100.0
    hide_inset: Annotated[float, size(0.5, 12, "Distance of a hiding place from the edges", seats=4)] = 1.0

    # Rush defence.
    rush_turns: Annotated[int, size(5, 40, "Turn at which rush defence ends")] = 20
    ban_radius: Annotated[float, size(0, 70, "Do not dock with a whole enemy fleet this near", usual=True)] = 43.0
    ban_radius_per_turn: Annotated[float, size(0, 10, "Added for each turn of an enemy's countdown")] = 7.0
    ban_radius_2p: Annotated[float, Tune(-10, 30, "Added with 2 players", limits=ANY_SIGN, max_seats=2)] = 10.0
    ban_turns: Annotated[int, size(1, 25, "Turns for which that ban lasts")] = 10
    wait_radius: Annotated[float, size(30, 110, "Put off docking with an undocked enemy fleet this near")] = 80.0
    undock_nearest: Annotated[float, size(20, 80, "Undock when a rusher's first ship is this near")] = 52.0
    undock_farthest: Annotated[float, size(20, 90, "... and its last ship this near")] = 59.0

    # The move search.
    move_passes: Annotated[int, Tune(1, 6, "Passes over the orders")] = 3
    attack_ring: Annotated[float, Tune(2, 6, "Distance kept from a docked target", limits=(1.1, 50), usual=True)] = 5.05
    overshoot: Annotated[float, size(0, 14, "Aim at least this far along the line to an enemy")] = 7.0
    edge_margin: Annotated[float, size(0, 8, "Stay this far from the edges, unless dodging")] = 4.0
    planet_margin: Annotated[float, Tune(0.5, 3, "End a move this far from a planet's surface")] = 1.0
    threat_radius: Annotated[float, size(13, 35, "Free enemies this near are threats")] = 25.0
    threat_gap: Annotated[float, size(5, 9, "A threat that comes this near is penalised", usual=True)] = 6.25
    threat_penalty: Annotated[float, size(0, 40_000, "That penalty")] = 20_000.0
    shelter_radius: Annotated[float, size(0, 8, "It is waived this near our docked ships", usual=True)] = 4.0
    shelter_search: Annotated[float, size(0, 16, "... of those that are this near at the start")] = 10.0
    gap_weight: Annotated[float, size(0, 20, "Worth of the gap to the nearest threat", usual=True)] = 4.0
    gap_wanted: Annotated[float, size(8, 18, "Gap beyond which more is worth nothing")] = 13.0
    gap_per_shot: Annotated[float, size(0, 2, "Taken off that for each 64 health")] = 1.0
    edge_zone: Annotated[float, size(0, 30, "Width of the edge that a dodging ship dislikes")] = 12.0
    edge_weight: Annotated[float, size(0, 4, "Cost of each unit into that edge")] = 1.0
    home_weight: Annotated[float, size(0, 0.2, "Cost of straying from our side before docking", seats=4)] = 0.025
    home_zone: Annotated[float, size(0, 120, "Width of our side", seats=4)] = 50.0
    cluster_weight: Annotated[float, size(0, 40, "Pull of each friend on a retreating ship", usual=True)] = 17.5
    cluster_radius: Annotated[float, size(8, 45, "Friends this near pull", usual=True)] = 30.0
    prey_bonus: Annotated[float, size(0, 10, "Worth of each docked enemy in range of the end point")] = 2.0
    formation_radius: Annotated[float, size(4, 20, "Wait for friends this near")] = 10.0
    formation_front: Annotated[float, size(10, 35, "... when the enemy is this near us")] = 20.0
    formation_back: Annotated[float, size(10, 40, "... and this near the friend")] = 25.0
    formation_lag: Annotated[float, Tune(0.5, 8, "Lead over the friend that costs one unit of speed")] = 3.0
    formation_speed: Annotated[float, Tune(0, 7, "Least speed while waiting")] = 3.0

    # Retreat and bait.
    retreat_passes: Annotated[int, Tune(1, 10, "Most passes over the ships that may retreat")] = 6
    expected_gap: Annotated[float, size(4, 9, "An enemy that can come this near is expected", usual=True)] = 6.0
    support_radius: Annotated[float, size(12, 40, "Free friends this near can support a fight")] = 30.0
    support_gap: Annotated[float, size(4, 10, "... if they come this near an expected enemy", usual=True)] = 6.25
    docked_support_radius: Annotated[float, size(0, 40, "Docked friends this near can support a fight")] = 25.0
    docked_support_gap: Annotated[float, size(0, 16, "... if they are this near the end point", usual=True)] = 9.0
    courage: Annotated[int, signed(-2, 3, "Retreat when enemies outnumber supporters by more than this")] = 0
    bait_link: Annotated[float, size(1, 5, "Ships this near each other form a group")] = 2.0
    bait_spread: Annotated[float, size(2, 10, "Widest group that baits")] = 5.0
    bait_radius: Annotated[float, size(10, 30, "Enemies this near a group can be baited")] = 20.0
    bait_crowd: Annotated[int, size(1, 10, "Most such enemies")] = 5
    bait_gap: Annotated[float, size(3, 6, "How near the baited enemy should come")] = 5.5
    bait_bonus: Annotated[float, size(0, 3000, "Worth of a move that lets it")] = 1000.0
    bait_risk: Annotated[float, size(0, 20, "Ships in reach of the bait that one other threat cancels")] = 10.0
    bait_quorum: Annotated[int, size(1, 4, "Ships in reach of the bait that make it worth it")] = 2
# fmt: on


# Kernels see the values as a record, which crosses a call as one pointer.
PARAMS = np.dtype([(name, "f8") for name in PsyhoParams._fields], align=True)
