"""The two boards, drawn as maps. Zones are linked where their hexagons touch."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from itertools import combinations

Link = tuple[int, int]


class Board(IntEnum):
    FINALE = 0
    """The referee's default: 301 links, 5 continents."""
    CLASSIC = 1
    """The contest statement's: 306 links, 4 continents."""


# The classic board: a line is half a hexagon's height, and three characters are a column. Zones
# are numbered down each column in turn. On the finale board Africa (a) lies a hexagon further
# south, which cuts it off from Eurasia, and the bridge (b) joins it to South America.
WORLD = """\
                        o     o
               o     o     o                       o
      o     o     o           o     o           o     o     o     o
   o     o     o           o           o     o     o     o     o     o
o     o     o     o                       o     o     o     o     o
         o     o     o           o     o     o     o     o
      o     o     o                 o     o     o     o     o
         o     o                 o     o     o     o     o           o
      o     o                             o     o     o     o
         o     o                             o     o     o           o
      o     o                       a     o     o     o     o     o
         o                       a     a     o     o     o
                              a     a     a     o     o     o
         o                       a     a     a     o     o
            b                 a     a     a
               o                 a     a     a     o     o
                  o                 a     a
               o     o                 a                 o
                  o     o           a     a                 o     o
               o     o                 a                       o     o
                  o     o           a     a
                     o                 a                       o
                  o                 a     a                 o     o
                     o                 a                       o
                  o                                         o     o

                  o                                               o     o
                                                                     o
                  o                 o     o     o
                                 o     o     o     o
"""
COLUMN_WIDTH = 3
FINALE_BRIDGE = (9, 17)
TOUCHING = {(0, 2), (1, 1)}
"""The distances, in columns and lines, between hexagons that share a side."""
SENT_ONE_LATER = ((0, 1), (7, 8), (8, 9), (28, 29))
"""The links that the referee keeps in another place within their hash bucket."""


@cache
def places(board: Board) -> tuple[tuple[int, int], ...]:
    """Return each zone's column and line."""
    drawn = sorted(
        (position // COLUMN_WIDTH, line, mark)
        for line, text in enumerate(WORLD.splitlines())
        for position, mark in enumerate(text)
        if mark != " "
    )
    if board == Board.CLASSIC:
        return tuple((column, line) for column, line, _ in drawn)
    return tuple(
        {"o": (column, line), "a": (column, line + 2), "b": FINALE_BRIDGE}[mark]
        for column, line, mark in drawn
    )


@cache
def links(board: Board) -> tuple[Link, ...]:
    """Return each link once, smaller zone first, in the order in which the referee sends them."""
    touching = [
        (first, second)
        for (first, here), (second, there) in combinations(enumerate(places(board)), 2)
        if (abs(here[0] - there[0]), abs(here[1] - there[1])) in TOUCHING
    ]
    ordered = sorted(touching, key=_referee_order)
    for place in [ordered.index(link) for link in SENT_ONE_LATER]:
        ordered.insert(place + 1, ordered.pop(place))
    return tuple(ordered)


def neighbours(zones: int, linked: Iterable[Link]) -> list[list[int]]:
    """Return each zone's neighbours, in rising order."""
    found: list[set[int]] = [set() for _ in range(zones)]
    for first, second in linked:
        found[first].add(second)
        found[second].add(first)
    return [sorted(around) for around in found]


def continents(around: list[list[int]]) -> list[list[int]]:
    """Return the groups of connected zones, given each zone's neighbours."""
    groups = []
    seen = set()
    for start in range(len(around)):
        if start in seen:
            continue
        seen.add(start)
        group = [start]
        for zone in group:
            fresh = [other for other in around[zone] if other not in seen]
            seen.update(fresh)
            group += fresh
        groups.append(sorted(group))
    return groups


def _referee_order(link: Link) -> tuple[int, int, int]:
    """Return the order of a Java hash set with 512 buckets. Real bots break ties by it."""
    first, second = link
    return (31 * (31 + first) + second) % 512, first % 16, first
