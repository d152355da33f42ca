"""Parameter spaces and a strength function that the searches' tests share."""

import math

from tuner.core.params import SWITCH, Param
from tuner.search.interface import Problem

NUMBERS = (
    Param("share", 0.4, 0, 1),
    Param("rate", 0.01, 1e-4, 1, log=True),
    Param("depth", 3, 1, 8),
    Param("pinned", 2.0, 2, 2),
    Param("outside", 0, 10, 1000, log=True, limits=(0, 1000)),
)
MIXED = (*NUMBERS, Param("policy", "a", choices=("a", "b", "c")), Param("on", True, choices=SWITCH))


def problem_of(space, opponents=False, seed=1):
    start = {p.name: p.default if p.choices else max(p.default, p.coerce(p.low)) for p in space}
    return Problem(tuple(space), start, opponents, 2, seed)


def strength(values):
    return (
        -1000 * (values["share"] - 0.65) ** 2
        - 50 * math.log10(values["rate"] / 0.05) ** 2
        - 12 * (values["depth"] - 5) ** 2
        + 60 * (values.get("policy", "b") == "b")
        + 40 * (not values.get("on"))
    )
