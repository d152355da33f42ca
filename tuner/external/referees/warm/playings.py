"""One playing of a game, and how two playings of the same game differ."""

from collections.abc import Hashable
from typing import NamedTuple

from tuner.core.matchups import GameResult, RefereeFailure, Tags

RESULT = "result"
OPENING_BYTES = 1024
"""So much of a bot's input is also compared alone: it repeats even if the bots have luck."""
MAX_HEARD_BYTES = 16 << 20


class Played(NamedTuple):
    """One playing of a game."""

    outcome: GameResult | RefereeFailure
    heard: tuple[bytes, ...] = ()
    """What the referee told each bot, or told tuner for them all, if that was recorded."""
    seconds: float = 0.0

    @property
    def result(self) -> Hashable | None:
        """The ranks, the scores and the failed seats. None if the referee failed."""
        if isinstance(self.outcome, RefereeFailure):
            return None
        failed = tuple(failure.seat for failure in self.outcome.failures)
        return self.outcome.ranks, self.outcome.scores, failed

    @property
    def tags(self) -> Tags:
        return () if isinstance(self.outcome, RefereeFailure) else self.outcome.tags

    def differences(self, other: "Played") -> set[Hashable]:
        """Return what the other playing fails to repeat: RESULT, tags, and parts of inputs.

        An input that only stops sooner is no difference, since a bot may be ended as it reads.
        """
        found: set[Hashable] = {tag for tag in self.tags if tag not in other.tags}
        if self.result != other.result:
            found.add(RESULT)
        for seat, (ours, theirs) in enumerate(zip(self.heard, other.heard, strict=False)):
            for part in (OPENING_BYTES, MAX_HEARD_BYTES):
                size = min(part, len(ours), len(theirs))
                if ours[:size] != theirs[:size]:
                    found.add((seat, part))
        return found
