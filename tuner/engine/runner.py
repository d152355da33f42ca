"""The runner: cuts contests into batches that keep the workers busy."""

from collections.abc import Container, Generator, Iterator, Sequence
from contextlib import closing
from itertools import groupby, islice

from tuner.engine.blocks import Block, Contest, WorkItem, join_parts
from tuner.engine.drops import DroppedBlocks
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Workers

MAX_BATCH_GAMES = 2000
WAVE_BATCHES = 100
"""Batches for each worker between pauses, which bound the results waiting for the coordinator."""


class Runner:
    def __init__(self, workers: Workers, seeds: Seeds) -> None:
        self.game = workers.game
        self.workers = workers
        self._seeds = seeds
        self._seconds_per_game: float | None = None

    def play(
        self, contests: Sequence[Contest], done: Sequence[Container[int]] | None = None
    ) -> Generator[list[Block], None, None]:
        """The blocks not yet done, in batches, as they finish. Raises RefereeDown."""
        done = done or [()] * len(contests)
        drops = [DroppedBlocks(contest, own) for contest, own in zip(contests, done, strict=True)]
        with closing(self._finished(contests, done)) as batches:
            for batch in batches:
                yield [ready for block in batch for ready in drops[block.contest].add(block)]
                for block in batch:
                    if down := drops[block.contest].down:
                        raise down

    def _finished(
        self, contests: Sequence[Contest], done: Sequence[Container[int]]
    ) -> Generator[list[Block], None, None]:
        batches = self._batches(contests, done)
        parts: dict[tuple[int, int], list[Block]] = {}
        while first := next(batches, None):
            with closing(self.workers.run(self._wave(first, batches))) as finished:
                for blocks, seconds in finished:
                    if blocks[0].part is None:
                        self._time(seconds, sum(len(contests[b.contest].seatings) for b in blocks))
                        yield blocks
                        continue
                    key = (blocks[0].contest, blocks[0].number)
                    parts.setdefault(key, []).extend(blocks)
                    if len(parts[key]) == len(contests[key[0]].seatings):
                        yield [join_parts(parts.pop(key))]

    def _wave(
        self, first: list[WorkItem], rest: Iterator[list[WorkItem]]
    ) -> Iterator[list[WorkItem]]:
        """Slow games need no pause: they cannot outrun the coordinator."""
        yield first
        for count, orders in enumerate(rest):
            yield orders
            is_fast = (self._seconds_per_game or 1.0) < self.workers.batch_seconds[0]
            if is_fast and count >= WAVE_BATCHES * self.workers.count:
                return

    def _batches(
        self, contests: Sequence[Contest], done: Sequence[Container[int]]
    ) -> Iterator[list[WorkItem]]:
        def waiting() -> Iterator[tuple[int, int]]:
            for place, contest in enumerate(contests):
                yield from ((place, n) for n in range(contest.blocks) if n not in done[place])

        left, queue = sum(1 for _ in waiting()), waiting()
        games_per_block = max((len(contest.seatings) for contest in contests), default=1)
        while taken := list(islice(queue, self._batch_blocks(left, games_per_block))):
            left -= len(taken)
            orders = [
                self._order(place, contests[place], [number for _, number in group])
                for place, group in groupby(taken, key=lambda item: item[0])
            ]
            if len(taken) == 1 and self._is_worth_sharing(left):
                yield from ([order] for order in orders[0].game_by_game())
            else:
                yield orders

    def _order(self, place: int, contest: Contest, numbers: list[int]) -> WorkItem:
        lineups = tuple(tuple(contest.players[p] for p in seating) for seating in contest.seatings)
        return WorkItem(place, lineups, tuple((n, self._seeds[contest.start + n]) for n in numbers))

    def _batch_blocks(self, left: int, games_per_block: int) -> int:
        """Batches shrink towards the end, so that no worker waits long for the last one."""
        if self._seconds_per_game is None:
            return 1
        least, most = (
            min(seconds / self._seconds_per_game, MAX_BATCH_GAMES) / games_per_block
            for seconds in self.workers.batch_seconds
        )
        return max(1, int(min(most, max(least, left / (3 * self.workers.count)))))

    def _is_worth_sharing(self, left: int) -> bool:
        """The last blocks of slow games go out game by game, or the other workers would idle."""
        is_slow = (self._seconds_per_game or 0.0) >= self.workers.batch_seconds[0]
        return is_slow and self.workers.count > max(left, 1)

    def _time(self, seconds: float, games: int) -> None:
        latest = max(seconds / games, 1e-9)
        self._seconds_per_game = (latest + (self._seconds_per_game or latest)) / 2
