"""A stage's search: asking for rounds, and telling their results in the same order."""

import math
from collections.abc import Sequence
from contextlib import closing

from tuner.core.players import Player
from tuner.engine.seatings import duels
from tuner.search.interface import MAX_PENDING, Pairing, Search
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.store.trials import OptunaTrials
from tuner.study.tuning.history import pairing_of, search_tallies, subject_of
from tuner.study.tuning.rounds import Rounds, ShouldStop
from tuner.study.tuning.running_stage import RunningStage
from tuner.study.tuning.spec import StudySpec

ENOUGH_PENDING_GAMES = 200
"""Two rounds of this many games together keep the workers busy. Smaller ones get a third.

It is a constant, and not a multiple of the workers, so that they cannot change a result.
"""


def has_enough_pending(rounds: int, games: int) -> bool:
    """Return whether so many pending rounds, with so many games in all, keep the workers busy."""
    return rounds > MAX_PENDING or (rounds > 1 and games >= ENOUGH_PENDING_GAMES)


class Searching:
    """Plays a study's search, stage by stage. Rounds that the log holds are only told again."""

    def __init__(self, spec: StudySpec, search: Search, log: Log, rounds: Rounds) -> None:
        self._spec, self._search, self._log, self._rounds = spec, search, log, rounds
        self._trials = OptunaTrials(log.run)
        self._told_before = {note["round"] for note in log.run.notes("progress")}
        self._pairings: dict[int, Pairing] = {}
        """Those of the pending rounds, by their contests' ids."""
        self._told_blocks = 0
        self._reference_names = ("probe", *(player.name for player in spec.reference))
        self._reference_seatings = spec.search_seatings
        self._duel_seatings = duels([0], [1], spec.setup.game.seats)
        self._block = len(self._reference_seatings)
        """The games in a block, as the search counts them."""

    def play_stage(self, running: RunningStage) -> None:
        """Search until the stage's blocks are spent, its time is up, or it is told to finish."""
        self._told_blocks = 0
        self._search.extend(running.stage.first_search_blocks or running.stage.search_blocks)
        running.note_pace(self._rounds.games)
        self._play(running, running.should_end_search)
        if self._rounds.is_log_used_up and (self._rounds.pending or running.is_told_to_finish()):
            with self._log.run.database.transaction():
                self._rounds.cut(0)
                running.end_search(self._told_blocks + self._pending_blocks())
            self._pairings.clear()
            self._play(running, lambda seconds: False)

    def _play(self, running: RunningStage, should_stop: ShouldStop) -> None:
        self._take_up_rounds(running)
        with closing(self._rounds.play(self._players, should_stop)) as finished:
            for entries in finished:
                self._tell(running, entries)
                self._take_up_rounds(running)

    def _take_up_rounds(self, running: RunningStage) -> None:
        rounds, number = self._rounds, running.stage.number
        while len(rounds.pending) <= MAX_PENDING:
            if not rounds.take_up(number, "search", lambda: self._ask(running)):
                return

    def _ask(self, running: RunningStage) -> list[PlannedContest]:
        pending = self._rounds.pending
        # A resumed search must not be asked before it knows all that it knew when it stopped.
        is_catching_up = pending and pending[0][0].round in self._told_before
        is_enough = has_enough_pending(len(pending), self._pending_blocks() * self._block)
        if running.stage.search_ended or is_catching_up or is_enough:
            return []
        pairings = self._search.ask([self._pairings_of(entries) for entries in pending])
        return list(map(self._contest, pairings))

    def _contest(self, pairing: Pairing) -> PlannedContest:
        """Plan a pairing's games. Among several opponents, a duel gets a seed for each of them."""
        if pairing.second is None:
            names, seatings, scale = self._reference_names, self._reference_seatings, 1
        else:
            names, seatings = ("probe", "probe"), self._duel_seatings
            scale = self._block // len(seatings)
        blocks, subject = pairing.blocks * scale, subject_of(pairing, scale)
        return PlannedContest("search", names, seatings, blocks, subject)

    def _tell(self, running: RunningStage, entries: list[LoggedContest]) -> None:
        """Tell a round, and store its trials and the best values so far unless they are stored."""
        number, run = entries[0].round, self._log.run
        pairings = self._pairings_of(entries)
        for entry in entries:
            del self._pairings[entry.id]
        if not (
            blocks := sum(pairing.blocks for pairing in pairings)
        ):  # The search ended before it.
            return
        self._told_blocks += blocks
        self._search.tell(pairings, search_tallies(self._log, entries))
        is_new, lacks_trials = number not in self._told_before, number >= self._trials.rounds()
        trials = self._search.last_trials() if lacks_trials else ()
        best = self._search.recommend() if is_new else {}
        with run.database.transaction():
            if lacks_trials:
                self._trials.add_round(number, trials)
            if is_new:
                run.add_note("progress", number, {"round": number, "params": best})
                running.note_pace(self._rounds.games)
                asked = self._told_blocks + self._pending_blocks()
                running.fit_search_to_time(
                    number, asked, self._rounds.unplayed_games() // self._block
                )
        for after_round, size in running.stage.resizes:
            if after_round == number:
                self._search.resize(size)

    def _players(self, entry: LoggedContest) -> tuple[Player, ...]:
        """Return a contest's players: two probes, or one probe and the reference players."""
        (pairing,) = self._pairings_of([entry])
        first = self._spec.candidate(dict(pairing.first), "probe")
        if pairing.second is None:
            return (first, *self._spec.reference)
        return (first, self._spec.candidate(dict(pairing.second), "probe"))

    def _pairings_of(self, entries: Sequence[LoggedContest]) -> list[Pairing]:
        """Return the pairings as the log holds them, so that a resumed search sees the same."""
        self._pairings |= {e.id: pairing_of(e) for e in entries if e.id not in self._pairings}
        return [self._pairings[entry.id] for entry in entries]

    def _pending_blocks(self) -> int:
        pending = (entry for entries in self._rounds.pending for entry in entries)
        return sum(math.ceil(own.blocks * len(own.seatings) / self._block) for own in pending)
