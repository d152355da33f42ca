"""What is particular to a ladder's play: each round is planned from all the games before it."""

from collections.abc import Callable, Sequence

from tuner.core.players import Player
from tuner.engine.seatings import Seatings
from tuner.stats.pairings import choose_pairs, round_blocks
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.study.runs.controls import Control
from tuner.study.runs.driver import Round, RunKind
from tuner.study.tournaments.ladder_pool import Pool, ladder_duels
from tuner.study.tournaments.ladder_records import EntrantList, LadderStage, pair_of
from tuner.study.tournaments.standings import samples_of

SUSPECT_BLOCKS = 4
"""After so many equal blocks of one pair, control games ask whether the seed matters at all."""


class LadderRounds(RunKind):
    """Plans the rounds of one stage. Its `pool` starts with all games but this stage's."""

    purpose = "ladder"

    def __init__(
        self,
        number: int,
        stage: LadderStage,
        entrant_list: EntrantList,
        seatings: Seatings,
        pool: Pool,
        admit: Callable[[int], Player],
    ) -> None:
        """`admit` makes the entrant at a place ready to play. It is called when that is needed."""
        self.stage = number
        self.blocks_left = self._budget = stage.games // len(seatings)
        self.admitted: dict[int, Player] = {}
        self._playing = list(stage.playing)
        self._names, self._anchor = entrant_list.names(), entrant_list.anchor
        self._seatings, self._pool, self._admit = seatings, pool, admit
        self._next_round: list[PlannedContest] | None = None

    def ask(self, pending: Sequence[Round]) -> Sequence[PlannedContest]:
        if pending or not self.blocks_left:
            return ()
        if self._next_round is None:
            self._next_round = self._plan()
        return self._next_round

    def tell(self, contests: Round) -> None:
        """Count a round's games. A player that breaks the referee sits out this stage."""
        self._pool.add(ladder_duels(contests))
        self.blocks_left -= sum(contest.blocks for contest in contests)
        blamed = {pair_of(contest)[side] for contest in contests for side in contest.blamed or ()}
        self._playing = [place for place in self._playing if place not in blamed]
        self._next_round = None

    def players(self, contest: LoggedContest) -> Sequence[Player]:
        for place in pair_of(contest):
            if place not in self.admitted:
                self.admitted[place] = self._admit(place)
        return [self.admitted[place] for place in pair_of(contest)]

    def control(self) -> Control:
        return Control(list(self.admitted.values()))

    def may_repeat(self, log: Log, contest: LoggedContest) -> bool:
        """Return whether all of the pair's blocks are equal. One contest may have only one."""
        if contest.blocks > 1 and not log.all_alike(contest):
            return False
        earlier = self._pool.games.pair(pair_of(contest), self._seatings).played
        blocks = earlier.blocks + log.tally(contest).blocks
        return len(blocks) == 1 and blocks.total() >= SUSPECT_BLOCKS

    def _plan(self) -> list[PlannedContest]:
        size, games, names = len(self._seatings), self._pool.games, self._names
        blocks = round_blocks(self._budget, self._budget - self.blocks_left, size)
        results, barred = samples_of(games.tallies()), games.used_up()
        chosen = choose_pairs(
            len(names), results, self._playing, blocks, size, barred, self._anchor
        )
        return [
            PlannedContest(self.purpose, (names[a], names[b]), self._seatings, count, (a, b))
            for (a, b), count in chosen.items()
        ]
