"""The declaration that most of grmel's and Recar's real-valued parameters share."""

from tuner.core.params import Tune


def weight(low: float, high: float, meaning: str, min_seats: int = 2) -> Tune:
    """Declare a factor that is tuned by default from `low` to `high`, and may be set up to 100."""
    return Tune(low, high, meaning, limits=(0, 100), usual=True, min_seats=min_seats)
