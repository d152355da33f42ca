"""A baseline, written with the plug-in accessors alone."""

from tuner.games.rift import plugin as rift

FOREIGN_BONUS = 10.0
"""More than any zone's platinum, so that a zone to capture comes before one of our own."""


@rift.strategy()
def greedy(view: rift.View, values: rift.Numbers) -> None:
    """Takes the richest zone in reach, and pays no heed to enemy PODs."""
    for zone in range(rift.ZONES):
        for _ in range(rift.unmoved(view, zone)):
            best, target = -1.0, zone
            for side in range(rift.degree(view, zone)):
                other = rift.neighbour(view, zone, side)
                appeal = _appeal(view, other) + rift.random(view)
                if appeal > best:
                    best, target = appeal, other
            rift.move(view, 1, zone, target)
    for _ in range(rift.affordable(view)):
        best, target = 0.0, -1
        for zone in range(rift.ZONES):
            appeal = _appeal(view, zone) if rift.may_buy(view, zone) else 0.0
            if appeal > 0:
                appeal += rift.random(view)
                if appeal > best:
                    best, target = appeal, zone
        if not rift.buy(view, 1, target):
            break


@rift.kernel
def _appeal(view: rift.View, zone: int) -> float:
    """Rate a zone: best is a rich one that no POD of ours is bound for, then our own front."""
    if rift.owner(view, zone) != rift.my_player(view):
        return 1.0 if rift.planned(view, zone) else FOREIGN_BONUS + rift.platinum(view, zone)
    appeal = 0.0
    for side in range(rift.degree(view, zone)):
        other = rift.neighbour(view, zone, side)
        if rift.owner(view, other) != rift.my_player(view):
            appeal = max(appeal, 1.0 + rift.platinum(view, other))
    return appeal
