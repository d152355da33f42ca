"""The tuning loop. Run again, it tells the sampler what the log holds, and goes on from there."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby

from tuner.core.params import Value
from tuner.core.players import Player
from tuner.engine.arena import Arena
from tuner.engine.drops import RefereeDown
from tuner.engine.hardware import hire
from tuner.engine.seeds import Seeds
from tuner.search.seam import Pairing, Search
from tuner.store.log import Entry, Log, Plan
from tuner.store.runs import Run
from tuner.store.trials import Mirror, check_room
from tuner.study import blame, stages
from tuner.study.brief import Brief, Request, make_brief
from tuner.study.budget import measure_rate
from tuner.study.confirmation import Verdict, judge
from tuner.study.history import pairing_of, search_tally, subject_of
from tuner.study.runs import check_resumable, choose_name, claim_run
from tuner.study.session import Session, Venue
from tuner.study.setup import Setup
from tuner.study.stages import Stage


def tune(setup: Setup, request: Request, venue: Venue) -> str:
    """Start, resume or extend a study, to its verdict. Returns its name."""
    database = venue.database
    name, stored = choose_name(
        database, request.name, setup.name, "study", lambda run: run.kind == "study"
    )
    brief = make_brief(setup, request, database, stored)
    search = brief.new_search()
    fingerprint = brief.fingerprint()
    check_resumable(stored, "study", fingerprint)
    with database.reading():
        planned = stages.read_stages(stored) if stored else []
        if stored is None:
            check_room(database, name)
    seconds = stages.asked_seconds(brief, planned)
    if seconds is None:
        added = stages.next_stage(brief, name, planned, stages.asked_games(brief), None)

    with hire(setup.game, (setup.bot, *brief.opponents, *brief.pool), venue.hardware) as workers:
        if seconds is not None:
            players = (brief.defaults, *brief.reference)
            rate = measure_rate(Arena(workers, Seeds("timing")), players, brief.search_seatings)
            games = stages.games_in(seconds, rate, brief)
            added = stages.next_stage(brief, name, planned, games, seconds)
        with database.writing(name):
            with database.transaction():
                run = claim_run(database, name, "study", fingerprint, brief.description())
                Mirror(run).create()
                if added is not None and added.number == len(stages.read_stages(run)):
                    added.save(run)
            session = Session(Log(run), Arena(workers, Seeds(brief.seed_key)), venue.monitor)
            _Tuning(brief, run, search, session).finish()
    return name


class _Tuning:
    def __init__(self, brief: Brief, run: Run, search: Search, session: Session) -> None:
        self._brief = brief
        self._run = run
        self._search = search
        self._session = session
        self._log = session.log
        self._mirror = Mirror(run)
        self._rounds = [list(own) for _, own in groupby(self._log.entries(), lambda e: e.round)]
        self._next_round = 0
        self._noted = {note["round"] for note in run.notes("progress")}

    def finish(self) -> None:
        planned = stages.read_stages(self._run)
        concluded = len(self._run.notes("conclusion"))
        if concluded == len(planned) and self._mirror.rounds():
            return
        self._session.monitor.begin(planned[-1].budget, self._log.games())
        for stage in planned:
            self._search_stage(stage)
            confirmation = self._confirm(stage)
            values, verdict, reason = self._decide(stage, confirmation, stage.number < concluded)
            self._check_against_pool(stage, values)
            if stage.number >= concluded:
                edge = confirmation.subject["at_edge"] if values else []
                conclusion = {"params": values, "at_edge": edge, "verdict": verdict}
                self._run.add_note("conclusion", stage.number, conclusion | {"reason": reason})

    def _round(self, stage: Stage, purpose: str, plan: Callable[[], Sequence[Plan]]) -> list[Entry]:
        """The next round, from the log or newly planned. Empty if none has this purpose."""
        if self._next_round < len(self._rounds):
            entries = self._rounds[self._next_round]
            if (entries[0].stage, entries[0].purpose) != (stage.number, purpose):
                return []
        else:
            entries = self._log.add_round(stage.number, self._next_round, plan())
        self._next_round += bool(entries)
        return entries

    def _search_stage(self, stage: Stage) -> None:
        self._session.monitor.phase("Searching")
        self._search.extend(stage.search_blocks)
        while entries := self._round(stage, "search", self._ask):
            pairings = [pairing_of(entry) for entry in entries]
            entries = self._play(entries, [self._probes(pairing) for pairing in pairings])
            self._search.tell(pairings, [search_tally(self._log, entry) for entry in entries])
            self._record(entries[0].round)

    def _ask(self) -> list[Plan]:
        seatings = self._brief.search_seatings
        return [
            Plan("search", _names(self._probes(p)), seatings, p.blocks, subject_of(p))
            for p in self._search.ask()
        ]

    def _probes(self, pairing: Pairing) -> tuple[Player, ...]:
        first = self._brief.candidate(dict(pairing.first), "probe")
        if pairing.second is None:
            return (first, *self._brief.reference)
        return (first, self._brief.candidate(dict(pairing.second), "probe"))

    def _record(self, number: int) -> None:
        with self._run.database.transaction():
            if number >= self._mirror.rounds():
                self._mirror.add_round(number, self._search.last_trials())
            if number not in self._noted:
                note = {"round": number, "params": self._search.recommend().values}
                self._run.add_note("progress", number, note)

    def _confirm(self, stage: Stage) -> Entry:
        def plan() -> list[Plan]:
            best = self._search.recommend()
            subject = {"params": best.values, "at_edge": best.at_edge}
            names = _names(self._arms(best.values, self._brief.opponents))
            seatings = self._brief.confirm_seatings
            return [Plan("confirm", names, seatings, stage.confirm_blocks, subject)]

        self._session.monitor.phase("Confirming")
        entries = self._round(stage, "confirm", plan)
        players = self._arms(entries[0].subject["params"], self._brief.opponents)
        return self._play(entries, [players])[0]

    def _decide(
        self, stage: Stage, entry: Entry, is_concluded: bool
    ) -> tuple[dict[str, Value], Verdict, str | None]:
        """The values to recommend, none if they are withdrawn, with the verdict and its reason."""
        if is_concluded:
            note = self._run.notes("conclusion")[stage.number]
            return note["params"], note["verdict"], note["reason"]
        values, opponents = entry.subject["params"], self._brief.opponents
        players = self._arms(values, opponents)
        tally = self._log.tally(entry)
        culprit = blame.drops_gather_on(self._session.arena, players[:2], opponents, entry, tally)
        if culprit == 0:
            return {}, "not_shown", blame.WITHDRAWN
        if culprit == 1:
            return values, "not_shown", blame.DEFAULTS_FAIL
        self._session.mark_copies([entry], [players])
        copies = self._log.entries(entry.round)[0].copies
        return values, *judge(tally, stage.number, bool(opponents), copies)

    def _check_against_pool(self, stage: Stage, values: dict[str, Value]) -> None:
        def plan() -> list[Plan]:
            seatings = self._brief.arm_seatings(1)
            return [
                Plan("pool", _names(self._arms(values, [rival])), seatings, stage.pool_blocks)
                for rival in self._brief.pool
            ]

        if stage.pool_blocks and values:
            self._session.monitor.phase("Checking the pool")
            entries = self._round(stage, "pool", plan)
            published = self._brief.setup.roster.published
            self._play(entries, [self._arms(values, [published[e.names[2]]]) for e in entries])

    def _arms(self, values: dict[str, Value], opponents: Sequence[Player]) -> tuple[Player, ...]:
        return (self._brief.candidate(values, "recommended"), self._brief.defaults, *opponents)

    def _play(self, entries: list[Entry], players: Sequence[tuple[Player, ...]]) -> list[Entry]:
        """Play a round to its end, giving up the contests in which the referee keeps failing."""
        streaks: Counter[int] = Counter()
        while True:
            try:
                self._session.play(entries, players)
                return entries
            except RefereeDown as down:
                place = down.blocks[0].contest
                arena, brief = self._session.arena, self._brief
                if blame.fails_always(arena, brief.defaults, brief.opponents):
                    raise
                blamed = blame.culprits(arena, players[place], brief.defaults, brief.opponents)
                streaks[place] += 1
                if blamed or streaks[place] > blame.PATIENCE:
                    self._log.give_up(entries[place], blamed)
                    entries = self._log.entries(entries[0].round)
                else:  # An outage that has passed, or bad seeds. Its failures are logged already.
                    self._log.add_blocks(entries, [b._replace(faults=()) for b in down.blocks])


def _names(players: Sequence[Player]) -> tuple[str, ...]:
    return tuple(player.name for player in players)
