"""Angles and distances, with no call whose result could differ between processors."""

import math

import numpy as np

from tuner.games.compiled.kernels import inlined, kernel

SERIES_TERMS = 10
QUARTER_TURN = math.pi / 2
# The quarter turn again, as a part with 33 significant bits and the rest (from fdlibm).
QUARTER_TURN_HEAD = 1.57079632673412561417
QUARTER_TURN_TAIL = 6.07710050650619224932e-11


def _direction(angle: float) -> tuple[float, float]:
    """Return the cosine and sine of an angle in radians, by Taylor's series, to about 1e-16."""
    quarters = math.floor(angle / QUARTER_TURN + 0.5)
    rest = (angle - quarters * QUARTER_TURN_HEAD) - quarters * QUARTER_TURN_TAIL
    cosine = sine = 1.0
    for term in range(2 * SERIES_TERMS, 0, -2):
        cosine = 1.0 - cosine * rest * rest / (term * (term - 1))
        sine = 1.0 - sine * rest * rest / (term * (term + 1))
    sine *= rest
    for _ in range(quarters % 4):
        cosine, sine = -sine, cosine
    return cosine, sine


direction = kernel(_direction)

_BY_DEGREE = np.array([_direction(degree * math.pi / 180) for degree in range(360)])
COSINES = np.ascontiguousarray(_BY_DEGREE[:, 0])
SINES = np.ascontiguousarray(_BY_DEGREE[:, 1])


@inlined
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@kernel
def bearing(x: float, y: float) -> int:
    """Return the whole degree, from 0 to 359, nearest to the direction of the vector (x, y).

    0 is along +x and 90 along +y. The zero vector gives 0.
    """
    small, large = min(abs(x), abs(y)), max(abs(x), abs(y))
    if not 0 < large < math.inf:
        return 0
    slope = small / large
    degree = int(slope * (45.0 + 15.64 * (1.0 - slope)))  # The arctangent, within 0.22 degrees.
    here = large * COSINES[degree] + small * SINES[degree]
    if large * COSINES[degree + 1] + small * SINES[degree + 1] > here:
        degree += 1
    if abs(y) > abs(x):
        degree = 90 - degree
    if x < 0:
        degree = 180 - degree
    return (360 - degree) % 360 if y < 0 else degree


@inlined
def closest_approach(x: float, y: float, vx: float, vy: float) -> float:
    """Return how near the origin a point comes in one turn, from (x, y) at that velocity."""
    time = -(x * vx + y * vy) / max(vx * vx + vy * vy, 1e-30)
    time = min(1.0, max(0.0, time))
    return length(x + time * vx, y + time * vy)
