"""The runner: cuts contests into batches, and keeps the workers supplied with them."""

from array import array
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from itertools import filterfalse, islice
from queue import Empty, SimpleQueue

from tuner.engine.blocks import Batch, Block, Contest, WorkItem, join_parts
from tuner.engine.drops import DroppedBlocks, RefereeDown
from tuner.engine.pinned_files import PinnedFiles
from tuner.engine.rows import BlockRows
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Send, Workers

MAX_BATCH_GAMES = 2000
TURN_BLOCKS = 16
"""The fewest blocks that a contest plays before the next, where contests take turns."""
TOGETHER_SECONDS = 10.0
"""The longest that a worker plays one contest at a time, to spare the starts of its engines."""

TakeRows = Callable[[Sequence[BlockRows]], None]


class Runner:
    """Plays contests on the workers, and remembers how long a game takes."""

    def __init__(self, workers: Workers, seeds: Seeds) -> None:
        self.game = workers.game
        self.workers = workers
        self.seeds = seeds.for_book(self.game.openings)
        self.pinned_files = PinnedFiles(self.game)
        self.seconds_per_game: float | None = None
        """A moving average of the time on one worker."""

    def play(self, contest: Contest) -> list[Block]:
        """Play a contest that enters no log, and return its blocks. Raises RefereeDown."""
        blocks: list[Block] = []
        with self.stream() as stream:
            stream.add({0: contest}, {})
            while stream.unfinished:
                blocks += stream.wait()
        return blocks

    @contextmanager
    def stream(self, take_rows: TakeRows | None = None) -> "Iterator[Stream]":
        """Yield a stream, to which contests can be added while others play.

        A caller that only logs the blocks gives `take_rows`. The workers then encode the plain
        blocks, and those go to that function in place of being returned.
        """
        with self.workers.open() as send:
            yield Stream(self, send, take_rows)


class _OpenContest:
    """A contest in a stream, with the blocks that it still lacks."""

    def __init__(self, key: int, contest: Contest, done: Collection[int]) -> None:
        self.key, self.contest = key, contest
        self.lineups = tuple(tuple(contest.players[p] for p in row) for row in contest.seatings)
        self.numbers = filterfalse(done.__contains__, range(contest.blocks))
        """The numbers of the blocks that are yet to be sent."""
        self.unsent = self.unfinished = contest.blocks - len(done)
        self.drops = DroppedBlocks(contest, done)


class Stream:
    """Sends contests to the workers in the order added, in batches sized by a game's time."""

    def __init__(self, runner: Runner, send: Send, take_rows: TakeRows | None) -> None:
        self._take_rows = take_rows
        self._runner, self._workers, self._send = runner, runner.workers, send
        self.unfinished: dict[int, _OpenContest] = {}
        """The contests that still lack blocks, by their keys."""
        self._groups: deque[deque[_OpenContest]] = deque()
        """The contests with unsent blocks. Those of one group take turns."""
        self._turn_blocks = self._unsent_blocks = self._sent_batches = self._sent_games = 0
        self._returned: SimpleQueue[Future[Batch]] = SimpleQueue()
        self._unchecked: dict[Future[Batch], list[WorkItem]] = {}
        """The batches that may have played since the pinned files were last checked."""
        self._parts: dict[tuple[int, int], list[Block]] = {}
        self._down: RefereeDown | None = None

    def add(self, contests: Mapping[int, Contest], done: Mapping[int, Collection[int]]) -> None:
        """Queue the contests' blocks that are not `done`. A block's `contest` is its key here.

        They take turns, so that all have results if they are stopped early.
        """
        opened = [_OpenContest(key, plan, done.get(key, ())) for key, plan in contests.items()]
        opened = [entry for entry in opened if entry.unsent > 0]
        self._runner.pinned_files.add(p for entry in opened for p in entry.contest.players)
        self.unfinished |= {entry.key: entry for entry in opened}
        self._unsent_blocks += sum(entry.unsent for entry in opened)
        if opened:
            self._groups.append(deque(opened))

    def wait(self, seconds: float | None = None) -> list[Block]:
        """Supply the workers, and return the next blocks that finish, or none after `seconds`.

        Raises RefereeDown, once the blocks that finished before it have been returned.
        """
        if self._down:
            raise self._down
        while self._groups and self._sent_batches < self._workers.capacity(self._is_slow()):
            self._send_next()
        ready: list[Block] = []
        rows: list[BlockRows] = []
        taken: list[Future[Batch]] = []
        with suppress(Empty):
            while not self._down:
                taken.append(self._returned.get(timeout=seconds))
                batch = taken[-1].result()
                ready += self._take(batch)
                rows += batch.rows
                seconds = 0
        if ready or rows:
            self._runner.pinned_files.check(self._repeats())
        for future in taken:
            del self._unchecked[future]
        if rows and self._take_rows:
            self._take_rows(rows)
        return ready

    def stop(self) -> Iterator[list[Block]]:
        """Send nothing more, and yield the blocks of the batches that were sent."""
        self._groups.clear()
        while self._sent_batches or self._down:
            yield self.wait()

    def seconds_to_stop(self) -> float:
        """Estimate how long `stop` would take if one more block were sent first."""
        block = len(self._groups[0][0].lineups) if self._groups else 0
        games = max(block, (self._sent_games + block) / self._workers.count)
        return games * (self._runner.seconds_per_game or 0.0)

    def _repeats(self) -> Iterator[Callable[[], object]]:
        """Yield calls that play the latest games again, for no result: first one, then all."""

        def play(batches: list[list[WorkItem]]) -> list[Batch]:
            return [future.result() for future in list(map(self._send, batches))]

        batches = list(self._unchecked.values())
        first = batches[0][0].game_by_game()[0]
        yield partial(play, [[first._replace(numbers=first.numbers[:1], seeds=first.seeds[:1])]])
        yield partial(play, batches)

    def _send_next(self) -> None:
        items = self._next_items(self._batch_games())
        batches = [items]
        if len(items) == len(items[0].seeds) == 1 and self._should_split_block():
            batches = [[part] for part in items[0].game_by_game()]
        for batch in batches:
            self._sent_batches += 1
            self._sent_games += sum(len(item.seeds) * len(item.lineups) for item in batch)
            future = self._send(batch)
            self._unchecked[future] = batch
            future.add_done_callback(self._returned.put)

    def _next_items(self, games: float) -> list[WorkItem]:
        """Take the next unsent blocks: up to this many games, and at least one block."""
        items: list[WorkItem] = []
        seeds = self._runner.seeds
        while self._groups:
            group = self._groups[0]
            entry = group[0]
            fitting, least = int(games / len(entry.lineups)), self._least_blocks(entry)
            if items and fitting < min(least, entry.unsent):
                break
            count = min(entry.unsent, max(fitting, least))
            start, numbers = entry.contest.start, list(islice(entry.numbers, count))
            # As arrays, which are pickled in one piece.
            columns = array("q", numbers), array("q", seeds.at([start + n for n in numbers]))
            items.append(
                WorkItem(entry.key, entry.lineups, *columns, as_rows=bool(self._take_rows))
            )
            games -= count * len(entry.lineups)
            entry.unsent -= count
            self._unsent_blocks -= count
            self._turn_blocks += count
            if not entry.unsent or self._turn_blocks >= TURN_BLOCKS:
                self._turn_blocks = 0
                group.popleft()
                if entry.unsent:
                    group.append(entry)
                elif not group:
                    self._groups.popleft()
        return items

    def _least_blocks(self, entry: _OpenContest) -> int:
        """Return how many of a contest's blocks one worker should play, if there are so many.

        Each worker that shares a contest needs living engines of its own. So contests go to
        different workers, as long as that leaves work for all.
        """
        per_game, workers = self._runner.seconds_per_game, self._workers.count
        has_choice = workers > 1 and len(self.unfinished) > 1
        if not (has_choice and per_game and self._runner.game.start_seconds):
            return 1
        share = sum(contest.unfinished for contest in self.unfinished.values()) // workers
        in_time = int(TOGETHER_SECONDS / per_game / len(entry.lineups))
        return max(1, min(TURN_BLOCKS, share, in_time))

    def _batch_games(self) -> float:
        """Return how many games to send next.

        Fewer near the end, so that workers finish together.
        """
        if (per_game := self._runner.seconds_per_game) is None:
            return 0
        least, most = (
            min(time / per_game, MAX_BATCH_GAMES) for time in self._workers.batch_seconds
        )
        unsent = self._unsent_blocks * len(self._groups[0][0].lineups)
        return min(most, max(least, unsent / (3 * self._workers.count)))

    def _is_slow(self) -> bool:
        """Return whether one game takes longer than a batch should, or has not been timed yet."""
        per_game = self._runner.seconds_per_game
        return per_game is None or per_game > self._workers.batch_seconds[1]

    def _should_split_block(self) -> bool:
        """Return whether to send a block game by game, so that no worker idles in slow games."""
        is_worth_sending = (self._runner.seconds_per_game or 0.0) >= self._workers.batch_seconds[0]
        return is_worth_sending and self._workers.count > max(self._unsent_blocks, 1)

    def _take(self, batch: Batch) -> list[Block]:
        """Account for a returned batch, and return the whole blocks that now count."""
        blocks = batch.blocks
        self._sent_batches -= 1
        self._sent_games -= batch.games
        latest = max(batch.seconds / batch.games, 1e-9)
        self._runner.seconds_per_game = (latest + (self._runner.seconds_per_game or latest)) / 2
        if blocks and (first := blocks[0]).part is not None:
            key = (first.contest, first.number)
            self._parts.setdefault(key, []).append(first)
            is_whole = len(self._parts[key]) == len(self.unfinished[first.contest].lineups)
            blocks = [join_parts(self._parts.pop(key))] if is_whole else []
        ready: list[Block] = []
        for block in blocks:
            ready += self.unfinished[block.contest].drops.add(block)
            self._count_finished(block.contest, 1)
        for rows in batch.rows:
            ready += self.unfinished[rows.contest].drops.finish(rows.numbers)
            self._count_finished(rows.contest, len(rows.numbers))
        return ready

    def _count_finished(self, key: int, blocks: int) -> None:
        entry = self.unfinished[key]
        entry.unfinished -= blocks
        if entry.drops.down:
            self._down = self._down or entry.drops.down
        elif not entry.unfinished:
            del self.unfinished[key]
