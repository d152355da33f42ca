"""Real powers of lanes by polynomials: several times faster than libm, and the same everywhere."""

from tuner.games.compiled.kernels import inlined
from tuner.games.compiled.lanes import Lanes, exponent, mantissa, two_to

# Chebyshev interpolants for t from -0.5 to 0.5, the constant term first.
LOG2 = (
    0.5849625,
    0.96182082,
    -0.32061304,
    0.14172474,
    -0.07079686,
    0.04390748,
    -0.024568535,
)  # log2(1.5 + t)
EXP2 = (1, 0.69312105, 0.24022349, 0.055921976, 0.0096663685)  # 2 ** t

# Adding this to a float32 leaves no bits for its fraction, so it rounds to a whole number.
ROUNDER = 1.5 * 2**23


@inlined
def power(base: Lanes, degree: float) -> Lanes:
    """Return `base ** degree`, to a relative error of 2e-5 for degrees from -5 to 5.

    The base must be positive, and the result between 1e-37 and 1e37.
    """
    return _exp2(_log2(base) * degree)


@inlined
def _log2(number: Lanes) -> Lanes:
    t = mantissa(number) - 1.5
    squared = t * t
    # Terms are paired (Estrin's scheme), so that the processor can work on several at once.
    low = (LOG2[0] + LOG2[1] * t) + (LOG2[2] + LOG2[3] * t) * squared
    high = (LOG2[4] + LOG2[5] * t) + LOG2[6] * squared
    return (exponent(number) + low) + high * (squared * squared)


@inlined
def _exp2(number: Lanes) -> Lanes:
    whole = (number + ROUNDER) - ROUNDER
    t = number - whole
    squared = t * t
    high = (EXP2[2] + EXP2[3] * t) + EXP2[4] * squared
    return ((EXP2[0] + EXP2[1] * t) + high * squared) * two_to(whole)
