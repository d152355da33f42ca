"""The one loop that plays every kind of run.

A kind says which games it wants and what follows from their results. The driver logs and plays
them, resumes from the log, stops on time, gets past a failing referee and finds repeated games.
"""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby
from typing import Protocol

from tuner.core.players import Player
from tuner.engine.blocks import Block, Contest
from tuner.engine.drops import RefereeDown
from tuner.engine.rows import BlockRows
from tuner.engine.runner import Runner, Stream
from tuner.search.interface import MAX_PENDING
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.study.runs import controls
from tuner.study.runs.context import Monitor
from tuner.study.runs.controls import Control
from tuner.study.runs.trial_games import note_as_tried, try_new_code

LOOK_SECONDS = 0.5
"""The longest wait for games before asking again whether to stop."""
MAX_UNEXPLAINED_STREAKS = 3
"""How many unexplained streaks of dropped blocks a contest may have. One more closes it."""

Round = Sequence[LoggedContest]
"""Contests that are planned together, played together and told together."""


class RunKind(Protocol):
    """What is particular to a kind of run, or to one phase of a study. Subclass it for defaults.

    It may have state, which the driver rebuilds by telling it the logged rounds again.
    """

    stage: int
    purpose: str
    """The stage and the purpose of its contests, by which the driver finds them in the log."""
    least_blocks: int = 0
    """How many blocks each pending contest keeps after `should_stop`."""

    def players(self, contest: LoggedContest) -> Sequence[Player]:
        """Return the players of one of its contests."""

    def control(self) -> Control:
        """Return the players that show whether the referee is down, or a candidate breaks it."""

    def ask(self, pending: Sequence[Round]) -> Sequence[PlannedContest]:
        """Plan the next round. No contests mean "wait" while rounds are pending, or else "done"."""
        return ()

    def tell(self, contests: Round) -> None:
        """Take a round that is over. Rounds come in the order in which they were planned."""
        return

    def first_seed(self, contest: LoggedContest) -> int:
        """Return the place among the run's seeds at which a contest begins: by default, unused."""
        return contest.start

    def may_repeat(self, log: Log, contest: LoggedContest) -> bool:
        """Return whether to check, with control games, that a contest is not one game repeated.

        A kind that keeps several rounds pending must say no, as control games need idle workers.
        """
        return log.all_alike(contest)

    def should_stop(self, seconds: float) -> bool:
        """Return whether to start no more games, given how long the started ones will take."""
        return False

    def end_early(self, pending: Sequence[Round]) -> None:
        """Take the rounds that `should_stop` has cut, in the transaction that stores the cut."""
        return

    def count(self, blocks: Sequence[Block]) -> int:
        """Take the next blocks in seed order, and return how many of them to log."""
        return len(blocks)

    def is_decided(self) -> bool:
        """Return whether the blocks counted in seed order make all further games pointless."""
        return False


class _Decided(Exception):
    """Leaves a stream at once, which ends its running games, as their results cannot count."""


class Driver:
    """Plays the rounds of one open run: first those in its log, and then new ones."""

    def __init__(self, log: Log, runner: Runner, monitor: Monitor) -> None:
        self.log, self.run, self.runner, self.monitor = log, log.run, runner, monitor
        self.pending: deque[Round] = deque()
        """The rounds that were taken up and are not yet told, the oldest first."""
        self.games = 0
        """The games that this process has played."""
        self.admitted: list[Player] = []
        """The players that were prepared after the run was opened."""
        self._logged: deque[Round] = deque()
        """The logged rounds that are not yet taken up."""
        self._next_round: int | None = None
        """The number of the next new round. None if no more may be planned."""
        self._playing: dict[int, LoggedContest] = {}
        self._stream: Stream | None = None
        self._order: _SeedOrder | None = None
        self._has_luck: dict[str, bool] = {}

    def play(self, kind: RunKind, *, in_seed_order: bool = False) -> None:
        """Play and tell a kind's rounds until it asks for no more, or its time is up.

        With `in_seed_order`, blocks pass through `kind.count` in the order of their seeds. A test
        that stops on its results needs that, as short games finish first.
        """
        self._read_log(kind)
        self._order = _SeedOrder(kind) if in_seed_order else None
        self._play_pending(kind, kind.should_stop)
        if kind.is_decided():
            while self.pending:
                kind.tell(self._mark_repeats(kind, self.pending.popleft()))
        elif self.pending:
            self._cut(kind)
            self._play_pending(kind, lambda seconds: False)

    def admit(self, players: Sequence[Player]) -> None:
        """Prepare players that the run did not open with. A cluster takes none."""
        self.runner.workers.prepare(players)
        try_new_code(self.runner.workers, players, self.run.database)
        note_as_tried(players, self.run.database)
        self.admitted += players

    def unplayed_games(self) -> int:
        """Count the games that the rounds being played still lack."""
        contests = self._stream.unfinished.items() if self._stream else ()
        return sum(left.unfinished * len(self._playing[key].seatings) for key, left in contests)

    def has_luck(self, player: Player) -> bool:
        """Return whether this player's games differ from seed to seed. It is asked only once."""
        if player.id not in self._has_luck:
            varies = self.runner.game.known_to_vary or controls.seeds_matter(self.runner, player)
            self._has_luck[player.id] = varies
        return self._has_luck[player.id]

    def _read_log(self, kind: RunKind) -> None:
        contests = self.log.entries(purpose=kind.purpose, stage=kind.stage)
        self._logged = deque(list(group) for _, group in groupby(contests, lambda c: c.round))
        self.pending = deque()
        last_stage, last_round = self.log.last_round()
        has_moved_on = last_stage > kind.stage or (contests and contests[-1].round < last_round)
        self._next_round = None if has_moved_on else last_round + 1

    def _take_up_rounds(self, kind: RunKind) -> None:
        """Make more rounds pending, from the log or else from the kind."""
        while len(self.pending) <= MAX_PENDING:
            if self._logged:
                self.pending.append(self._logged.popleft())
            elif self._next_round is not None and (plans := kind.ask(self.pending)):
                self.pending.append(self.log.add_round(kind.stage, self._next_round, plans))
                self._next_round += 1
            else:
                return

    def _play_pending(self, kind: RunKind, should_stop: Callable[[float], bool]) -> None:
        """Play rounds until none is pending or one is stopped. A failing referee is no stop."""
        streaks: Counter[int] = Counter()
        self._take_up_rounds(kind)
        take_rows = None if self._order else self._store_rows
        while True:
            try:
                with self.runner.stream(take_rows) as self._stream:
                    while self.pending and self._play_round(kind, self._stream, should_stop):
                        self._tell(kind, self.pending.popleft())
                        self._take_up_rounds(kind)
                return
            except _Decided:
                return
            except RefereeDown as down:
                contest = self._playing[down.blocks[0].contest]
                if not down.is_short:
                    streaks[contest.id] += 1
                self._recover(kind, down, contest, streaks[contest.id])
            finally:
                self._stream, self._playing = None, {}

    def _play_round(
        self, kind: RunKind, stream: Stream, should_stop: Callable[[float], bool]
    ) -> bool:
        """Play until the oldest pending round is over, and return whether it is.

        After `should_stop` the started games are played out, as dropping them would favour the
        results of short games.
        """
        for contests in self.pending:
            if contests[0].id not in self._playing:
                self._send(kind, stream, contests)
        first, last = self.pending[0][0].id, self.pending[0][-1].id
        while first <= next(iter(stream.unfinished), -1) <= last:
            if kind.is_decided():
                raise _Decided
            if should_stop(stream.seconds_to_stop()):
                for blocks in stream.stop():
                    self._store(blocks)
                return False
            self._store(stream.wait(LOOK_SECONDS))
        return True

    def _send(self, kind: RunKind, stream: Stream, contests: Round) -> None:
        done = self.log.done_in_round(contests)
        if self._order:
            done = {key: self._order.expect(key, logged) for key, logged in done.items()}
        unplayed = {
            c.id: Contest(
                tuple(kind.players(c)),
                c.seatings,
                kind.first_seed(c),
                c.blocks,
                doubts_last_drops=True,
            )
            for c in contests
            if len(done[c.id]) < c.blocks
        }
        self._playing |= {contest.id: contest for contest in contests}
        stream.add(unplayed, done)

    def _store(self, blocks: Sequence[Block]) -> None:
        if not blocks:
            return
        with self.run.database.transaction():
            if self._order:
                blocks = self._order.take(blocks)
            self.log.add_blocks(self._playing, blocks)
        self._advance(Counter(block.contest for block in blocks).items())

    def _store_rows(self, rows: Sequence[BlockRows]) -> None:
        self.log.add_rows(self._playing, rows)
        self._advance((batch.contest, len(batch.numbers)) for batch in rows)

    def _advance(self, blocks: Iterable[tuple[int, int]]) -> None:
        """Count so many more blocks of each contest as played."""
        if games := sum(count * len(self._playing[key].seatings) for key, count in blocks):
            self.games += games
            self.monitor.advance(games)

    def _tell(self, kind: RunKind, contests: Round) -> None:
        for contest in contests:
            del self._playing[contest.id]
        kind.tell(self._mark_repeats(kind, contests))

    def _mark_repeats(self, kind: RunKind, contests: Round) -> Round:
        """Mark the contests that are one game played again and again, and return the round."""
        if self.runner.game.known_to_vary:
            return contests
        suspects = [c for c in contests if not c.is_one_game and kind.may_repeat(self.log, c)]
        if not suspects or self.run.is_concluded(kind.stage):
            return contests
        for contest in suspects:
            players = kind.players(contest)[:2]
            is_known_to_vary = any(self._has_luck.get(player.id) for player in players)
            if not is_known_to_vary and not any(map(self.has_luck, players)):
                self.log.mark_one_game(contest)
        return self.log.entries(contests[0].round)

    def _recover(
        self, kind: RunKind, down: RefereeDown, contest: LoggedContest, streaks: int
    ) -> None:
        """Give up a contest in which the referee keeps failing. Raise if it fails in all."""
        self.log.add_failures(self._playing, down.blocks)
        suspects, control = kind.players(contest), kind.control()
        if down.is_short:  # It blames nobody, and the only question is whether the referee works.
            suspects, control = (), control if control.players else Control(suspects)
        blamed = controls.players_to_blame(self.runner, suspects, control)
        if blamed is None:
            raise down
        if blamed or streaks > MAX_UNEXPLAINED_STREAKS:
            self.log.give_up(contest, blamed)
            self._read_pending_again()
        else:  # An outage that has passed, or bad seeds. Its failures are logged already.
            self._store([block._replace(faults=()) for block in down.blocks])

    def _cut(self, kind: RunKind) -> None:
        """End each pending contest at its last played block, and plan no more rounds."""
        self.pending += self._logged
        self._logged, self._next_round = deque(), None
        with self.run.database.transaction():
            for contests in self.pending:
                self.log.shorten(contests, kind.least_blocks)
            self._read_pending_again()
            kind.end_early(self.pending)

    def _read_pending_again(self) -> None:
        self.pending = deque(self.log.entries(contests[0].round) for contests in self.pending)


class _SeedOrder:
    """Holds finished blocks back until all earlier blocks of their contest have been counted."""

    def __init__(self, kind: RunKind) -> None:
        self._kind = kind
        self._next: dict[int, int] = {}
        self._held: dict[int, dict[int, Block]] = {}

    def expect(self, contest: int, logged: Collection[int]) -> Collection[int]:
        """Go on after a contest's `logged` blocks, and return those that need no playing."""
        self._next[contest] = len(logged)
        held = self._held.setdefault(contest, {})
        return {*logged, *held} if held else logged

    def take(self, blocks: Sequence[Block]) -> Sequence[Block]:
        """Take finished blocks, and return those that count now."""
        for block in blocks:
            self._held[block.contest][block.number] = block
        ready = []
        for contest, held in self._held.items():
            number = self._next[contest]
            while number in held:
                ready.append(held.pop(number))
                number += 1
            self._next[contest] = number
        if not ready or self._kind.is_decided():
            return ()
        return ready[: self._kind.count(ready)]
