"""The running totals of a match, from the first player's side, and the test that may stop it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, islice

from tuner.core.tally import Tally
from tuner.engine.blocks import Block
from tuner.engine.failures import failures_of
from tuner.engine.seatings import Seatings, block_scores
from tuner.stats.sprt import Sprt
from tuner.store.games import PlayedBlock, dropped_numbers
from tuner.store.log import Log
from tuner.study.runs import estimates
from tuner.study.runs.context import MatchStanding
from tuner.study.runs.failures import FailureReport, report_of
from tuner.study.runs.game_list import DRAWN, LOST, WON, result_for
from tuner.study.runs.repeats import Outcome, PairGames
from tuner.study.runs.splits import Split, Splitter, splits_of

KEPT_FAILURES = 100
"""How many failures a match's result lists."""
LOOK_EVERY = 200
"""Spaces the SPRT's checks, which take time: one for each 1/200 more blocks, or each block."""


class MatchTotals:
    """Adds up a match's blocks, which must come in the order of their seeds."""

    def __init__(self, names: Sequence[str], seatings: Seatings, sprt: Sprt | None) -> None:
        self.names, self.sprt = names, sprt
        self.results: Counter[str | None] = Counter()
        """How many games the first player won, drew and lost."""
        self.repeats = PairGames(seatings)
        self.tally = self.repeats.played
        self.failures: list[FailureReport] = []
        self.is_stopped = False
        """Whether the test has decided or has run out of new games, so no further block counts."""
        self._seatings = seatings
        self._splitter = Splitter()
        self._next_look = 0

    @classmethod
    def from_log(cls, log: Log, sprt: Sprt | None) -> "MatchTotals":
        """Return the totals as they were after the last block that the log holds."""
        (entry,) = log.entries()
        totals, database = cls(entry.names, entry.seatings, sprt), log.run.database
        totals._add_endings(log.outcomes(entry))
        totals.repeats.read(log, entry)
        totals.tally = totals.repeats.played
        in_order = (
            failure
            for _, own in groupby(log.failures(entry), lambda failure: failure.block)
            for failure in sorted(own, key=lambda failure: failure.player is not None)
        )
        totals.failures = [report_of(own, entry.names) for own in islice(in_order, KEPT_FAILURES)]
        if sprt is not None:
            totals._repeat_looks(dropped_numbers(database, entry.id))
        return totals

    @property
    def blocks(self) -> int:
        """How many blocks have counted, dropped ones included."""
        return self.tally.blocks.total() + self.tally.dropped

    @property
    def distinct(self) -> Tally:
        """The tally to estimate from, in which a repeated game counts once."""
        return self.repeats.tally()

    def add(self, blocks: Sequence[Block]) -> Sequence[Block]:
        """Add the next blocks, up to the one that stops the test. Returns those that counted."""
        for count, block in enumerate(blocks, 1):
            self._count(block)
            if self.is_stopped:
                blocks = blocks[:count]
                break
        endings = Counter(
            (tuple(r.ranks for r in block.results), tuple(r.tags for r in block.results))
            for block in blocks
            if block.results
        )
        self._add_endings((ranks, tags, count) for (ranks, tags), count in endings.items())
        return blocks

    def splits(self) -> tuple[Split, ...]:
        """Return the first player's results by group, in which a repeated game counts once."""
        if not (outcomes := self.repeats.outcomes()):
            return self._splitter.splits()
        return splits_of(self.names, self._seatings, outcomes)

    def standing(self) -> MatchStanding:
        """Return the figures that are shown while the match plays."""
        tally, test = self.distinct, self.sprt
        found = estimates.strength(tally)
        counts = (self.results[WON], self.results[DRAWN], self.results[LOST])
        standing = MatchStanding(*counts, found.elo, found.elo_low, found.elo_high)
        if test is None:
            return standing
        llr = llr_of(test, tally)
        blocks = test.blocks_left(estimates.sample_of(tally), llr)
        games = None if blocks is None else blocks * self.tally.games_per_block
        return standing._replace(sprt=(test.lower, llr, test.upper), games_left=games)

    def _count(self, block: Block) -> None:
        tally, seatings = self.tally, self._seatings
        for failure in failures_of(block, seatings):
            if failure.player is None:
                tally.referee_failures += 1
                tally.timeouts += failure.timed_out
            else:
                tally.failures[failure.player] += 1
            if len(self.failures) < KEPT_FAILURES:
                self.failures.append(report_of(failure, self.names))
        if not block.results:
            tally.dropped += 1
            return
        ranks = tuple(result.ranks for result in block.results)
        tally.blocks[block_scores(seatings, ranks)] += 1
        scores, tags = zip(*((own.scores, own.tags) for own in block.results), strict=True)
        self.repeats.inspect([PlayedBlock(block.seed, ranks, scores, tags)])
        if self.sprt is not None and block.number >= self._next_look:
            self._look(self.sprt, block.number)

    def _look(self, test: Sprt, number: int) -> None:
        """Check the test after the block of this number.

        The search for repeats takes time, so it waits until the test would stop without it, or
        the blocks have doubled.
        """
        self._next_look = _look_after(number)
        has_doubled = self._next_look.bit_length() > number.bit_length()
        if has_doubled or _decides(test, self.tally):
            self.is_stopped = _decides(test, self.distinct) or self.repeats.is_used_up()

    def _repeat_looks(self, dropped: set[int]) -> None:
        """Step through the checks so far, so that the next falls where it would have anyway.

        Only a check at the last block can have stopped the test, since the match went on.
        """
        assert self.sprt is not None
        last = self.blocks - 1
        while (number := self._next_look) <= last:
            if number in dropped:
                self._next_look += 1
            elif number == last:
                self._look(self.sprt, number)
            else:
                self._next_look = _look_after(number)

    def _add_endings(self, endings: Iterable[Outcome]) -> None:
        for ranks, tags, count in endings:
            self._splitter.add(self.names, self._seatings, ranks, tags, count)
            for seating, own in zip(self._seatings, ranks, strict=True):
                self.results[result_for([0], seating, own)] += count


def llr_of(test: Sprt, tally: Tally) -> float:
    """Return the log-likelihood ratio. Dropped blocks count against the leading hypothesis."""
    if not tally.dropped:
        return test.llr(estimates.sample_of(tally))
    least, most = (test.llr(estimates.sample_of(own)) for own in estimates.extremes(tally))
    return min(max(least, 0.0), most)


def _decides(test: Sprt, tally: Tally) -> bool:
    return test.decide(llr_of(test, tally)) != "undecided"


def _look_after(number: int) -> int:
    return number + 1 + number // LOOK_EVERY
