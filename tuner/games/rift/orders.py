"""Which commands are legal. Each is judged against the board at the start of the turn."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.rift.state import NEUTRAL, POD_PRICE, SIDES, SLOTS, ZONES


@kernel
def clear_orders(game: Any) -> None:
    """Forget every player's orders."""
    for player in range(game["players"]):
        game["unspent"][player] = game["stock"][player]
        for zone in range(SLOTS):
            game["unmoved"][player, zone] = game["pods"][player, zone]
            game["planned"][player, zone] = game["pods"][player, zone]
            game["bought"][player, zone] = 0
        for zone in range(SLOTS):
            for side in range(SIDES):
                game["moved"][player, zone, side] = 0


@inlined
def may_enter(game: Any, player: int, source: int, target: int) -> bool:
    """Return whether a move is allowed: PODs cannot flee from a fight into an enemy's zone."""
    owner = game["owner"][target]
    return (not game["contested"][source]) | (owner == NEUTRAL) | (owner == player)


@inlined
def may_buy(game: Any, player: int, zone: int) -> bool:
    """Return whether the zone is the player's own, or neutral with no fight on it."""
    owner = game["owner"][zone]
    return (owner == player) | ((owner == NEUTRAL) & (not game["contested"][zone]))


@kernel
def order_move(game: Any, player: int, count: int, source: int, target: int) -> bool:
    """Accept a move if it is legal. Asking for too many PODs cancels all of it."""
    if not (0 <= source < ZONES and 0 <= target < ZONES):
        return False
    if not (1 <= count <= game["unmoved"][player, source]):
        return False
    linked = -1
    for side in range(SIDES):
        if game["neighbours"][source, side] == target:
            linked = side
    if linked < 0 or not may_enter(game, player, source, target):
        return False
    game["moved"][player, source, linked] += count
    game["unmoved"][player, source] -= count
    game["planned"][player, source] -= count
    game["planned"][player, target] += count
    return True


@kernel
def order_purchase(game: Any, player: int, count: int, zone: int) -> int:
    """Accept as much of a legal purchase as the player can pay for, and say how much."""
    if count < 1 or not (0 <= zone < ZONES) or not may_buy(game, player, zone):
        return 0
    count = min(count, game["unspent"][player] // POD_PRICE)
    game["unspent"][player] -= count * POD_PRICE
    game["bought"][player, zone] += count
    game["planned"][player, zone] += count
    return count
