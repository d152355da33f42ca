"""What a game written in Python may return in place of a plain list of scores."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Outcome:
    """What a game function may return in place of a list of scores, to say more about the game.

    Args:
        scores: A score for each seat, higher being better. A failed seat may have None.
        failed: The seats, from 0, whose bot crashed or ran out of time. They come last.
        tags: Facts with few values, such as the map's size, by which results are split.
        stats: For each seat, a dict of its bot's own figures, such as its simulations a turn.

    Example:
        >>> Outcome([12, None], failed=[1], tags={"map": "small"}).failed
        [1]
    """

    scores: Sequence[float | None]
    failed: Collection[int] = ()
    tags: Mapping[str, object] = field(default_factory=dict)
    stats: Sequence[Mapping[str, float] | None] = ()
