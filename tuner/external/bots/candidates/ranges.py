"""The range of a proposed marker: one that suits its type, narrowed by what the number means."""

from collections.abc import Iterable

from tuner.external.bots.candidates import vocabulary as words
from tuner.external.bots.candidates.finding import Candidate
from tuner.external.bots.markers.parameters import NumberType, suitable_range

SCALES = (0.5, 2)
GUESS_FACTOR = 4
"""How far off a small round number may be. One with more digits has had some tuning."""
LARGEST_GUESS = 50
WHOLE_ZERO = (0, 20)
"""The range of a whole number that is 0, if nothing hints at its scale."""

Range = tuple[float, float]


def range_for(candidate: Candidate, kind: NumberType, last_turn: float) -> Range:
    """Return the range to search. `last_turn` is the latest turn that the bot is known to reach."""
    value, meaning = candidate.value, candidate.meaning
    low, high = suitable_range(value, kind)
    if candidate.largest_beside:
        high = max(high, candidate.largest_beside * GUESS_FACTOR)
        low = -high if kind.is_float else 0
    elif not value and not kind.is_float:
        low, high = WHOLE_ZERO
    elif _is_guess(value):
        low, high = sorted((value / GUESS_FACTOR, value * GUESS_FACTOR))
        if kind.is_float and candidate.role == "WEIGHT":  # Even its sign may be wrong.
            low, high = sorted((-value, value * GUESS_FACTOR))
        elif not kind.is_float:  # A count of 1 or 2 needs room too, and must not reach 0.
            size = max(1, abs(value) // GUESS_FACTOR), max(abs(value), 2) * GUESS_FACTOR
            low, high = sorted(end if value > 0 else -end for end in size)
    low, high = max(low, kind.least), min(high, kind.greatest)
    if candidate.role == "DIVISOR" and value:
        half = value / 2 if kind.is_float else (abs(value) + 1) // 2 * (1 if value > 0 else -1)
        low, high = (max(low, half), high) if value > 0 else (low, min(high, half))
    if meaning & words.SHARE and kind.is_float and 0 <= value <= 1:
        low, high = max(low, 0), min(high, 1)
    elif meaning & words.PERCENT and 0 <= value <= 100:
        low, high = max(low, 0), min(high, 100)
    elif _is_turn(candidate) and last_turn >= value > last_turn / 2:
        high = min(high, last_turn)
    if not kind.is_float:
        return int(low), int(high)
    return min(float(f"{low:.3g}"), float(value)), max(float(f"{high:.3g}"), float(value))


def last_turn(candidates: Iterable[Candidate]) -> float:
    """Return the latest turn that any candidate names, since a game may end right after it."""
    return max((one.value for one in candidates if _is_turn(one)), default=0)


def _is_guess(value: float) -> bool:
    """Return whether a number is small and round. One just below 1 is more likely a share."""
    digits = f"{abs(value):.6e}".partition("e")[0].replace(".", "").rstrip("0")
    is_round = len(digits) == 1 or digits in ("15", "25")
    return is_round and abs(value) <= LARGEST_GUESS and not 0.5 < value < 1


def _is_turn(candidate: Candidate) -> bool:
    is_count = isinstance(candidate.value, int) and candidate.value >= 20
    return (
        is_count and bool(candidate.meaning & words.TURN) and not candidate.meaning & words.WEIGHT
    )
