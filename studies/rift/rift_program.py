"""A small Platinum Rift bot, as it would run on CodinGame: rift_program.py STACK CROWDING."""

import random
import sys

STACK = int(sys.argv[1])
"""PODs bought on a zone at once."""
CROWDING = float(sys.argv[2])
"""The value that a zone loses for each POD sent there."""


def read() -> list[int]:
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    return [int(word) for word in line.split()]


_, me, zone_count, link_count = read()
platinum = [read()[1] for _ in range(zone_count)]
neighbours: list[list[int]] = [[] for _ in range(zone_count)]
for first, second in [read() for _ in range(link_count)]:
    neighbours[first].append(second)
    neighbours[second].append(first)
rng = random.Random(str((me, platinum)))

while True:
    (stock,) = read()
    zones = [read()[1:] for _ in range(zone_count)]
    owners = [zone[0] for zone in zones]
    value = [
        (owners[zone] != me) * (2 + platinum[zone]) + rng.random() for zone in range(zone_count)
    ]
    moves, purchases = [], []
    for zone in range(zone_count):
        for _ in range(zones[zone][1 + me]):
            target = max(neighbours[zone], key=value.__getitem__)
            value[target] -= CROWDING
            moves += [1, zone, target]
    front = [
        zone
        for zone, owner in enumerate(owners)
        if owner == -1 or (owner == me and any(owners[other] != me for other in neighbours[zone]))
    ]
    while front and stock >= 20:
        target = max(front, key=value.__getitem__)
        value[target] -= CROWDING * STACK
        purchases += [STACK, target]
        stock -= 20 * STACK
    print(*moves or ["WAIT"])
    print(*purchases or ["WAIT"], flush=True)
