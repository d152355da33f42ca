"""A baseline, written with the plug-in accessors alone."""

from typing import Any

from tuner.games.rift import plugin as rift

FOREIGN_BONUS = 10.0
"""More than any zone's platinum, so that a zone to capture comes before one of our own."""


@rift.strategy()
def greedy(game: Any, values: Any) -> None:
    """Takes the richest zone in reach, and pays no heed to enemy PODs."""
    for zone in range(rift.ZONES):
        for _ in range(rift.unmoved(game, zone)):
            best, target = -1.0, zone
            for side in range(rift.degree(game, zone)):
                other = rift.neighbour(game, zone, side)
                appeal = _appeal(game, other) + rift.random(game)
                if appeal > best:
                    best, target = appeal, other
            rift.move(game, 1, zone, target)
    for _ in range(rift.affordable(game)):
        best, target = 0.0, -1
        for zone in range(rift.ZONES):
            appeal = _appeal(game, zone) if rift.may_buy(game, zone) else 0.0
            if appeal > 0:
                appeal += rift.random(game)
                if appeal > best:
                    best, target = appeal, zone
        if not rift.buy(game, 1, target):
            break


@rift.kernel
def _appeal(game: Any, zone: int) -> float:
    """Highest for a rich zone that no POD of ours is bound for; then for our own at the front."""
    if rift.owner(game, zone) != rift.me(game):
        return 1.0 if rift.planned(game, zone) else FOREIGN_BONUS + rift.platinum(game, zone)
    appeal = 0.0
    for side in range(rift.degree(game, zone)):
        other = rift.neighbour(game, zone, side)
        if rift.owner(game, other) != rift.me(game):
            appeal = max(appeal, 1.0 + rift.platinum(game, other))
    return appeal
