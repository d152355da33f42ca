"""The course of a game. Tuning, hosting, verifying, replays and Recar's forecasts all use it.

In each turn, every player who is not out gives orders, followed by `retire_if_broke` or
`disqualify`. Then comes `resolve_turn`, unless a disqualification has ended the game.
"""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.rift.endings import find_ending
from tuner.games.rift.orders import clear_orders
from tuner.games.rift.state import (
    FIGHT_ROUNDS,
    MAX_PLAYERS,
    NEUTRAL,
    POD_PRICE,
    SLOTS,
    ZONES,
    Ending,
)


@kernel
def start_game(game: Any, players: int) -> None:
    """Reset all but the board and its platinum to the first turn."""
    game["players"] = players
    game["turn"] = 1
    game["ending"] = Ending.NOT_YET.value
    for zone in range(SLOTS):
        game["owner"][zone] = NEUTRAL
        for player in range(MAX_PLAYERS):
            game["pods"][player, zone] = game["planned"][player, zone] = 0
    for player in range(MAX_PLAYERS):
        game["stock"][player] = game["starting_stock"]
        game["bonus"][player] = 0
        game["out"][player] = game["timed_out"][player] = game["extinct"][player] = False
    update_totals(game)
    clear_orders(game)


@kernel
def retire_if_broke(game: Any, player: int) -> None:
    """Put out a player with no POD, no income and no way to buy. Its zones still count."""
    if game["pods_owned"][player] > 0 or game["income"][player] > 0:
        return
    neutral = ZONES
    for other in range(game["players"]):
        neutral -= game["zones_owned"][other]
    if game["stock"][player] < POD_PRICE or neutral + game["zones_owned"][player] == 0:
        game["out"][player] = True


@kernel
def disqualify(game: Any, player: int, timed_out: bool) -> None:
    """Put a player out for good. The orders accepted so far stand, and its PODs stay."""
    game["out"][player] = True
    game["timed_out"][player] = timed_out
    for other in range(game["players"]):
        if not game["out"][other]:
            return
    game["ending"] = Ending.ALL_OUT.value


@kernel
def resolve_turn(game: Any) -> None:
    """Carry out the accepted orders, pay income, test for the end and begin the next turn."""
    _fight_and_capture(game)
    update_totals(game)
    for player in range(game["players"]):
        game["stock"][player] = game["unspent"][player] + game["income"][player]
    _award_bonus(game)
    game["ending"] = find_ending(game)
    game["turn"] += 1
    clear_orders(game)


@inlined
def score(game: Any, player: int) -> int:
    return game["zones_owned"][player] + game["bonus"][player]


@kernel
def update_totals(game: Any) -> None:
    """Recompute incomes, counts, contested zones and contenders from the owners and the PODs."""
    for player in range(game["players"]):
        income = pods = zones = np.int32(0)
        for zone in range(SLOTS):
            owned = game["owner"][zone] == player
            income = np.int32(income + game["platinum"][zone] * owned)
            zones = np.int32(zones + owned)
            pods = np.int32(pods + game["pods"][player, zone])
        game["income"][player] = income
        game["zones_owned"][player] = zones
        game["pods_owned"][player] = pods
    for continent in range(game["continents"]):
        game["contenders"][continent] = 0
        for player in range(MAX_PLAYERS):
            game["continent_owned"][continent, player] = 0
    everyone = (1 << game["players"]) - 1
    for zone in range(ZONES):
        present = 0
        for player in range(MAX_PLAYERS):
            present |= (game["pods"][player, zone] > 0) << player
        game["contested"][zone] = present & (present - 1) != 0
        owner, continent = game["owner"][zone], game["continent"][zone]
        game["contenders"][continent] |= everyone if owner == NEUTRAL else present | 1 << owner
        game["continent_owned"][continent, max(owner, 0)] += owner != NEUTRAL


@inlined
def _fight_and_capture(game: Any) -> None:
    """Fight on each zone, and give it to a lone survivor.

    Each round costs every side a POD while two sides are left.
    """
    for zone in range(SLOTS):
        largest = second = strongest = np.int32(0)
        for player in range(MAX_PLAYERS):
            stack = game["planned"][player, zone]
            strongest = np.int32(player) if stack > largest else strongest
            second = max(second, min(largest, stack))
            largest = max(largest, stack)
        rounds = min(second, np.int32(FIGHT_ROUNDS))
        for player in range(MAX_PLAYERS):
            game["pods"][player, zone] = max(game["planned"][player, zone], rounds) - rounds
        owner = game["owner"][zone]
        game["owner"][zone] = strongest if (largest > rounds) & (second == rounds) else owner


@inlined
def _award_bonus(game: Any) -> None:
    """Give the survivors a point when someone is wiped out, which ranks those by time lasted."""
    wiped_out = False
    for player in range(game["players"]):
        if game["out"][player] and game["zones_owned"][player] == 0 and not game["extinct"][player]:
            game["extinct"][player] = wiped_out = True
    if wiped_out:
        for player in range(game["players"]):
            if not (game["extinct"][player] or game["timed_out"][player]):
                game["bonus"][player] += 1
