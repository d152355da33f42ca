"""The tests that end a game after a turn. Sets of players are bit masks."""

from typing import Any

import numpy as np

from tuner.games.compiled.kernels import kernel
from tuner.games.rift.scratch import scratch
from tuner.games.rift.state import MAX_PLAYERS, Ending

ZONE_BOUNDS = np.dtype(
    [
        ("ceiling", np.int64, MAX_PLAYERS),  # The most zones that a player can still come to own.
        ("secured", np.int64, MAX_PLAYERS),  # The zones that nobody can take from it.
    ]
)


@kernel
def find_ending(game: Any) -> int:
    """Return the value of the Ending that holds after this turn, which may be NOT_YET."""
    still_in = 0
    for player in range(game["players"]):
        still_in |= (not game["out"][player]) << player
    bounds = scratch(ZONE_BOUNDS)
    frozen = True
    for continent in range(game["continents"]):
        contenders = game["contenders"][continent]
        frozen &= contenders & (contenders - 1) == 0 or contenders & still_in == 0
        for player in range(game["players"]):
            if contenders >> player & 1:
                owned = game["continent_owned"][continent, player]
                size = game["continent_size"][continent]
                bounds["ceiling"][player] += owned if game["out"][player] else size
                if contenders == 1 << player or contenders & still_in == 1 << player:
                    bounds["secured"][player] += owned
    if frozen:
        return Ending.FROZEN.value
    if _ranking_is_settled(bounds, game["players"]):
        return Ending.RANKING_SETTLED.value
    return Ending.TURN_LIMIT.value if game["turn"] >= game["turn_limit"] else Ending.NOT_YET.value


@kernel
def _ranking_is_settled(bounds: Any, players: int) -> bool:
    """Return whether the players who can still own a zone can be placed, from the top down."""
    to_place = players - 1
    for player in range(players):
        to_place -= bounds["ceiling"][player] == 0
    placed = 0
    for _ in range(to_place):
        leader = -1
        for player in range(players):
            unreachable = not placed >> player & 1
            for other in range(players):
                if other != player and not placed >> other & 1:
                    unreachable &= bounds["secured"][player] > bounds["ceiling"][other]
            if unreachable:
                leader = player
        if leader < 0:
            return False
        placed |= 1 << leader
    return True
