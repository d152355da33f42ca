"""What the champion keeps between turns."""

from enum import IntEnum


class Slot(IntEnum):
    IS_ATTACKING = 0
    HAS_POKED = 1
    # The forecast. A sample's place is 0 for the oldest in the history.
    SAMPLES = 2
    LAST_SAMPLE_TURN = 3
    SUM = 4
    SUM_OF_SQUARES = 5
    SUM_BY_PLACE = 6
    MEAN = 7
    SLOPE = 8
    DEVIATION = 9
    HISTORY = 10
    """The first slot of a ring of samples."""
