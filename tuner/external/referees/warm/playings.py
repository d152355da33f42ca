"""One playing of a game, and how two playings of the same game differ."""

from collections.abc import Hashable
from typing import NamedTuple

from tuner.core.matchups import GameResult, RefereeFailure, Tags

RESULT, WHOLE_INPUT = "result", "whole input"
OPENING_BYTES = 1024
"""So much of a bot's input is also compared alone: it repeats even if the bots have luck."""
MAX_HEARD_BYTES = 16 << 20
SPARE_LINES = 20
"""An input that lacks half of another's lines, and this many more, is of a game cut short."""


class Played(NamedTuple):
    """One playing of a game."""

    outcome: GameResult | RefereeFailure
    heard: tuple[bytes, ...] = ()
    """What the referee told each bot, or told tuner for them all, if that was recorded."""
    seconds: float = 0.0

    @property
    def result(self) -> Hashable | None:
        """The ranks and the scores. None if the referee failed."""
        if isinstance(self.outcome, RefereeFailure):
            return None
        return self.outcome.ranks, self.outcome.scores

    @property
    def failed(self) -> set[int | None]:
        """The seats whose bots failed, with None for the referee."""
        if isinstance(self.outcome, RefereeFailure):
            return {None}
        return {failure.seat for failure in self.outcome.failures}

    @property
    def tags(self) -> Tags:
        return () if isinstance(self.outcome, RefereeFailure) else self.outcome.tags

    def differences(self, other: "Played") -> set[Hashable]:
        """Return what the other playing fails to repeat: RESULT, failures, tags, and inputs.

        Each is named apart, so that luck in one explains no other. An input that stops a little
        sooner is no difference, since a bot may be ended as it reads. One that stops far sooner
        may be the only sign of a time-out.
        """
        found: set[Hashable] = {tag for tag in self.tags if tag not in other.tags}
        if self.result != other.result:
            found.add(RESULT)
        found |= {(seat, "failed") for seat in self.failed ^ other.failed}
        for seat, (ours, theirs) in enumerate(zip(self.heard, other.heard, strict=False)):
            fewer, more = sorted([ours.count(b"\n"), theirs.count(b"\n")])
            if fewer + SPARE_LINES < more / 2:
                found.add((seat, "length"))
            if not _begin_alike(ours[:OPENING_BYTES], theirs[:OPENING_BYTES]):
                found.add((seat, "opening"))
            if not _begin_alike(ours, theirs):
                found.add(WHOLE_INPUT)
        return found


def _begin_alike(first: bytes, second: bytes) -> bool:
    return first.startswith(second) or second.startswith(first)
