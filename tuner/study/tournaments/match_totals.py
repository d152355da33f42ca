"""The running totals of a match, from the first player's side, and the test that may stop it."""

from collections import Counter
from collections.abc import Sequence

from tuner.core.tally import Tally
from tuner.engine.blocks import Block
from tuner.engine.seatings import block_scores
from tuner.stats.sprt import Sprt
from tuner.store.games import PlayedBlock, dropped_numbers
from tuner.store.log import Log, LoggedContest
from tuner.study.runs import estimates
from tuner.study.runs.context import MatchStanding
from tuner.study.runs.game_list import DRAWN, LOST, WON, count_results
from tuner.study.runs.repeats import PairGames
from tuner.study.tournaments.matches import llr_of

LOOK_EVERY = 200
"""Spaces the SPRT's checks, which take time: one for each 1/200 more blocks, or each block."""


class MatchTotals:
    """Follows a match from its last logged block on. Blocks must come in the order of seeds."""

    def __init__(self, log: Log, contest: LoggedContest, sprt: Sprt | None) -> None:
        self.is_stopped = False
        """Whether the test has decided or has run out of new games, so no further block counts."""
        self._sprt, self._seatings = sprt, contest.seatings
        self._games = PairGames.of(log, contest)
        self._results = count_results(contest.seatings, log.outcomes(contest))
        self._next_look = 0
        if sprt is not None:
            self._repeat_looks(sprt, dropped_numbers(log.run.database, contest.id))

    @property
    def blocks(self) -> int:
        """How many blocks have counted, dropped ones included."""
        return self._games.played.blocks.total() + self._games.played.dropped

    def add(self, blocks: Sequence[Block]) -> Sequence[Block]:
        """Add the next blocks, up to the one that stops the test, and return those added."""
        for count, block in enumerate(blocks, 1):
            self._count(block)
            if self.is_stopped:
                blocks = blocks[:count]
                break
        ranks = Counter(tuple([r.ranks for r in b.results]) for b in blocks if b.results)
        self._results += count_results(self._seatings, ((key, (), n) for key, n in ranks.items()))
        return blocks

    def standing(self) -> MatchStanding:
        """Return the figures that are shown while the match plays."""
        tally, test = self._games.tally(), self._sprt
        found = estimates.strength(tally)
        counts = (self._results[WON], self._results[DRAWN], self._results[LOST])
        standing = MatchStanding(*counts, found.elo, found.elo_low, found.elo_high)
        if test is None:
            return standing
        llr = llr_of(test, tally)
        blocks = test.blocks_left(estimates.sample_of(tally), llr)
        games = None if blocks is None else blocks * tally.games_per_block
        return standing._replace(sprt=(test.lower, llr, test.upper), games_left=games)

    def _count(self, block: Block) -> None:
        if not block.results:
            self._games.played.dropped += 1
            return
        ranks, scores, tags = zip(
            *[(r.ranks, r.scores, r.tags) for r in block.results], strict=True
        )
        self._games.played.blocks[block_scores(self._seatings, ranks)] += 1
        self._games.inspect([PlayedBlock(block.seed, ranks, scores, tags)])
        if self._sprt is not None and block.number >= self._next_look:
            self._look(self._sprt, block.number)

    def _look(self, test: Sprt, number: int) -> None:
        """Check the test after the block of this number.

        The search for repeats takes time, so it waits until the test would stop without it, or
        the blocks have doubled.
        """
        self._next_look = _look_after(number)
        has_doubled = self._next_look.bit_length() > number.bit_length()
        if has_doubled or _decides(test, self._games.played):
            self.is_stopped = _decides(test, self._games.tally()) or self._games.is_used_up()

    def _repeat_looks(self, test: Sprt, dropped: set[int]) -> None:
        """Step through the checks so far, so that the next falls where it would have anyway.

        Only a check at the last block can have stopped the test, since the match went on.
        """
        last = self.blocks - 1
        while (number := self._next_look) <= last:
            if number in dropped:
                self._next_look += 1
            elif number == last:
                self._look(test, number)
            else:
                self._next_look = _look_after(number)


def _decides(test: Sprt, tally: Tally) -> bool:
    return test.decide(llr_of(test, tally)) != "undecided"


def _look_after(number: int) -> int:
    return number + 1 + number // LOOK_EVERY
