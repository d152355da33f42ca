"""A study's rounds: logging them, playing several at once, and handing them back in order."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import groupby

from tuner.core.players import Player
from tuner.engine.blocks import Block, Contest
from tuner.engine.drops import RefereeDown
from tuner.engine.rows import BlockRows
from tuner.engine.runner import Stream
from tuner.store.log import LoggedContest, PlannedContest
from tuner.study.runs.logged_play import LoggedPlay
from tuner.study.tuning import failure_causes
from tuner.study.tuning.spec import StudySpec

LOOK_SECONDS = 0.5
"""The longest wait for games before asking again whether to stop."""

PlayersOf = Callable[[LoggedContest], tuple[Player, ...]]
ShouldStop = Callable[[float], bool]
"""Says whether to start no more games, given how many seconds the started ones would take."""


class Rounds:
    """Goes through a study's rounds: first those in the log, and then new ones."""

    def __init__(self, spec: StudySpec, logged_play: LoggedPlay) -> None:
        self._spec = spec
        self._log, self._runner = logged_play.log, logged_play.runner
        self._monitor = logged_play.monitor
        entries = self._log.entries()
        self._logged = deque(list(own) for _, own in groupby(entries, lambda entry: entry.round))
        self._next_number = len(self._logged)
        self.pending: deque[list[LoggedContest]] = deque()
        """The rounds that were taken up and not yet handed back, the oldest first."""
        self.games = 0
        """The games that this process has played."""
        self._playing: dict[int, LoggedContest] = {}
        self._stream: Stream | None = None

    @property
    def is_log_used_up(self) -> bool:
        return not self._logged

    def unplayed_games(self) -> int:
        """Count the games that the rounds being played still lack."""
        contests = self._stream.unfinished.items() if self._stream else ()
        return sum(own.unfinished * len(self._playing[key].seatings) for key, own in contests)

    def take_up(
        self, stage: int, purpose: str, plan: Callable[[], Sequence[PlannedContest]]
    ) -> bool:
        """Make the next round pending, from the log or else from `plan`. False if there is none."""
        if self._logged:
            if (self._logged[0][0].stage, self._logged[0][0].purpose) != (stage, purpose):
                return False
            self.pending.append(self._logged.popleft())
            return True
        if plans := plan():
            self.pending.append(self._log.add_round(stage, self._next_number, plans))
            self._next_number += 1
        return bool(plans)

    def play(
        self, players_of: PlayersOf, should_stop: ShouldStop = lambda seconds: False
    ) -> Generator[list[LoggedContest], None, None]:
        """Yield each pending round once it is over. More may be taken up in between.

        After `should_stop`, the started games are played out, and the rest stays pending.
        """
        streaks: Counter[int] = Counter()
        while True:
            try:
                with self._runner.stream(self._store_rows) as self._stream:
                    yield from self._play_on(self._stream, players_of, should_stop)
                return
            except RefereeDown as down:
                entry = self._playing[down.blocks[0].contest]
                streaks[entry.id] += 1
                self._recover(down, entry, players_of(entry), streaks[entry.id])
            finally:
                self._stream, self._playing = None, {}

    def cut(self, least: int) -> int:
        """End each pending contest at its last played block, or at `least` blocks.

        Returns how many blocks that takes away. Earlier blocks that are missing are still played.
        """
        before = self._pending_blocks()
        for entries in self.pending:
            self._log.shorten(entries, least)
        self._read_pending_again()
        return before - self._pending_blocks()

    def _play_on(
        self, stream: Stream, players_of: PlayersOf, should_stop: ShouldStop
    ) -> Generator[list[LoggedContest], None, None]:
        while self.pending:
            for entries in self.pending:
                if entries[0].id not in self._playing:
                    self._add(stream, entries, players_of)
            first, last = self.pending[0][0].id, self.pending[0][-1].id
            while first <= next(iter(stream.unfinished), -1) <= last:
                if should_stop(stream.seconds_to_stop()):
                    for blocks in stream.stop():
                        self._store(blocks)
                    return
                self._store(stream.wait(LOOK_SECONDS))
            for entry in self.pending[0]:
                del self._playing[entry.id]
            yield self.pending.popleft()

    def _add(self, stream: Stream, entries: list[LoggedContest], players_of: PlayersOf) -> None:
        done = self._log.done_in_round(entries)
        contests = {
            entry.id: Contest(players_of(entry), entry.seatings, entry.start, entry.blocks)
            for entry in entries
            if len(done[entry.id]) < entry.blocks
        }
        self._playing |= {entry.id: entry for entry in entries}
        stream.add(contests, done, in_turns=True)

    def _store(self, blocks: list[Block]) -> None:
        if blocks:
            self._log.add_blocks(self._playing, blocks)
            self._count((block.contest, 1) for block in blocks)

    def _store_rows(self, rows: Sequence[BlockRows]) -> None:
        self._log.add_rows(self._playing, rows)
        self._count((own.contest, len(own.numbers)) for own in rows)

    def _count(self, blocks: Iterable[tuple[int, int]]) -> None:
        """Count so many blocks of each contest. Among opponents, a duel's blocks are shorter."""
        games = sum(count * len(self._playing[contest].seatings) for contest, count in blocks)
        self.games += games
        self._monitor.advance(games)

    def _recover(
        self, down: RefereeDown, entry: LoggedContest, players: Sequence[Player], streaks: int
    ) -> None:
        """Give up a contest in which the referee keeps failing. Raise if it fails in all."""
        spec = self._spec
        self._log.add_failures(self._playing, down.blocks)
        if failure_causes.fails_always(self._runner, spec.defaults, spec.opponents):
            raise down
        blamed = failure_causes.failing_candidates(
            self._runner, players, spec.defaults, spec.opponents
        )
        if blamed or streaks > failure_causes.MAX_UNEXPLAINED_STREAKS:
            self._log.give_up(entry, blamed)
            self._read_pending_again()
        else:  # An outage that has passed, or bad seeds. Its failures are logged already.
            self._log.add_blocks(self._playing, [b._replace(faults=()) for b in down.blocks])

    def _read_pending_again(self) -> None:
        self.pending = deque(self._log.entries(entries[0].round) for entries in self.pending)

    def _pending_blocks(self) -> int:
        return sum(entry.blocks for entries in self.pending for entry in entries)
