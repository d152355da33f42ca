"""A study's search: asking the sampler for rounds, and telling it their results in order."""

from collections.abc import Sequence
from functools import partial

from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.engine.seatings import duels
from tuner.search.interface import MAX_PENDING, Pairing, Search
from tuner.search.rounds import round_rng
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.store.trials import OptunaTrials
from tuner.study.runs.controls import Control
from tuner.study.runs.driver import Driver, Round, RunKind
from tuner.study.runs.study_records import Progress
from tuner.study.tuning.field_shares import FieldShares
from tuner.study.tuning.history import (
    LoggedPairing,
    contest_tallies,
    logged_pairings,
    pairing_tally,
    subject_of,
)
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
        self._pairings: dict[int, LoggedPairing] = {}
        """Those of the pending rounds, by their contests' ids."""
        self._told_blocks = 0
        self._duel_seatings = duels([0], [1], spec.setup.game.seats)
        self._block = len(spec.search_seatings)
        """The games in a block, as the search counts them."""
        self._shares: FieldShares | None = None
        if spec.sampler == "duel" and len(spec.opponents) > 1:  # Others rank by plain scores.
            self._shares = FieldShares(len(spec.opponents))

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
        blocks = self._blocks_in(pending)
        is_enough = has_enough_pending(len(pending), blocks * self._block)
        if self._running.stage.search_ended or is_catching_up or is_enough:
            return ()
        asked = [[logged.pairing for logged in self._pairings_of(contests)] for contests in pending]
        pairings = self._search.ask(asked)
        # Neighbours are mirrored probes, whose results compare best against the same opponents.
        offsets = round_rng(self._spec.seed, self._told_blocks + blocks).random(len(pairings))
        return [
            contest
            for place, pairing in enumerate(pairings)
            for contest in self._contests(pairing, offsets[place // 2])
        ]

    def tell(self, contests: Round) -> None:
        """Tell a round, and store its trials and the best values so far unless they are stored."""
        number, driver, running = contests[0].round, self._driver, self._running
        pairings = self._pairings_of(contests)
        for contest in contests:
            del self._pairings[contest.id]
        blocks = sum(logged.pairing.blocks for logged in pairings)
        if not blocks:  # The search ended before this round began.
            return
        self._told_blocks += blocks
        self._learn(pairings, contest_tallies(driver.log, contests))
        is_new, lacks_trials = number not in self._told_before, number >= self._trials.rounds()
        trials = self._search.last_trials() if lacks_trials else ()
        best = self._search.recommend() if is_new else {}
        with driver.run.database.transaction():
            if lacks_trials:
                self._trials.add_round(number, trials)
            if is_new:
                progress = Progress(round=number, params=best, left_out=self._search.left_out)
                progress.store(driver.run, number)
                running.note_pace(driver.games)
                asked = self._told_blocks + self._blocks_in(driver.pending)
                running.fit_search_to_time(number, asked, driver.unplayed_games() // self._block)
        for after_round, size in running.stage.resizes:
            if after_round == number:
                self._search.resize(size)

    def players(self, contest: LoggedContest) -> Sequence[Player]:
        logged = self._pairing_of(contest)
        return search_players(self._spec, logged.pairing, logged.parts.get(contest.id))

    def first_seed(self, contest: LoggedContest) -> int:
        replayed = self._pairing_of(contest).pairing.replayed
        return contest.start if replayed is None else replayed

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

    def _learn(self, pairings: list[LoggedPairing], by_contest: dict[int, Tally]) -> None:
        tallies = [pairing_tally(self._driver.log, logged, by_contest) for logged in pairings]
        self._search.tell([logged.pairing for logged in pairings], tallies)
        if self._shares is not None:
            self._shares.learn(
                (part.opponent, by_contest[key])
                for logged in pairings
                for key, part in logged.parts.items()
            )

    def _contests(self, pairing: Pairing, offset: float) -> list[PlannedContest]:
        """Plan a pairing's games. Among several opponents, it gets a seed for each of them.

        Pairings with a memo test the probes, and need a plain score against the whole field.
        """
        names = ("probe", *(player.name for player in self._spec.reference))
        seatings, scale = self._duel_seatings, len(names) - 1
        blocks = pairing.blocks * scale
        plan = partial(PlannedContest, self.purpose)
        if pairing.second is not None:
            return [plan(("probe", "probe"), seatings, blocks, subject_of(pairing, scale))]
        if self._shares is None or pairing.memo:
            return [plan(names, self._spec.search_seatings, pairing.blocks, subject_of(pairing))]
        contests: list[PlannedContest] = []
        for part, count in self._shares.divide(blocks, offset):
            subject = subject_of(pairing, scale, part, continues=bool(contests))
            contests.append(plan(("probe", names[1 + part.opponent]), seatings, count, subject))
        return contests

    def _pairings_of(self, contests: Round) -> list[LoggedPairing]:
        """Return a round's pairings as logged, so that a resumed search sees the same."""
        if contests[0].id not in self._pairings:
            for logged in logged_pairings(contests):
                self._pairings |= {contest.id: logged for contest in logged.contests}
        return [
            self._pairings[c.id] for c in contests if c.id == self._pairings[c.id].contests[0].id
        ]

    def _pairing_of(self, contest: LoggedContest) -> LoggedPairing:
        """Return the pairing of one contest of a pending round."""
        if contest.id not in self._pairings:
            self._pairings_of(self._driver.log.entries(contest.round))
        return self._pairings[contest.id]

    def _blocks_in(self, rounds: Sequence[Round]) -> int:
        return sum(logged.pairing.blocks for r in rounds for logged in self._pairings_of(r))
