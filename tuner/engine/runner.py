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
"""How many batches each worker gets before a pause, which bounds the unread results."""


class Runner:
    """Plays contests on the workers, and sizes the batches by the measured time of a game."""

    def __init__(self, workers: Workers, seeds: Seeds) -> None:
        self.game = workers.game
        self.workers = workers
        self._seeds = seeds.for_book(self.game.openings)
        self._seconds_per_game: float | None = None

    def play(
        self, contests: Sequence[Contest], done: Sequence[Container[int]] | None = None
    ) -> Generator[list[Block], None, None]:
        """Play the blocks whose numbers are not in `done`, and yield lists as they finish.

        Raises RefereeDown.
        """
        done = done or [()] * len(contests)
        drops = [DroppedBlocks(*pair) for pair in zip(contests, done, strict=True)]
        with closing(self._finished_blocks(contests, done)) as batches:
            for batch in batches:
                yield [ready for block in batch for ready in drops[block.contest].add(block)]
                for block in batch:
                    if down := drops[block.contest].down:
                        raise down

    def _finished_blocks(
        self, contests: Sequence[Contest], done: Sequence[Container[int]]
    ) -> Generator[list[Block], None, None]:
        """Yield whole blocks as workers return them, joining those that were split."""
        batches = self._batches(contests, done)
        parts: dict[tuple[int, int], list[Block]] = {}
        while first := next(batches, None):
            with closing(self.workers.run(self._wave(first, batches))) as finished:
                for blocks, seconds in finished:
                    if blocks[0].part is None:
                        self._record_speed(
                            seconds, sum(len(contests[b.contest].seatings) for b in blocks)
                        )
                        yield blocks
                        continue
                    key = (blocks[0].contest, blocks[0].number)
                    parts.setdefault(key, []).extend(blocks)
                    if len(parts[key]) == len(contests[key[0]].seatings):
                        yield [join_parts(parts.pop(key))]

    def _wave(
        self, first: list[WorkItem], rest: Iterator[list[WorkItem]]
    ) -> Iterator[list[WorkItem]]:
        """Yield the batches up to the next pause. Slow games need none: we keep up with them."""
        yield first
        for count, items in enumerate(rest):
            yield items
            is_fast = (self._seconds_per_game or 1.0) < self.workers.batch_seconds[0]
            if is_fast and count >= WAVE_BATCHES * self.workers.count:
                return

    def _batches(
        self, contests: Sequence[Contest], done: Sequence[Container[int]]
    ) -> Iterator[list[WorkItem]]:
        """Cut the unplayed blocks into batches, each sized just before it is sent."""

        def waiting() -> Iterator[tuple[int, int]]:
            for index, contest in enumerate(contests):
                yield from ((index, n) for n in range(contest.blocks) if n not in done[index])

        left, queue = sum(1 for _ in waiting()), waiting()
        games_per_block = max((len(contest.seatings) for contest in contests), default=1)
        while taken := list(islice(queue, self._batch_size(left, games_per_block))):
            left -= len(taken)
            items = [
                self._work_item(index, contests[index], [number for _, number in group])
                for index, group in groupby(taken, key=lambda pair: pair[0])
            ]
            if len(taken) == 1 and self._should_split_block(left):
                yield from ([item] for item in items[0].game_by_game())
            else:
                yield items

    def _work_item(self, index: int, contest: Contest, numbers: list[int]) -> WorkItem:
        lineups = tuple(tuple(contest.players[p] for p in seating) for seating in contest.seatings)
        return WorkItem(index, lineups, tuple((n, self._seeds[contest.start + n]) for n in numbers))

    def _batch_size(self, left: int, games_per_block: int) -> int:
        """How many blocks to send next. Fewer near the end, so that workers finish together."""
        if self._seconds_per_game is None:
            return 1
        least, most = (
            min(seconds / self._seconds_per_game, MAX_BATCH_GAMES) / games_per_block
            for seconds in self.workers.batch_seconds
        )
        return max(1, int(min(most, max(least, left / (3 * self.workers.count)))))

    def _should_split_block(self, left: int) -> bool:
        """Whether to send a block game by game, so that no worker idles through slow games."""
        is_slow = (self._seconds_per_game or 0.0) >= self.workers.batch_seconds[0]
        return is_slow and self.workers.count > max(left, 1)

    def _record_speed(self, seconds: float, games: int) -> None:
        """Update the moving average of the seconds that a game takes."""
        latest = max(seconds / games, 1e-9)
        self._seconds_per_game = (latest + (self._seconds_per_game or latest)) / 2
