"""Tell a few dropped blocks from a referee that keeps failing."""

from collections.abc import Container, Sequence

from tuner.core.errors import RunError
from tuner.core.matchups import describe_failure
from tuner.engine.blocks import Block, Contest

DROP_STREAK = 6
"""How many dropped blocks in a row stop a contest. A time-out counts twice, as it is slow."""


class RefereeDown(RunError):
    """Raised when too many blocks in a row are dropped in one contest."""

    def __init__(self, contest: Contest, blocks: Sequence[Block], is_short: bool = False) -> None:
        self.blocks = blocks
        self.is_short = is_short
        """Whether the contest ended before the streak could show that it is more than bad seeds."""
        failure = blocks[-1].faults[-1][1]
        names = " against ".join(player.name for player in contest.players)
        attempts = sum(len(block.faults) for block in blocks)
        head = f"The referee failed {attempts} times in a row ({names})"
        super().__init__(f"{head}: {describe_failure(failure)}")


class DroppedBlocks:
    """Holds one contest's dropped blocks back until the blocks on both sides have a result.

    So those that end in RefereeDown never count, and a resumed run plays them again. "In a row"
    goes by the blocks' numbers: failures finish first, so the order of finishing varies with jobs.
    """

    def __init__(self, contest: Contest, done: Container[int]) -> None:
        self._contest = contest
        self._done = done
        self._held: dict[int, Block] = {}
        self._first_unfinished = 0
        self._finished_early: set[int] = set()
        self.down: RefereeDown | None = None

    def add(self, block: Block) -> list[Block]:
        """Take a finished block, and return the blocks that now count. May set `down`."""
        if block.results:
            return [block, *self.finish([block.number])]
        self._held[block.number] = block
        return self.finish([block.number])

    def finish(self, numbers: Sequence[int]) -> list[Block]:
        """Note that these blocks are over, and return the dropped blocks that now count.

        The numbers rise.
        """
        if numbers and numbers[-1] == self._first_unfinished + len(numbers) - 1:
            self._first_unfinished += len(numbers)
        else:
            self._finished_early.update(numbers)
        while (first := self._first_unfinished) in self._finished_early or first in self._done:
            self._finished_early.discard(first)
            self._first_unfinished += 1
        ready: list[Block] = []
        if not self._held:
            return ready
        for number in numbers:
            for near in (number - 1, number, number + 1):
                if near in self._held:
                    ready += self._release(self._streak_around(near))
        return ready

    def _release(self, streak: list[Block]) -> list[Block]:
        """Return a streak's blocks if it can grow no longer. Set `down` if it is too long."""
        weight = sum(1 + block.faults[-1][1].timed_out for block in streak)
        is_too_long = weight >= DROP_STREAK or len(streak) == self._contest.blocks
        if is_too_long and self._contest.stops_on_streak:
            self.down = RefereeDown(self._contest, streak)
        elif self._is_finished(streak[0].number - 1) and self._is_finished(streak[-1].number + 1):
            is_last = len(streak) > 1 and streak[-1].number + 1 == self._contest.blocks
            if not (is_last and self._contest.doubts_last_drops):
                return [self._held.pop(block.number) for block in streak]
            self.down = RefereeDown(self._contest, streak, is_short=True)
        return []

    def _streak_around(self, number: int) -> list[Block]:
        first = last = number
        while first - 1 in self._held:
            first -= 1
        while last + 1 in self._held:
            last += 1
        return [self._held[member] for member in range(first, last + 1)]

    def _is_finished(self, number: int) -> bool:
        is_waiting = self._first_unfinished <= number < self._contest.blocks
        return not is_waiting or number in self._finished_early or number in self._done
