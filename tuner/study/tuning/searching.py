"""A study's search: asking the sampler for rounds, and telling it their results in order."""

import math
from collections.abc import Sequence

from tuner.core.players import Player
from tuner.engine.seatings import duels
from tuner.search.interface import MAX_PENDING, Pairing, Search
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.store.trials import OptunaTrials
from tuner.study.runs.controls import Control
from tuner.study.runs.driver import Driver, Round, RunKind
from tuner.study.runs.study_records import Progress
from tuner.study.tuning.history import pairing_of, search_tallies, subject_of
from tuner.study.tuning.players import search_players
from tuner.study.tuning.running_stage import RunningStage
from tuner.study.tuning.spec import StudySpec

ENOUGH_PENDING_GAMES = 200
"""Two rounds of this many games together keep the workers busy. Smaller ones get a third.

It is a constant, and not a multiple of the workers, so that they cannot change a result.
"""


def has_enough_pending(rounds: int, games: int) -> bool:
    """Return whether so many pending rounds, with so many games in all, keep the workers busy."""
    return rounds > MAX_PENDING or (rounds > 1 and games >= ENOUGH_PENDING_GAMES)


class Searching(RunKind):
    """Plays one stage's search. Rounds that the log holds are only told again."""

    purpose = "search"

    def __init__(
        self, spec: StudySpec, running: RunningStage, search: Search, driver: Driver
    ) -> None:
        self.stage = running.stage.number
        self._spec, self._running, self._search, self._driver = spec, running, search, driver
        self._trials = OptunaTrials(driver.run)
        self._told_before = {progress.round for progress in Progress.all(driver.run)}
        self._pairings: dict[int, Pairing] = {}
        """Those of the pending rounds, by their contests' ids."""
        self._told_blocks = 0
        self._reference_names = ("probe", *(player.name for player in spec.reference))
        self._reference_seatings = spec.search_seatings
        self._duel_seatings = duels([0], [1], spec.setup.game.seats)
        self._block = len(self._reference_seatings)
        """The games in a block, as the search counts them."""

    def play(self) -> None:
        """Search until the stage's blocks are spent, its time is up, or it is told to finish."""
        running, driver = self._running, self._driver
        self._search.extend(running.stage.first_search_blocks or running.stage.search_blocks)
        running.note_pace(driver.games)
        driver.play(self)
        is_confirming = driver.log.entries(purpose="confirm", stage=self.stage)
        if running.is_told_to_finish() and not is_confirming:
            running.end_search(self._told_blocks)

    def ask(self, pending: Sequence[Round]) -> Sequence[PlannedContest]:
        # A resumed search must not be asked before it knows all that it knew when it stopped.
        is_catching_up = pending and pending[0][0].round in self._told_before
        is_enough = has_enough_pending(len(pending), self._blocks_in(pending) * self._block)
        if self._running.stage.search_ended or is_catching_up or is_enough:
            return ()
        pairings = self._search.ask([self._pairings_of(contests) for contests in pending])
        return list(map(self._contest, pairings))

    def tell(self, contests: Round) -> None:
        """Tell a round, and store its trials and the best values so far unless they are stored."""
        number, driver, running = contests[0].round, self._driver, self._running
        pairings = self._pairings_of(contests)
        for contest in contests:
            del self._pairings[contest.id]
        blocks = sum(pairing.blocks for pairing in pairings)
        if not blocks:  # The search ended before this round began.
            return
        self._told_blocks += blocks
        self._search.tell(pairings, search_tallies(driver.log, contests))
        is_new, lacks_trials = number not in self._told_before, number >= self._trials.rounds()
        trials = self._search.last_trials() if lacks_trials else ()
        best = self._search.recommend() if is_new else {}
        with driver.run.database.transaction():
            if lacks_trials:
                self._trials.add_round(number, trials)
            if is_new:
                Progress(round=number, params=best).store(driver.run, number)
                running.note_pace(driver.games)
                asked = self._told_blocks + self._blocks_in(driver.pending)
                running.fit_search_to_time(number, asked, driver.unplayed_games() // self._block)
        for after_round, size in running.stage.resizes:
            if after_round == number:
                self._search.resize(size)

    def players(self, contest: LoggedContest) -> Sequence[Player]:
        (pairing,) = self._pairings_of([contest])
        return search_players(self._spec, pairing.first, pairing.second)

    def control(self) -> Control:
        return self._spec.control

    def may_repeat(self, log: Log, contest: LoggedContest) -> bool:
        """Return False: no verdict rests on the search's games."""
        return False

    def should_stop(self, seconds: float) -> bool:
        return self._running.should_end_search(seconds)

    def end_early(self, pending: Sequence[Round]) -> None:
        self._pairings.clear()
        self._running.end_search(self._told_blocks + self._blocks_in(pending))

    def _contest(self, pairing: Pairing) -> PlannedContest:
        """Plan a pairing's games. Among several opponents, a duel gets a seed for each of them."""
        if pairing.second is None:
            names, seatings, scale = self._reference_names, self._reference_seatings, 1
        else:
            names, seatings = ("probe", "probe"), self._duel_seatings
            scale = self._block // len(seatings)
        blocks, subject = pairing.blocks * scale, subject_of(pairing, scale)
        return PlannedContest(self.purpose, names, seatings, blocks, subject)

    def _pairings_of(self, contests: Round) -> list[Pairing]:
        """Return the pairings as the log holds them, so that a resumed search sees the same."""
        self._pairings |= {c.id: pairing_of(c) for c in contests if c.id not in self._pairings}
        return [self._pairings[contest.id] for contest in contests]

    def _blocks_in(self, rounds: Sequence[Round]) -> int:
        games = (c.blocks * len(c.seatings) for contests in rounds for c in contests)
        return sum(math.ceil(count / self._block) for count in games)
