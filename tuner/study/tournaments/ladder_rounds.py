"""What is particular to a ladder's play: each round is planned from all the games before it."""

import logging
import math
import time
from collections.abc import Callable, Sequence

from tuner.core.errors import InputError, RunError
from tuner.core.players import Player
from tuner.engine.seatings import Seatings
from tuner.stats.pairings import FIRST_ROUND, choose_pairs, round_blocks
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.study.runs.controls import Control
from tuner.study.runs.driver import Round, RunKind
from tuner.study.tournaments.ladder_pool import Pool, ladder_duels
from tuner.study.tournaments.ladder_records import EntrantList, LadderStage, pair_of
from tuner.study.tournaments.standings import samples_of

log = logging.getLogger(__name__)

ROUND_SECONDS, IDLE_SECONDS = 4.0, 1.0
"""While following: the time below which rounds grow, and the wait when nothing is left to play."""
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
        if pending or self.blocks_left <= 0:
            return ()
        if self._next_round is None:
            done = self._budget - self.blocks_left
            self._next_round = self._plan(round_blocks(self._budget, done, len(self._seatings)))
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
            try:
                self._admit_once(place)
            except (InputError, RunError) as error:
                advice = "The games so far are kept. To go on, --retire it."
                raise RunError(f"{error}\n{advice}") from None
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

    def _admit_once(self, place: int) -> None:
        if place not in self.admitted:
            self.admitted[place] = self._admit(place)

    def _plan(self, blocks: int) -> list[PlannedContest]:
        size, games, names = len(self._seatings), self._pool.games, self._names
        results, barred = samples_of(games.tallies()), games.used_up()
        chosen = choose_pairs(
            len(names), results, self._playing, blocks, size, barred, self._anchor
        )
        return [
            PlannedContest(self.purpose, (names[a], names[b]), self._seatings, count, (a, b))
            for (a, b), count in chosen.items()
        ]


class FollowingRounds(LadderRounds):
    """Goes on asking for rounds, each among the entrants of that moment.

    Rounds are kept short, as a new version waits for the end of one.
    """

    def follow(self, news: Callable[[], tuple[EntrantList, Pool] | None], workers: int) -> None:
        """Start following. `news` returns the entrants and all games, if the former changed."""
        self._news = news
        self._least = math.ceil(max(FIRST_ROUND, 4 * workers) / len(self._seatings))
        self._blocks, self._asked = self._least, -math.inf
        self._unfit: set[int] = set()

    def ask(self, pending: Sequence[Round]) -> Sequence[PlannedContest]:
        if pending:
            return ()
        seconds = time.monotonic() - self._asked
        if seconds < ROUND_SECONDS / 2:
            self._blocks *= 2
        elif seconds > ROUND_SECONDS * 2:
            self._blocks = max(self._blocks // 2, self._least)
        self._take_news()
        if not (plans := self._plan_with_fit_players()):
            log.warning("No pair has games to play. The ladder waits for a new version.")
        while not plans:
            time.sleep(IDLE_SECONDS)
            if self._take_news():
                plans = self._plan_with_fit_players()
        self._asked = time.monotonic()
        return plans

    def tell(self, contests: Round) -> None:
        before = set(self._playing)
        super().tell(contests)
        self._unfit |= before - set(self._playing)

    def _take_news(self) -> bool:
        """Take in any change of the entrants, and return whether there was one."""
        if (found := self._news()) is None:
            return False
        listed, self._pool = found
        self._names, self._anchor = listed.names(), listed.anchor
        self._playing = [place for place in listed.playing() if place not in self._unfit]
        self._blocks = self._least
        return True

    def _plan_with_fit_players(self) -> list[PlannedContest]:
        """Plan a round. A version that cannot be built or played sits out, and ends nothing."""
        while len(self._playing) > 1:
            plans = self._plan(self._blocks)
            places = sorted({place for plan in plans for place in plan.subject})
            if all(map(self._is_fit, places)):
                return plans
        return []

    def _is_fit(self, place: int) -> bool:
        try:
            self._admit_once(place)
        except (InputError, RunError) as error:
            log.warning(f"{self._names[place]} sits out. {error}")
            self._unfit.add(place)
            self._playing.remove(place)
        return place in self.admitted
